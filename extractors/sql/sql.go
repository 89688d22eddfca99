// Package sql has Extractors.Sql, which reads the tables of SQL databases, and
// through which external data sources are read too.
package sql

import (
	"context"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/database"
	"github.com/usql/usql/runtime/format"
)

// Factories returns Extractors.Sql.
func Factories() []format.Factory[format.Extractor] {
	return []format.Factory[format.Extractor]{{
		Name:   catalog.ExternalFormat,
		Params: []types.Param{{Name: "connection", Type: types.String}},
		Remote: true,
		New: func(columns []format.Column, options format.Options) (format.Extractor, error) {
			return newInput(columns, options)
		},
		Describe: func(ctx context.Context, name string, options format.Options) ([]format.Column, error) {
			in, err := newInput(nil, options)
			if err != nil {
				return nil, err
			}
			return in.Describe(ctx, name)
		},
	}}
}

func newInput(columns []format.Column, options format.Options) (*database.Input, error) {
	find := database.Need
	if format.Arg(options, catalog.ArgSource, "") != "" {
		find = connectionOfSource
	}
	connection, err := find(options)
	if err != nil {
		return nil, err
	}
	return &database.Input{Connection: connection, Columns: columns, Query: format.Arg(options, catalog.ArgQuery, false)}, database.CheckColumns(columns)
}

// connectionOfSource returns the connection that has the name of a data source, or else of its credential.
func connectionOfSource(options format.Options) (*database.Connection, error) {
	source, wanted := format.Arg(options, catalog.ArgSource, ""), format.Arg(options, catalog.ArgDatabase, "")
	connection, err := database.Find(options.Connections, source)
	if connection != nil || err != nil {
		return connection, err
	}
	connection, err = database.Find(options.Connections, format.Arg(options, catalog.ArgCredential, ""))
	switch {
	case err != nil:
		return nil, err
	case connection == nil:
		return nil, database.Unconfigured(source, "")
	case wanted != "" && connection.OnServer() && !strings.EqualFold(wanted, connection.Database()):
		// One credential often served several databases, and a script may not choose among them.
		return nil, database.Unconfigured(source, ", and "+connection.String()+" of its credential is not for the database "+diag.Quote(wanted))
	}
	return connection, nil
}

// Package sql has Outputters.Sql, which loads the tables of SQL databases.
package sql

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/database"
	"github.com/usql/usql/runtime/format"
)

// Factories returns Outputters.Sql.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{
		Name:   "Outputters.Sql",
		Params: []types.Param{{Name: "connection", Type: types.String}, {Name: "mode", Type: types.String}},
		Remote: true,
		New:    newOutput,
	}}
}

func newOutput(columns []format.Column, options format.Options) (format.Outputter, error) {
	mode := format.Arg(options, "mode", "")
	if mode != "replace" && mode != "append" {
		return nil, diag.Errorf(diag.Span{}, `Outputters.Sql needs a mode, which is "replace" or "append"`).
			WithFix(`write mode: "replace" to remove the table's rows first, or mode: "append" to keep them`)
	}
	connection, err := database.Need(options)
	if err != nil {
		return nil, err
	}
	return &database.Output{Connection: connection, Columns: columns, Replace: mode == "replace", Memory: options.Memory}, database.CheckColumns(columns)
}

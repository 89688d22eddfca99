package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	client "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
)

type sqlite struct{}

func (sqlite) traits() traits {
	return traits{
		quotes: `""`, parameter: "?",
		selectPrefix: "+", // which hides the declared type, by which the driver would parse dates in its own way
		beginReading: []string{"BEGIN"}, beginWriting: []string{"BEGIN IMMEDIATE"}, commit: "COMMIT",

		defaultSchema: "SELECT 'main'",
		tables:        `SELECT 'main', name FROM sqlite_schema WHERE type IN ('table', 'view') AND lower(?1) IN ('', 'main') AND name = ?2 COLLATE NOCASE`,
		// A null in an INTEGER PRIMARY KEY would become a new number.
		columns: `SELECT name, type, "notnull" OR pk > 0 AND upper(type) = 'INTEGER', hidden > 1 FROM pragma_table_xinfo(?2, ?1) WHERE hidden <> 1 ORDER BY cid`,
		cascades: `SELECT ?1, t.name FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
			WHERE t.type = 'table' AND k."table" = ?2 COLLATE NOCASE AND k.on_delete NOT IN ('NO ACTION', 'RESTRICT')`,
	}
}

func (sqlite) connector(c *Connection, writing bool) (driver.Connector, error) {
	written := strings.TrimPrefix(strings.TrimPrefix(c.address, "sqlite:"), "//")
	path, err := filepath.Abs(written)
	if err != nil || written == "" || written[0] == ':' { // :memory: would last for one statement
		return nil, c.badAddress("write sqlite: and the path of a file")
	}
	// Reading is not mode=ro, which could not roll back the journal of a killed run.
	options := "_pragma=busy_timeout(60000)&_pragma=query_only(1)&mode=rw"
	if writing {
		options = "_pragma=busy_timeout(60000)&_pragma=foreign_keys(1)"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return client.NewConnector(address.String())
}

func (sqlite) complaint(err error) (string, bool) {
	e, ok := errors.AsType[*client.Error](err)
	return err.Error(), ok && slices.Contains([]int{codes.SQLITE_ERROR, codes.SQLITE_CONSTRAINT, codes.SQLITE_MISMATCH, codes.SQLITE_AUTH, codes.SQLITE_TOOBIG}, e.Code()&0xFF)
}

// declare gives a decimal the affinity of BLOB, which converts nothing. SQLite's own DECIMAL would round it to a double.
func (sqlite) declare(kind types.Kind) string {
	switch kind {
	case types.KindBool:
		return "BOOLEAN"
	case types.KindFloat, types.KindDouble:
		return "REAL"
	case types.KindDecimal:
		return "DECIMAL_BLOB"
	case types.KindDateTime:
		return "DATETIME"
	case types.KindGuid:
		return "UUID"
	case types.KindString, types.KindChar:
		return "TEXT"
	case types.KindBytes:
		return "BLOB"
	}
	return "INTEGER"
}

// formOf follows SQLite's rules of affinity, in their order.
func (sqlite) formOf(base string, _ []int) (f form) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(base, word) })
	}
	switch {
	case has("int"):
		return integerForm(64, false)
	case base == "decimal_blob":
		f = numberForm()
		f.keepsText = true
	case has("char", "clob", "text"):
		return form{class: classText}
	case has("blob"):
		f = form{class: classAny, natural: types.Bytes}
	case base == "" || base == "any":
		f = form{class: classAny}
	case has("real", "floa", "doub"):
		f = floatForm(64, false)
	case has("bool"):
		f = integerForm(64, false)
		f.natural = types.Bool
	case base == "date":
		f = dateForm()
	case has("datetime", "timestamp"):
		f = timeForm(7, false)
	case base == "uuid" || base == "guid" || base == "uniqueidentifier":
		f = form{class: classGuid, natural: types.Guid}
	default:
		f = numberForm()
	}
	f.opaque, f.noNaN = f.class != classFloat, true // NaN would become null
	return f
}

func numberForm() form {
	f := integerForm(64, false)
	f.class, f.natural = classNumber, types.Decimal
	return f
}

// confine lets the session only read its own file, from now on.
func confine(s *session) error {
	allowed := []client.AuthorizerActionCode{
		client.AuthSelect, client.AuthRead, client.AuthFunction, client.AuthRecursive,
		client.AuthUpdate, // json_each and its like ask for it; query_only stops a real one
	}
	return s.conn.Raw(func(raw any) error {
		return raw.(client.AuthorizerRegisterer).RegisterAuthorizer(func(action client.AuthorizerActionCode, _, _, _, _ string) client.AuthorizerReturnCode {
			if slices.Contains(allowed, action) {
				return client.AuthorizerOK
			}
			return client.AuthorizerDeny
		})
	})
}

func (d sqlite) describe(_ context.Context, s *session, query string) (columns []column, err error) {
	if err := confine(s); err != nil {
		return nil, err
	}
	err = s.conn.Raw(func(raw any) error {
		found, err := raw.(interface {
			ColumnInfo(string) ([]client.ColumnInfo, error)
		}).ColumnInfo(query)
		for _, info := range found {
			c := column{name: info.Name, declared: info.DeclType}
			c.classify(d)
			columns = append(columns, c)
		}
		return err
	})
	return columns, err
}

// over selects an expression of each column of a query, which %s stands for.
func over(query string, columns int, expression string) string {
	var names, items []string
	for i := range columns {
		names = append(names, fmt.Sprint("c", i))
		items = append(items, fmt.Sprintf(expression, names[i]))
	}
	return "WITH usql_query(" + strings.Join(names, ", ") + ") AS (\n" + query + "\n) SELECT " + strings.Join(items, ", ") + " FROM usql_query"
}

// guessTypes looks at the values of the columns that have no type, such as those that a query computes.
func guessTypes(ctx context.Context, s *session, from source, isQuery bool) error {
	untyped := func(c column) bool { return c.class == classAny && c.natural != types.Bytes }
	if !slices.ContainsFunc(from.columns, untyped) {
		return nil
	}
	query, found := from.from, make([]sql.NullString, len(from.columns))
	if !isQuery {
		query = "SELECT * FROM " + query
	}
	targets := make([]any, len(found))
	for i := range found {
		targets[i] = &found[i]
	}
	if err := s.conn.QueryRowContext(ctx, over(query, len(found), "group_concat(DISTINCT typeof(%s))")).Scan(targets...); err != nil {
		return err
	}
	for i, c := range from.columns {
		for _, guess := range []struct {
			stored string
			t      *types.Type
		}{{"integer", types.Long}, {"real", types.Double}, {"text", types.String}, {"blob", types.Bytes}} { // the widest last
			if untyped(c) && strings.Contains(found[i].String, guess.stored) {
				from.columns[i].natural = guess.t
			}
		}
	}
	return nil
}

func (sqlite) query(ctx context.Context, s *session, q statement, columns []column) (cursor, error) {
	if q.own {
		q.text = over(q.text, len(columns), s.selectPrefix+"%s")
	}
	return queryDriver(ctx, s, q, columns, func(dst, given []byte, c *column) ([]byte, error) {
		if c.class != classAny {
			return dst, blame("the %s column %s holds a BLOB", strings.ToLower(c.declared), diag.Quote(c.name)).WithFix("read it with EXECUTE, and CAST it in the query")
		}
		return append(dst, given...), nil
	})
}

// method overrides a table's ON CONFLICT, which could drop rows.
func (sqlite) method(_ context.Context, _ *session, to *table, columns []column) (method, error) {
	const parameters = 256
	return inserts("INSERT OR ABORT", to, columns, parameters, nil), nil
}

func (sqlite) clear(ctx context.Context, s *session, t *table) error {
	return s.exec(ctx, "DELETE FROM "+t.quoted)
}

package database

import (
	"context"
	"database/sql"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
)

// tableName is a table's schema, which is "" if a script leaves it out, and its own name.
type tableName struct{ schema, name string }

func (n *tableName) fields() []any { return []any{&n.schema, &n.name} }

func (n tableName) resembles(m tableName) bool {
	return strings.EqualFold(n.schema, m.schema) && strings.EqualFold(n.name, m.name)
}

// parseName reads table or schema.table. A part in [brackets] may hold dots, and ]] for ].
func parseName(text string) (tableName, error) {
	first, rest, ok := cutPart(text)
	name := tableName{name: first}
	if after, dotted := strings.CutPrefix(rest, "."); ok && dotted {
		name.schema = first
		name.name, rest, ok = cutPart(after)
	}
	if !ok || rest != "" || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return name, blame("%s is not the name of a table", diag.Quote(text)).
			WithFix("write table or schema.table, with [brackets] around a part that has a dot")
	}
	return name, nil
}

func cutPart(text string) (part, rest string, ok bool) {
	if !strings.HasPrefix(text, "[") {
		part, _, _ = strings.Cut(text, ".")
		return part, text[len(part):], part != ""
	}
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "]]") {
			i++
		} else if text[i] == ']' {
			return strings.ReplaceAll(text[1:i], "]]", "]"), text[i+1:], i > 1
		}
	}
	return "", "", false
}

// table is a table or a view, as the database names it.
type table struct {
	tableName
	exists  bool
	staging bool
	columns []column
	quoted  string // for SQL
	shown   string // for messages
}

// findTable looks for the table that a script names, in that case or else in
// any. If there is none, the result is where it would be created.
func (s *session) findTable(ctx context.Context, text string) (*table, error) {
	name, err := parseName(text)
	if err != nil {
		return nil, err
	}
	found, err := s.candidates(ctx, name)
	if err == nil && found == nil && strings.EqualFold(name.schema, "dbo") && s.dialect != (sqlServer{}) {
		name.schema = "" // scripts that were written for SQL Server mean the default schema
		found, err = s.candidates(ctx, name)
	}
	t := &table{tableName: name, exists: len(found) == 1, shown: "the table " + diag.Quote(text) + " of " + s.String()}
	switch {
	case err != nil:
		return nil, err
	case len(found) > 1:
		return nil, blame("%s has several tables that %s could mean", s.Connection, diag.Quote(text)).WithFix("write the name in the case that the table has")
	case t.exists:
		t.tableName = found[0]
		t.columns, err = s.columnsOf(ctx, t.tableName)
	case name.schema == "":
		var schema sql.NullString
		schema, err = single[sql.NullString](ctx, s, s.defaultSchema)
		if t.schema = schema.String; err == nil && !schema.Valid {
			err = blame("%s has no default database or schema", s.Connection).WithFix("add one to its address, or write schema.table")
		}
	}
	t.quoted = s.qualify(t.tableName)
	return t, err
}

func (s *session) candidates(ctx context.Context, name tableName) ([]tableName, error) {
	all, err := collect(ctx, s, (*tableName).fields, s.tables, name.schema, name.name)
	return nearest(all,
		func(n tableName) bool { return n.name == name.name && (name.schema == "" || n.schema == name.schema) },
		func(n tableName) bool { return strings.EqualFold(n.name, name.name) },
	), err
}

func (s *session) columnsOf(ctx context.Context, name tableName) ([]column, error) {
	return s.collectColumns(ctx, s.columns, name.schema, name.name)
}

func (s *session) collectColumns(ctx context.Context, query string, args ...any) ([]column, error) {
	columns, err := collect(ctx, s, func(c *column) []any { return []any{&c.name, &c.declared, &c.notNull, &c.generated} }, query, args...)
	for i := range columns {
		columns[i].classify(s.dialect)
	}
	return columns, err
}

// list spells columns for SQL.
func (t traits) list(columns []column) string {
	return strings.Join(mapped(columns, func(c column) string { return t.quote(c.name) }), ", ")
}

// checkNames refuses a new table whose names the database would shorten.
func (s *session) checkNames(t *table) error {
	for _, name := range append(mapped(t.columns, func(c column) string { return c.name }), t.schema, t.name) {
		if s.longestName > 0 && len(name) > s.longestName {
			return blame("the name %s is too long for %s", diag.Quote(name), s.Connection).WithFix("use at most %d bytes", s.longestName)
		}
		if strings.Contains(name, "\x00") {
			return blame("the name %s has a NUL character", diag.Quote(name)).WithFix("choose another")
		}
	}
	return nil
}

func (s *session) create(ctx context.Context, t *table) error {
	if t.staging {
		return s.createStaging(ctx, t)
	}
	definitions := mapped(t.columns, func(c column) string {
		if c.notNull {
			return s.quote(c.name) + " " + c.declared + " NOT NULL"
		}
		return s.quote(c.name) + " " + c.declared + " NULL"
	})
	return s.exec(ctx, "CREATE TABLE "+t.quoted+" ("+strings.Join(definitions, ", ")+")"+s.tableOptions)
}

// sameColumns reports whether rows that were encoded for one list suit the other.
// A type may be spelled otherwise than it was declared: MariaDB shows int as int(11).
func sameColumns(a, b []column) bool {
	return slices.EqualFunc(a, b, func(a, b column) bool {
		return a.name == b.name && (strings.EqualFold(a.declared, b.declared) || reflect.DeepEqual(a.form, b.form))
	})
}

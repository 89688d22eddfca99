package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func isColumnType(t *types.Type) bool {
	switch t.Kind {
	case types.KindSqlArray:
		return isColumnType(t.Args[0])
	case types.KindSqlMap:
		return t.Args[0].IsScalarColumn() && isColumnType(t.Args[1])
	}
	return t.IsScalarColumn() || t.IsUserDefined()
}

// checkColumnType refuses a type that only an expression may have.
func checkColumnType(t *types.Type, at diag.Span) error {
	if isColumnType(t) {
		return nil
	}
	err := diag.Errorf(at, "a column cannot have the type %s", t)
	switch {
	case t == types.Null:
		return diag.Errorf(at, "a bare null does not tell the column's type").WithFix("cast it, as in (string)null or (int?)null")
	case t.Kind == types.KindTimeSpan:
		return err.WithFix("take a number from it, such as .TotalSeconds or .Ticks, or use .ToString()")
	case t.Kind == types.KindDateTimeOffset:
		return err.WithFix("take .UtcDateTime or .DateTime from it")
	case t.Kind == types.KindEnum:
		return err.WithFix("cast it to int, or use .ToString()")
	case len(t.Args) == 1 && isColumnType(t.Args[0]) && (t.Kind == types.KindArray || t.Kind == types.KindClass):
		return err.WithFix("write new SQL.ARRAY<%s>(...) around it, or make one string with string.Join", t.Args[0])
	}
	return err.WithFix("convert it to a number, string, bool, DateTime, Guid, byte[], SQL.ARRAY or SQL.MAP")
}

// checkComparable refuses a value that use, such as "GROUP BY", cannot compare.
func checkComparable(t *types.Type, at diag.Span, use string) error {
	if t.IsUserDefined() {
		return diag.Errorf(at, "%s cannot compare values of the user-defined type %s", use, t).WithFix("use its members, or its ToString()")
	}
	if t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap {
		return diag.Errorf(at, "%s cannot compare values of the type %s", use, t).
			WithFix(`make a string of it first, as with string.Join(",", ...)`)
	}
	return checkColumnType(t, at)
}

// nameSet refuses a column name that is given twice.
type nameSet map[string]bool

func (seen nameSet) add(name string, at diag.Span) error {
	if seen[name] {
		return diag.Errorf(at, "two columns are named %s", name).WithFix("rename one with AS, or leave it out")
	}
	seen[name] = true
	return nil
}

// aliasColumns makes the columns that AS alias(name [type], ...) names, for values of the given types.
func (b *binder) aliasColumns(alias *syntax.Alias, given []*types.Type, nullable bool) ([]*plan.Column, error) {
	if len(alias.Columns) != len(given) {
		return nil, diag.Errorf(alias.At, "%s names %d columns, but its rows have %d", alias.Name.Name, len(alias.Columns), len(given)).
			WithFix("list one name for each, as in AS %s(a, b)", alias.Name.Name)
	}
	columns, seen := make([]*plan.Column, len(given)), nameSet{}
	for i, def := range alias.Columns {
		t := given[i]
		if err := firstError(seen.add(def.Name.Name, def.At), checkColumnType(t, def.At), b.checkStatedType(def, t, nullable)); err != nil {
			return nil, err
		}
		if nullable {
			t = t.OrNull()
		}
		columns[i] = b.declares(b.plan.NewColumn(def.Name.Name, t), def.Name.At)
	}
	return columns, nil
}

func (b *binder) checkStatedType(def *syntax.ColumnDef, actual *types.Type, nullable bool) error {
	if def.Type == nil {
		return nil
	}
	stated, err := b.x.resolveType(def.Type)
	if err != nil || stated == actual || nullable && stated == actual.OrNull() {
		return err
	}
	return diag.Errorf(def.Type.Span(), "the values of %s are %s, not %s", def.Name.Name, actual, stated).
		WithFix("leave the type out, and convert the column in SELECT")
}

func columnNames(columns []*plan.Column) []string {
	return mapEach(columns, func(column *plan.Column) string { return column.Name })
}

func without(columns, unwanted []*plan.Column) []*plan.Column {
	gone := plan.SetOf(unwanted)
	return slices.DeleteFunc(columns, func(column *plan.Column) bool { return gone[column] })
}

func checkNames(columns []*plan.Column, at diag.Span) (err error) {
	seen := nameSet{}
	for _, column := range columns {
		err = firstError(err, seen.add(column.Name, at))
	}
	return err
}

func typesOfAll(exprs []plan.Expr) []*types.Type {
	return mapEach(exprs, plan.Expr.Type)
}

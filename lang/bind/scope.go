package bind

import (
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// scope is what an expression in one clause can use. It implements exprScope.
type scope struct {
	*binder
	clause string    // for messages
	rows   *relation // nil where a constant is needed
	// selected are the query's own columns. Only ORDER BY sees them, and first;
	// elsewhere they improve a message.
	selected    map[string]*plan.Column
	seesResults bool
	calls       *calls // nil where aggregates are not allowed
	windows     bool
}

func (b *binder) noRows(clause string) *scope { return &scope{binder: b, clause: clause} }

func (b *binder) over(rows *relation, clause string) *scope {
	return &scope{binder: b, clause: clause, rows: rows}
}

func (s *scope) bind(x syntax.Expr) (plan.Expr, error) { return s.x.bind(s, x) }

// key binds an expression whose values the clause compares.
func (s *scope) key(x syntax.Expr) (plan.Expr, error) {
	e, err := s.bind(x)
	if err != nil {
		return nil, err
	}
	return e, checkComparable(e.Type(), x.Span(), s.clause)
}

func (s *scope) resolve(node syntax.Expr) (plan.Expr, error) {
	switch node := node.(type) {
	case *syntax.Name:
		return s.column(node)
	case *syntax.Variable:
		return s.scalar(node)
	case *syntax.Member:
		return s.qualified(node)
	case *syntax.Call:
		return s.call(node)
	case *syntax.Star:
		return nil, diag.Errorf(node.At, "* stands only for whole columns in SELECT, and in COUNT(*)").WithFix("name a column")
	}
	return nil, nil
}

func (s *scope) column(name *syntax.Name) (plan.Expr, error) {
	if s.rows == nil || name.Global || name.TypeArgs != nil {
		return nil, nil
	}
	if column := s.selected[name.Name]; column != nil && s.seesResults {
		return column.Ref(name.At), nil
	}
	column, err := s.rows.find("", name.Name, name.At)
	if column == nil {
		return nil, err
	}
	return column.Ref(name.At), nil
}

// qualified resolves alias.column, @rowset.column and schema.table.column.
func (s *scope) qualified(member *syntax.Member) (plan.Expr, error) {
	if member.Name.Name == "" {
		return nil, diag.Errorf(member.At, "two dots belong only in database..table, for a table that FROM names").WithFix("check the name, or remove one dot")
	}
	parts := syntax.Qualifier(member.X)
	qualifier := s.qualifier(parts)
	if s.rows == nil || qualifier == "" || !s.rows.aliases[qualifier] {
		return nil, nil
	}
	column, err := s.rows.find(qualifier, member.Name.Name, member.At)
	switch {
	case column != nil:
		return column.Ref(member.At), nil
	case err == nil && s.rows.byName[parts[0]] == nil && s.rows.byName[parts[len(parts)-1]] == nil:
		return nil, s.rows.missing(qualifier, member.Name.Name, member.Name.At)
	}
	return nil, err
}

// qualifier spells what is written before a column as a relation knows it: an object's name in full.
func (b *binder) qualifier(parts []string) string {
	if len(parts) > 1 {
		if name, err := b.objectName(&syntax.ObjectName{Parts: parts}); err == nil {
			return name.String()
		}
	}
	return strings.Join(parts, ".")
}

func (s *scope) call(call *syntax.Call) (plan.Expr, error) {
	name := dottedName(call.Fun)
	function := plan.Function(strings.ToUpper(name))
	known := isAggregate(function) || isWindowOnly(function)
	if known && s.calls != nil {
		s.calls.count++
		if err := checkCallCount(s.calls.count, call.At); err != nil {
			return nil, err
		}
	}
	switch {
	case known && string(function) != name:
		return nil, diag.Errorf(call.Fun.Span(), "U-SQL's own functions are written in upper case").WithFix("write %s", function)
	case known && call.Over != nil:
		return s.window(function, call)
	case isAggregate(function):
		return s.aggregate(function, call)
	case known:
		return nil, diag.Errorf(call.At, "%s needs OVER", name).WithFix("add OVER (PARTITION BY ... ORDER BY ...)")
	case name == "AGG":
		return s.userAggregate(call)
	case call.Distinct || call.Over != nil || call.Within != nil:
		return nil, diag.Errorf(call.Fun.Span(), "%s is not an aggregate or a window function", call.Fun.Span().Text()).
			WithFix("DISTINCT, WITHIN GROUP and OVER belong right after such a function, as in SUM(x) OVER ()")
	case name == "PARTITION.EXISTS":
		return s.partitionExists(call)
	case strings.HasPrefix(name, "FILE.") && (s.rows == nil || s.rows.byName["FILE"] == nil):
		return s.fileFunction(name, call)
	}
	return nil, nil
}

// dottedName returns x as a name with dots, or "" if it is more than that.
func dottedName(x syntax.Expr) string { return strings.Join(syntax.NameParts(x), ".") }

func (s *scope) unknown(name *syntax.Name) *diag.Diagnostic {
	_, isAlias := s.selected[name.Name]
	switch variable := "@" + name.Name; {
	case isAlias:
		return diag.Errorf(name.At, "%s is named by this SELECT, so %s cannot use it yet", name.Name, s.clause).
			WithFix("repeat its expression, or use it in a second SELECT")
	case s.scalars[variable] != nil:
		return diag.Errorf(name.At, "there is no column or type %s here", name.Name).WithFix("did you mean %s?", variable)
	case s.rows == nil:
		return diag.Errorf(name.At, "%s is not a variable or a type, and %s cannot use columns", name.Name, s.clause).
			WithFix("write text in double quotes, and a variable as @name")
	case s.rows.aliases[name.Name]:
		return diag.Errorf(name.At, "%s is a rowset, not a single value", name.Name).WithFix("name one of its columns, as in %s.column", name.Name)
	case strings.HasPrefix(name.At.Source.Text[name.At.End:], "."):
		return diag.Errorf(name.At, "there is no source, column or type %s here", name.Name).
			WithFix("the sources are %s", listed(s.rows.sources())).Suggest(name.Name, columnNames(s.rows.columns()))
	}
	return s.rows.missing("", name.Name, name.At)
}

package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// inlineRowsets puts a rowset that is used once in the place of its use, and
// copies a small table of constants to each of its uses. The others stay
// shared, and are computed once.
func inlineRowsets(o *optimizer) {
	const mostCells = 256
	uses := o.uses()
	replaceEach(o, func(use *plan.Use) plan.Node {
		if len(uses[use.Rowset]) == 1 {
			return inlined(use, use.Rowset.Input, use.From)
		}
		values, ok := chainSource(use.Rowset.Input).(*plan.Values)
		if ok && len(values.Rows)*len(values.Columns) <= mostCells && !slices.ContainsFunc(slices.Concat(values.Rows...), plan.Impure) {
			return o.copyOf(use)
		}
		return use
	})
}

// inlined returns a node that gives a use's columns from those of a query.
func inlined(use *plan.Use, query plan.Node, from []*plan.Column) plan.Node {
	return &plan.Project{Input: query, Columns: slices.Clone(use.Columns), Exprs: mapped(from, refer)}
}

// chainSource returns the node under a short chain of pure Filters and
// Projects, which copyOf can copy, or nil if the chain is not such.
func chainSource(n plan.Node) plan.Node {
	const longest = 8
	for range longest {
		switch n.(type) {
		case *plan.Filter, *plan.Project:
			if slices.ContainsFunc(plan.Expressions(n), func(e *plan.Expr) bool { return plan.Impure(*e) }) {
				return nil
			}
			n = *n.Inputs()[0]
		default:
			return n
		}
	}
	return nil
}

// copyOf returns a node to take the place of a use, with its own copy of the
// rowset: a chain over Values or an Extract.
func (o *optimizer) copyOf(use *plan.Use) plan.Node {
	c := copier{o.script, map[*plan.Column]*plan.Column{}}
	return inlined(use, c.node(use.Rowset.Input), mapped(use.From, c.column))
}

// copier copies nodes, giving each column a new identity.
type copier struct {
	script *plan.Script
	copies map[*plan.Column]*plan.Column
}

func (c copier) column(column *plan.Column) *plan.Column {
	if column != nil && c.copies[column] == nil {
		c.copies[column] = c.script.NewColumn(column.Name, column.Type)
	}
	return c.copies[column]
}

func (c copier) expr(e plan.Expr) plan.Expr { return renameIn(e, c.column) }

func (c copier) path(path plan.Path) plan.Path {
	path.Parts = mapped(path.Parts, func(part plan.PathPart) plan.PathPart {
		part.Column = c.column(part.Column)
		return part
	})
	return path
}

func (c copier) node(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return &plan.Filter{Input: c.node(n.Input), Condition: c.expr(n.Condition)}
	case *plan.Project:
		return &plan.Project{Input: c.node(n.Input), Columns: mapped(n.Columns, c.column), Exprs: mapped(n.Exprs, c.expr)}
	case *plan.Values:
		return &plan.Values{Columns: mapped(n.Columns, c.column), Rows: n.Rows}
	default:
		return c.extract(*n.(*plan.Extract))
	}
}

func (c copier) extract(n plan.Extract) *plan.Extract {
	n.Fields, n.Columns = mapped(n.Fields, c.column), mapped(n.Columns, c.column)
	n.FileFilters = mapped(n.FileFilters, c.expr)
	n.SortedBy = mapped(n.SortedBy, func(key plan.SortKey) plan.SortKey {
		key.Column = c.column(key.Column)
		return key
	})
	n.Paths = mapped(n.Paths, c.path)
	n.Virtuals = mapped(n.Virtuals, func(virtual plan.Virtual) plan.Virtual {
		virtual.Column = c.column(virtual.Column)
		return virtual
	})
	return &n
}

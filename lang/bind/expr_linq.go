package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// linqQuery turns the clauses of a query expression into the method calls that C# defines them by.
type linqQuery struct {
	x      *exprBinder
	source operand
	// names are the range variables. An element of source is the value of the
	// only one, or an anonymous object of them all.
	names []syntax.Ident
}

func (x *exprBinder) linq(e *syntax.Linq) operand {
	first := e.Clauses[0].(*syntax.LinqFrom)
	q := linqQuery{x, x.linqSource(first.Type, first.Source), []syntax.Ident{first.Name}}
	for _, clause := range e.Clauses[1:] {
		if len(q.names) > maxRangeVariables {
			return x.fail(diag.Errorf(clause.Span(), "this query has more than %d variables", maxRangeVariables).WithFix("split it with select ... into"))
		}
		q.apply(clause)
	}
	return q.source
}

func (x *exprBinder) linqSource(element syntax.Type, e syntax.Expr) operand {
	source := x.value(e)
	x.elementOf(source)
	if element != nil {
		return x.castElements(source, x.typeOf(element), false, e.Span())
	}
	return source
}

func (q *linqQuery) apply(clause syntax.LinqClause) {
	x, at := q.x, clause.Span()
	switch c := clause.(type) {
	case *syntax.LinqWhere:
		q.call("Where", at, q.selector(at, func() operand { return x.condition(c.Cond) }))
	case *syntax.LinqSelect:
		q.call("Select", at, q.valueOf(c.Value))
	case *syntax.LinqGroup:
		q.call("GroupBy", at, q.valueOf(c.Key), q.valueOf(c.Value))
	case *syntax.LinqInto:
		q.names = []syntax.Ident{c.Name}
	case *syntax.LinqOrderBy:
		q.orderBy(c)
	case *syntax.LinqLet:
		q.call("Select", at, x.function(at, 1, func(params []operand) operand {
			q.enter(params[0])
			return q.extended(params[0], c.Name, x.value(c.Value))
		}))
		q.names = append(q.names, c.Name)
	case *syntax.LinqFrom:
		q.callAdding("SelectMany", c.Name, q.selector(at, func() operand { return x.linqSource(c.Type, c.Source) }))
	case *syntax.LinqJoin:
		q.join(c)
	}
}

func (q *linqQuery) call(method string, at diag.Span, args ...operand) {
	q.source = q.x.callOn(q.source, method, at, args...)
}

// callAdding calls a method whose last argument pairs each element with a new variable.
func (q *linqQuery) callAdding(method string, name syntax.Ident, args ...operand) {
	pair := q.x.function(name.At, 2, func(params []operand) operand { return q.extended(params[0], name, params[1]) })
	q.call(method, name.At, append(args, pair)...)
	q.names = append(q.names, name)
}

// variables splits an element into the values of the range variables.
func (q *linqQuery) variables(element operand) []operand {
	if len(q.names) == 1 {
		return []operand{element}
	}
	values := make([]operand, len(q.names))
	for i, name := range q.names {
		values[i] = fieldOf(element, i, name.At)
	}
	return values
}

func (q *linqQuery) enter(element operand) {
	for i, variable := range q.variables(element) {
		q.x.declareName(q.names[i], localName{operand: variable})
	}
}

// extended is an element with one more variable.
func (q *linqQuery) extended(element operand, name syntax.Ident, added operand) operand {
	var names []string
	for _, known := range q.names {
		names = append(names, known.Name)
	}
	return q.x.anonymousOf(append(names, name.Name), append(q.variables(element), added), name.At)
}

// selector is a lambda over an element, in which the range variables are in scope.
func (q *linqQuery) selector(at diag.Span, body func() operand) operand {
	return q.x.function(at, 1, func(params []operand) operand {
		q.enter(params[0])
		return body()
	})
}

func (q *linqQuery) valueOf(e syntax.Expr) operand {
	return q.selector(e.Span(), func() operand { return q.x.value(e) })
}

func (q *linqQuery) orderBy(c *syntax.LinqOrderBy) {
	method := "OrderBy"
	for _, key := range c.Keys {
		if key.Descending {
			method += "Descending"
		}
		q.call(method, key.At, q.valueOf(key.X))
		method = "ThenBy"
	}
}

func (q *linqQuery) join(c *syntax.LinqJoin) {
	inner := linqQuery{q.x, q.x.linqSource(c.Type, c.Source), []syntax.Ident{c.Name}}
	method, name := "Join", c.Name
	if c.Into != nil {
		method, name = "GroupJoin", *c.Into
	}
	q.callAdding(method, name, inner.source, q.valueOf(c.Outer), inner.valueOf(c.Inner))
}

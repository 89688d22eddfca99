package bind

import (
	"cmp"
	"math"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// salvage defines what can be told of the variables of a statement that has
// failed, so that the statements that use them are still checked.
func (b *binder) salvage(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Declare:
		b.salvageScalar(s)
	case *syntax.Assignment:
		var rows plan.Node
		if len(s.Targets) == 1 {
			rows = b.shape(s.Query)
		}
		for _, target := range s.Targets {
			if delete(b.rowsets, target.Name); rows != nil && b.checkNewName(target) == nil {
				b.rowsets[target.Name] = &plan.Rowset{Name: target.Name, Input: &plan.Values{Columns: rows.Schema()}}
			}
		}
	case *syntax.Broken, *syntax.If:
		for _, name := range variablesSet(wordsOf(s.Span())) {
			delete(b.rowsets, name)
		}
	}
}

func (b *binder) salvageScalar(s *syntax.Declare) {
	name := s.Name.Name
	if e := b.scalars[name]; e != nil {
		b.scalars[name] = unknownValue(e.Type())
	} else if s.Type != nil && !b.defines(name) {
		if t, err := b.x.resolveType(s.Type); err == nil {
			b.scalars[name] = unknownValue(t)
		}
	}
}

// shape binds only the part of a query that decides its columns, or gives nil.
func (b *binder) shape(query syntax.Query) (rows plan.Node) {
	in := b.env.inspector
	defer func(cursor, reported, missing int) {
		in.Cursor, in.diagnostics, in.missing = cursor, in.diagnostics[:reported], in.missing[:missing]
	}(in.Cursor, len(in.diagnostics), len(in.missing))
	if in.watches() {
		in.Cursor = math.MaxInt // definitions are still noted, and no name has the cursor
	}
	if diag.Recover(func() (err error) { rows, err = b.shapeOf(query); return err }) != nil {
		return nil
	}
	return rows
}

func (b *binder) shapeOf(query syntax.Query) (plan.Node, error) {
	switch q := query.(type) {
	case *syntax.Ordered:
		return b.shapeOf(q.Query)
	case *syntax.Select:
		rows, err := b.query(&syntax.Select{Clause: q.Clause, Items: q.Items, From: q.From, GroupBy: q.GroupBy})
		if err != nil && b.env.inspector.watches() {
			return b.roughShape(q)
		}
		return rows, err
	case *syntax.SetOperation:
		if b.env.inspector.watches() { // the types may be wider, which only a diagnostic would mind
			return b.shapeOf(q.Left)
		}
	case *syntax.Extract:
		node := &plan.Extract{}
		for _, item := range q.Items {
			if err := b.extractItem(node, item); err != nil {
				return nil, err
			}
		}
		return node, nil
	case *syntax.Process:
		return b.producedShape(q.From, q.Produce)
	case *syntax.Reduce:
		return b.producedShape(q.Input.From, q.Produce)
	case *syntax.Combine:
		return b.producedShape(crossJoin(q.Clause, q.Left.From, q.Right.From), q.Produce)
	}
	return nil, ErrUnknown
}

func crossJoin(at syntax.Clause, left, right syntax.Source) syntax.Source {
	return &syntax.Join{Clause: at, Left: left, Side: "CROSS", Op: "JOIN", Right: right}
}

// roughShape makes an object of each column that does not bind, such as one
// that code-behind computes. That serves a cursor, but would give false errors.
func (b *binder) roughShape(query *syntax.Select) (plan.Node, error) {
	rows, shape := b.soundPart(query.From), &plan.Values{}
	for _, item := range query.Items {
		s := b.newSelection(query, rows)
		if s.item(item) == nil {
			shape.Columns = append(shape.Columns, s.columns...)
		} else if item.Alias != nil {
			shape.Columns = append(shape.Columns, b.declares(b.plan.NewColumn(item.Alias.Name, types.Object), item.Alias.At))
		}
	}
	if shape.Columns == nil {
		return nil, ErrUnknown
	}
	return shape, nil
}

// producedShape gives the columns of PRODUCE. One with no type is the input's.
func (b *binder) producedShape(from syntax.Source, produce []*syntax.ColumnDef) (plan.Node, error) {
	input, unknown := b.operatorInput(from)
	columns, err := mapAll(produce, func(def *syntax.ColumnDef) (*plan.Column, error) {
		if def.Type != nil {
			t, err := b.x.resolveType(def.Type)
			return b.declares(b.plan.NewColumn(def.Name.Name, t), def.Name.At), err
		}
		if unknown != nil || input.byName[def.Name.Name] == nil {
			return nil, cmp.Or(unknown, ErrUnknown)
		}
		return input.byName[def.Name.Name][0].column, nil
	})
	return &plan.Values{Columns: columns}, err
}

package plan

import (
	"slices"

	"github.com/usql/usql/lang/types"
)

// WholePartition is the frame that holds every row of a partition.
var WholePartition = Frame{-Unbounded, Unbounded}

// Passes reports whether the column at an index is the input's own.
func (n *Project) Passes(i int) bool {
	ref, ok := n.Exprs[i].(*ColumnRef)
	return ok && ref.Column == n.Columns[i]
}

// Made lists the columns of a node's rows that are new in it.
func Made(n Node) []*Column {
	var made []*Column
	switch n := n.(type) {
	case *Extract, *Use, *Values, *Union:
		return n.Schema()
	case *Explode:
		return n.Columns
	case *Operate:
		return n.Columns
	case *Draw:
		return []*Column{n.Column}
	case *Project:
		for i, column := range n.Columns {
			if !n.Passes(i) {
				made = append(made, column)
			}
		}
	case *Aggregate:
		for _, call := range n.Calls {
			made = append(made, call.Column)
		}
	case *Window:
		for _, call := range n.Calls {
			made = append(made, call.Column)
		}
	}
	return made
}

// Operands points to the fields in which a node names columns of its inputs,
// apart from those within its expressions.
func Operands(n Node) []**Column {
	switch n := n.(type) {
	case *Draw:
		return pointers(n.Keys)
	case *Operate:
		return slices.Concat(pointers(n.Reads), pointers(n.Passed), pointers(n.ReadOnly), pointers(n.Keys), keyPointers(n.Order))
	case *Gate:
		return append(pointers(n.Kept), &n.Time)
	case *Sort:
		return keyPointers(n.Keys)
	case *Join:
		return slices.Concat(pointers(n.LeftKeys), pointers(n.RightKeys), pointers(n.Columns))
	case *Aggregate:
		operands := pointers(n.Keys)
		for i := range n.Calls {
			operands = append(operands, n.Calls[i].operands()...)
		}
		return operands
	case *Window:
		operands := append(pointers(n.Partition), keyPointers(n.Order)...)
		for i := range n.Calls {
			operands = append(operands, n.Calls[i].operands()...)
		}
		return operands
	default:
		return nil
	}
}

// Expressions points to the fields that hold a node's expressions over its inputs.
func Expressions(n Node) []*Expr {
	switch n := n.(type) {
	case *Filter:
		return []*Expr{&n.Condition}
	case *Project:
		return pointers(n.Exprs)
	case *Explode:
		return []*Expr{&n.List}
	case *Join:
		if n.Condition != nil {
			return []*Expr{&n.Condition}
		}
	}
	return nil
}

func (a *Aggregation) operands() []**Column {
	if a.Where != nil {
		return append(pointers(a.Args), &a.Where)
	}
	return pointers(a.Args)
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func keyPointers(keys []SortKey) []**Column {
	all := make([]**Column, len(keys))
	for i := range keys {
		all[i] = &keys[i].Column
	}
	return all
}

// TypesOf returns the type of each column.
func TypesOf(columns []*Column) []*types.Type {
	list := make([]*types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// SetOf returns columns as a set.
func SetOf(columns []*Column) map[*Column]bool {
	set := make(map[*Column]bool, len(columns))
	for _, column := range columns {
		set[column] = true
	}
	return set
}

// Places finds columns in a schema, in time that does not grow with a wide one. It serves one thread.
type Places struct {
	schema   []*Column
	searches int
	index    map[*Column]int
}

// PlacesIn returns the Places of a schema.
func PlacesIn(schema []*Column) *Places { return &Places{schema: schema} }

// Len returns the number of the schema's columns.
func (p *Places) Len() int { return len(p.schema) }

// Of is slices.Index.
func (p *Places) Of(column *Column) int {
	const few = 100 // searches, which cost about as much as the index
	if p.searches++; p.searches < few {
		return slices.Index(p.schema, column)
	}
	if p.index == nil {
		p.index = make(map[*Column]int, len(p.schema))
		for i, column := range slices.Backward(p.schema) {
			p.index[column] = i + 1
		}
	}
	return p.index[column] - 1
}

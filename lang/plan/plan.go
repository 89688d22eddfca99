// Package plan is the logical plan: what a script computes, as plain data.
//
// Columns have ids, functions have signatures, and nothing is a closure. The
// nodes under an Output or a Rowset form a tree; only Use shares. A column is
// made by one node, and keeps its identity through the nodes that pass it on.
package plan

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
)

// Script is a whole job.
type Script struct {
	Outputs []*Output
	// Assemblies and Resources are those of the script and of the bodies that it
	// calls. SystemAssemblies are the names after REFERENCE SYSTEM ASSEMBLY.
	Assemblies       []*Assembly
	SystemAssemblies []string
	Resources        []Resource
	// Diagnostics is set by SET @@Diagnostics = true, and turns on DiagnosticStream.
	Diagnostics bool
	columns     int
}

// Column is a column's identity. Name is for people and for headers only.
type Column struct {
	ID   int
	Name string
	Type *types.Type
}

// NewColumn makes a column with an id of its own.
func (s *Script) NewColumn(name string, t *types.Type) *Column {
	s.columns++
	return &Column{ID: s.columns, Name: name, Type: t}
}

// Node is a relational operator.
type Node interface {
	// Schema lists the columns of its rows, in order. There may be none.
	Schema() []*Column
	// Inputs points to the fields that hold its inputs, so a rewrite can replace them.
	Inputs() []*Node
}

// Rowset is a query that a script named, and may use many times.
type Rowset struct {
	Name  string
	Input Node
}

// Use reads a rowset. Every use sees the same rows. It gives the columns of
// the rowset's Input that From lists the new identities in Columns, so that a
// rowset can be joined with itself.
type Use struct {
	Rowset  *Rowset
	From    []*Column
	Columns []*Column
}

// Values is a table of constant expressions.
type Values struct {
	Columns []*Column
	Rows    [][]Expr
}

// Filter keeps the rows on which a bool is true.
type Filter struct {
	Input     Node
	Condition Expr
}

// Project gives Columns, each computed by the expression at its index. A
// column whose expression is a reference to itself is passed on.
type Project struct {
	Input   Node
	Columns []*Column
	Exprs   []Expr
}

// Explode repeats each row for every element of List, a SQL.ARRAY or SQL.MAP,
// and adds Columns: one for each field if the elements are records, else one.
// If Outer, a row with a null or empty list is kept once, with nulls. It also
// serves APPLY VALUES and UNPIVOT, through a NewList of records.
type Explode struct {
	Input   Node
	List    Expr
	Columns []*Column
	Outer   bool
	// Dropped are the input's columns that are not repeated, as only List reads them.
	Dropped []*Column
}

// Draw adds a double in [0, 1), from which SAMPLE is made. It is a hash of
// Keys, or of the row's position if there are none, so it repeats from run to run.
type Draw struct {
	Input  Node
	Keys   []*Column
	Column *Column
	// Counts tells apart consecutive rows whose Keys are equal, by their order.
	Counts bool
}

// SortKey is a column to order by. Nulls come last in both directions.
type SortKey struct {
	Column     *Column
	Descending bool
}

// NoLimit is the Fetch of a Sort that keeps all rows.
const NoLimit = -1

// Sort orders rows stably, skips Offset of them and keeps at most Fetch. With
// no keys, it only limits.
type Sort struct {
	Input         Node
	Keys          []SortKey
	Offset, Fetch int64
}

// Union gives the rows of each branch in turn, matching columns by position.
// A branch's types are those of Columns, or their Plain forms. The other set
// operators are an Aggregate over it, or semijoins; their ALL forms first
// number equal rows with a Window.
type Union struct {
	Branches []Node
	Columns  []*Column
}

// Schema implements Node.
func (n *Use) Schema() []*Column { return n.Columns }

// Schema implements Node.
func (n *Values) Schema() []*Column { return n.Columns }

// Schema implements Node.
func (n *Filter) Schema() []*Column { return n.Input.Schema() }

// Schema implements Node.
func (n *Project) Schema() []*Column { return n.Columns }

// Schema implements Node.
func (n *Explode) Schema() []*Column {
	return slices.DeleteFunc(slices.Concat(n.Input.Schema(), n.Columns), func(c *Column) bool { return slices.Contains(n.Dropped, c) })
}

// Schema implements Node.
func (n *Draw) Schema() []*Column { return with(n.Input.Schema(), n.Column) }

// Schema implements Node.
func (n *Sort) Schema() []*Column { return n.Input.Schema() }

// Schema implements Node.
func (n *Union) Schema() []*Column { return n.Columns }

// Inputs implements Node. The rowset's query is not an input: others share it.
func (n *Use) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Values) Inputs() []*Node { return nil }

// Inputs implements Node.
func (n *Filter) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Project) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Explode) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Draw) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Sort) Inputs() []*Node { return []*Node{&n.Input} }

// Inputs implements Node.
func (n *Union) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range n.Branches {
		inputs[i] = &n.Branches[i]
	}
	return inputs
}

func with(columns []*Column, more ...*Column) []*Column {
	return append(columns[:len(columns):len(columns)], more...)
}

// Format is a call of an extractor's or outputter's factory.
type Format struct {
	At   diag.Span
	Name string // such as Extractors.Csv
	// Args has the arguments that the script gave, by parameter name, as in Const.
	Args map[string]any
	// Flags has the script's SET @@InternalDebug and @@FeaturePreviews flags that are on, in lower case.
	Flags []string
	// Remote says that the paths name something other than files, such as a database's tables.
	Remote bool
}

package plan

import (
	"slices"

	"github.com/usql/usql/lang/diag"
)

// Function is an aggregate or window function, as U-SQL spells it.
type Function string

// The aggregates. The argument of Sum and Avg is converted to long, double or
// decimal, and that of the variances to double; any may be nullable.
const (
	Count    Function = "COUNT" // with no argument, COUNT(*)
	Sum      Function = "SUM"
	Avg      Function = "AVG"
	Min      Function = "MIN"
	Max      Function = "MAX"
	AnyValue Function = "ANY_VALUE"
	ArrayAgg Function = "ARRAY_AGG"
	MapAgg   Function = "MAP_AGG"
	Var      Function = "VAR"
	VarP     Function = "VARP"
	Stdev    Function = "STDEV"
	StdevP   Function = "STDEVP"
)

// The functions that exist only with OVER. The argument of a percentile is the
// column of its WITHIN GROUP, a double for PercentileCont; that column is also
// the Window's one Order key.
const (
	RowNumber      Function = "ROW_NUMBER"
	Rank           Function = "RANK"
	DenseRank      Function = "DENSE_RANK"
	Ntile          Function = "NTILE"
	CumeDist       Function = "CUME_DIST"
	PercentRank    Function = "PERCENT_RANK"
	Lag            Function = "LAG"
	Lead           Function = "LEAD"
	FirstValue     Function = "FIRST_VALUE"
	LastValue      Function = "LAST_VALUE"
	PercentileCont Function = "PERCENTILE_CONT"
	PercentileDisc Function = "PERCENTILE_DISC"
)

// Aggregation is a call of a Function on columns, whose result is Column.
type Aggregation struct {
	At       diag.Span
	Function Function
	Args     []*Column
	Column   *Column
	Distinct bool
	// Where, if set, is a bool column that picks the rows to count. PIVOT uses it.
	Where *Column
}

// Aggregate gives one row for each distinct value of Keys, or exactly one row
// if there are no keys. With no Calls, it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []*Column
	Calls []Aggregation
	Carry *Carry // nil except in a stream
}

// Schema implements Node.
func (n *Aggregate) Schema() []*Column { return with(n.Keys, Made(n)...) }

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Unbounded is a Frame's distance to the edge of its partition.
const Unbounded = 1 << 60

// Frame is the rows from Start to End, both included, counted from the current
// row: 2 PRECEDING is -2, and UNBOUNDED PRECEDING is -Unbounded.
type Frame struct{ Start, End int64 }

// WindowCall is a function with OVER.
type WindowCall struct {
	Aggregation
	Frame    Frame   // of an aggregate, FirstValue or LastValue; defaults are filled in
	N        int64   // Ntile's groups, or Lag's or Lead's offset
	Default  any     // Lag's or Lead's, as in Const
	Fraction float64 // a percentile's
}

// Window adds a column for each call. The order of its rows is unspecified.
type Window struct {
	Input     Node
	Partition []*Column
	Order     []SortKey
	Calls     []WindowCall
	// Top, if not 0, says that the rows ranked past it in their partition by
	// the call at index TopCall, a RowNumber, Rank or DenseRank, are dropped.
	Top     int64
	TopCall int
}

// Schema implements Node.
func (n *Window) Schema() []*Column {
	if lower, stacked := n.Input.(*Window); stacked {
		return append(lower.Schema(), Made(n)...) // that slice is new
	}
	return slices.Concat(n.Input.Schema(), Made(n))
}

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

package plan

// OperatorKind is a kind of user operator, as messages call it.
type OperatorKind string

// The kinds of operator: those of PROCESS, APPLY, REDUCE and COMBINE.
const (
	Processor OperatorKind = "processor"
	Applier   OperatorKind = "applier"
	Reducer   OperatorKind = "reducer"
	Combiner  OperatorKind = "combiner"
)

// Operator is a call of a user operator, and the rows as that operator knows
// them. Its columns are only names and types, and no rewrite changes it.
type Operator struct {
	Format
	Kind OperatorKind
	// Input is what it takes, Right a combiner's right side, and Output what it gives.
	Input, Right, Output []*Column
	// Used says, for each of Input, whether it is read.
	Used []bool
	// CopiedFrom has, for each of Output, the index in Input of the READONLY
	// column that it is a copy of, or -1.
	CopiedFrom []int
	// Prepared is what its check has left for the run.
	Prepared any
}

// Operate runs a user operator on each row, or on each group. A row that the
// operator gives has the Passed columns of the row, or the group, that it is made from.
type Operate struct {
	Input    Node
	Operator *Operator
	// Reads holds those of the operator's Input that are Used, and then its Right.
	Reads []*Column
	// ReadOnly are those of Passed by which the script lets rows be dropped before
	// the operator sees them.
	Passed, ReadOnly []*Column
	// Columns are the operator's Output at the indexes in Slots.
	Columns []*Column
	Slots   []int
	// Outer keeps a row for which an applier gives nothing, once, with nulls.
	Outer bool

	// A group is the rows with equal Keys, in Order. A combiner's Input has the
	// rows of both sides, and its first Order is a bool that is true on the right.
	Keys  []*Column
	Order []SortKey
}

// Grouped reports whether the operator takes groups.
func (n *Operate) Grouped() bool { return n.Operator.Kind == Reducer || n.Operator.Kind == Combiner }

// Schema implements Node.
func (n *Operate) Schema() []*Column { return with(n.Passed, n.Columns...) }

// Inputs implements Node.
func (n *Operate) Inputs() []*Node { return []*Node{&n.Input} }

func (s speller) operate(n *Operate) string {
	verb := map[OperatorKind]string{Processor: "Process", Applier: "Apply", Reducer: "Reduce", Combiner: "Combine"}[n.Operator.Kind]
	order := n.Order
	if n.Operator.Kind == Combiner {
		order = order[1:]
	}
	return words(verb, wordIf(n.Outer, "outer"), s.columns(n.Reads), clause("PRESORT", s.sortKeys(order)),
		clause("ON", s.columns(n.Keys)), wordIf(n.Grouped() && len(n.Keys) == 0, "ALL"),
		clause("PRODUCE", s.columns(n.Columns)), clause("READONLY", s.columns(n.ReadOnly)), "USING", s.format(n.Operator.Name, n.Operator.Args))
}

func validateOperate(n *Operate) error {
	given := len(n.Operator.Right)
	for _, used := range n.Operator.Used {
		if used {
			given++
		}
	}
	if err := require(given == len(n.Reads) && len(n.Slots) == len(n.Columns), "its columns do not fit its operator"); err != nil {
		return err
	}
	if err := within(n.ReadOnly, n.Passed); err != nil || !n.Grouped() {
		return err
	}
	return within(n.Passed, n.Keys)
}

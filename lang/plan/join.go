package plan

// JoinKind says which rows a Join gives.
type JoinKind uint8

// The kinds of join. A semijoin gives the rows of its side that have a match,
// and an antijoin those that have none.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	LeftSemiJoin
	LeftAntiJoin
	RightSemiJoin
	RightAntiJoin
)

// Join matches rows whose keys are equal by C#'s ==, and on which Condition is
// then true. So null matches null, and NaN nothing unless NaNMatches. The
// binder sets only Condition, but for set operators; the optimizer finds the keys.
//
// Right is the side that is held in memory, and Left streams past it.
//
// On a side that an outer join can leave missing, the binder has made every
// column nullable with a Project below the join.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// The keys at one index have the same Plain type.
	LeftKeys, RightKeys []*Column
	NaNMatches          bool
	Condition           Expr // nil is true
	// Columns are the columns of the two sides that the plan uses.
	Columns []*Column
}

// Schema implements Node.
func (n *Join) Schema() []*Column { return n.Columns }

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "right", "full", "left semi", "left anti", "right semi", "right anti"}[k]
}

package optimize

import "github.com/usql/usql/lang/plan"

// chooseBuildSides puts the smaller input of each join on the right, where it
// is held in memory. On a near tie, the script's order stands.
func chooseBuildSides(o *optimizer) {
	const tableBytesPerRow, margin = 24, 1.2
	sizes := estimator{}
	bytes := func(n plan.Node) float64 { return sizes.of(n).rows * (tableBytesPerRow + widthOf(n.Schema())) }
	each(o, func(n *plan.Join) {
		if bytes(n.Left)*margin < bytes(n.Right) {
			n.Kind, n.Left, n.Right = mirrored(n.Kind), n.Right, n.Left
			n.LeftKeys, n.RightKeys = n.RightKeys, n.LeftKeys
		}
	})
}

func mirrored(kind plan.JoinKind) plan.JoinKind {
	return [...]plan.JoinKind{
		plan.InnerJoin:     plan.InnerJoin,
		plan.LeftJoin:      plan.RightJoin,
		plan.RightJoin:     plan.LeftJoin,
		plan.FullJoin:      plan.FullJoin,
		plan.LeftSemiJoin:  plan.RightSemiJoin,
		plan.LeftAntiJoin:  plan.RightAntiJoin,
		plan.RightSemiJoin: plan.LeftSemiJoin,
		plan.RightAntiJoin: plan.LeftAntiJoin,
	}[kind]
}

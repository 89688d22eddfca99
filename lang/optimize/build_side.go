package optimize

import "github.com/usql/usql/lang/plan"

// chooseBuildSides puts the smaller input of each join on the right, where it
// is held in memory. On a near tie, the script's order stands.
func chooseBuildSides(o *optimizer) {
	const tableBytesPerRow, margin = 24, 1.2
	sizes := estimator{}
	bytes := func(n plan.Node) float64 { return sizes.of(n).rows * (tableBytesPerRow + widthOf(n.Schema())) }
	each(o, func(n *plan.Join) {
		if bytes(n.Left)*margin*marking(mirrored(n.Kind)) < bytes(n.Right)*marking(n.Kind) {
			n.Kind, n.Left, n.Right = mirrored(n.Kind), n.Right, n.Left
			n.LeftKeys, n.RightKeys = n.RightKeys, n.LeftKeys
		}
	})
}

// marking is how much more a held row costs if a semijoin must mark it and give it later, and not only know its key.
func marking(kind plan.JoinKind) float64 {
	if kind == plan.RightSemiJoin || kind == plan.RightAntiJoin {
		return 2
	}
	return 1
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

package optimize

import (
	"math"
	"slices"

	"github.com/usql/usql/lang/plan"
)

// pushLimits moves OFFSET and FETCH below the Projects whose results they would
// throw away, and into a Sort that they follow.
func pushLimits(o *optimizer) {
	const mostSteps = 16 // keeps a long chain of limits linear
	replaceEach(o, func(n *plan.Sort) plan.Node {
		if !isLimited(n) {
			return n
		}
		return pushLimit(n, mostSteps)
	})
}

func pushLimit(n *plan.Sort, steps int) plan.Node {
	if steps == 0 {
		return n
	}
	switch input := n.Input.(type) {
	case *plan.Project:
		made := setOf(plan.Made(input))
		sortsByMade := slices.ContainsFunc(n.Keys, func(key plan.SortKey) bool { return made[key.Column] })
		if !sortsByMade && !slices.ContainsFunc(input.Exprs, plan.Impure) {
			n.Input = input.Input
			input.Input = pushLimit(n, steps-1)
			return input
		}
	case *plan.Sort:
		sorted := len(n.Keys) <= len(input.Keys) && slices.Equal(n.Keys, input.Keys[:len(n.Keys)])
		if sorted && n.Offset <= math.MaxInt64-input.Offset {
			input.Offset, input.Fetch = input.Offset+n.Offset, fetchOfBoth(input, n)
			return pushLimit(input, steps-1)
		}
	}
	return n
}

func fetchOfBoth(first, second *plan.Sort) int64 {
	left := max(first.Fetch-second.Offset, 0)
	switch {
	case first.Fetch == plan.NoLimit:
		return second.Fetch
	case second.Fetch == plan.NoLimit:
		return left
	default:
		return min(left, second.Fetch)
	}
}

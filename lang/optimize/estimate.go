package optimize

import (
	"path"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// size is a guess at a node's rows. Only the sizes of files are known, so it
// assumes that a join matches a key of its smaller table.
type size struct {
	rows float64
	// base is the rows before any filter, and so the most values that a key has.
	base float64
}

// estimator remembers the size of each node that it has been asked about.
type estimator map[plan.Node]size

func (e estimator) of(n plan.Node) size {
	const most = 1e18 // keeps products finite
	known, ok := e[n]
	if !ok {
		known = e.guess(n)
		known = size{min(max(known.rows, 1), most), min(max(known.base, 1), most)}
		e[n] = known
	}
	return known
}

func (e estimator) guess(n plan.Node) size {
	const rowsPerGroup, elementsPerList = 10, 4
	var total size
	for _, input := range n.Inputs() {
		total = size{total.rows + e.of(*input).rows, total.base + e.of(*input).base}
	}
	switch n := n.(type) {
	case *plan.Extract:
		return unfiltered(extractedRows(n))
	case *plan.Values:
		return unfiltered(float64(len(n.Rows)))
	case *plan.Use:
		return e.of(n.Rowset.Input)
	case *plan.Join:
		return e.join(n)
	case *plan.Filter:
		total.rows *= selectivity(n.Condition)
	case *plan.Explode:
		return size{total.rows * elementsPerList, total.base * elementsPerList}
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return unfiltered(1)
		}
		return size{total.rows / rowsPerGroup, total.base / rowsPerGroup}
	case *plan.Sort:
		if n.Fetch != plan.NoLimit {
			total.rows = min(total.rows, float64(n.Fetch))
		}
	}
	return total
}

func unfiltered(rows float64) size { return size{rows, rows} }

func (e estimator) join(n *plan.Join) size {
	left, right := e.of(n.Left), e.of(n.Right)
	pairs := size{left.rows * right.rows * selectivity(n.Condition), left.base * right.base}
	if isKeyed(n) {
		pairs = size{left.rows * right.rows / min(left.base, right.base), max(left.base, right.base)}
	}
	switch n.Kind {
	case plan.LeftJoin:
		pairs.rows = max(pairs.rows, left.rows)
	case plan.RightJoin:
		pairs.rows = max(pairs.rows, right.rows)
	case plan.FullJoin:
		pairs.rows = max(pairs.rows, left.rows, right.rows)
	case plan.LeftSemiJoin, plan.LeftAntiJoin:
		return size{left.rows / 2, left.base}
	case plan.RightSemiJoin, plan.RightAntiJoin:
		return size{right.rows / 2, right.base}
	}
	return pairs
}

// isKeyed reports whether a join has keys, or looks as if it will get some.
func isKeyed(n *plan.Join) bool {
	return len(n.LeftKeys) > 0 || slices.ContainsFunc(plan.Conjuncts(n.Condition), func(term plan.Expr) bool {
		equal, ok := comparison(term)
		return ok && equal.Op == plan.Equal && !isConst(equal.Left) && !isConst(equal.Right)
	})
}

// selectivity guesses the share of rows that pass a condition.
func selectivity(e plan.Expr) float64 {
	const equal, other = 0.1, 1.0 / 3
	share := 1.0
	switch e := e.(type) {
	case nil:
	case *plan.And:
		for _, term := range e.Terms {
			share *= selectivity(term)
		}
	case *plan.Or:
		for _, term := range e.Terms {
			share *= 1 - selectivity(term)
		}
		return 1 - share
	case *plan.Unary:
		return 1 - selectivity(e.Operand)
	case *plan.IsNull:
		return equal
	case *plan.In:
		return min(equal*float64(len(e.Values)), 1-other)
	case *plan.Binary:
		switch e.Op {
		case plan.Equal:
			return equal
		case plan.NotEqual:
			return 1 - equal
		}
		return other
	default:
		return other
	}
	return share
}

func extractedRows(n *plan.Extract) float64 {
	const packing, remoteRows = 4, 1e6
	if n.Extractor.Remote {
		return remoteRows // nothing is known
	}
	bytes := 0.0
	for _, file := range n.Files {
		if path.Ext(file.Path) == ".gz" {
			file.Size *= packing
		}
		bytes += float64(file.Size)
	}
	return bytes / (1 + widthOf(n.Fields))
}

// widthOf guesses the bytes of a row, in text or in memory.
func widthOf(columns []*plan.Column) (width float64) {
	for _, column := range columns {
		switch kind := column.Type.Kind; {
		case kind <= types.KindDecimal:
			width += 6
		case kind <= types.KindString:
			width += 16
		default:
			width += 64
		}
	}
	return width
}

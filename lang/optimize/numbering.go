package optimize

import (
	"fmt"
	"hash/maphash"

	"github.com/usql/usql/lang/plan"
)

// numbering gives expressions that are the plan.Same one number, counting from 0.
type numbering struct {
	seed    maphash.Seed
	hashes  map[plan.Expr]uint64
	numbers map[plan.Expr]int
	firsts  map[uint64][]plan.Expr // the first expression of each number, by hash
	count   int
}

func newNumbering() *numbering {
	return &numbering{
		seed:    maphash.MakeSeed(),
		hashes:  map[plan.Expr]uint64{},
		numbers: map[plan.Expr]int{},
		firsts:  map[uint64][]plan.Expr{},
	}
}

func (n *numbering) of(e plan.Expr) int {
	if number, known := n.numbers[e]; known {
		return number
	}
	hash := n.hash(e)
	// Parts that differ only in their locals have one hash. Missing a repeat only costs work.
	const window = 32
	for _, first := range n.firsts[hash][max(0, len(n.firsts[hash])-window):] {
		if plan.Same(e, first) {
			n.numbers[e] = n.numbers[first]
			return n.numbers[e]
		}
	}
	n.firsts[hash] = append(n.firsts[hash], e)
	n.numbers[e] = n.count
	n.count++
	return n.numbers[e]
}

func (n *numbering) hash(e plan.Expr) uint64 {
	if hash, known := n.hashes[e]; known {
		return hash
	}
	hash := maphash.Comparable(n.seed, detail(e))
	for _, operand := range plan.Children(e) {
		hash = maphash.Comparable(n.seed, [2]uint64{hash, n.hash(operand)})
	}
	n.hashes[e] = hash
	return hash
}

// detail is what most often tells a node from another with the same operands.
func detail(e plan.Expr) any {
	switch e := e.(type) {
	case *plan.ColumnRef:
		return e.Column
	case *plan.Const:
		return fmt.Sprint(e.Value)
	case *plan.In:
		return fmt.Sprint(e.Values)
	case *plan.Binary:
		return e.Op
	case *plan.Call:
		return e.Member.Signature
	default:
		return e.Type()
	}
}

// distinct drops each condition that repeats an earlier, pure one.
func distinct(terms []plan.Expr) []plan.Expr {
	if len(terms) < 2 {
		return terms
	}
	numbers := newNumbering()
	return where(terms, func(term plan.Expr) bool {
		before := numbers.count
		return numbers.of(term) == before || plan.Impure(term)
	})
}

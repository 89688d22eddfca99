package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// prober joins batches of left rows with a table, on one thread.
type prober struct {
	node            *plan.Join
	mostRows        int
	table           *joinTable
	keys, rightKeys picker
	point           *eval.Expr // the key of a bandIndex
	condition       *eval.Predicate
	tested          joiner // the columns that condition reads
	joined          joiner

	left *vector.Batch
	// matched says which rows of left have had a match. If this table is not
	// the last for them, those without one are not given yet.
	matched []bool
	last    bool
	// rest are the left rows that have candidates to try, or are yet to be given, and links their next candidates.
	rest  []int32
	links []link

	// Pair i is row lefts[i] of left and row rights[i] of right. The table
	// knows right's rows by other numbers if it had to fetch them.
	lefts, rights []int32
	right         *vector.Batch
	fetched       []int32
	fetcher       fetcher
	origin        derived
	scratch       proberScratch
}

type proberScratch struct {
	hashes, slots           []uint64
	numbers                 []int64
	links                   []link
	points                  ordinals
	same                    []bool
	rows, lefts, rights, at []int32
}

func newProber(node *plan.Join, evaluator *eval.Evaluator, mostRows int) (p *prober, err error) {
	p = &prober{node: node, mostRows: mostRows, keys: pick(node.Left.Schema(), node.LeftKeys), joined: newJoiner(node, node.Columns)}
	p.rightKeys, p.fetcher.batch = pick(node.Right.Schema(), node.RightKeys), newBatch(node.Right.Schema())
	if node.Condition != nil {
		columns := plan.ColumnsOf(node.Condition)
		p.tested = newJoiner(node, columns)
		p.condition, err = evaluator.CompilePredicate(node.Condition, plan.PlacesIn(columns))
	}
	if band := node.Band(); band != nil && err == nil {
		p.point, err = evaluator.Compile(band.Point, plan.PlacesIn(node.Left.Schema()))
	}
	return p, err
}

// start takes a batch, none of whose rows has matched yet.
func (p *prober) start(table *joinTable, left *vector.Batch, last bool) error {
	s, keys := &p.scratch, p.keys.of(left.Columns)
	if _, banded := table.index.(*bandIndex); banded {
		point, err := p.point.Eval(left)
		if err != nil {
			return err
		}
		keys = []*vector.Vector{point}
	}
	p.table, p.left, p.last, p.rest = table, left, last, left.Rows
	p.matched = slices.Grow(p.matched[:0], left.Size)[:left.Size]
	clear(p.matched)
	s.links = table.index.heads(s.links, keys, left.Rows, s)
	if p.links = s.links; p.node.NaNMatches {
		return nil
	}
	if numbers := key.WithoutNaN(keys, left.Rows, &s.rows); len(numbers) < left.Len() {
		for i, row := range left.Rows {
			if _, found := slices.BinarySearch(numbers, row); !found {
				p.links[i] = 0
			}
		}
	}
	return nil
}

// next returns more joined rows, maybe none, or nil when the batch is finished.
func (p *prober) next(ctx context.Context) (*vector.Batch, error) {
	if len(p.rest) == 0 {
		return nil, nil
	}
	if p.node.Kind >= plan.LeftSemiJoin {
		return p.semijoin(ctx)
	}
	finished := p.pair()
	if err := p.verify(); err != nil {
		return nil, err
	}
	if p.table.matched != nil {
		p.markAll()
	}
	if padsRight(p.node.Kind) {
		p.pad(finished)
	}
	if rows := p.lefts; 2*len(rows) > p.left.Size && ascending(rows) {
		return p.joined.beside(p.left, rows, p.right, p.spread()), nil
	}
	out := p.joined.gather(p.left, p.lefts, p.right, p.rights)
	out.Origin = p.origin.from(p.left, p.lefts)
	return out, nil
}

// pair lists up to a batch of candidates, and returns the left rows that have no more.
func (p *prober) pair() (finished []int32) {
	if !slices.ContainsFunc(p.links, func(l link) bool { return l&chained != 0 }) {
		return p.pairUnique()
	}
	lefts, rights, room, i := p.lefts[:0], p.rights[:0], p.mostRows, 0
	for ; i < len(p.rest) && room > 0; i++ {
		l := p.links[i]
		if l == 0 {
			room-- // it may be padded
		}
		for ; l != 0 && room > 0; l = p.table.after(l) {
			lefts, rights, room = append(lefts, p.rest[i]), append(rights, l.row()), room-1
		}
		if l != 0 {
			p.links[i] = l
			break
		}
	}
	finished = p.rest[:i]
	p.lefts, p.rights, p.rest, p.links = lefts, rights, p.rest[i:], p.links[i:]
	return finished
}

// pairUnique is pair for rows with at most one candidate each. It needs no branch.
func (p *prober) pairUnique() (finished []int32) {
	finished, p.rest = p.rest, nil
	lefts, rights := slices.Grow(p.lefts[:0], len(finished))[:len(finished)], slices.Grow(p.rights[:0], len(finished))[:len(finished)]
	n := 0
	for i, l := range p.links {
		if lefts[n], rights[n] = finished[i], l.row(); l != 0 {
			n++
		}
	}
	p.lefts, p.rights = lefts[:n], rights[:n]
	return finished
}

// fetch turns rights from the table's numbers into rows of right.
func (p *prober) fetch(table *joinTable) {
	var rows []int32
	p.right, rows = table.rows.fetch(p.rights, &p.fetcher)
	if p.right == p.fetcher.batch {
		p.fetched, p.rights = p.rights, append(p.fetched[:0], rows...)
	}
}

// mark returns the table's note of whether a row of right has matched.
func (p *prober) mark(row int32) *atomic.Bool {
	if p.right == p.fetcher.batch {
		row = p.fetched[row]
	}
	return &p.table.matched[row]
}

// markAll notes that the rights have matched. Storing is slow, and waits for any cache miss.
func (p *prober) markAll() {
	if p.right == p.fetcher.batch {
		pages.Touch(p.table.matched, p.fetched)
	} else {
		pages.Touch(p.table.matched, p.rights)
	}
	for _, row := range p.rights {
		if matched := p.mark(row); !matched.Load() {
			matched.Store(true)
		}
	}
}

// verify keeps the pairs whose keys are equal and whose condition holds.
func (p *prober) verify() error {
	p.table.resolve(p.rights)
	if p.fetch(p.table); !p.table.index.exact() {
		p.compareKeys()
	}
	if p.condition == nil || len(p.lefts) == 0 {
		return nil
	}
	pairs := p.tested.gather(p.left, p.lefts, p.right, p.rights)
	pairs.Origin = p.origin.from(p.left, p.lefts)
	kept, err := p.condition.Select(pairs)
	if err == nil {
		p.keep(kept)
	}
	return err
}

func (p *prober) compareKeys() {
	s, all := &p.scratch, false
	if s.same, all = key.Match(s.same, p.keys.of(p.left.Columns), p.lefts, p.rightKeys.of(p.right.Columns), p.rights); all {
		return
	}
	s.at = s.at[:0]
	for i, same := range s.same {
		if same {
			s.at = append(s.at, int32(i))
		}
	}
	p.keep(s.at)
}

func (p *prober) keep(pairs []int32) {
	for i, pair := range pairs {
		p.lefts[i], p.rights[i] = p.lefts[pair], p.rights[pair]
	}
	p.lefts, p.rights = p.lefts[:len(pairs)], p.rights[:len(pairs)]
}

// pad pairs each finished row that had no match with the table's null row, in its place.
func (p *prober) pad(finished []int32) {
	for _, row := range p.lefts {
		p.matched[row] = true
	}
	s, i := &p.scratch, 0
	lefts, rights := s.lefts[:0], s.rights[:0]
	for _, row := range finished {
		for ; i < len(p.lefts) && p.lefts[i] == row; i++ {
			lefts, rights = append(lefts, row), append(rights, p.rights[i])
		}
		if !p.matched[row] && p.last {
			lefts, rights = append(lefts, row), append(rights, int32(p.right.Size))
		}
	}
	s.lefts, s.rights, p.lefts, p.rights = p.lefts, p.rights, append(lefts, p.lefts[i:]...), append(rights, p.rights[i:]...)
}

func ascending(rows []int32) bool {
	for i := 1; i < len(rows); i++ {
		if rows[i] == rows[i-1] {
			return false
		}
	}
	return true
}

// spread returns a right row for every row of the left batch: its match, or any.
func (p *prober) spread() []int32 {
	if len(p.rights) == p.left.Size {
		return p.rights
	}
	s := &p.scratch
	s.at = slices.Grow(s.at[:0], p.left.Size)[:p.left.Size]
	clear(s.at)
	for i, row := range p.lefts {
		s.at[row] = p.rights[i]
	}
	return s.at
}

// emitRight gives those right rows, of some, that come only after all probing.
func (p *prober) emitRight(table *joinTable, from, to int, emit emit) error {
	p.rights, to = p.rights[:0], min(to, len(table.matched))
	for row := from; row < to; row++ {
		if table.matched[row].Load() == (p.node.Kind == plan.RightSemiJoin) {
			p.rights = append(p.rights, int32(row))
		}
		if len(p.rights) == p.mostRows || row == to-1 && len(p.rights) > 0 {
			p.fetch(table)
			if err := emit(p.joined.gather(nil, nil, p.right, p.rights)); err != nil {
				return err
			}
			p.rights = p.rights[:0]
		}
	}
	return nil
}

// probe is the operator of a join whose table is in memory.
type probe struct {
	Operator
	prober *prober
	table  *joinTable
}

func (p *probe) Next(ctx context.Context) (*vector.Batch, error) {
	for {
		if out, err := p.prober.next(ctx); out != nil || err != nil {
			return out, err
		}
		left, err := p.Operator.Next(ctx)
		if err == nil {
			err = p.prober.start(p.table, left, true)
		}
		if err != nil {
			return nil, err
		}
	}
}

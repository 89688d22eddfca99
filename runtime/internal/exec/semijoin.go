package exec

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// semijoin is next for the joins that give the rows of one side only.
func (p *prober) semijoin(ctx context.Context) (*vector.Batch, error) {
	rows := p.rest
	p.rest = nil
	switch {
	case !p.table.index.exact() || p.condition != nil:
		if err := p.tryCandidates(ctx, rows); err != nil {
			return nil, err
		}
	case p.table.matched != nil:
		p.markChains()
	default:
		for i, row := range rows {
			p.matched[row] = p.links[i] != 0
		}
	}
	if p.table.matched != nil || !p.last {
		return nil, nil
	}
	kept, n, wanted := slices.Grow(p.lefts[:0], len(rows))[:len(rows)], 0, p.node.Kind == plan.LeftSemiJoin
	for _, row := range rows {
		if kept[n] = row; p.matched[row] == wanted {
			n++
		}
	}
	p.lefts = kept[:n]
	return p.joined.beside(p.left, p.lefts, nil, nil), nil
}

// tryCandidates tries one candidate of each row at a time, so that it can stop at
// the first match however many rows share a key.
func (p *prober) tryCandidates(ctx context.Context, rows []int32) error {
	s := &p.scratch
	s.lefts = append(s.lefts[:0], rows...)
	for open := s.lefts; len(open) > 0; {
		p.lefts, p.rights = p.lefts[:0], p.rights[:0]
		for i, row := range open {
			if l := p.links[i]; l != 0 && !p.matched[row] {
				p.links[len(p.lefts)] = p.table.after(l)
				p.lefts, p.rights = append(p.lefts, row), append(p.rights, l.row())
			}
		}
		open = append(open[:0], p.lefts...)
		if err := p.verify(); err != nil {
			return err
		}
		for i, row := range p.lefts {
			// Whoever marked a right row goes on to all with that key, unless a condition tells them apart.
			p.matched[row] = p.table.matched == nil || p.mark(p.rights[i]).Swap(true) && p.condition == nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// markChains marks all candidates, which are known to match. Whoever marks a chain's first row does the rest.
func (p *prober) markChains() {
	matched, n := p.table.matched, 0
	p.rights = slices.Grow(p.rights[:0], len(p.links))[:len(p.links)]
	for _, l := range p.links {
		if p.links[n], p.rights[n] = l, l.row(); l != 0 {
			n++
		}
	}
	pages.Touch(matched, p.rights[:n])
	for _, l := range p.links[:n] {
		for ; l != 0 && !matched[l.row()].Load(); l = p.table.after(l) {
			matched[l.row()].Store(true)
		}
	}
}

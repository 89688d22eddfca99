package stage

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/aggregate"
)

// part is the calls of an Aggregate that see the same rows.
type part struct {
	distinct []*plan.Column // the columns whose repeats are dropped first; nil for plain calls
	calls    []plan.Aggregation
	carry    *plan.Carry
}

// splitDistinct rewrites calls such as COUNT(DISTINCT x) as a plain call over
// a grouping by the keys and x, so that their state is rows and can spill.
// Calls on different columns are grouped apart, in one pass, and joined.
func (c *cutter) splitDistinct(n *plan.Aggregate) plan.Node {
	parts := partsOf(n.Calls)
	for i := 0; i < len(parts) && n.Carry != nil; i++ {
		parts[i].carry = &plan.Carry{ID: n.Carry.ID, Part: i, Key: n.Carry.Key}
	}
	switch {
	case len(parts) == 0 || len(parts) == 1 && parts[0].distinct == nil:
		return n
	case len(parts) == 1:
		return parts[0].over(n.Input, n.Keys)
	}
	rowset := &plan.Rowset{Name: "the input of DISTINCT aggregates", Input: n.Input}
	var joined plan.Node
	var keys []*plan.Column
	for _, p := range parts {
		use := &plan.Use{Rowset: rowset}
		partKeys := c.rename(use, n.Keys)
		p.distinct = c.rename(use, p.distinct)
		for i := range p.calls {
			call := &p.calls[i]
			if call.Args = c.rename(use, call.Args); call.Where != nil {
				call.Where = c.rename(use, []*plan.Column{call.Where})[0]
			}
		}
		grouped := p.over(use, partKeys)
		if joined == nil {
			joined, keys = grouped, partKeys
			continue
		}
		joined = &plan.Join{
			Left: joined, Right: grouped, LeftKeys: keys, RightKeys: partKeys, NaNMatches: true,
			Columns: slices.Concat(joined.Schema(), grouped.Schema()[len(keys):]),
		}
	}
	return relabel(joined, slices.Concat(keys, n.Schema()[len(keys):]), n.Schema())
}

func partsOf(calls []plan.Aggregation) (parts []part) {
	for _, call := range calls {
		var distinct []*plan.Column
		if aggregate.NeedsDistinctInput(call) {
			if distinct, call.Distinct = slices.Clone(call.Args), false; call.Where != nil {
				distinct = append(distinct, call.Where)
			}
		}
		i := slices.IndexFunc(parts, func(p part) bool { return slices.Equal(p.distinct, distinct) })
		if i < 0 {
			i, parts = len(parts), append(parts, part{distinct: distinct})
		}
		parts[i].calls = append(parts[i].calls, call)
	}
	return parts
}

func (p part) over(input plan.Node, keys []*plan.Column) plan.Node {
	if p.distinct != nil {
		all := slices.Clone(keys)
		for _, column := range p.distinct {
			if !slices.Contains(all, column) {
				all = append(all, column)
			}
		}
		input, p.carry = &plan.Aggregate{Input: input, Keys: all, Carry: p.carry}, nil
	}
	return &plan.Aggregate{Input: input, Keys: keys, Calls: p.calls, Carry: p.carry}
}

// rename returns a use's own identities for columns of its rowset, adding those that it lacks.
func (c *cutter) rename(use *plan.Use, columns []*plan.Column) (renamed []*plan.Column) {
	for _, column := range columns {
		if !slices.Contains(use.From, column) {
			use.From = append(use.From, column)
			use.Columns = append(use.Columns, c.script.NewColumn(column.Name, column.Type))
		}
		renamed = append(renamed, use.Columns[slices.Index(use.From, column)])
	}
	return renamed
}

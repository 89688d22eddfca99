package exec

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/aggregate"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// groupLayout says which columns an Aggregate takes, keeps and gives.
type groupLayout struct {
	keys int
	// input is the keys, what the calls read, and then a position if they need one.
	input     []*plan.Column
	positions bool
	collects  bool // whether a call keeps every value
	// calls are the node's, then an ANY_VALUE for each key in spelled: of keys
	// that are equal but written differently, the first is the one shown.
	calls   []plan.Aggregation
	spelled []int
	// states is the keys and then each call's exported state.
	states []*plan.Column
	// In a stream, carrier takes the groups that the key at window leaves open.
	carrier Carrier
	window  int
	// shared is the top bits that all hashes have in common, as a cluster has divided the rows by them.
	shared int
}

func newGroupLayout(node *plan.Aggregate) *groupLayout {
	l := &groupLayout{keys: len(node.Keys), input: slices.Clone(node.Keys), calls: slices.Clone(node.Calls), states: slices.Clone(node.Keys)}
	for i, column := range node.Keys {
		if key.HasSpellings(column.Type) {
			l.spelled = append(l.spelled, i)
			l.calls = append(l.calls, plan.Aggregation{Function: plan.AnyValue, Args: []*plan.Column{column}, Column: column})
		}
	}
	for _, call := range l.calls {
		for _, column := range append(slices.Clip(call.Args), call.Where) {
			if column != nil && !slices.Contains(l.input, column) {
				l.input = append(l.input, column)
			}
		}
		l.positions = l.positions || aggregate.NeedsPositions(call)
		l.collects = l.collects || aggregate.Collects(call)
		l.states = append(l.states, &plan.Column{Type: aggregate.New(call).StateType()})
	}
	return l
}

func (l *groupLayout) inputTypes() []*types.Type {
	if l.positions {
		return append(plan.TypesOf(l.input), positionType)
	}
	return plan.TypesOf(l.input)
}

// groups is a table of keys, with the state of each call for each.
type groups struct {
	table        *key.Table
	accumulators []aggregate.Accumulator
}

func (l *groupLayout) newGroups() *groups {
	g := &groups{table: key.NewTable(plan.TypesOf(l.input[:l.keys]))}
	for _, call := range l.calls {
		g.accumulators = append(g.accumulators, aggregate.New(call))
	}
	return g
}

func (g *groups) memory() int64 {
	if g == nil {
		return 0
	}
	size := g.table.Memory()
	for _, accumulator := range g.accumulators {
		size += accumulator.Memory()
	}
	return size
}

func (g *groups) reset() {
	g.table.Reset()
	for _, accumulator := range g.accumulators {
		accumulator.Resize(0)
	}
}

// grouper is one thread's means of working on any groups of one layout.
type grouper struct {
	*groupLayout
	args  []picker
	where []int // the index of each call's Where, or -1

	scratch         key.Scratch
	rows, ids       []int32
	exported, final *vector.Batch
	out             vector.Batch
}

func newGrouper(l *groupLayout) grouper {
	g := grouper{groupLayout: l, exported: newBatch(l.states)}
	results := slices.Clone(l.input[:l.keys])
	for _, call := range l.calls {
		g.args, g.where = append(g.args, pick(l.input, call.Args)), append(g.where, slices.Index(l.input, call.Where))
		results = append(results, call.Column)
	}
	g.final = newBatch(results)
	return g
}

// insert returns the group of each row, whose keys are the first of columns.
func (g *grouper) insert(to *groups, columns []*vector.Vector, rows []int32) []int32 {
	defer to.makeRoom()
	return to.table.Insert(columns[:g.keys], rows, &g.scratch)
}

// makeRoom gives each new key its states.
func (g *groups) makeRoom() {
	for _, accumulator := range g.accumulators {
		accumulator.Resize(g.table.Len())
	}
}

// update adds rows of the layout's input.
func (g *grouper) update(to *groups, columns []*vector.Vector, rows []int32) error {
	return g.accumulate(to, g.insert(to, columns, rows), columns, rows)
}

// updateHashed is update for rows that have waited.
func (g *grouper) updateHashed(to *groups, rows *buffer) error {
	if len(rows.hashes) < rows.Len() {
		return g.update(to, rows.Columns, rows.Rows)
	}
	ids := to.table.InsertHashed(rows.Columns[:g.keys], rows.Rows, rows.hashes, &g.scratch)
	to.makeRoom()
	return g.accumulate(to, ids, rows.Columns, rows.Rows)
}

func (g *grouper) accumulate(to *groups, ids []int32, columns []*vector.Vector, rows []int32) error {
	var positions []int64
	if g.positions {
		positions = vector.Values[int64](columns[len(g.input)])
	}
	for i, accumulator := range to.accumulators {
		ids, in := ids, aggregate.Input{Args: g.args[i].of(columns), Rows: rows, Positions: positions}
		if g.where[i] >= 0 {
			ids, in.Rows = g.narrow(ids, rows, columns[g.where[i]])
		}
		if err := accumulator.Update(ids, in); err != nil {
			return err
		}
	}
	return nil
}

func (g *grouper) narrow(ids, rows []int32, where *vector.Vector) (_, _ []int32) {
	g.ids, g.rows = g.ids[:0], g.rows[:0]
	keep := vector.Values[bool](where)
	for i, row := range rows {
		if keep[row] && !where.IsNull(row) {
			g.ids, g.rows = append(g.ids, ids[i]), append(g.rows, row)
		}
	}
	return g.ids, g.rows
}

// export returns some groups as rows of the layout's states.
func (g *grouper) export(from *groups, ids []int32) *vector.Batch {
	g.gatherKeys(g.exported, from, ids)
	for i, accumulator := range from.accumulators {
		accumulator.Export(g.exported.Columns[g.keys+i], ids)
	}
	return g.exported
}

func (g *grouper) gatherKeys(to *vector.Batch, from *groups, ids []int32) {
	for i, column := range from.table.Keys.Columns {
		to.Columns[i].Gather(column, ids)
	}
	to.SelectAll(len(ids))
}

// merge adds rows of the layout's states.
func (g *grouper) merge(to *groups, states *vector.Batch) error {
	ids := g.insert(to, states.Columns, states.Rows)
	for i, accumulator := range to.accumulators {
		if err := accumulator.Merge(ids, states.Columns[g.keys+i], states.Rows); err != nil {
			return err
		}
	}
	return nil
}

// mergeGroups adds some groups of another table.
func (g *grouper) mergeGroups(to, from *groups, ids []int32) error {
	for ids := range slices.Chunk(ids, from.batchRows()) {
		if err := g.merge(to, g.export(from, ids)); err != nil {
			return err
		}
	}
	return nil
}

// emit gives the results of some groups.
func (g *grouper) emit(from *groups, ids []int32, emit emit) error {
	for ids := range slices.Chunk(ids, from.batchRows()) {
		if g.carrier != nil {
			var err error
			if ids, err = g.keepOpen(from, ids); err != nil {
				return err
			} else if len(ids) == 0 {
				continue
			}
		}
		g.gatherKeys(g.final, from, ids)
		for i, accumulator := range from.accumulators {
			if err := accumulator.Finish(g.final.Columns[g.keys+i], ids); err != nil {
				return err
			}
		}
		shown := len(g.final.Columns) - len(g.spelled)
		g.out.Columns = append(g.out.Columns[:0], g.final.Columns[:shown]...)
		for i, index := range g.spelled {
			g.out.Columns[index] = g.final.Columns[shown+i]
		}
		g.out.SelectAll(len(ids))
		if err := emit(&g.out); err != nil {
			return err
		}
	}
	return nil
}

// batchRows returns how many of these groups make a batch, on average.
func (g *groups) batchRows() int {
	return int(min(vector.MaxRows, 1+vector.MaxBytes*int64(g.table.Len())/max(g.memory(), 1)))
}

package exec

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// leading is the sink of a Window that gives only the top few rows of each
// partition. Each thread drops the rows that it knows to be behind that many
// others, so that they are never held or sorted.
//
// It goes by a row's score: the first 8 bytes of the key of its first ORDER BY
// column. Rows with equal scores all stay, and the window ranks them.
type leading struct {
	*windowing
	threads perThread[leaders]
}

// hasLeaders reports whether a window's results depend only on a few leading rows of each partition.
func hasLeaders(node *plan.Window) bool {
	const fewRows = 128
	return node.Top > 0 && node.Top <= fewRows && len(node.Order) > 0 && !slices.ContainsFunc(node.Calls, func(call plan.WindowCall) bool {
		return call.Function != plan.RowNumber && call.Function != plan.Rank && call.Function != plan.DenseRank
	})
}

// leaders is one thread's part.
type leaders struct {
	partition, order picker
	top              int
	dense            bool // equal scores take one place
	partitions       *key.Table
	scratch          key.Scratch
	keys             *key.SortKeys
	encoded          vector.Encoded
	// best has each partition's lowest scores so far, from the highest of them.
	best []uint64

	// held has the rows that led when they came. It is nil once the thread has given up.
	held, spare      []*heat
	heldTypes        []*types.Type
	size, seen, kept int // the rows that it holds, that have come, and that the last review left
	memory           memory.Reservation
	columns          []*vector.Vector
	rows             []int32
	standings        []standing
}

// heat is some held rows, with their positions as a last column, and the standing of each.
type heat struct {
	*vector.Batch
	standings []standing
}

type standing struct {
	score uint64
	best  int32 // where its partition's scores start
}

func newLeading(w *windowing) sink {
	schema, node := w.stage.Sink.Columns, w.node
	return &leading{w, newPerThread(w.stage.job.Threads, func() *leaders {
		columns, parts := sortColumns(node.Order[:1])
		own := &leaders{
			partition: pick(schema, node.Partition), order: pick(schema, columns), keys: key.NewSortKeys(parts),
			top: int(node.Top), dense: node.Calls[node.TopCall].Function == plan.DenseRank, partitions: key.NewTable(plan.TypesOf(node.Partition)),
			held: []*heat{}, heldTypes: append(plan.TypesOf(schema), positionType), memory: w.stage.account.Reserve(),
		}
		own.partitions.Index(w.stage.account.Working(4 << 20))
		return own
	})}
}

func (l *leading) take(ctx context.Context, t *thread, b *vector.Batch) error {
	const fewRows, mostBytes = 64 << 10, 64 << 20
	own, positions := l.threads.of(t), l.feeders.of(t).number(t, b)
	if own.held == nil {
		return l.takeNumbered(ctx, t, b, positions)
	}
	own.columns = append(append(own.columns[:0], b.Columns...), positions)
	own.enter(b)
	own.hold(own.columns)
	if own.seen += b.Len(); own.weigh() > l.stage.account.Working(mostBytes) {
		return l.handOver(ctx, t, own)
	}
	if own.size >= own.kept+max(own.kept/2, fewRows) {
		if own.review(); 10*own.kept > 9*own.seen { // partitions are small, or their rows tie
			return l.handOver(ctx, t, own)
		}
	}
	return nil
}

// enter scores the rows of a batch, and lists those that lead.
func (own *leaders) enter(b *vector.Batch) {
	starts := own.partitions.Insert(own.partition.of(b.Columns), b.Rows, &own.scratch)
	own.best = pages.Grow(own.best, own.top*own.partitions.Len()-len(own.best))
	for len(own.best) < own.top*own.partitions.Len() {
		own.best = append(own.best, math.MaxUint64)
	}
	for i := range starts {
		starts[i] *= int32(own.top)
	}
	own.encoded.Reset()
	own.keys.Append(&own.encoded, own.order.of(b.Columns), b.Rows)
	pages.Touch(own.best, starts)
	own.rows, own.standings = own.rows[:0], own.standings[:0]
	for i, start := range starts {
		sortKey := own.encoded.Row(i)
		score := binary.BigEndian.Uint64(sortKey[:8]) &^ (math.MaxUint64 >> (8 * len(sortKey))) // the bytes have slack
		if score <= own.best[start] {
			own.place(own.best[start:][:own.top], score)
			own.rows, own.standings = append(own.rows, b.Rows[i]), append(own.standings, standing{score, start})
		}
	}
}

// hold adds the listed rows of some columns to those held.
func (own *leaders) hold(columns []*vector.Vector) {
	const heatRows = 4 * vector.MaxRows
	if len(own.held) == 0 || own.held[len(own.held)-1].Len()+len(own.rows) > heatRows {
		if len(own.spare) == 0 {
			own.spare = append(own.spare, &heat{Batch: vector.NewBatch(own.heldTypes)})
		}
		own.held, own.spare = append(own.held, own.spare[len(own.spare)-1]), own.spare[:len(own.spare)-1]
	}
	last := own.held[len(own.held)-1]
	last.Append(columns, own.rows)
	last.standings, own.size = append(last.standings, own.standings...), own.size+len(own.rows)
}

func (own *leaders) weigh() int64 {
	size := own.partitions.Memory() + 8*int64(cap(own.best))
	for _, h := range slices.Concat(own.held, own.spare) {
		size += h.Memory() + 16*int64(cap(h.standings))
	}
	own.memory.Resize(size)
	return size
}

// place puts a score among a partition's best, in place of the highest.
func (own *leaders) place(best []uint64, score uint64) {
	if own.dense && slices.Contains(best, score) {
		return
	}
	for ; len(best) > 1 && best[1] > score; best = best[1:] {
		best[0] = best[1]
	}
	best[0] = score
}

// review drops the held rows that have been overtaken.
func (own *leaders) review() {
	held := own.held
	own.held, own.size = []*heat{}, 0
	for _, h := range held {
		for some := range slices.Chunk(h.Rows, vector.MaxRows) {
			rows, standings, n := slices.Grow(own.rows[:0], len(some))[:len(some)], slices.Grow(own.standings[:0], len(some))[:len(some)], 0
			for _, row := range some {
				if rows[n], standings[n] = row, h.standings[row]; standings[n].score <= own.best[standings[n].best] {
					n++
				}
			}
			own.rows, own.standings = rows[:n], standings[:n]
			own.hold(h.Columns)
		}
		h.Reset(0)
		h.standings, own.spare = h.standings[:0], append(own.spare, h)
	}
	own.kept = own.size
}

// handOver gives the window the rows that a thread holds.
func (l *leading) handOver(ctx context.Context, t *thread, own *leaders) error {
	if own.held == nil {
		return nil
	}
	own.review()
	held := own.held
	own.memory.Resize(0)
	*own = leaders{memory: own.memory}
	for i, h := range held {
		rows, positions := withoutPositions(h.Batch)
		for rows.Rows = range slices.Chunk(h.Rows, vector.MaxRows) {
			if err := l.takeNumbered(ctx, t, &rows, positions); err != nil {
				return err
			}
		}
		held[i] = nil
	}
	return nil
}

func (l *leading) finish(ctx context.Context) error {
	all := l.threads.all()
	err := l.stage.parallel(ctx, len(all), func(ctx context.Context, t *thread, i int) error { return l.handOver(ctx, t, all[i]) })
	if err != nil {
		return err
	}
	return l.windowing.finish(ctx)
}

func (l *leading) release() {
	for _, own := range l.threads.all() {
		own.memory.Resize(0)
	}
	l.windowing.release()
}

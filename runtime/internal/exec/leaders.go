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

	// held has the rows that led when they came, then their positions, and standings what is known of each. It is nil once the thread has given up.
	held, spare *vector.Batch
	standings   []standing
	seen, kept  int // the rows that have come, and those that the last review left
	memory      memory.Reservation
	columns     []*vector.Vector
	rows        []int32
}

type standing struct {
	score uint64
	best  int32 // where its partition's scores start
}

func newLeading(w *windowing) sink {
	schema, node := w.stage.Sink.Columns, w.node
	return &leading{w, newPerThread(w.stage.job.Threads, func() *leaders {
		columns, parts := sortColumns(node.Order[:1])
		heldTypes := slices.Concat(typesOf(schema), []*types.Type{positionType})
		own := &leaders{
			partition: pick(schema, node.Partition), order: pick(schema, columns), keys: key.NewSortKeys(parts),
			top: int(node.Top), dense: node.Calls[node.TopCall].Function == plan.DenseRank, partitions: key.NewTable(typesOf(node.Partition)),
			held: vector.NewBatch(heldTypes), spare: vector.NewBatch(heldTypes), memory: w.stage.account.Reserve(),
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
	own.held.Append(own.columns, own.enter(b))
	own.seen += b.Len()
	own.memory.Resize(own.held.Memory() + own.spare.Memory() + own.partitions.Memory() + 8*int64(cap(own.best)+2*cap(own.standings)))
	if own.memory.Size() > l.stage.account.Working(mostBytes) {
		return l.handOver(ctx, t, own)
	}
	if own.held.Len() >= own.kept+max(own.kept/2, fewRows) {
		if own.review(); 10*own.kept > 9*own.seen { // partitions are small, or their rows tie
			return l.handOver(ctx, t, own)
		}
	}
	return nil
}

// enter scores the rows of a batch, and returns those that lead.
func (own *leaders) enter(b *vector.Batch) []int32 {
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
	own.rows, own.standings = own.rows[:0], pages.Grow(own.standings, b.Len())
	for i, start := range starts {
		sortKey := own.encoded.Row(i)
		score := binary.BigEndian.Uint64(sortKey[:8]) &^ (math.MaxUint64 >> (8 * len(sortKey))) // the bytes have slack
		if score <= own.best[start] {
			own.place(own.best[start:][:own.top], score)
			own.rows, own.standings = append(own.rows, b.Rows[i]), append(own.standings, standing{score, start})
		}
	}
	return own.rows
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
	rows, standings, n := slices.Grow(own.rows[:0], len(own.standings))[:len(own.standings)], own.standings, 0
	for row, s := range standings {
		if rows[n], standings[n] = int32(row), s; s.score <= own.best[s.best] {
			n++
		}
	}
	own.rows, own.standings, own.kept = rows[:n], standings[:n], n
	own.spare.Reset(0)
	own.spare.Append(own.held.Columns, own.rows)
	own.held, own.spare = own.spare, own.held
}

// handOver gives the window the rows that a thread holds.
func (l *leading) handOver(ctx context.Context, t *thread, own *leaders) error {
	if own.held == nil {
		return nil
	}
	own.review()
	rows, positions := withoutPositions(own.held)
	defer own.memory.Resize(0)
	*own = leaders{memory: own.memory}
	for rows.Rows = range slices.Chunk(rows.Rows, vector.MaxRows) {
		if err := l.takeNumbered(ctx, t, &rows, positions); err != nil {
			return err
		}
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

package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

const (
	pileBits = 10
	piles    = 1 << pileBits
)

// piling sorts by a hash first, as sorting's takeHashed does, but with no
// encoding and no merging. Rows stay in columns, dealt to piles by the hash's
// top bits, and a few piles at a time are sorted in the cache as they are read.
//
// If memory runs out, or a pile is too large for that, sorting takes over.
type piling struct {
	*sorting
	threads   perThread[piler]
	abandoned atomic.Bool
	// After finish, these are every thread's decks, and the rows in each pile.
	decks []deck
	rows  [piles]int
}

// piler is one thread's part. Its batches have the schema's columns, and then the position.
type piler struct {
	hashed      picker
	staged      *vector.Batch // the rows that are yet to be dealt, or later those being read
	stagedBytes int64
	decks       []deck
	memory      memory.Reservation
	columns     []*vector.Vector
	order       []int32
	sort        sorter.Order
}

// deck is some rows in order of pile.
type deck struct {
	*vector.Batch
	starts [piles + 1]int32
}

func newPiling(s *running, spec sortSpec, hashed []*plan.Column) *piling {
	return &piling{sorting: newSorting(s, spec), threads: newPerThread(s.job.Threads, func() *piler {
		return &piler{
			hashed: pick(spec.schema, hashed), memory: s.account.Reserve(),
			staged: vector.NewBatch(append(plan.TypesOf(spec.schema), positionType)),
		}
	})}
}

func (p *piling) take(ctx context.Context, t *thread, b *vector.Batch) error {
	return p.takeNumbered(ctx, t, b, p.feeders.of(t).number(t, b))
}

func (p *piling) takeNumbered(ctx context.Context, t *thread, b *vector.Batch, positions *vector.Vector) error {
	const deckRows, deckBytes = 64 << 10, 4 << 20
	own, f := p.threads.of(t), p.feeders.of(t)
	if p.abandoned.Load() {
		if err := own.handOver(ctx, f); err != nil {
			return err
		}
		return f.add(ctx, b, f.hash(b, own.hashed.of(b.Columns)), positions)
	}
	own.columns = append(append(own.columns[:0], b.Columns...), positions)
	own.staged.Append(own.columns, b.Rows)
	own.stagedBytes += vector.Weight(own.columns, b.Rows)
	if (own.staged.Len() >= deckRows || own.stagedBytes >= p.stage.account.Working(deckBytes)) && !own.deal(f) {
		p.abandoned.Store(true)
	}
	return nil
}

// deal makes a deck of the staged rows, and reports whether there is memory for it.
func (own *piler) deal(f *feeder) bool {
	staged := own.staged
	d := deck{Batch: &vector.Batch{}}
	hashes := vector.Values[uint32](f.hash(staged, own.hashed.of(staged.Columns)))
	for _, hash := range hashes {
		d.starts[hash>>(32-pileBits)+1]++
	}
	for pile := range piles {
		d.starts[pile+1] += d.starts[pile]
	}
	next, order := d.starts, slices.Grow(own.order[:0], len(hashes))[:len(hashes)]
	for row, hash := range hashes {
		order[next[hash>>(32-pileBits)]] = int32(row)
		next[hash>>(32-pileBits)]++
	}
	for _, column := range staged.Columns {
		d.Columns = append(d.Columns, vector.New(column.Type))
	}
	d.Append(staged.Columns, order)
	own.decks, own.order, own.stagedBytes = append(own.decks, d), order, 0
	staged.Reset(0)
	return own.memory.TryResize(own.memory.Size() + d.Memory() + 4*piles)
}

// handOver gives the thread's rows to the sorter.
func (own *piler) handOver(ctx context.Context, f *feeder) error {
	if own.staged.Len() > 0 {
		own.deal(f)
	}
	for ; len(own.decks) > 0; own.decks = slices.Delete(own.decks, len(own.decks)-1, len(own.decks)) {
		d := own.decks[len(own.decks)-1]
		own.memory.Resize(max(0, own.memory.Size()-d.Memory()))
		rows, positions := withoutPositions(d.Batch)
		for rows.Rows = range slices.Chunk(d.Rows, vector.MaxRows) {
			if err := f.add(ctx, &rows, f.hash(&rows, own.hashed.of(rows.Columns)), positions); err != nil {
				return err
			}
		}
	}
	own.memory.Resize(0)
	return nil
}

func withoutPositions(b *vector.Batch) (rows vector.Batch, positions *vector.Vector) {
	last := len(b.Columns) - 1
	return vector.Batch{Columns: b.Columns[:last], Size: b.Size, Rows: b.Rows}, b.Columns[last]
}

func (p *piling) finish(ctx context.Context) error {
	pilers := p.threads.states
	err := p.stage.parallel(ctx, len(pilers), func(_ context.Context, _ *thread, i int) error {
		if own := pilers[i]; own != nil && own.staged.Len() > 0 && !own.deal(p.feeders.states[i]) {
			p.abandoned.Store(true)
		}
		return nil
	})
	if err != nil || !p.abandoned.Load() && p.sortable() {
		return err
	}
	p.abandoned.Store(true)
	p.decks = nil
	err = p.stage.parallel(ctx, len(pilers), func(ctx context.Context, _ *thread, i int) error {
		if pilers[i] == nil {
			return nil
		}
		return pilers[i].handOver(ctx, p.feeders.states[i])
	})
	if err != nil {
		return err
	}
	return p.sorting.finish(ctx)
}

// sortable counts the piles' rows, and reports whether one thread can sort any of them without keeping the others waiting.
func (p *piling) sortable() bool {
	const fewRows, mostBytes, keyBytes = 1 << 19, 1 << 30, 80
	var bytes [piles]int64
	total := 0
	for _, own := range p.threads.all() {
		p.decks = append(p.decks, own.decks...)
	}
	for _, d := range p.decks {
		total += d.Len()
		perRow := 2*d.Memory()/int64(d.Len()) + keyBytes
		for pile := range piles {
			rows := d.starts[pile+1] - d.starts[pile]
			p.rows[pile], bytes[pile] = p.rows[pile]+int(rows), bytes[pile]+int64(rows)*perRow
		}
	}
	mostRows := max(fewRows, total/p.stage.job.Threads)
	return !p.stage.account.Crowded() && slices.Max(p.rows[:]) <= mostRows && slices.Max(bytes[:]) <= p.stage.account.Working(mostBytes)
}

// pileRange is the piles from one up to, but without, another.
type pileRange struct{ from, to int }

// cut divides the piles into ranges that fit the cache.
func (p *piling) cut() (ranges []pileRange) {
	const cachedRows = 8 << 10
	mostPiles := max(1, int(piles*p.stage.account.Working(4<<20)/max(p.stage.account.Own.Used(), 1))) // for wide rows
	for from, to, rows := 0, 1, 0; to <= piles; to++ {
		if rows += p.rows[to-1]; rows >= cachedRows || to-from >= mostPiles || to == piles {
			if rows > 0 {
				ranges = append(ranges, pileRange{from, to})
			}
			from, rows = to, 0
		}
	}
	return ranges
}

// sorted returns the rows of some piles, and their order. Both are valid until the thread's next call.
func (p *piling) sorted(t *thread, r pileRange) (vector.Batch, []int32) {
	own, f := p.threads.of(t), p.feeders.of(t)
	own.staged.Reset(0)
	for _, d := range p.decks {
		own.staged.Append(d.Columns, d.Rows[d.starts[r.from]:d.starts[r.to]])
	}
	rows, positions := withoutPositions(own.staged)
	own.sort.Keys.Reset()
	f.keys.Append(&own.sort.Keys, f.keyParts(&rows, f.hash(&rows, own.hashed.of(rows.Columns)), positions), rows.Rows)
	own.order = own.sort.Sort(own.order)
	return rows, own.order
}

func (p *piling) release() {
	for _, own := range p.threads.all() {
		own.memory.Resize(0)
	}
	clear(p.threads.states)
	p.decks = nil
	p.sorting.release()
}

// permuted is a cursor over the rows of a batch, in some order.
type permuted struct {
	from  vector.Batch
	order []int32
	out   *vector.Batch
}

func (c *permuted) Len() int64 { return int64(len(c.order)) }

func (c *permuted) Read(from, to int64) (*vector.Batch, error) {
	for i, column := range c.out.Columns {
		column.Gather(c.from.Columns[i], c.order[from:to])
	}
	c.out.SelectAll(int(to - from))
	return c.out, nil
}

package object

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
)

const (
	// blockSize is the most that one request reads.
	blockSize = 4 << 20
	// smallestRead costs about as much as a request for nothing.
	smallestRead = 256 << 10
	// firstWindow is read ahead at the start, and even when other Readers have taken all the room.
	firstWindow = 2 * blockSize
)

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Reader reads one version of an object, for many threads at once. It fetches
// ranges in parallel before they are asked for: those that it is told to Expect,
// or else those that follow the last jump.
type Reader struct {
	Object
	bucket *Bucket
	ctx    context.Context
	cancel context.CancelFunc

	mutex  sync.Mutex
	blocks []*block // the least recently read first
	plan   []Range  // what to fetch next, in order
	told   bool     // the plan is from Expect
	run    int64    // bytes read since the last jump
	ahead  int64    // bytes of the blocks that nobody has read yet
}

type block struct {
	Range
	data   []byte
	err    error
	ready  chan struct{} // closed once those are set
	cancel context.CancelFunc

	touched bool
	read    int64 // bytes that were taken from it
	users   int   // the Reader, its request, and each call that copies from it
}

// Open starts to read an object. The Reader outlives ctx, and must be closed.
func (b *Bucket) Open(ctx context.Context, key string) (*Reader, error) {
	found, data, err := b.readStart(ctx, key)
	if err != nil {
		return nil, err
	}
	first := &block{Range: Range{0, int64(len(data))}, data: data, ready: make(chan struct{}), cancel: func() {}, touched: true, users: 1}
	close(first.ready)
	r := &Reader{Object: found, bucket: b, blocks: []*block{first}}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	r.planFrom(first.end())
	return r, nil
}

func (r *Reader) planFrom(offset int64) {
	for r.plan = nil; offset < r.Size; offset += blockSize {
		r.plan = append(r.plan, Range{offset, min(blockSize, r.Size-offset)})
	}
}

// Warm fetches all of a small object, as far as there is room.
func (r *Reader) Warm() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.Size <= firstWindow {
		r.fill(firstWindow, 0)
	}
}

// Expect says that some ranges will be read side by side, after those of earlier
// calls. From then on nothing else is read ahead.
func (r *Reader) Expect(ranges []Range) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.told {
		r.told, r.plan = true, nil
	}
	const smallGap = 32 << 10
	for _, piece := range interleave(ranges, r.Size) {
		if last := len(r.plan) - 1; last >= 0 {
			gap, joined := piece.Offset-r.plan[last].end(), piece.end()-r.plan[last].Offset
			if gap >= 0 && gap <= smallGap && joined <= blockSize {
				r.plan[last].Length = joined
				continue
			}
		}
		r.plan = append(r.plan, piece)
	}
}

// interleave cuts ranges into blocks, in the order in which readers that keep in step reach them.
func interleave(ranges []Range, size int64) (ordered []Range) {
	reached := map[Range]float64{}
	for _, r := range ranges {
		if r.Offset < 0 || r.Length <= 0 || r.Length > size-r.Offset {
			continue
		}
		for _, piece := range evenly(r, blockSize) {
			ordered, reached[piece] = append(ordered, piece), float64(piece.Offset-r.Offset)/float64(r.Length)
		}
	}
	slices.SortFunc(ordered, func(a, b Range) int {
		return cmp.Or(cmp.Compare(reached[a], reached[b]), cmp.Compare(a.Offset, b.Offset))
	})
	return ordered
}

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	for n < len(p) {
		at := offset + int64(n)
		if at >= r.Size {
			return n, io.EOF
		}
		b, err := r.acquire(Range{at, int64(len(p) - n)})
		if err != nil {
			return n, err
		}
		if <-b.ready; b.err == nil {
			n += copy(p[n:], b.data[at-b.Offset:])
		}
		if r.releaseLocking(b); b.err != nil {
			return n, b.err
		}
	}
	return n, nil
}

// acquire returns the block that has the start of a range, and tops up those ahead.
func (r *Reader) acquire(want Range) (*block, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ctx.Err() != nil {
		return nil, fs.ErrClosed
	}
	i := r.find(want.Offset)
	if i < 0 {
		r.fetch(r.missed(want))
		i = len(r.blocks) - 1
	}
	b := r.blocks[i]
	r.blocks = append(slices.Delete(r.blocks, i, i+1), b)
	r.touch(b)
	n := min(want.Length, b.end()-want.Offset)
	b.read, r.run, b.users = b.read+n, r.run+n, b.users+1
	r.evict()
	// A look at a header is no sign that the rest is wanted. The window grows with what is read.
	if r.told || r.run >= 32<<10 {
		r.fill(min(firstWindow+4*r.run, r.bucket.room/2), firstWindow)
	}
	return b, nil
}

func (r *Reader) find(offset int64) int {
	return slices.IndexFunc(r.blocks, func(b *block) bool { return b.has(offset) })
}

// missed chooses what to fetch for a read that no block has.
func (r *Reader) missed(want Range) Range {
	// Threads that read on in step may arrive a little out of order.
	const near = 8
	if i := slices.IndexFunc(r.plan, func(p Range) bool { return p.has(want.Offset) }); i >= 0 && (r.told || i < near && want.Length > 4<<10 || i == 0) {
		piece := r.plan[i]
		r.plan = slices.Delete(r.plan, i, i+1)
		return piece
	}
	// Near the end, this reaches back, since footers are read backwards.
	start := max(0, min(want.Offset, r.Size-smallestRead))
	piece := Range{start, min(max(want.end()-start, smallestRead), blockSize, r.Size-start)}
	if !r.told {
		r.drop(func(b *block) bool { return !b.touched })
		r.run = 0
		r.planFrom(piece.end())
	}
	return piece
}

// fill fetches planned ranges until a window is full or, beyond an assured one, the bucket's room.
func (r *Reader) fill(window, assured int64) {
	const mostBlocks = 64
	for len(r.plan) > 0 && r.ahead < window && (r.ahead < assured || r.bucket.ahead.Load() < r.bucket.room) {
		waiting := 0
		for _, b := range r.blocks {
			if !b.touched {
				waiting++
			}
		}
		if waiting >= mostBlocks {
			return
		}
		piece := r.plan[0]
		r.plan = r.plan[1:]
		if i := r.find(piece.Offset); i >= 0 {
			piece = Range{r.blocks[i].end(), piece.end() - r.blocks[i].end()}
		}
		if piece.Length > 0 {
			r.fetch(piece)
		}
	}
}

func (r *Reader) fetch(piece Range) {
	ctx, cancel := context.WithCancel(r.ctx)
	b := &block{Range: piece, ready: make(chan struct{}), cancel: cancel, users: 2}
	r.blocks = append(r.blocks, b)
	r.addAhead(b.Length)
	go func() {
		if b.Length > blockSize/2 {
			b.data = buffers.Get().(*[blockSize]byte)[:b.Length]
		} else {
			b.data = make([]byte, b.Length)
		}
		b.err = diag.Recover(func() error { return r.bucket.read(ctx, r.Object, b.Offset, b.data) })
		close(b.ready)
		r.releaseLocking(b)
	}()
}

func (r *Reader) addAhead(n int64) {
	r.ahead += n
	r.bucket.ahead.Add(n)
}

func (r *Reader) touch(b *block) {
	if !b.touched {
		b.touched = true
		r.addAhead(-b.Length)
	}
}

// evict keeps the last few blocks that were read to their end, as reads may overlap,
// and as many of those that are partly read as there is room for.
func (r *Reader) evict() {
	const mostSpent, mostBlocks = 3, 1024
	spent, held := 0, int64(0)
	for _, b := range r.blocks {
		if b.read >= b.Length {
			spent++
		}
		if b.touched {
			held += b.Length
		}
	}
	excess := len(r.blocks) - mostBlocks
	r.drop(func(b *block) bool {
		isSpent := b.read >= b.Length
		if !b.touched || b.users > 1 || held <= r.bucket.room && excess <= 0 && (!isSpent || spent <= mostSpent) {
			return false
		}
		if held, excess = held-b.Length, excess-1; isSpent {
			spent--
		}
		return true
	})
}

func (r *Reader) drop(unwanted func(*block) bool) {
	r.blocks = slices.DeleteFunc(r.blocks, func(b *block) bool {
		if !unwanted(b) {
			return false
		}
		r.touch(b)
		b.cancel()
		b.release()
		return true
	})
}

func (r *Reader) releaseLocking(b *block) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	b.release()
}

func (b *block) release() {
	if b.users--; b.users == 0 && cap(b.data) == blockSize {
		buffers.Put((*[blockSize]byte)(b.data[:blockSize]))
	}
}

// Close stops the requests, and fails the reads that wait for them.
func (r *Reader) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cancel()
	r.plan = nil
	r.drop(func(*block) bool { return true })
	return nil
}

package object

import (
	"context"
	"fmt"
	"sync"
)

const firstPartSize = 8 << 20

// partBuffers are reused, since garbage of this size overshoots a small memory limit.
var partBuffers = sync.Pool{New: func() any { return new([firstPartSize]byte) }}

// newPart returns a buffer that need not be zeroed.
func newPart(size int64) []byte {
	if size == firstPartSize {
		return partBuffers.Get().(*[firstPartSize]byte)[:]
	}
	return make([]byte, size)
}

// Writer makes one object, which appears whole some time after Close. It is for one thread at a time.
type Writer struct {
	u     *Uploader
	key   string
	blame func(error) error
	size  int64

	// The next part is the segments and then the tail.
	segments []segment
	tail     []byte
	pending  int64

	upload func() (*multipart, error) // nil until a part is sent
	parts  sync.WaitGroup
	tags   []*string
}

// Create starts an object, with no request. Its failures pass through blame.
func (u *Uploader) Create(key string, blame func(error) error) *Writer {
	return &Writer{u: u, key: key, blame: blame}
}

// Size is the number of bytes so far.
func (w *Writer) Size() int64 { return w.size }

// Unsent reports whether nothing has been sent yet.
func (w *Writer) Unsent() bool { return w.upload == nil }

// partSize doubles after each tenth of the parts that the store allows. It stops
// at 2 GiB, since Azure takes 4,000 MiB and S3 5 GiB. S3's parts then hold nearly 6 TiB.
func (w *Writer) partSize() int64 {
	return firstPartSize << min(10*len(w.tags)/w.u.bucket.client.Limits().MostParts, 8)
}

func (w *Writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(int64(len(rest)), w.partSize()-w.pending)
		if err := w.keep(rest[:n]); err != nil {
			return 0, w.fail(err)
		}
		if err := w.grew(n); err != nil {
			return 0, err
		}
		rest = rest[n:]
	}
	return len(p), context.Cause(w.u.ctx)
}

func (w *Writer) fail(err error) error {
	w.u.stop(w.blame(err))
	return context.Cause(w.u.ctx)
}

// keep adds bytes to the next part: in memory, or on disk if many Writers are open.
func (w *Writer) keep(p []byte) error {
	const alwaysHeld = 16 << 10
	if need := int64(len(w.tail) + len(p)); need > int64(cap(w.tail)) {
		size := min(w.partSize(), max(need, 4*int64(cap(w.tail))))
		if w.upload != nil && w.u.held.Load() == 0 {
			size = max(size, min(w.partSize(), w.u.bucket.room/2))
		}
		more := size - int64(cap(w.tail))
		if size > alwaysHeld && w.u.held.Load()+more > w.u.bucket.room/2 {
			return w.putAside(w.takeTail(), p)
		}
		w.u.held.Add(more)
		w.tail = append(newPart(size)[:0], w.tail...)
	}
	w.tail = append(w.tail, p...)
	return nil
}

func (w *Writer) takeTail() []byte {
	tail := w.tail
	w.u.held.Add(-int64(cap(tail)))
	w.tail = nil
	return tail
}

func (w *Writer) putAside(pieces ...[]byte) error {
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		s, err := w.u.putAside(piece)
		if err != nil {
			return err
		}
		w.segments = append(w.segments, s)
	}
	return nil
}

func (w *Writer) grew(n int64) error {
	if w.size, w.pending = w.size+n, w.pending+n; w.pending < w.partSize() {
		return nil
	}
	return w.sendPart()
}

// Append adds a range of another object, which must stay until the Uploader's Wait.
// The store copies it, but for as many bytes as make up a part that would be too small.
func (w *Writer) Append(from string, rest Range) error {
	limits := w.u.bucket.client.Limits()
	smallest := limits.SmallestPart
	if len(w.tags) >= limits.MostParts/2 { // or many short ranges would use up the parts
		smallest = w.partSize()
	}
	if w.pending > 0 {
		n := max(0, smallest-w.pending)
		if rest.Length-n < smallest {
			return w.borrow(from, rest)
		}
		if err := w.borrow(from, Range{rest.Offset, n}); err != nil {
			return err
		}
		if err := w.sendPart(); err != nil {
			return err
		}
		rest = Range{rest.Offset + n, rest.Length - n}
	}
	if rest.Length < smallest {
		return w.borrow(from, rest)
	}
	for _, r := range evenly(rest, max(w.u.bucket.largestCopy, w.partSize())) {
		w.size += r.Length
		err := w.startPart(0, func(m *multipart, number int32) (string, error) { return m.copyPart(w.u.ctx, number, from, r) })
		if err != nil {
			return err
		}
	}
	return nil
}

// borrow adds a range that will pass through this process.
func (w *Writer) borrow(from string, r Range) error {
	if r.Length == 0 {
		return nil
	}
	if err := w.putAside(w.takeTail()); err != nil {
		return w.fail(err)
	}
	w.segments = append(w.segments, segment{r, from})
	return w.grew(r.Length)
}

// takePart returns the size of the next part, and what reads it.
func (w *Writer) takePart() (int64, func() ([]byte, error)) {
	segments, tail, size := w.segments, w.takeTail(), w.pending
	w.segments, w.pending = nil, 0
	return size, func() ([]byte, error) { return w.u.gather(segments, tail, size) }
}

func (w *Writer) sendPart() error {
	size, read := w.takePart()
	if size == 0 {
		return nil
	}
	return w.startPart(size, func(m *multipart, number int32) (string, error) {
		data, err := read()
		if err != nil {
			return "", err
		}
		tag, err := m.putPart(w.u.ctx, number, data)
		if err == nil && len(data) == firstPartSize {
			partBuffers.Put((*[firstPartSize]byte)(data))
		}
		return tag, err
	})
}

func (w *Writer) startPart(size int64, send func(*multipart, int32) (string, error)) error {
	if most := w.u.bucket.client.Limits().MostParts; len(w.tags) == most {
		return w.fail(fmt.Errorf("it needs more than the %d parts that the store allows\n  fix: write several files, with a pattern in the path", most))
	}
	if w.upload == nil {
		w.upload = sync.OnceValues(func() (*multipart, error) { return w.u.begin(w.key) })
	}
	tag := new(string)
	w.tags = append(w.tags, tag)
	number, upload := int32(len(w.tags)), w.upload
	w.parts.Add(1)
	err := w.u.start(size, func() error {
		defer w.parts.Done()
		m, err := upload()
		if err == nil {
			*tag, err = send(m, number)
		}
		if err != nil {
			return w.fail(err) // before the last part is done, so that nothing is completed
		}
		return nil
	})
	if err != nil {
		w.parts.Done()
	}
	return err
}

// Close sends the rest. The Uploader's Wait tells how that ended.
func (w *Writer) Close() error {
	if w.Unsent() {
		return w.put(w.key, w.u.prepare)
	}
	if err := w.sendPart(); err != nil {
		return err
	}
	return w.u.spawn(func() error {
		if w.parts.Wait(); w.u.ctx.Err() != nil {
			return nil
		}
		m, _ := w.upload() // a failure would have stopped the Uploader
		tags := make([]string, len(w.tags))
		for i, tag := range w.tags {
			tags[i] = *tag
		}
		if err := m.complete(w.u.ctx, tags, w.size, Condition{}); err != nil {
			return w.blame(err)
		}
		w.u.forget(m)
		return nil
	})
}

// CloseAs is Close for a Writer that is Unsent, to another key and with nothing prepared.
func (w *Writer) CloseAs(key string) error {
	return w.put(key, func(context.Context) error { return nil })
}

func (w *Writer) put(key string, prepare func(context.Context) error) error {
	size, read := w.takePart()
	return w.u.start(size, func() error {
		data, err := read()
		if err == nil {
			err = prepare(w.u.ctx)
		}
		if err == nil {
			_, err = w.u.bucket.Put(w.u.ctx, key, data, Condition{})
		}
		return w.blame(err)
	})
}

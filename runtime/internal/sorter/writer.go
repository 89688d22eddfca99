package sorter

import (
	"bytes"
	"context"
	"slices"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// Writer takes one thread's records. Append as many Payloads as Keys, then call Added.
type Writer struct {
	Keys, Payloads vector.Encoded
	// Cutoff, once set, is a key above which no record is wanted.
	Cutoff []byte

	sorter       *Sorter
	radix        radix
	rows         [128]int32
	runs         []*run // in memory
	staged, held memory.Reservation
	spilled      bool
}

// NewWriter returns a writer for one thread.
func (s *Sorter) NewWriter() *Writer {
	w := &Writer{sorter: s, staged: s.account.Reserve(), held: s.account.Reserve()}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.writers = append(s.writers, w)
	return w
}

func (w *Writer) stagedSize() int64 {
	return int64(len(w.Keys.Bytes) + len(w.Payloads.Bytes) + headerSize*w.Keys.Len())
}

// Added sorts what is staged into a run, if there is enough of it.
func (w *Writer) Added(ctx context.Context) error {
	// Runs that fit the cache sort fastest, but too many of them merge slowly.
	const smallRun, largeRun = 4 << 20, 64 << 20
	runSize := w.sorter.account.Working(min(max(smallRun, w.held.Size()/32), largeRun))
	w.staged.Resize(w.Keys.Memory() + w.Payloads.Memory() + w.radix.memory())
	fewKept := int64(w.Keys.Len()-vector.MaxRows)/2 > w.sorter.keep
	if w.stagedSize() < runSize && !fewKept {
		return nil
	}
	r := w.makeRun()
	if !fewKept {
		return w.hold(ctx, r)
	}
	// Stage the survivors again, so that the cutoff is the best over all rows so far.
	reader := w.sorter.newReader([]*run{r})
	for reader.Seek(Range{}); reader.Valid(); reader.Advance() {
		w.Keys.Add(reader.Key())
		w.Payloads.Add(reader.Payload())
	}
	return nil
}

// makeRun sorts the staged records and takes them.
func (w *Writer) makeRun() *run {
	entries, size := w.radix.sort(&w.Keys), w.stagedSize()
	if keep := w.sorter.keep; int64(len(entries)) > keep {
		cutoff := w.Keys.Row(int(entries[keep].row))
		if w.Cutoff == nil || bytes.Compare(cutoff, w.Cutoff) < 0 {
			w.Cutoff = append(w.Cutoff[:0], cutoff...)
		}
		entries, size = entries[:keep], 0
		for _, e := range entries {
			size += int64(headerSize + len(w.Keys.Row(int(e.row))) + len(w.Payloads.Row(int(e.row))))
		}
	}
	r := &run{bytes: pages.Make[byte](0, int(size)+vector.Slack)}
	for entries := range slices.Chunk(entries, len(w.rows)) {
		w.touch(entries)
		for _, e := range entries {
			r.add(w.Keys.Row(int(e.row)), w.Payloads.Row(int(e.row)))
		}
	}
	w.Keys.Reset()
	w.Payloads.Reset()
	return r
}

// touch brings some staged records into the cache.
func (w *Writer) touch(entries []entry) {
	rows := w.rows[:len(entries)]
	for i, e := range entries {
		rows[i] = int32(e.row)
	}
	w.Keys.Touch(rows)
	w.Payloads.Touch(rows)
}

func (w *Writer) hold(ctx context.Context, r *run) error {
	w.runs = append(w.runs, r)
	if w.held.TryResize(w.held.Size() + r.size) {
		return nil
	}
	return w.spill(ctx)
}

func (w *Writer) spill(ctx context.Context) error {
	runs := w.runs
	w.runs, w.spilled = nil, true
	defer w.held.Resize(0)
	return w.sorter.spill(ctx, runs)
}

// Close sorts the last records. Every writer is closed before the sorter is read.
func (w *Writer) Close(ctx context.Context) error {
	if w.Keys.Len() > 0 {
		if err := w.hold(ctx, w.makeRun()); err != nil {
			return err
		}
	}
	w.Keys, w.Payloads, w.radix = vector.Encoded{}, vector.Encoded{}, radix{}
	w.staged.Resize(0)
	if w.spilled || w.sorter.account.Crowded() {
		return w.spill(ctx)
	}
	return nil
}

package exec

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/fileset"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// target is an OUTPUT and its outputter.
type target struct {
	stage     *running
	output    *plan.Output
	outputter format.Outputter
	encoders  perThread[encoder]
}

func newWriting(ctx context.Context, s *running) (sink, error) {
	outputter, err := s.job.Outputter(s.Sink.Output, format.MemoryOf(s.account))
	if err != nil {
		return nil, err
	}
	to := &target{stage: s, output: s.Sink.Output, outputter: outputter}
	to.encoders = newPerThread(s.job.Threads, to.newEncoder)
	if slices.ContainsFunc(to.output.Path.Parts, func(part plan.PathPart) bool { return part.Column != nil }) {
		return newFileSetWriting(to), nil
	}
	path := to.output.Path.Text
	if !to.output.Outputter.Remote {
		if path, err = fileset.Name(to.output.Path, nil); err != nil {
			return nil, err
		}
	}
	file, err := s.create(ctx, to.output, outputter, path)
	if err != nil {
		return nil, err
	}
	w := &writing{to, newSequencer(ctx, s, file)}
	if len(s.Sink.OrderBy) > 0 {
		return &sortedWriting{newSorting(s, to.sortSpec()), w}, nil
	}
	w.sequencer.head = s.splits // a Fragment's do not start at 0
	return w, nil
}

// encoder makes one thread's pieces.
type encoder struct {
	target   *target
	columns  picker
	rows     format.Encoder // nil unless the outputter is a RowOutputter
	view     vector.Batch
	piece    piece
	payloads vector.Encoded
	decoded  *vector.Batch
}

func (to *target) newEncoder() *encoder {
	e := &encoder{target: to, columns: pick(to.stage.Sink.Columns, to.output.Columns), decoded: newBatch(to.output.Columns)}
	if rows, ok := to.outputter.(format.RowOutputter); ok {
		e.rows = rows.NewEncoder()
	}
	return e
}

// written narrows a batch to the columns that go into the file.
func (e *encoder) written(b *vector.Batch) *vector.Batch {
	e.view = *b
	e.view.Columns = e.columns.of(b.Columns)
	return &e.view
}

// add puts a batch into the piece, and reports whether the piece is then full.
func (e *encoder) add(b *vector.Batch) (full bool, err error) {
	if e.piece.rows += b.Len(); e.rows == nil {
		return true, e.keep(e.written(b))
	}
	e.piece.bytes, err = e.rows.Encode(e.piece.bytes, e.written(b), nil)
	return len(e.piece.bytes) >= vector.MaxBytes/2, diag.Locate(e.target.output.Outputter.At, err)
}

// keep makes the piece a copy of a batch, for an outputter that does not encode rows apart.
func (e *encoder) keep(b *vector.Batch) (err error) {
	if blocks, ok := e.target.outputter.(format.BlockOutputter); ok {
		e.piece.block, err = blocks.Prepare(b)
		return diag.Locate(e.target.output.Outputter.At, err)
	}
	e.piece.batch = b.Clone()
	return nil
}

// payload gives a sorter each row as it will be written, so that sorted rows are only copied.
func (e *encoder) payload(dst *vector.Encoded, b *vector.Batch) (err error) {
	if e.rows == nil {
		return wholeRows(dst, e.written(b))
	}
	first := dst.Len()
	dst.Ends = slices.Grow(dst.Ends, b.Len())[:first+b.Len()]
	dst.Bytes, err = e.rows.Encode(dst.Bytes, e.written(b), dst.Ends[first:])
	return diag.Locate(e.target.output.Outputter.At, err)
}

func (to *target) sortSpec() sortSpec {
	return sortSpec{
		schema: to.stage.Sink.Columns, keys: to.stage.Sink.OrderBy, keep: sorter.All,
		newPayload: func() payload { return to.newEncoder().payload },
	}
}

// fill makes the piece of a reader's next records, as far as their keys start with prefix.
func (e *encoder) fill(r *sorter.Reader, prefix string) error {
	inFile := func() bool { return r.Valid() && string(r.Key()[:len(prefix)]) == prefix }
	if e.rows != nil {
		for ; len(e.piece.bytes) < vector.MaxBytes/2 && inFile(); r.Advance() {
			e.piece.bytes = append(e.piece.bytes, r.Payload()...)
			e.piece.rows++
		}
		return nil
	}
	for e.payloads.Reset(); e.payloads.Len() < vector.MaxRows && len(e.payloads.Bytes) < vector.MaxBytes && inFile(); r.Advance() {
		e.payloads.Add(r.Payload())
	}
	e.payloads.Decode(e.decoded)
	e.piece = piece{rows: e.decoded.Len()}
	return e.keep(e.decoded)
}

// writing is the sink of an OUTPUT to one file, in the order of the rows.
type writing struct {
	*target
	sequencer *sequencer
}

func (w *writing) take(ctx context.Context, t *thread, b *vector.Batch) error {
	if full, err := w.encoders.of(t).add(b); !full || err != nil {
		return err
	}
	return w.put(ctx, t, false)
}

func (w *writing) endSplit(ctx context.Context, t *thread) error { return w.put(ctx, t, true) }

func (w *writing) put(ctx context.Context, t *thread, last bool) error {
	e := w.encoders.of(t)
	buffer, err := w.sequencer.put(ctx, t.split, e.piece, last)
	e.piece = piece{bytes: buffer}
	return err
}

func (w *writing) finish(ctx context.Context) error {
	w.sequencer.spare = nil
	clear(w.encoders.states)
	return w.sequencer.file.finish(func(tasks []format.Task) error {
		return w.stage.parallel(ctx, len(tasks), func(ctx context.Context, _ *thread, i int) error { return tasks[i](ctx) })
	})
}

func (w *writing) release() {
	w.sequencer.memory.Resize(0)
	w.sequencer.file.abandon()
}

// sortedWriting is the sink of an OUTPUT to one file with ORDER BY.
type sortedWriting struct {
	*sorting
	file *writing
}

func (w *sortedWriting) finish(ctx context.Context) error {
	if err := w.sorting.finish(ctx); err != nil {
		return err
	}
	ranges := w.sorter.Cut(sorter.MaxPrefix)
	if err := w.stage.parallel(ctx, len(ranges), func(ctx context.Context, t *thread, i int) error {
		r := w.readers.of(t).Reader
		for r.Seek(ranges[i]); r.Valid() && ctx.Err() == nil; {
			if err := w.file.encoders.of(t).fill(r, ""); err != nil {
				return err
			}
			if err := w.file.put(ctx, t, false); err != nil {
				return err
			}
		}
		if err := r.Err(); err != nil {
			return err
		}
		return w.file.put(ctx, t, true)
	}); err != nil {
		return err
	}
	w.sorting.release()
	return w.file.finish(ctx)
}

func (w *sortedWriting) release() {
	w.sorting.release()
	w.file.release()
}

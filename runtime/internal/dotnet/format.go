package dotnet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// Formats returns the factory of all the extractors or outputters that a script
// has in C#. T is format.Extractor or format.Outputter.
func Formats[T any](s *Session) format.Factory[T] {
	return format.Factory[T]{Name: plan.Hosted, New: func(columns []format.Column, options format.Options) (T, error) {
		return any(&userFormat{s, columns, options}).(T), nil
	}}
}

// userFormat makes an instance of the user's class for each file.
type userFormat struct {
	session *Session
	columns []format.Column
	options format.Options
}

func (f *userFormat) Open(ctx context.Context, file *format.Input) (format.Reader, error) {
	in, err := f.session.newInstance(ctx, &operator.Call{Options: f.options, Output: f.columns})
	if err != nil {
		return nil, err
	}
	r := &reader{instance: in, file: file, size: file.Size}
	if file.At == nil {
		err = r.unpack(ctx, f.options.Memory)
	}
	if err == nil {
		err = in.begin(ctx, frameWork, binary.LittleEndian.AppendUint64(nil, uint64(r.size)))
	}
	if err != nil {
		return nil, errors.Join(in.blame(err, nil), r.Close())
	}
	return r, nil
}

// reader serves a file's bytes to an extractor while it waits for rows.
type reader struct {
	*instance
	file     *format.Input
	size     int64
	unpacked *format.SpillFile // of a compressed file
}

// unpack copies a compressed file to disk, since extractors ask for the length, and seek.
func (r *reader) unpack(ctx context.Context, memory format.Memory) (err error) {
	if r.unpacked, err = memory.NewSpillFile(); err != nil {
		return err
	}
	for block := make([]byte, vector.MaxBytes); ctx.Err() == nil; {
		n, err := r.file.Stream.Read(block)
		if err := r.unpacked.Append(block[:n]); err != nil {
			return err
		}
		if r.size = r.unpacked.Size(); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *reader) Next(ctx context.Context) (*vector.Batch, error) {
	for r.busy {
		kind, payload, err := r.next(ctx)
		switch {
		case err != nil || kind == frameDone:
		case kind == frameMore && len(payload) == 16:
			err = r.sendBytes(ctx, int64(binary.LittleEndian.Uint64(payload)), int64(binary.LittleEndian.Uint64(payload[8:])))
		default:
			if err = r.decode(kind, payload, 1); err == nil {
				return &r.produced, nil
			}
		}
		if err != nil {
			return nil, r.inFile(r.blame(err, nil))
		}
	}
	return nil, io.EOF
}

func (r *reader) inFile(err error) error {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && d.Place.File == "" {
		d.Place.File = r.file.Path
	}
	return err
}

func (r *reader) sendBytes(ctx context.Context, from, to int64) (err error) {
	if from < 0 || to < from || to > r.size || to-from > vector.MaxBytes {
		return garbled()
	}
	r.buffer = slices.Grow(r.buffer[:0], int(to-from))[:to-from]
	if r.unpacked != nil {
		err = r.unpacked.Read(r.buffer, from)
	} else {
		_, err = io.ReadFull(io.NewSectionReader(r.file.At, from, to-from), r.buffer)
	}
	if errors.Is(err, io.EOF) { // which would pass for the end of the rows
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	return r.begin(ctx, frameBytes, r.buffer)
}

func (r *reader) Close() error {
	if r.unpacked != nil {
		r.unpacked.Close()
		r.unpacked = nil
	}
	return r.instance.Close()
}

func (f *userFormat) Create(ctx context.Context, _ string, to io.Writer) (format.Writer, error) {
	in, err := f.session.newInstance(ctx, &operator.Call{Options: f.options, Input: f.columns})
	if err != nil {
		return nil, err
	}
	return &writer{instance: in, to: to}, nil
}

// writer gives rows to an outputter, and its bytes to the file.
type writer struct {
	*instance
	to     io.Writer
	failed bool
}

func (w *writer) Write(ctx context.Context, batch *vector.Batch) error {
	w.buffer = vector.AppendColumns(w.buffer[:0], batch.Columns, batch.Rows)
	_, err := w.request(ctx, frameWork, w.buffer, w.take)
	w.failed = err != nil
	return w.blame(err, batch)
}

func (w *writer) take(kind byte, payload []byte) error {
	if kind != frameBytes {
		return garbled()
	}
	_, err := w.to.Write(payload)
	return err
}

func (w *writer) Close() (err error) {
	if !w.failed {
		_, err = w.request(w.session.ctx, frameClose, nil, w.take)
	}
	return errors.Join(w.blame(err, nil), w.instance.Close())
}

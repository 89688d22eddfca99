package text

import (
	"context"
	"errors"
	"sync"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/stretch"
)

// file cuts one input into parts.
type file struct {
	*extractor
	layout
	in     *format.Input
	cutter *stretch.Cutter[progress]
	first  *progress // what the first part starts with

	lossLock sync.Mutex
	losses   losses
}

// Split looks for a byte order mark, and leaves the rest to the parts.
func (e *extractor) Split(ctx context.Context, in *format.Input) (format.Parts, error) {
	f, err := e.newFile(in)
	if err == nil && in.Start > 0 {
		err = f.resume(ctx)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (e *extractor) newFile(in *format.Input) (*file, error) {
	cutter, err := stretch.Open[progress](in, e.Encoding, value.UTF8, value.ASCII)
	if err != nil {
		return nil, err
	}
	first := &progress{rest: make([]byte, block), line: 1 + in.Lines, skip: e.skip, header: e.header}
	return &file{extractor: e, in: in, cutter: cutter, first: first, layout: byPosition(len(e.columns))}, nil
}

// Next returns the next part.
func (f *file) Next(ctx context.Context) (format.Reader, error) {
	p, err := f.nextPart(ctx)
	switch {
	case err != nil:
		return nil, err
	case f.listsRejects:
		return &rejectList{part: p}, nil
	}
	return p, nil
}

func (f *file) nextPart(ctx context.Context) (_ *part, err error) {
	if err := f.cutter.More(ctx); err != nil {
		return nil, err
	}
	p := &part{file: f, workspace: f.takeWorkspace()}
	if p.Stretch, err = f.cutter.Next(p.buffer[f.headroom:][:f.part]); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close tells the user what silent or rejects has cost.
func (f *file) Close() error {
	switch {
	case f.losses.rows+f.losses.values == 0:
	case f.listsRejects:
		f.in.Warn(f.losses.rejectsWarning(f.in.Path, f.rejects))
	default:
		f.in.Warn(f.losses.warning(f.in.Path))
	}
	return nil
}

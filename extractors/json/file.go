package json

import (
	"bytes"
	"context"
	"errors"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/stretch"
	"github.com/usql/usql/runtime/format/transcode"
)

// file cuts one input into parts.
type file struct {
	*extractor
	in     *format.Input
	cutter *stretch.Cutter[progress]
}

// Split looks for a byte order mark, and leaves the rest to the parts.
func (e *extractor) Split(_ context.Context, in *format.Input) (format.Parts, error) {
	cutter, err := stretch.Open[progress](in, e.encoding, value.UTF8)
	if err != nil {
		return nil, err
	}
	return &file{extractor: e, in: in, cutter: cutter}, nil
}

// RowEnd implements format.Resumer, for a file whose first line is a whole object.
func (e *extractor) RowEnd(head []byte) string {
	encoding, mark := transcode.ByteOrderMark(head, e.encoding)
	line, _, ended := bytes.Cut(head[mark:], []byte("\n"))
	if line = bytes.TrimSpace(line); ended && encoding == value.UTF8 && bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) {
		return "\n"
	}
	return ""
}

// Next returns the next part.
func (f *file) Next(ctx context.Context) (_ format.Reader, err error) {
	if err := f.cutter.More(ctx); err != nil {
		return nil, err
	}
	p := &part{file: f, workspace: f.takeWorkspace()}
	p.document.Now = f.in.Now
	if p.Stretch, err = f.cutter.Next(p.buffer[f.partSize:]); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (f *file) Close() error { return nil }

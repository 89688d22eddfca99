package json

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/transcode"
)

// file cuts one input into parts.
type file struct {
	*extractor
	in       *format.Input
	encoding *value.Encoding // as the byte order mark has it
	stream   io.Reader       // in UTF-8; nil if the parts read in.At themselves
	offset   int64           // of the next part
	done     bool
	relay    chan *progress // from the latest part to the next
}

// Split looks for a byte order mark, which stays in the text, and leaves the rest to the parts.
func (e *extractor) Split(_ context.Context, in *format.Input) (format.Parts, error) {
	head := make([]byte, 4)
	n, err := transcode.Fill(in.Stream, head)
	if err != nil && err != io.EOF {
		return nil, err
	}
	f := &file{extractor: e, in: in, stream: io.MultiReader(bytes.NewReader(head[:n]), in.Stream), relay: make(chan *progress, 1)}
	f.relay <- &progress{line: 1}
	if f.encoding, _ = transcode.ByteOrderMark(head[:n], e.encoding); f.encoding != value.UTF8 {
		f.stream = transcode.NewReader(f.stream, f.encoding)
	} else if in.At != nil {
		f.stream = nil
	}
	return f, nil
}

// Next returns the next part. Only a stream is read here, as that cannot wait.
func (f *file) Next(ctx context.Context) (format.Reader, error) {
	if f.done {
		return nil, io.EOF
	} else if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &part{file: f, workspace: f.takeWorkspace(), offset: f.offset, before: f.relay, after: make(chan *progress, 1)}
	if f.stream == nil {
		p.size = int(min(int64(f.partSize), f.in.Size-f.offset))
		p.last = f.offset+int64(p.size) == f.in.Size
	} else {
		var err error
		p.size, err = transcode.Fill(f.stream, p.buffer[f.partSize:])
		if p.last = err == io.EOF; err != nil && !p.last && !errors.As(err, &p.undecodable) {
			return nil, errors.Join(err, p.Close())
		}
	}
	f.offset, f.done, f.relay = f.offset+int64(p.size), p.last || p.undecodable != nil, p.after
	return p, nil
}

func (f *file) Close() error { return nil }

// ownText returns the part's own stretch of the file.
func (p *part) ownText() ([]byte, error) {
	own := p.buffer[p.partSize:][:p.size]
	if p.stream != nil {
		return own, nil
	}
	n, err := p.in.At.ReadAt(own, p.offset)
	switch {
	case n == len(own):
		return own, nil
	case err == io.EOF:
		return nil, fmt.Errorf("%s became shorter while it was being read", p.in.Path)
	}
	return nil, err
}

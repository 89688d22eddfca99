package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/transcode"
)

// file cuts one input into parts.
type file struct {
	*extractor
	layout
	in       *format.Input
	encoding *value.Encoding // as the byte order mark has it
	stream   io.Reader       // in UTF-8; nil if the parts read in.At themselves
	offset   int64           // of the next part
	done     bool
	relay    chan *progress // from the latest part to the next

	lossLock sync.Mutex
	losses   losses
}

// Split looks for a byte order mark, and leaves the rest to the parts.
func (e *extractor) Split(_ context.Context, in *format.Input) (format.Parts, error) {
	source := in.Stream
	if in.At != nil {
		source = io.NewSectionReader(in.At, 0, in.Size)
	}
	head := make([]byte, 4)
	n, err := transcode.Fill(source, head)
	if err != nil && err != io.EOF {
		return nil, err
	}
	f := &file{extractor: e, in: in, layout: byPosition(len(e.columns))}
	var mark int
	f.encoding, mark = transcode.ByteOrderMark(head[:n], e.Encoding)
	f.offset = int64(mark)
	transcoded := f.encoding != value.UTF8 && f.encoding != value.ASCII
	if in.At == nil || transcoded {
		f.stream = io.MultiReader(bytes.NewReader(head[mark:n]), source)
	}
	if transcoded {
		f.stream = transcode.NewReader(f.stream, f.encoding)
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
	p := &part{file: f, workspace: f.takeWorkspace(), offset: f.offset, before: f.relay}
	if f.stream == nil {
		p.size = int(min(int64(f.part), f.in.Size-f.offset))
		p.last = f.offset+int64(p.size) == f.in.Size
	} else if err := p.readStream(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	f.offset += int64(p.size)
	if f.done = p.last || p.undecodable != nil; !f.done {
		p.after = make(chan *progress, 1)
		f.relay = p.after
	}
	if f.listsRejects {
		return &rejectList{part: p}, nil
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

func (p *part) readStream() (err error) {
	p.size, err = transcode.Fill(p.stream, p.buffer[p.headroom:][:p.part])
	if p.last = err == io.EOF; p.last || errors.As(err, &p.undecodable) {
		return nil
	}
	return err
}

func (p *part) readAt() error {
	n, err := p.in.At.ReadAt(p.buffer[p.headroom:][:p.size], p.offset)
	switch {
	case n == p.size:
		return nil
	case err == io.EOF:
		return fmt.Errorf("%s became shorter while it was being read", p.in.Path)
	}
	return err
}

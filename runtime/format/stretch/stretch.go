// Package stretch cuts a text file into stretches of UTF-8 that threads parse at once.
//
// A stretch ends anywhere, so each hands its progress, such as an unfinished
// row, to the next. P is the type of that progress.
package stretch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/transcode"
)

// Cutter gives the stretches of one file, in order.
type Cutter[P any] struct {
	Encoding *value.Encoding // as the byte order mark has it

	in     *format.Input
	stream io.Reader // in UTF-8; nil if the stretches read in.At themselves
	start  int64     // of the first stretch
	offset int64     // of the next
	done   bool
	relay  chan *P // from the latest stretch to the next; nil before the first
}

// Open skips a byte order mark. It decodes any encoding but the raw ones, whose bytes the caller checks.
func Open[P any](in *format.Input, declared *value.Encoding, raw ...*value.Encoding) (*Cutter[P], error) {
	source := in.Stream
	if in.At != nil {
		source = io.NewSectionReader(in.At, 0, in.Size)
	}
	head := make([]byte, 4)
	n, err := transcode.Fill(source, head)
	if err != nil && err != io.EOF {
		return nil, err
	}
	encoding, mark := transcode.ByteOrderMark(head[:n], declared)
	c := &Cutter[P]{Encoding: encoding, in: in, start: max(int64(mark), in.Start)}
	c.offset = c.start
	decoded := !slices.Contains(raw, encoding)
	if in.At == nil || decoded {
		c.stream = io.MultiReader(bytes.NewReader(head[mark:n]), source)
	}
	if decoded {
		c.stream = transcode.NewReader(c.stream, encoding)
	}
	return c, nil
}

// More returns nil if Next may be called, and io.EOF after the last stretch.
func (c *Cutter[P]) More(ctx context.Context) error {
	if c.done {
		return io.EOF
	}
	return ctx.Err()
}

// Next returns a stretch whose text is the start of room. Only a stream is read here, as that cannot wait.
func (c *Cutter[P]) Next(room []byte) (s Stretch[P], err error) {
	s = Stretch[P]{First: c.relay == nil, offset: c.offset, before: c.relay}
	if c.stream == nil {
		s.Size = int(min(int64(len(room)), c.in.Size-c.offset))
		s.Last, s.in, s.unread = c.offset+int64(s.Size) == c.in.Size, c.in, room[:s.Size]
	} else {
		s.Size, err = transcode.Fill(c.stream, room)
		if s.Last = err == io.EOF; err != nil && !s.Last && !errors.As(err, &s.Undecodable) {
			return s, err
		}
	}
	c.offset += int64(s.Size)
	if c.done = s.Final(); !c.done {
		s.after = make(chan *P, 1)
		c.relay = s.after
	}
	return s, nil
}

// Stretch is some of a file's text, and its place in the relay.
type Stretch[P any] struct {
	Size        int
	First, Last bool                   // of the file
	Undecodable *transcode.InvalidByte // follows the text

	in     *format.Input // nil if the text came from a stream
	unread []byte
	offset int64
	before chan *P
	after  chan *P // nil once it is served, or if no stretch follows
}

// ErrEarlierFailed is the error of a stretch whose predecessor has handed it nothing.
var ErrEarlierFailed = errors.New("an earlier part of the file was not read")

// Final reports whether no stretch follows.
func (s *Stretch[P]) Final() bool { return s.Last || s.Undecodable != nil }

// Fetch reads the text, unless Next has.
func (s *Stretch[P]) Fetch() error {
	if s.in == nil {
		return nil
	}
	n, err := s.in.At.ReadAt(s.unread, s.offset)
	switch {
	case n == s.Size:
		return nil
	case err == io.EOF:
		return fmt.Errorf("%s became shorter while it was being read", s.in.Path)
	}
	return err
}

// Await returns the progress of the stretch before, or for the first what start gives.
func (s *Stretch[P]) Await(ctx context.Context, start func() *P) (*P, error) {
	if s.First {
		return start(), nil
	}
	// The wait is usually shorter than it takes to wake a thread that sleeps, and the later stretches would wait for that too.
	const patience = 1000 // turns, or some 200 microseconds
	for i := 0; i < patience && len(s.before) == 0; i++ {
		runtime.Gosched()
	}
	select {
	case progress, ok := <-s.before:
		if !ok {
			return nil, ErrEarlierFailed
		}
		return progress, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Pass hands progress to the next stretch.
func (s *Stretch[P]) Pass(progress *P) {
	if s.after != nil {
		s.after <- progress
		s.after = nil
	}
}

// Release wakes the next stretch if this one has passed nothing on.
func (s *Stretch[P]) Release() {
	if s.after != nil {
		close(s.after)
		s.after = nil
	}
}

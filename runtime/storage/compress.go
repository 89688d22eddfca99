package storage

import (
	"bufio"
	"errors"
	"io"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/pgzip"

	"github.com/usql/usql/lang/diag"
)

// codec is a compressed format.
type codec struct {
	extension, name string
	unpack          func(io.Reader) (io.Reader, error)
	pack            func(io.Writer) io.WriteCloser
}

var codecs = []codec{
	{".gz", "gzip", unpackGzip, packGzip},
}

const blockSize = 256 << 10

func unpackGzip(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

func packGzip(w io.Writer) io.WriteCloser {
	packer := pgzip.NewWriter(w)
	packer.ModTime = time.Unix(0, 0)                              // gzip's "no time"
	_ = packer.SetConcurrency(blockSize, 2*runtime.GOMAXPROCS(0)) // fails only on sizes that are too small
	return packer
}

func codecOf(file string) *codec {
	for i := range codecs {
		if strings.EqualFold(path.Ext(file), codecs[i].extension) {
			return &codecs[i]
		}
	}
	return nil
}

// Compressed reports whether the extension of path names a compressed format.
func Compressed(path string) bool { return codecOf(path) != nil }

// Compress packs what is written into w, on many threads, if the extension of
// path names a compressed format. Close ends the stream and leaves w open.
func Compress(path string, w io.Writer) (io.WriteCloser, bool) {
	codec := codecOf(path)
	if codec == nil {
		return nil, false
	}
	return codec.pack(w), true
}

// Decompress unpacks r, ahead of the reader and on a goroutine of its own, if
// the extension of path names a compressed format. Close leaves r open.
func Decompress(path string, r io.Reader) (io.ReadCloser, bool) {
	codec := codecOf(path)
	if codec == nil {
		return nil, false
	}
	const blocksAhead = 8
	u := &unpacker{ready: make(chan *block, blocksAhead), stop: make(chan struct{})}
	go func() {
		defer close(u.ready)
		source := &watchedReader{Reader: r}
		u.err = codec.blame(path, u.fill(codec, source), source.err)
	}()
	return u, true
}

// blame tells a damaged file from one that could not be read.
func (c *codec) blame(file string, err, readErr error) error {
	at := diag.Place{File: file}
	switch {
	case err == nil:
		return io.EOF
	case readErr != nil:
		return readErr
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return diag.DataErrorf(at, "the %s file is truncated", c.name).WithFix("copy or make the file again")
	}
	return diag.DataErrorf(at, "the file is corrupt, or is not %s (%v)", c.name, err).
		WithFix("copy or make the file again; if it is not compressed, drop %s from its name", c.extension)
}

// watchedReader remembers a failure.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && err != io.EOF {
		w.err = err
	}
	return n, err
}

type block struct {
	bytes      [blockSize]byte
	start, end int
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// unpacker reads the blocks that its goroutine fills.
type unpacker struct {
	ready    chan *block
	err      error // set before ready is closed
	current  *block
	stop     chan struct{}
	stopOnce sync.Once
}

// fill sends blocks until the stream ends or the reader is closed.
func (u *unpacker) fill(codec *codec, source io.Reader) error {
	stream, err := codec.unpack(bufio.NewReaderSize(source, 64<<10))
	if err != nil {
		return err
	}
	for err == nil {
		b := blocks.Get().(*block)
		b.start, b.end = 0, 0
		for n := 0; b.end < blockSize && err == nil; b.end += n {
			n, err = stream.Read(b.bytes[b.end:])
		}
		if err != nil && err != io.EOF {
			return err // the block may hold nonsense, which would cause a misleading error
		}
		select {
		case u.ready <- b:
		case <-u.stop:
			return nil
		}
	}
	return nil
}

func (u *unpacker) Read(p []byte) (int, error) {
	for u.current == nil || u.current.start == u.current.end {
		if u.current != nil {
			blocks.Put(u.current)
		}
		if u.current = <-u.ready; u.current == nil {
			return 0, u.err
		}
	}
	n := copy(p, u.current.bytes[u.current.start:u.current.end])
	u.current.start += n
	return n, nil
}

// Close returns once the goroutine has stopped reading.
func (u *unpacker) Close() error {
	u.stopOnce.Do(func() { close(u.stop) })
	for b := range u.ready {
		blocks.Put(b)
	}
	return nil
}

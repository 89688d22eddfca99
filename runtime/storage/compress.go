package storage

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/usql/usql/lang/diag"
)

// codec is a compressed format.
type codec struct {
	extension, name string
	unpack          func(*bufio.Reader) (io.Reader, error)
	pack            func(io.Writer) io.WriteCloser
	// start begins each member of a file, and plausible checks the bytes from there on.
	start     []byte
	plausible func(head []byte) bool
}

var codecs = []codec{
	{".gz", "gzip", unpackGzip, packGzip, []byte{0x1f, 0x8b, 8}, gzipHeader},
	{".zst", "Zstandard", unpackZstd, packZstd, []byte{0x28, 0xb5, 0x2f, 0xfd}, zstdHeader},
	{".bz2", "bzip2", unpackBzip2, packBzip2, []byte("BZh"), bzip2Header},
}

const blockSize = 256 << 10

func unpackGzip(r *bufio.Reader) (io.Reader, error) { return gzip.NewReader(r) }

// These have finished writers. Each holds pools of its own, which outlive two
// collections, so a new one for each of many files would grow the heap without bound.
var (
	idleGzip = sync.Pool{New: func() any { return pgzip.NewWriter(nil) }}
	idleZstd sync.Pool
)

// lentPacker goes back to its pool once it has ended its stream.
type lentPacker struct {
	reusablePacker
	pool *sync.Pool
}

type reusablePacker interface {
	io.WriteCloser
	Reset(io.Writer)
}

func (l *lentPacker) Close() error {
	packer := l.reusablePacker
	if l.reusablePacker = nil; packer == nil {
		return nil
	}
	err := packer.Close()
	if err == nil {
		l.pool.Put(packer)
	} else {
		packer.Reset(nil) // after a failed write, pgzip's Close leaves its goroutine waiting
	}
	return err
}

func packGzip(w io.Writer) io.WriteCloser {
	packer := idleGzip.Get().(*pgzip.Writer)
	packer.Reset(w)
	packer.ModTime = time.Unix(0, 0)                              // gzip's "no time"
	_ = packer.SetConcurrency(blockSize, 2*runtime.GOMAXPROCS(0)) // fails only on sizes that are too small
	return &lentPacker{packer, &idleGzip}
}

// zstdWindow is the most history that a file may ask its reader to keep, as in the zstd tool.
const zstdWindow = 128 << 20

func unpackZstd(r *bufio.Reader) (io.Reader, error) {
	if _, err := r.Peek(1); err != nil {
		return nil, err // the library would take an empty file for a whole one
	}
	// With one thread, the decoder starts no goroutine and needs no Close.
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow), zstd.WithDecoderMaxMemory(zstdWindow))
}

func packZstd(w io.Writer) io.WriteCloser {
	if packer, ok := idleZstd.Get().(*zstd.Encoder); ok {
		packer.Reset(w)
		return &lentPacker{packer, &idleZstd}
	}
	const window = 1 << 20 // each thread holds a few windows
	packer, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithZeroFrames(true),
		zstd.WithEncoderConcurrency(max(runtime.GOMAXPROCS(0), 2)), zstd.WithConcurrentBlocks(true))
	if err != nil {
		return refusal{err}
	}
	return &lentPacker{packer, &idleZstd}
}

func unpackBzip2(r *bufio.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }

func packBzip2(io.Writer) io.WriteCloser {
	return refusal{diag.Errorf(diag.Span{}, "a .bz2 file can be read, but not written").WithFix("end the name with .gz or .zst")}
}

// refusal is a stream that cannot be written.
type refusal struct{ err error }

func (r refusal) Write([]byte) (int, error) { return 0, r.err }
func (r refusal) Close() error              { return r.err }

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
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return diag.DataErrorf(at, "the %s file is corrupt, or needs a window of more than %d MiB", c.name, zstdWindow>>20).
			WithFix("compress it again without --long, or with --long=27 at most")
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
func (u *unpacker) fill(codec *codec, source io.Reader) (err error) {
	stream := &members{codec: codec, source: source, cutting: true}
	defer stream.dropRuns()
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

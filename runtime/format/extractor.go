package format

import (
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// Extractor reads files. Many threads use one at once.
type Extractor interface {
	// Open starts to read a whole file.
	Open(ctx context.Context, in *Input) (Reader, error)
}

// Input is a file to read, and what the plan needs of it. It stays open until
// every Reader and Parts on it is closed.
type Input struct {
	// Path names the file in messages.
	Path string
	// Stream has the file's bytes, unpacked if it is compressed.
	Stream io.Reader
	// At has the same Size bytes, for many threads at once. It is nil for a compressed file.
	At   io.ReaderAt
	Size int64
	// Expect is nil unless At is far away. It then takes ranges of At, each an offset and a length,
	// that will be read side by side, after those of earlier calls. Only those are fetched early.
	Expect func(ranges [][2]int64)
	// Start is the offset of the first row to read, and Lines counts the lines
	// before it. They are 0 unless the extractor is a Resumer.
	Start, Lines int64
	// Used says, for each column, whether the script looks at it. A batch may
	// have nil for the others.
	Used []bool
	// Predicates are true of every row that the script wants. The extractor may
	// leave out other rows, or ignore this: the script's own conditions still run.
	Predicates []Predicate
	// Sampled says that a SAMPLE goes by the numbers of the file's Parts. They must then
	// be cut as earlier versions cut them, and not depend on Used or Expect.
	Sampled bool
	// Now is the time of the run, from which a date takes a missing year.
	Now value.DateTime
	// Warn reports something that the user should know. It is safe for many threads.
	Warn func(*diag.Diagnostic)
}

// Reader gives the rows of a file, or of a part of one, to one thread.
type Reader interface {
	// Next returns a batch with a vector for each column, or io.EOF after the
	// last. A batch has at most vector.MaxRows rows, and about vector.MaxBytes.
	Next(ctx context.Context) (*vector.Batch, error)
	Close() error
}

// Splitter is an Extractor with which many threads can read one file.
type Splitter interface {
	Extractor
	Split(ctx context.Context, in *Input) (Parts, error)
}

// Parts cuts a file into parts whose rows, in order, are the file's. The cuts
// depend on the file alone, so that results repeat.
type Parts interface {
	// Next returns the next part, or io.EOF after the last. Threads call it in
	// turn while the others wait, so it leaves what work it can to the Reader.
	// That thread then reads the part at once, so a part's first Next may wait
	// for the first Next of those before it, unless ctx ends. When several parts
	// fail, the user sees the error of the earliest.
	Next(ctx context.Context) (Reader, error)
	// Close is called after every part is closed.
	Close() error
}

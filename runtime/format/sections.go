package format

import (
	"io"

	"github.com/usql/usql/runtime/vector"
)

// Bracketer is an Encloser with no header that changes only the two ends of its rows' bytes.
// A cluster then encodes the rows on many machines.
type Bracketer interface {
	Encloser
	Brackets() Brackets
}

// Brackets is what stands around the bytes of some rows.
type Brackets struct {
	// Open takes the place of as many bytes of the first row.
	Open, Close string
	// Empty is the whole file if there are no rows.
	Empty string
}

// Sectioner is an Outputter whose file has sections, such as row groups, which a cluster
// can encode on many machines. It measures all rows, has each machine write a file of
// some whole sections, and joins those files. The result must have the bytes that Create gives.
type Sectioner interface {
	Outputter
	// SectionLimit says where a section ends: with the row that brings it to either number.
	SectionLimit() (rows, bytes int64)
	// NewGauge returns a gauge for one thread. Path names the file in messages.
	NewGauge(path string) Gauge
}

// Gauge learns what rows need of their file, such as the scale of a decimal column.
type Gauge interface {
	// Measure learns of the Rows of a batch, and appends the bytes that each counts for.
	Measure(sizes []int64, batch *vector.Batch) ([]int64, error)
	// Needs returns what it has learned, which is small, and Merge learns that of another.
	Needs() ([]byte, error)
	Merge(needs []byte) error
	// Outputter returns one whose files meet all those needs, whichever rows they get.
	Outputter() Outputter
	// NewJoiner returns a joiner of the files of such outputters.
	NewJoiner() Joiner
}

// Joiner makes one file out of ranges of several, and an end of its own.
type Joiner interface {
	// Add looks at the next file, and returns the range to keep.
	Add(file io.ReaderAt, size int64) (from, to int64, err error)
	End() ([]byte, error)
}

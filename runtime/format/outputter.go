package format

import (
	"context"
	"io"

	"github.com/usql/usql/runtime/vector"
)

// Outputter writes files. Many threads use one at once.
type Outputter interface {
	// Create starts a file, which may get no rows. Path names it in messages.
	Create(ctx context.Context, path string, to io.Writer) (Writer, error)
}

// Writer takes the rows of one file in order, from one thread at a time.
type Writer interface {
	// Write takes the Rows of a batch, which is valid only during the call.
	Write(ctx context.Context, batch *vector.Batch) error
	// Close ends the file. It is also called after a failure, when the file is thrown away.
	Close() error
}

// RowOutputter is an Outputter whose file is a header and then the bytes of
// each row, which do not depend on the other rows. The engine then encodes on
// every thread, sorts encoded rows, and does not call Create.
type RowOutputter interface {
	Outputter
	Header() []byte
	// NewEncoder returns an encoder for one thread.
	NewEncoder() Encoder
}

// Encoder turns rows into bytes.
type Encoder interface {
	// Encode appends the Rows of a batch to dst. If ends is not nil, it has an
	// entry for each of them, to be set to the length of dst after that row.
	Encode(dst []byte, batch *vector.Batch, ends []uint32) ([]byte, error)
}

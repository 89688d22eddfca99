// Package formattest has what tests need to feed arbitrary bytes to an extractor.
package formattest

import (
	"bytes"
	"errors"
	"io"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// Input returns a file in memory, of which so many columns are used.
func Input(path string, file []byte, columns int) *format.Input {
	return &format.Input{
		Path: path, Stream: bytes.NewReader(file), At: bytes.NewReader(file), Size: int64(len(file)),
		Used: slices.Repeat([]bool{true}, columns), Warn: func(*diag.Diagnostic) {},
	}
}

// Scan returns the first batches of a file, encoded. It fails the test at an error that does not blame the file.
func Scan(t testing.TB, e format.Extractor, in *format.Input) (rows *vector.Encoded, whole bool) {
	const mostBatches = 8 // a few bytes can stand for billions of rows
	rows = new(vector.Encoded)
	reader, err := e.Open(t.Context(), in)
	if err == nil {
		defer reader.Close()
	}
	for n := 0; err == nil && n < mostBatches; n++ {
		var batch *vector.Batch
		if batch, err = reader.Next(t.Context()); err == nil {
			rows.Encode(batch.Columns, batch.Rows)
		}
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); err != nil && err != io.EOF && (!ok || d.Place.File != in.Path) {
		t.Fatalf("the error does not name the file: %v", err)
	}
	return rows, err == io.EOF
}

// Frugal fails the test if work allocates more than so many bytes.
func Frugal(t testing.TB, most uint64, work func()) {
	t.Helper()
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	if work(); allocated()-before > most {
		t.Fatalf("%d MiB were allocated", (allocated()-before)>>20)
	}
}

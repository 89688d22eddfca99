package format

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/usql/usql/runtime/vector"
)

// Encloser is a RowOutputter whose rows stand inside something, such as a JSON array.
type Encloser interface {
	RowOutputter
	// Enclose returns a writer for the header and then whole rows, in order.
	// Its Close ends the file, and leaves to open.
	Enclose(to io.Writer) io.WriteCloser
}

// EncodeEach does an Encoder's Encode, a row at a time.
func EncodeEach(dst []byte, batch *vector.Batch, ends []uint32, appendRow func([]byte, *vector.Batch, int32) ([]byte, error)) (_ []byte, err error) {
	const sample = 64 // rows
	start := len(dst)
	for i, row := range batch.Rows {
		if i == sample {
			dst = RoomForRows(dst, start, i, batch.Len()-i)
		}
		if dst, err = appendRow(dst, batch, row); err != nil {
			return nil, err
		} else if uint64(len(dst)) > math.MaxUint32 {
			return nil, errors.New("a batch of rows takes more than 4 GiB when it is written")
		} else if ends != nil {
			ends[i] = uint32(len(dst))
		}
	}
	return dst, nil
}

// WriteRows does a RowOutputter's Create.
func WriteRows(outputter RowOutputter, to io.Writer) (Writer, error) {
	w := &rowWriter{to: to, encoder: outputter.NewEncoder()}
	if encloser, ok := outputter.(Encloser); ok {
		w.enclosed = encloser.Enclose(to)
		w.to = w.enclosed
	}
	_, err := w.to.Write(outputter.Header())
	return w, err
}

type rowWriter struct {
	to       io.Writer
	enclosed io.WriteCloser
	encoder  Encoder
	buffer   []byte
}

func (w *rowWriter) Write(_ context.Context, batch *vector.Batch) (err error) {
	if w.buffer, err = w.encoder.Encode(w.buffer[:0], batch, nil); err != nil {
		return err
	}
	_, err = w.to.Write(w.buffer)
	return err
}

func (w *rowWriter) Close() error {
	if w.enclosed == nil {
		return nil
	}
	return w.enclosed.Close()
}

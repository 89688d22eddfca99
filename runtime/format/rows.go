package format

import (
	"context"
	"io"

	"github.com/usql/usql/runtime/vector"
)

// Encloser is a RowOutputter whose rows stand inside something, such as a JSON array.
type Encloser interface {
	RowOutputter
	// Enclose returns a writer for the header and then whole rows, in order.
	// Its Close ends the file, and leaves to open.
	Enclose(to io.Writer) io.WriteCloser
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

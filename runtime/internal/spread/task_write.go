package spread

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// write fills a Write sink, whose files are only parts until the driver adopts them.
func (t *task) write(ctx context.Context, to *stage.Stage, inputs []stage.Input) (*stage.Stage, error) {
	sink := to.Sink
	if t.Source.Kind == fromStash {
		sink.OrderBy = nil // its rows are in order
	}
	piece, err := t.fragment.Fill(ctx, sink, inputs...)
	if err != nil {
		return nil, err
	}
	table := t.config.Catalog.Write(to.Sink.Output)
	for _, file := range t.fragment.Result().Files {
		part := written{Path: file.Path, Part: t.parts[file.Path], Rows: file.Rows, Bytes: file.Bytes, Report: file.Report}
		if table != nil {
			part.Table = table.Describe(file.Path, file.Rows)
		}
		t.report.Written = append(t.report.Written, part)
	}
	return piece, nil
}

func (t *task) createPart(ctx context.Context, output *plan.Output, path string) (part io.WriteCloser, err error) {
	if part, t.parts[path], err = t.config.Root.CreatePart(ctx, t.Sink.Token); err != nil {
		return nil, err
	}
	if table := t.config.Catalog.Write(output); table != nil {
		part = table.Track(path, part)
	}
	return part, nil
}

// outputter returns one that writes only the task's share of a file.
func (t *task) outputter(output *plan.Output, memory format.Memory) (format.Outputter, error) {
	outputter, err := t.config.Outputter(output, memory)
	switch {
	case err != nil || len(output.Path.Columns()) > 0:
	case t.Sink.Route == toStaging:
		t.parts[output.Path.Text], err = outputter.(format.Stager).Stage(t.Sink.Staging)
	case t.Sink.Needs != nil:
		gauge, err := newGauge(outputter, output, t.Sink.Needs)
		return gauge.Outputter(), err
	case t.Sink.Bare || t.Ordinal > 0 && joinable(outputter):
		return someRows{outputter.(format.RowOutputter), t.Ordinal == 0}, nil
	}
	return outputter, err
}

// someRows is an outputter with no brackets, which leaves the header to a file's first part.
type someRows struct {
	format.RowOutputter
	first bool
}

func (s someRows) Header() []byte {
	if !s.first {
		return nil
	}
	return s.RowOutputter.Header()
}

// writePart fills a new part.
func (t *task) writePart(ctx context.Context, fill func(io.Writer) error) (piece storage.Piece, err error) {
	part, name, err := t.config.Root.CreatePart(ctx, t.Sink.Token)
	if err != nil {
		return piece, err
	}
	counted := &counter{to: part}
	buffer := bufio.NewWriterSize(counted, 256<<10)
	err = cmp.Or(fill(buffer), buffer.Flush(), part.Close())
	return storage.Piece{Part: name, Size: counted.bytes}, err
}

type counter struct {
	to    io.Writer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return c.to.Write(p)
}

package spread

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/fileset"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// method is how the work on an output is divided.
type method uint8

const (
	asTheyAre   method = iota // the one task that has the rows writes them all
	byOneTask                 // all rows are sent to one
	byFile                    // each file of a file set has one
	inParts                   // each task writes its rows: to its own files of a table, or to a part of one file
	inBareParts               // and that file gets its brackets and its compression afterwards
	inSections                // tasks write whole sections of one file
)

// writing is the driver's work on one output.
type writing struct {
	*driver
	stage     *stage.Stage
	output    *plan.Output
	outputter format.Outputter // nil for a table
	token     string
}

// write has tasks write a stage's output, and adopts what they wrote.
func (d *driver) write(ctx context.Context, s *stage.Stage, streams []*stream, m meter) (err error) {
	w := &writing{driver: d, stage: s, output: s.Sink.Output}
	if w.output.Outputter.Remote {
		return w.deliver(ctx, streams, m)
	}
	table := d.config.Catalog.Write(w.output)
	if table == nil {
		if w.outputter, err = d.config.Outputter(w.output, format.Memory{}); err != nil {
			return err
		}
	}
	how := w.choose(streams)
	if x, err := w.arrange(ctx, how, streams, m); err != nil {
		return err
	} else if x != nil {
		streams, m.counted = []*stream{d.reader(fromSink, s, x)}, nil
	}
	if w.token, err = d.config.Transaction.Share(ctx, likelyPath(w.output)); err != nil {
		return diag.Locate(w.output.Path.At, err)
	}
	to := sink{Route: toFiles, Stage: s.ID, Token: w.token, Bare: how == inBareParts}
	if how == inSections {
		if streams, to.Needs, err = w.section(ctx, streams, m); err != nil {
			return err
		}
		m.counted = nil
	}
	x, err := d.send(ctx, streams, to, m)
	if err != nil {
		return err
	}
	if table != nil {
		return w.adoptTable(ctx, table, slices.Concat(x.written...))
	}
	return w.finish(ctx, to, slices.Concat(x.written...))
}

func (w *writing) choose(streams []*stream) method {
	path, small := lonePath(w.output), w.partitionsFor(weightOf(streams)) == 1
	_, bracketed := w.outputter.(format.Bracketer)
	_, sectioned := w.outputter.(format.Sectioner)
	switch rows, plain := joinable(w.outputter), !storage.Compressed(path); {
	case tasksOf(streams) == 1:
		return asTheyAre
	case w.outputter != nil && len(w.output.Path.Columns()) > 0:
		return byFile
	case len(streams) == 0 || small && (!rows || !plain): // more waves would cost more than they save
		return byOneTask
	case bracketed || rows && !plain:
		return inBareParts
	case w.outputter == nil || rows:
		return inParts
	case sectioned && plain:
		return inSections
	}
	return byOneTask
}

// arrange sends rows to the tasks that must write them, or returns nil if any task can write those that it has.
func (w *writing) arrange(ctx context.Context, how method, streams []*stream, m meter) (*exchange, error) {
	switch {
	case how == byOneTask:
		return w.send(ctx, streams, sink{Route: toFirst, Stage: w.stage.ID, Partitions: 1}, m)
	case how == byFile:
		return w.divide(ctx, streams, sink{Route: byPath, Stage: w.stage.ID}, m)
	case how != asTheyAre && len(w.stage.Sink.OrderBy) > 0:
		return w.divideByRange(ctx, streams, w.stage.ID, m)
	}
	return nil, nil
}

func (w *writing) adoptTable(ctx context.Context, table *catalog.Write, parts []written) error {
	for _, part := range parts {
		if part.Rows == 0 {
			continue
		}
		path := table.Adopt(part.Table)
		if err := w.config.Transaction.AdoptState(ctx, path, part.Part); err != nil {
			return err
		}
		w.files = append(w.files, exec.WrittenFile{Path: path, Rows: part.Rows, Bytes: part.Bytes, Output: w.output})
	}
	return nil
}

// joinable reports whether an outputter's file can be made of parts, end to end.
func joinable(outputter format.Outputter) bool {
	_, rows := outputter.(format.RowOutputter)
	_, enclosed := outputter.(format.Encloser)
	return rows && !enclosed
}

// lonePath returns the path of an output that is one file, or "".
func lonePath(output *plan.Output) (path string) {
	if len(output.Path.Columns()) == 0 {
		path, _ = fileset.Name(output.Path, nil) // the task that creates the file reports a bad one
	}
	return path
}

// likelyPath returns a path in the store and on the file system where an output's files are expected.
func likelyPath(output *plan.Output) string {
	path := output.Path.Parts[0].Literal
	if len(output.Path.Parts) > 1 {
		return path + "_" // the start of a name is no name, and a folder may be a mount point
	}
	return path
}

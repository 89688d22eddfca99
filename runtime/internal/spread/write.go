package spread

import (
	"context"
	"errors"
	"maps"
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

// write has tasks write a stage's output, and adopts what they wrote.
func (d *driver) write(ctx context.Context, s *stage.Stage, streams []*stream, m meter) error {
	if s.Sink.Output.Outputter.Remote {
		return d.deliver(ctx, s, streams, m)
	}
	x, err := d.arrange(ctx, s, streams, m)
	if err != nil {
		return err
	}
	if x != nil {
		streams, m.counted = []*stream{d.reader(fromSink, s, x)}, nil
	}
	output := s.Sink.Output
	token, err := d.config.Transaction.Share(ctx, output.Path.Parts[0].Literal)
	if err != nil {
		return blamePath(output, err)
	}
	if x, err = d.send(ctx, streams, sink{Route: toFiles, Stage: s.ID, Token: token}, m); err != nil {
		return err
	}
	parts := slices.Concat(x.written...)
	if table := d.config.Catalog.Write(output); table != nil {
		return d.adoptTable(ctx, output, table, parts)
	}
	return blamePath(output, d.adopt(ctx, output, parts))
}

// blamePath places the store's refusal of a path in the script.
func blamePath(output *plan.Output, err error) error {
	if refusal, ok := errors.AsType[*diag.Diagnostic](err); ok {
		refusal.Span = output.Path.At
	}
	return err
}

// arrange sends rows to the tasks that must write them, or returns nil if any task can write those that it has.
func (d *driver) arrange(ctx context.Context, s *stage.Stage, streams []*stream, m meter) (*exchange, error) {
	if tasksOf(streams) == 1 {
		return nil, nil
	}
	output, small := s.Sink.Output, d.partitionsFor(weightOf(streams)) == 1
	divisible := !small // a table has a file for each task, and a compressed file a stream
	if d.config.Catalog.Write(output) == nil {
		if len(pathColumns(output)) > 0 {
			return d.divide(ctx, streams, sink{Route: byPath, Stage: s.ID}, m)
		}
		outputter, err := d.config.Outputter(output, format.Memory{})
		if err != nil {
			return nil, err
		}
		path, _ := fileset.Name(output.Path, nil) // a task reports a bad one
		divisible = joinable(outputter) && (divisible || !storage.Compressed(path))
	}
	switch {
	case !divisible || len(streams) == 0:
		return d.send(ctx, streams, sink{Route: toFirst, Stage: s.ID, Partitions: 1}, m)
	case len(s.Sink.OrderBy) > 0:
		return d.divideByRange(ctx, streams, s.ID, m)
	}
	return nil, nil
}

// adopt makes each file of an output from its parts, which are in order.
func (d *driver) adopt(ctx context.Context, output *plan.Output, parts []written) error {
	byPath := map[string][]written{}
	for _, part := range parts {
		byPath[part.Path] = append(byPath[part.Path], part)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		file, names := exec.WrittenFile{Path: path, Output: output, Report: byPath[path][0].Report}, []string{}
		for _, part := range byPath[path] {
			if file.Rows, file.Bytes = file.Rows+part.Rows, file.Bytes+part.Bytes; part.Bytes > 0 || len(names) == 0 {
				names = append(names, part.Part)
			}
		}
		if err := d.config.Transaction.Adopt(ctx, path, names); err != nil {
			return err
		}
		d.files = append(d.files, file)
	}
	return nil
}

func (d *driver) adoptTable(ctx context.Context, output *plan.Output, table *catalog.Write, parts []written) error {
	for _, part := range parts {
		if part.Rows == 0 {
			continue
		}
		path := table.Adopt(part.Table)
		if err := d.config.Transaction.AdoptState(ctx, path, []string{part.Part}); err != nil {
			return err
		}
		d.files = append(d.files, exec.WrittenFile{Path: path, Rows: part.Rows, Bytes: part.Bytes, Output: output})
	}
	return nil
}

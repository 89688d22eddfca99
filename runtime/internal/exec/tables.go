package exec

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// filesOf leaves out those of a table's files that the catalog knows to have no wanted row.
func (j *job) filesOf(node *plan.Extract) []plan.File {
	wanted := predicates(node)
	if node.Stored == nil || wanted == nil {
		return node.Files
	}
	return slices.DeleteFunc(slices.Clone(node.Files), func(file plan.File) bool {
		return j.Catalog.Base.Excludes(file.Path, node.Fields, wanted)
	})
}

// openStored opens a file of the script's or of a table's.
func (s *scan) openStored(ctx context.Context, path string) (storage.File, error) {
	if s.node.Stored == nil {
		return s.job.Root.Open(ctx, path)
	}
	return s.job.Catalog.Base.OpenFile(ctx, path)
}

// createStored starts a file of the script's or of a table's, or a remote output.
func (j *job) createStored(ctx context.Context, output *plan.Output, outputter format.Outputter, path string) (io.WriteCloser, error) {
	if output.Outputter.Remote {
		destination, ok := outputter.(format.Destination)
		if !ok {
			return nil, fmt.Errorf("%s is remote, but is not a format.Destination", output.Outputter.Name)
		}
		return destination.Open(ctx, j.Target(output))
	}
	if j.Create != nil {
		return j.Create(ctx, output, path)
	}
	if write := j.Catalog.Write(output); write != nil {
		return write.Create(ctx, j.Transaction, path)
	}
	return j.Transaction.Create(ctx, path)
}

// watched is the sink of a table's rows, which it shows to the catalog too.
type watched struct {
	sink
	watcher *catalog.Watcher
	columns perThread[picker]
}

// watch wraps the sink of a Write stage, if the catalog wants to see its rows.
func (s *running) watch() {
	write := s.job.Catalog.Write(s.Sink.Output)
	if s.sink == nil || write == nil || write.Watcher == nil {
		return
	}
	columns := newPerThread(s.job.Threads, func() *picker { return new(pick(s.Sink.Columns, write.Watcher.Columns())) })
	s.sink = &watched{s.sink, write.Watcher, columns}
}

func (w *watched) take(ctx context.Context, t *thread, b *vector.Batch) error {
	w.watcher.See(w.columns.of(t).of(b.Columns), b.Rows)
	return w.sink.take(ctx, t, b)
}

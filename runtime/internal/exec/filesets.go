package exec

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/fileset"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/internal/sorter"
	"github.com/usql/usql/runtime/vector"
)

// fileSetWriting is the sink of an OUTPUT whose path has columns. It numbers
// the files and sorts rows by that number, so that a thread has one file open
// at a time however many there are.
type fileSetWriting struct {
	*sorting
	to      *target
	columns []*plan.Column // those in the path
	namers  perThread[namer]

	mutex   sync.Mutex
	numbers map[string]uint32
	paths   []string
}

// namer remembers the file for the values that one thread has seen lately.
type namer struct {
	columns picker
	values  *key.Table
	files   []uint32
	scratch key.Scratch
}

func newFileSetWriting(to *target) sink {
	spec := to.sortSpec()
	spec.bucket = types.UInt
	w := &fileSetWriting{sorting: newSorting(to.stage, spec), to: to, columns: to.output.Path.Columns(), numbers: map[string]uint32{}}
	w.namers = newPerThread(to.stage.job.Threads, func() *namer {
		return &namer{columns: pick(spec.schema, w.columns), values: key.NewTable(plan.TypesOf(w.columns))}
	})
	return w
}

func (w *fileSetWriting) take(ctx context.Context, t *thread, b *vector.Batch) error {
	const remembered = 1 << 16 // times can be many while their folders are few
	n, f := w.namers.of(t), w.feeders.of(t)
	if n.values.Len() > remembered {
		n.values.Reset()
		n.files = n.files[:0]
	}
	columns := n.columns.of(b.Columns)
	seen := n.values.Insert(columns, b.Rows, &n.scratch)
	for len(n.files) < n.values.Len() {
		file, err := w.number(n.values.Keys, int32(len(n.files)))
		if err != nil {
			return err
		}
		n.files = append(n.files, file)
	}
	f.bucket.Reset(b.Size)
	files := vector.Values[uint32](f.bucket)
	for i, row := range b.Rows {
		files[row] = n.files[seen[i]]
	}
	return f.add(ctx, b, f.bucket, f.number(t, b))
}

// number returns the file for a row of the path's columns.
func (w *fileSetWriting) number(values *vector.Batch, row int32) (uint32, error) {
	path, err := fileset.Name(w.to.output.Path, func(column *plan.Column) any {
		return values.Columns[slices.Index(w.columns, column)].Get(row)
	})
	if err != nil {
		return 0, err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if _, known := w.numbers[path]; !known {
		w.numbers[path], w.paths = uint32(len(w.paths)), append(w.paths, path)
	}
	return w.numbers[path], nil
}

func (w *fileSetWriting) finish(ctx context.Context) error {
	const numberSize = 4
	if err := w.sorting.finish(ctx); err != nil {
		return err
	}
	defer w.release()
	ranges := w.sorter.Cut(numberSize)
	return w.stage.parallel(ctx, len(ranges), func(ctx context.Context, t *thread, i int) error {
		r := w.readers.of(t).Reader
		for r.Seek(ranges[i]); r.Valid(); {
			if err := w.write(ctx, w.to.encoders.of(t), r, string(r.Key()[:numberSize])); err != nil {
				return err
			}
		}
		return r.Err()
	})
}

// write writes the file at which a reader stands.
func (w *fileSetWriting) write(ctx context.Context, e *encoder, r *sorter.Reader, number string) error {
	file, err := w.stage.create(ctx, w.to.output, w.to.outputter, w.paths[binary.BigEndian.Uint32([]byte(number))])
	if err != nil {
		return err
	}
	defer file.abandon()
	run := func(tasks []format.Task) (err error) {
		for ; err == nil && len(tasks) > 0; tasks = tasks[1:] {
			err = tasks[0](ctx)
		}
		return err
	}
	for ctx.Err() == nil {
		e.piece = piece{bytes: e.piece.bytes[:0]}
		if err := e.fill(r, number); err != nil {
			return err
		}
		if e.piece.rows == 0 {
			return file.finish(run)
		}
		tasks, err := file.add(ctx, e.piece)
		if err = cmp.Or(err, run(tasks)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

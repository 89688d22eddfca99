package parquet

import (
	"context"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/usql/usql/runtime/format"
)

// writer cuts a file's blocks into row groups, and has them encoded.
type writer struct {
	*outputter
	out    *output
	needs  []needs // of all rows so far
	open   *group
	groups []*group // those before it
	// staged holds every page until the end, if a late value could change a
	// leaf's form. Otherwise it is nil, and groups are written as they are done.
	staged     *spool
	ended      bool
	unfinished atomic.Int64 // of the tasks from End
}

func (o *outputter) CreateBlocks(_ context.Context, _ string, to io.Writer) (format.BlockWriter, error) {
	const stagedInMemory = 16 << 20
	w := &writer{outputter: o, out: newOutput(to), needs: make([]needs, len(o.leaves)), open: o.newGroup()}
	if copy(w.needs, o.foreseen); o.foreseen == nil && slices.ContainsFunc(o.leaves, func(l *leaf) bool { return !l.settled() }) {
		w.staged = newSpool(o.memory, stagedInMemory)
	}
	return w, nil
}

func (w *writer) Add(added format.Block) (tasks []format.Task, err error) {
	b := added.(*block)
	if err := w.mergeNeeds(w.needs, b.needs); err != nil {
		return nil, err
	}
	for b != nil && b.rows() > 0 {
		rows, full := w.group.room(w.open.used, b.rows(), func(rows int) int64 { return w.sizeOf(b, rows) })
		rest := w.split(b, rows)
		if err = w.open.add(w.outputter, b); err == nil && full {
			tasks, err = w.endGroup(tasks)
		}
		if err != nil {
			return nil, err
		}
		b = rest
	}
	return tasks, nil
}

// mergeNeeds adds to each leaf's needs, and fails if no form meets them.
func (o *outputter) mergeNeeds(all, more []needs) error {
	for i, l := range o.leaves {
		all[i].merge(more[i])
		if err := l.check(all[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkGroups(groups, leaves int) error {
	const mostChunks = 1 << 20 // the footer describes each, and is held in memory
	if groups*leaves > mostChunks {
		return errorf("the file would have more than %d row groups", groups-1).WithFix("raise rowGroupRows or rowGroupSize")
	}
	return nil
}

func (w *writer) forms() []form {
	forms := make([]form, len(w.leaves))
	for i, l := range w.leaves {
		forms[i] = l.form(w.needs[i])
	}
	return forms
}

// endGroup appends the tasks that encode the open group.
func (w *writer) endGroup(tasks []format.Task) ([]format.Task, error) {
	g, number := w.open, len(w.groups)
	w.groups, w.open = append(w.groups, g), w.newGroup()
	if err := checkGroups(len(w.groups), len(w.leaves)); err != nil {
		return nil, err
	}
	if g.pages = w.staged; g.pages == nil {
		g.pages = newSpool(w.memory, math.MaxInt64)
	}
	g.pending.Store(int32(len(w.leaves)))
	for i, f := range w.forms() {
		tasks = append(tasks, func(ctx context.Context) error {
			e := w.newEncoder()
			defer w.encoders.Put(e)
			if err := w.encodeLeaf(ctx, e, g, i, f, g.segments(i, &e.loaded)); err != nil || g.pending.Add(-1) > 0 {
				return err
			}
			if g.dropBlocks(w.outputter); w.staged != nil {
				return nil
			}
			return w.out.offer(number, g)
		})
	}
	return tasks, g.store(w.outputter)
}

// encodeLeaf gives a group whichever of a leaf's chunks it lacks in a form.
func (w *writer) encodeLeaf(ctx context.Context, e *encoder, g *group, i int, f form, segments source) (err error) {
	if g.chunks[i] == nil || !g.chunks[i].form.sameBytes(f) {
		g.chunks[i], err = e.encode(ctx, w.leaves[i], f, segments, g.pages)
	}
	if err == nil && f.hasSide && g.sides[i] == nil {
		g.sides[i], err = e.encode(ctx, w.leaves[i], f.twin(), segments, g.pages)
	}
	return err
}

// End encodes the last group, and again each chunk whose form a later value has changed.
func (w *writer) End() (tasks []format.Task, err error) {
	for i, f := range w.forms() {
		for _, g := range w.groups {
			if w.staged != nil && (!g.chunks[i].form.sameBytes(f) || f.hasSide && g.sides[i] == nil) {
				tasks = append(tasks, func(ctx context.Context) error { return w.recode(ctx, g, i, f) })
			}
		}
	}
	if w.open.used.rows > 0 {
		tasks, err = w.endGroup(tasks)
	}
	w.ended = err == nil
	w.unfinished.Store(int64(len(tasks)))
	for i, task := range tasks {
		tasks[i] = func(ctx context.Context) error {
			err := task(ctx)
			if err == nil {
				w.unfinished.Add(-1)
			}
			return err
		}
	}
	return tasks, err
}

func (w *writer) Close() error {
	defer w.release()
	if !w.ended || w.unfinished.Load() > 0 {
		return nil
	}
	for i := 0; w.staged != nil && i < len(w.groups); i++ {
		if err := w.out.write(w.groups[i]); err != nil {
			return err
		}
	}
	return w.out.end(w.newSchema(w.forms()), w.exact)
}

func (w *writer) release() {
	w.open.blocks.release()
	for _, g := range w.groups {
		if g.blocks.release(); g.pages != nil {
			g.pages.release()
		}
	}
}

package spread

import (
	"cmp"
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// A database is one connection and one transaction, which no task may repeat. So the
// driver reads and writes it, and the rows pass to and from the tasks in parcels.

func (d *driver) newFragment() *exec.Fragment {
	config := d.config
	config.MemoryLimit = d.TaskMemory
	return exec.NewFragment(config)
}

// fetching is the driver's reading of a remote source.
type fetching struct {
	*driver
	node   *plan.Extract
	token  string
	splits *int64 // so far

	open    *parcel
	rows    int64 // of the open split
	shares  []*share
	weighed int64 // the parcels that are closed
}

// fetch reads a remote source, once. It returns a stream with a parcel for each task, or nil if there are no rows.
func (d *driver) fetch(ctx context.Context, from source, node *plan.Extract, splits *int64) (_ *stream, err error) {
	f := &fetching{driver: d, node: node, splits: splits}
	if f.token, err = d.parcelToken(ctx); err != nil {
		return nil, err
	}
	fragment := d.newFragment()
	defer fragment.Release()
	take, end := func(b *vector.Batch) error { return f.add(ctx, b) }, func() error { return f.endSplit(ctx) }
	_, err = fragment.DrainSplits(ctx, take, end, stage.Input{Table: node})
	if err = cmp.Or(err, f.seal()); err != nil || f.shares == nil {
		return nil, err
	}
	s := d.newStream(from, f.shares)
	s.weight, s.repeats = f.weighed, true
	return s, nil
}

func (f *fetching) ensureOpen(ctx context.Context) (err error) {
	if f.open == nil {
		f.open, err = newParcel(ctx, f.config.Root, f.token, f.node.Columns)
		f.shares = append(f.shares, &share{Split: *f.splits})
	}
	return err
}

func (f *fetching) add(ctx context.Context, b *vector.Batch) error {
	if err := f.ensureOpen(ctx); err != nil {
		return err
	}
	f.rows += int64(b.Len())
	f.ledger.Progress().RowsRead.Add(int64(b.Len()))
	if err := f.open.add(b); err != nil || f.node.Sampled {
		return err
	}
	return f.sealIfFull()
}

// endSplit lets a task find the split again, if a sample goes by it.
func (f *fetching) endSplit(ctx context.Context) error {
	if !f.node.Sampled {
		return nil
	}
	if err := f.ensureOpen(ctx); err != nil {
		return err
	}
	own := f.shares[len(f.shares)-1]
	own.Splits, f.rows, *f.splits = append(own.Splits, f.rows), 0, *f.splits+1
	if err := f.open.sender.pack(); err != nil {
		return err
	}
	return f.sealIfFull()
}

func (f *fetching) sealIfFull() error {
	if f.open.report.SentWeight < f.shareSize(f.weighed) {
		return nil
	}
	return f.seal()
}

func (f *fetching) seal() error {
	full := f.open
	if f.open = nil; full == nil {
		return nil
	}
	done, err := full.close()
	f.shares[len(f.shares)-1].Parcels, f.weighed = whole(done), f.weighed+full.report.SentWeight
	return err
}

// deliver has tasks put a stage's rows in parcels, and writes those to its remote output.
func (d *driver) deliver(ctx context.Context, s *stage.Stage, streams []*stream, m meter) error {
	token, err := d.parcelToken(ctx)
	if err != nil {
		return err
	}
	x, err := d.send(ctx, streams, sink{Route: toParcel, Stage: s.ID, Token: token}, m)
	if err != nil {
		return err
	}
	rows, parcels := whole(slices.Concat(x.written...)...).open(ctx, d.config.Root, s.Sink.Columns)
	defer parcels.Close()
	fragment := d.newFragment()
	defer fragment.Release()
	if _, err := fragment.Fill(ctx, s.Sink, stage.Input{From: fragment.Feed(rows)}); err != nil {
		return err
	}
	for _, file := range fragment.Result().Files {
		d.files = append(d.files, file)
		d.noteWritten(s.ID, file.Rows, file.Bytes)
	}
	return nil
}

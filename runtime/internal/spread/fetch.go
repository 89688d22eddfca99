package spread

import (
	"cmp"
	"context"
	"errors"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// fetched is a remote source that has been read, with a parcel for each later task.
type fetched struct {
	Shares       []*share
	Rows, Weight int64
	// Splits counts those of the stage's tables so far.
	Splits int64
}

// fetch has a remote source read once, so that its rows are those of one moment. It returns nil if there are none.
func (d *driver) fetch(ctx context.Context, from source, node *plan.Extract, splits *int64) (*stream, error) {
	token, err := d.parcelToken(ctx)
	if err != nil {
		return nil, err
	}
	extractor, err := d.config.Extractor(node, format.Memory{})
	if err != nil {
		return nil, err
	}
	f := &fetcher{fetched: fetched{Splits: *splits}, sizes: d.sizes, root: d.config.Root, token: token, node: node}
	common := spec{Sink: sink{Stage: from.Stage, Token: token}, Addresses: d.addresses(extractor)}
	if from.Kind = fetching; common.Addresses != nil {
		_, err = d.wave(ctx, d.newStream(from, []*share{{Split: *splits, Sizes: d.sizes}}), common, func(_ int, r *report) { f.fetched = r.Fetched })
	}
	cause, detour := errors.AsType[unreached](err)
	if detour || common.Addresses == nil {
		fragment := d.newFragment()
		defer fragment.Release()
		if err = f.run(ctx, fragment); err == nil && detour {
			d.warnOfDetour(node.Extractor.At, cause)
		}
	}
	if err != nil || f.Shares == nil {
		return nil, err
	}
	d.ledger.Progress().RowsRead.Add(f.Rows)
	from.Kind, *splits = fromParcel, f.Splits
	s := d.newStream(from, f.Shares)
	s.weight, s.repeats = f.Weight, true
	return s, nil
}

func (t *task) fetch(ctx context.Context) error {
	f := &fetcher{fetched: fetched{Splits: t.share.Split}, sizes: t.share.Sizes, root: t.config.Root, token: t.Sink.Token, node: t.extract()}
	extractor, err := t.config.Extractor(f.node, format.Memory{})
	if err != nil {
		return err
	}
	if err := reach(ctx, extractor); err != nil {
		return err
	}
	err = f.run(ctx, t.fragment)
	t.report.Fetched = f.fetched
	return err
}

// fetcher puts the rows of a remote source in parcels.
type fetcher struct {
	fetched
	sizes
	root  *storage.Root
	token string
	node  *plan.Extract

	open      *parcel
	splitRows int64 // of the open split
}

func (f *fetcher) run(ctx context.Context, fragment *exec.Fragment) error {
	take, end := func(b *vector.Batch) error { return f.add(ctx, b) }, func() error { return f.endSplit(ctx) }
	_, err := fragment.DrainSplits(ctx, take, end, stage.Input{Table: f.node})
	return cmp.Or(err, f.seal())
}

func (f *fetcher) ensureOpen(ctx context.Context) (err error) {
	if f.open == nil {
		f.open, err = newParcel(ctx, f.root, f.token, f.node.Columns)
		f.Shares = append(f.Shares, &share{Split: f.Splits})
	}
	return err
}

func (f *fetcher) add(ctx context.Context, b *vector.Batch) error {
	if err := f.ensureOpen(ctx); err != nil {
		return err
	}
	f.Rows, f.splitRows = f.Rows+int64(b.Len()), f.splitRows+int64(b.Len())
	if err := f.open.add(b); err != nil || f.node.Sampled {
		return err
	}
	return f.sealIfFull()
}

// endSplit lets a task find the split again, if a sample goes by it.
func (f *fetcher) endSplit(ctx context.Context) error {
	if !f.node.Sampled {
		return nil
	}
	if err := f.ensureOpen(ctx); err != nil {
		return err
	}
	own := f.Shares[len(f.Shares)-1]
	own.Splits, f.splitRows, f.Splits = append(own.Splits, f.splitRows), 0, f.Splits+1
	if err := f.open.sender.pack(); err != nil {
		return err
	}
	return f.sealIfFull()
}

func (f *fetcher) sealIfFull() error {
	if f.open.report.SentWeight < f.shareSize(f.Weight) {
		return nil
	}
	return f.seal()
}

func (f *fetcher) seal() error {
	full := f.open
	if f.open = nil; full == nil {
		return nil
	}
	done, err := full.close()
	f.Shares[len(f.Shares)-1].Parcels, f.Weight = whole(done), f.Weight+done.Weight
	return err
}

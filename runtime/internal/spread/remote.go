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

// fetch reads a remote source, once. It returns a stream with a parcel for each task, or nil if there are no rows.
func (d *driver) fetch(ctx context.Context, from source, node *plan.Extract) (*stream, error) {
	token, err := d.parcelToken(ctx)
	if err != nil {
		return nil, err
	}
	var open *parcel
	var shares []*share
	var weight int64
	seal := func() error {
		full := open
		if open = nil; full == nil {
			return nil
		}
		done, err := full.close()
		shares, weight = append(shares, &share{Parcels: whole(done), Split: int64(len(shares))}), weight+full.report.SentWeight
		return err
	}
	fragment := d.newFragment()
	defer fragment.Release()
	_, err = fragment.Drain(ctx, func(b *vector.Batch) (err error) {
		if open == nil {
			if open, err = newParcel(ctx, d.config.Root, token, node.Columns); err != nil {
				return err
			}
		}
		d.ledger.Progress().RowsRead.Add(int64(b.Len()))
		if err := open.add(b); err != nil || open.report.SentWeight < d.shareSize(weight) {
			return err
		}
		return seal()
	}, stage.Input{Table: node})
	if err = cmp.Or(err, seal()); err != nil || shares == nil {
		return nil, err
	}
	s := d.newStream(from, shares)
	s.weight, s.repeats = weight, true
	return s, nil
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

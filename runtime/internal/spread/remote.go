package spread

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// A database is one connection and one transaction, which no task may repeat. So the driver
// reads and writes it, and the rows pass to and from the tasks in parcels: parts that hold blocks.

// parcel is one that is being written.
type parcel struct {
	name   string
	part   io.WriteCloser
	sender *sender
	report report
}

func newParcel(ctx context.Context, root *storage.Root, token string, columns []*plan.Column) (p *parcel, err error) {
	p = &parcel{}
	if p.part, p.name, err = root.CreatePart(ctx, token); err != nil {
		return nil, err
	}
	p.sender = newSender(&outbox{to: p.part, report: &p.report}, 0, typesOf(columns), 1, vector.MaxBytes)
	return p, nil
}

func (p *parcel) add(b *vector.Batch) error {
	return p.sender.add(b.Columns, b.Rows, make([]int32, b.Len()))
}

func (p *parcel) close() error { return cmp.Or(p.sender.close(), p.part.Close()) }

// parcels gives the rows of some, in order.
type parcels struct {
	root  *storage.Root
	names []string
	file  storage.File
	rest  *bufio.Reader // of file
}

func (p *parcels) rows(ctx context.Context, columns []*types.Type) exec.Batches {
	return unpacked(columns, func() (_ []byte, err error) {
		for ; len(p.names) > 0; p.names = p.names[1:] {
			if p.file == nil {
				if p.file, err = p.root.OpenPart(ctx, p.names[0]); err != nil {
					return nil, err
				}
				p.rest = bufio.NewReader(io.NewSectionReader(p.file, 0, p.file.Info().Size))
			}
			if _, err := p.rest.Peek(1); !errors.Is(err, io.EOF) {
				frame, err := cluster.ReadFrame(p.rest)
				return frame.Bytes, err
			}
			p.close()
		}
		return nil, io.EOF
	})
}

func (p *parcels) close() {
	if p.file != nil {
		_ = p.file.Close() // it was only read
		p.file = nil
	}
}

// parcelToken lets any process write parcels in the data root. They go with the transaction.
func (d *driver) parcelToken(ctx context.Context) (string, error) {
	return d.config.Transaction.Share(ctx, storage.StateFolder+"/parcels")
}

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
		shares, weight = append(shares, &share{Parcel: full.name, Split: int64(len(shares))}), weight+full.report.SentWeight
		return full.close()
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
	from := &parcels{root: d.config.Root}
	defer from.close()
	for _, part := range slices.Concat(x.written...) {
		from.names = append(from.names, part.Part)
	}
	fragment := d.newFragment()
	defer fragment.Release()
	if _, err := fragment.Fill(ctx, s.Sink, stage.Input{From: fragment.Feed(from.rows(ctx, typesOf(s.Sink.Columns)))}); err != nil {
		return err
	}
	for _, file := range fragment.Result().Files {
		d.files = append(d.files, file)
		d.noteWritten(s.ID, file.Rows, file.Bytes)
	}
	return nil
}

// sendParcel puts all the task's rows in one.
func (t *task) sendParcel(ctx context.Context, to *stage.Stage, inputs []stage.Input) (*stage.Stage, error) {
	p, err := newParcel(ctx, t.config.Root, t.Sink.Token, to.Sink.Columns)
	if err != nil {
		return nil, err
	}
	t.report.Written = []written{{Part: p.name}}
	piece, err := t.fragment.Drain(ctx, p.add, inputs...)
	return piece, cmp.Or(err, p.close())
}

package spread

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// parcel is a part that holds blocks, while it is being written. Rows
// travel in parcels where they cannot be given partitions beforehand.
type parcel struct {
	name    string
	part    io.Closer
	counter counter
	sender  *sender
	report  report
}

// parcelToken lets any process write parcels in the data root. They go with the transaction.
func (d *driver) parcelToken(ctx context.Context) (string, error) {
	return d.config.Transaction.Share(ctx, storage.StateFolder+"/parcels")
}

func newParcel(ctx context.Context, root *storage.Root, token string, columns []*plan.Column) (*parcel, error) {
	part, name, err := root.CreatePart(ctx, token)
	if err != nil {
		return nil, err
	}
	p := &parcel{name: name, part: part, counter: counter{to: part}}
	p.sender = newSender(&outbox{to: &p.counter, report: &p.report}, 0, plan.TypesOf(columns), 1, vector.MaxBytes)
	return p, nil
}

func (p *parcel) add(b *vector.Batch) error {
	return p.sender.add(b.Columns, b.Rows, make([]int32, b.Len()))
}

func (p *parcel) close() (written, error) {
	err := cmp.Or(p.sender.close(), p.part.Close())
	return written{Part: p.name, Rows: p.report.SentRows, Bytes: p.counter.bytes, Weight: p.report.SentWeight}, err
}

// parcelRange is some consecutive rows of some parcels.
type parcelRange struct {
	Parcels    []storage.Piece
	Skip, Rows int64
}

func whole(parcels ...written) (all parcelRange) {
	for _, p := range parcels {
		all.Parcels, all.Rows = append(all.Parcels, p.piece()), all.Rows+p.Rows
	}
	return all
}

// open returns the rows, and what the caller must close after them.
func (p parcelRange) open(ctx context.Context, root *storage.Root, columns []*plan.Column) (exec.Batches, io.Closer) {
	parcels := root.ReadPieces(ctx, p.Parcels)
	frames := bufio.NewReader(parcels)
	all := unpacked(plan.TypesOf(columns), func() ([]byte, error) {
		frame, err := readBlock(frames)
		if err == nil && frame.Bytes == nil { // parcels have no last frame
			err = errDamaged
		}
		return frame.Bytes, err
	})
	var some vector.Batch
	return func() (*vector.Batch, error) {
		for p.Rows > 0 {
			b, err := all()
			if err == io.EOF {
				return nil, io.ErrUnexpectedEOF
			} else if err != nil {
				return nil, err
			}
			skipped := min(p.Skip, int64(b.Len()))
			taken := min(p.Rows, int64(b.Len())-skipped)
			if p.Skip, p.Rows, some = p.Skip-skipped, p.Rows-taken, *b; taken > 0 {
				some.Rows = b.Rows[skipped:][:taken]
				return &some, nil
			}
		}
		return nil, io.EOF
	}, parcels
}

func (t *task) readParcels(ctx context.Context, columns []*plan.Column) []stage.Input {
	var rows exec.Batches
	rows, t.parcels = t.share.Parcels.open(ctx, t.config.Root, columns)
	splits := []exec.Batches{rows}
	if t.share.Splits != nil {
		splits = nil
	}
	for _, left := range t.share.Splits {
		splits = append(splits, func() (b *vector.Batch, err error) {
			if left <= 0 {
				return nil, io.EOF
			}
			if b, err = rows(); err == nil { // a split ends with a batch
				left -= int64(b.Len())
			}
			return b, err
		})
	}
	return []stage.Input{{From: t.fragment.Feed(splits...)}}
}

// sendParcel puts all the task's rows in one, in the order of their output, and shows them to see unless that is nil.
func (t *task) sendParcel(ctx context.Context, to *stage.Stage, inputs []stage.Input, see exec.Take) (*stage.Stage, error) {
	var sorting *stage.Stage
	if len(to.Sink.OrderBy) > 0 {
		sorted, err := t.sort(ctx, to.Sink.Columns, to.Sink.OrderBy, to.Sink.Columns, inputs...)
		if err != nil {
			return nil, err
		}
		sorting, inputs = sorted.From, []stage.Input{sorted}
	}
	p, err := newParcel(ctx, t.config.Root, t.Sink.Token, to.Sink.Columns)
	if err != nil {
		return nil, err
	}
	piece, err := t.fragment.Drain(ctx, func(b *vector.Batch) error {
		if see == nil {
			return p.add(b)
		}
		return cmp.Or(see(b), p.add(b))
	}, inputs...)
	done, closeErr := p.close()
	t.report.Written = []written{done}
	return cmp.Or(sorting, piece), cmp.Or(err, closeErr)
}

package spread

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// Where a section of a format.Sectioner's file ends depends on all rows before it, and its
// schema on all rows after it too. So tasks first stash their rows in parcels, and note the size
// of each. One task goes through the sizes, and cuts the rows where sections start.

// stash is what the cutting task is told of a parcel.
type stash struct {
	Rows  int64
	Sizes storage.Piece // a varint for each row
	Needs []byte
}

// section returns a stream of the same rows in which each task has whole sections, and the needs of all.
func (w *writing) section(ctx context.Context, streams []*stream, m meter) ([]*stream, []byte, error) {
	x, err := w.send(ctx, streams, sink{Route: toStash, Stage: w.stage.ID, Token: w.token}, m)
	if err != nil {
		return nil, nil, err
	}
	parcels, ask := slices.Concat(x.written...), &share{}
	for _, p := range parcels {
		ask.Stashes = append(ask.Stashes, stash{p.Rows, p.Sizes, p.Needs})
	}
	reports, err := w.chores(ctx, cutting, []*share{ask}, nil)
	if err != nil {
		return nil, nil, err
	}
	s := w.newStream(source{Kind: fromStash, Stage: w.stage.ID}, between(parcels, reports[0].Cuts))
	s.repeats = true
	return []*stream{s}, reports[0].Needs, nil
}

// between returns a share for the rows from each cut to the next.
func between(parcels []written, cuts []int64) (shares []*share) {
	var passed int64 // the rows before the first of the parcels
	for i, start := range cuts[:len(cuts)-1] {
		for len(parcels) > 0 && passed+parcels[0].Rows <= start {
			passed, parcels = passed+parcels[0].Rows, parcels[1:]
		}
		own := parcelRange{Skip: start - passed, Rows: cuts[i+1] - start}
		for k, reached := 0, passed; reached < cuts[i+1]; k++ {
			own.Parcels, reached = append(own.Parcels, parcels[k].piece()), reached+parcels[k].Rows
		}
		shares = append(shares, &share{Parcels: own})
	}
	return shares
}

// newGauge returns that of a format.Sectioner, which has learned some needs.
func newGauge(outputter format.Outputter, output *plan.Output, needs ...[]byte) (gauge format.Gauge, err error) {
	gauge = outputter.(format.Sectioner).NewGauge(lonePath(output))
	for i := 0; i < len(needs) && err == nil; i++ {
		err = gauge.Merge(needs[i])
	}
	return gauge, diag.Locate(output.Outputter.At, err)
}

// gauge returns the outputter of the task's stage, and its gauge.
func (t *task) gauge(needs ...[]byte) (format.Sectioner, format.Gauge, error) {
	output := t.stage(t.Sink.Stage).Sink.Output
	outputter, err := t.config.Outputter(output, format.Memory{})
	if err != nil {
		return nil, nil, err
	}
	gauge, err := newGauge(outputter, output, needs...)
	return outputter.(format.Sectioner), gauge, err
}

// stash puts the task's rows in order in a parcel, and measures them.
func (t *task) stash(ctx context.Context, to *stage.Stage, inputs []stage.Input) (piece *stage.Stage, err error) {
	_, gauge, err := t.gauge()
	if err != nil {
		return nil, err
	}
	sizes, err := t.writePart(ctx, func(sizes io.Writer) (err error) {
		piece, err = t.sendParcel(ctx, to, inputs, measurer(to.Sink, gauge, sizes))
		return err
	})
	if err != nil {
		return nil, err
	}
	t.report.Written[0].Sizes = sizes
	t.report.Written[0].Needs, err = gauge.Needs()
	return piece, err
}

// measurer returns what writes the sizes of a batch's rows.
func measurer(sink stage.Sink, gauge format.Gauge, to io.Writer) func(*vector.Batch) error {
	pick := picker(sink.Columns, sink.Output.Columns)
	var sizes []int64
	var encoded []byte
	return func(b *vector.Batch) (err error) {
		if sizes, err = gauge.Measure(sizes[:0], &vector.Batch{Columns: pick(b.Columns), Size: b.Size, Rows: b.Rows}); err != nil {
			return diag.Locate(sink.Output.Outputter.At, err)
		}
		encoded = encoded[:0]
		for _, size := range sizes {
			encoded = binary.AppendUvarint(encoded, uint64(size))
		}
		_, err = to.Write(encoded)
		return err
	}
}

// cut reports the first row of the first section that starts in each parcel, and then the number of rows.
func (t *task) cut(ctx context.Context) error {
	var needs [][]byte
	var pieces []storage.Piece
	for _, s := range t.share.Stashes {
		needs, pieces = append(needs, s.Needs), append(pieces, s.Sizes)
	}
	outputter, gauge, err := t.gauge(needs...)
	if err != nil {
		return err
	}
	from := t.config.Root.ReadPieces(ctx, pieces)
	defer from.Close()
	mostRows, mostBytes := outputter.SectionLimit()
	var passed, rows, bytes int64 // the last two are those of the open section
	sizes, cuts := bufio.NewReaderSize(from, 256<<10), []int64{0}
	for _, s := range t.share.Stashes {
		for first := passed; passed < first+s.Rows; passed++ {
			if rows == 0 && cuts[len(cuts)-1] < first {
				cuts = append(cuts, passed)
			}
			size, err := binary.ReadUvarint(sizes)
			if err != nil {
				return err
			}
			if rows, bytes = rows+1, bytes+int64(size); rows == mostRows || bytes >= mostBytes {
				rows, bytes = 0, 0
			}
		}
	}
	t.report.Cuts = append(cuts, passed)
	t.report.Needs, err = gauge.Needs()
	return err
}

// sections returns the pieces of one file that has the sections of several.
func (t *task) sections(ctx context.Context, files []storage.Piece) (pieces []storage.Piece, err error) {
	_, gauge, err := t.gauge(t.Sink.Needs)
	if err != nil {
		return nil, err
	}
	joiner := gauge.NewJoiner()
	for _, piece := range files {
		file, err := t.config.Root.OpenPart(ctx, piece.Part)
		if err != nil {
			return nil, err
		}
		from, to, err := joiner.Add(file, piece.Size)
		if err = cmp.Or(err, file.Close()); err != nil {
			return nil, diag.Locate(t.stage(t.Sink.Stage).Sink.Output.Outputter.At, err)
		}
		pieces = append(pieces, storage.Piece{Part: piece.Part, Offset: from, Size: to - from})
	}
	end, err := joiner.End()
	return append(pieces, storage.Literal(end)), err
}

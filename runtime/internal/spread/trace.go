package spread

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// Rows do not take their files and lines through a partitioned join, which would cost every job.
// A failure there names the position of the left row, and the task that sent it then runs again to find its line.

// leftOf starts the File of a Place whose Line is such a position. The id of the join's stage follows.
const leftOf = "\x00"

// leftPositions is the vector.Origin of rows that have a column of those positions.
type leftPositions struct {
	join   *stage.Stage
	column *vector.Vector
}

func (l *leftPositions) Locate(row int32) diag.Place {
	if l.column.IsNull(row) {
		return diag.Place{}
	}
	return diag.Place{File: leftOf + strconv.Itoa(l.join.ID), Line: vector.Values[int64](l.column)[row]}
}

// traced gives an Origin to the rows of a source, in which a column has their positions on a join's left side.
func (t *task) traced(from, join *stage.Stage, column int) *stage.Stage {
	origin := &leftPositions{join: join}
	return t.fragment.Amend(from, func(b *vector.Batch) { origin.column, b.Origin = b.Columns[column], origin })
}

// runTraced runs a stage, and gives its failure the data line that it has on one machine.
func (d *driver) runTraced(ctx context.Context, s *stage.Stage) error {
	d.droppedPositions = false
	err := d.run(ctx, s)
	failure, faulty := errors.AsType[*diag.Diagnostic](err)
	if faulty && failure.Place.File == "" && d.droppedPositions {
		d.keepsPositions = true
		for _, j := range d.joins {
			j.lefts = nil
		}
		if again, ok := errors.AsType[*diag.Diagnostic](d.run(ctx, s)); ok {
			failure, err = again, again
		}
	}
	for faulty && strings.HasPrefix(failure.Place.File, leftOf) {
		id, _ := strconv.Atoi(failure.Place.File[len(leftOf):]) // Locate has written it
		failure.Place = d.locate(ctx, d.joins[d.graph.Stages[id-1]], failure.Place.Line)
	}
	return err
}

// locate returns the place of a left row, or none if it cannot be found.
func (d *driver) locate(ctx context.Context, j *join, position int64) (place diag.Place) {
	common := spec{Sink: sink{Route: toPlace, Stage: j.stage.ID, Wanted: position}}
	for _, s := range j.lefts {
		if int(position>>ordinalShift) >= common.Ordinal+len(s.shares) {
			common.Ordinal += len(s.shares)
			continue
		}
		if kind := s.source.Kind; kind == fromFiles || kind == fromJoined { // other rows have no lines on one machine either
			_, _ = d.wave(ctx, s, common, func(_ int, r *report) { // the first failure is the one to report
				if r.Place.File != "" {
					place = r.Place
				}
			})
		}
		break
	}
	return place
}

// findPlace reports that of the wanted row, if it is one of the task's.
func (t *task) findPlace(ctx context.Context, inputs []stage.Input) (*stage.Stage, error) {
	before := t.Sink.Wanted - int64(t.Ordinal)<<ordinalShift
	return t.fragment.Drain(ctx, func(b *vector.Batch) error {
		if before >= int64(b.Len()) {
			before -= int64(b.Len())
			return nil
		}
		if b.Origin != nil {
			t.report.Place = b.Origin.Locate(b.Rows[before])
		}
		return exec.ErrEnough
	}, inputs...)
}

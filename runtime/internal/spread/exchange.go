package spread

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/usql/usql/lang/diag"
)

// exchange is rows that have been sent.
type exchange struct {
	waves             []int
	tasks, partitions int
	rows, weight      int64
	samples           []sample
	// These have an entry for each ordinal.
	written [][]written
	rowsOf  []int64
}

// sample is a key that stands for some rows.
type sample struct {
	key  []byte
	rows int64
}

func weightOf(streams []*stream) (bytes int64) {
	for _, s := range streams {
		bytes += s.weight
	}
	return bytes
}

func tasksOf(streams []*stream) (tasks int) {
	for _, s := range streams {
		tasks += len(s.shares)
	}
	return tasks
}

// send runs streams, one after the other, into a sink. Its work is charged to a meter.
func (d *driver) send(ctx context.Context, streams []*stream, to sink, m meter) (*exchange, error) {
	x := &exchange{partitions: to.Partitions}
	for _, s := range streams {
		if err := d.sendMore(ctx, x, s, spec{Sink: to}, m); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(x.samples, func(a, b sample) int { return bytes.Compare(a.key, b.key) })
	return x, nil
}

func (d *driver) sendMore(ctx context.Context, x *exchange, s *stream, common spec, m meter) error {
	if s.source.Kind == fromMatches {
		s.source.Matches = d.matches[s.source.Stage]
		defer delete(d.matches, s.source.Stage) // rows that are sent again are probed again
	}
	common.Ordinal = x.tasks
	x.tasks, x.written = x.tasks+len(s.shares), append(x.written, make([][]written, len(s.shares))...)
	x.rowsOf = append(x.rowsOf, make([]int64, len(s.shares))...)
	id, err := d.wave(ctx, s, common, func(task int, r *report) {
		for _, key := range r.Samples {
			x.samples = append(x.samples, sample{key, r.Stride})
		}
		if common.Sink.Trial {
			return
		}
		x.rows, x.weight = x.rows+r.SentRows, x.weight+r.SentWeight
		x.written[common.Ordinal+task], x.rowsOf[common.Ordinal+task] = r.Written, r.SentRows
		s.charge(d.ledger, task, r, m)
		d.note(r)
		d.noteParts(&common.Sink, r.Written)
	})
	x.waves = append(x.waves, id)
	return err
}

// note takes what a report says of warnings and matches.
func (d *driver) note(r *report) {
	for _, warning := range r.Warnings {
		if text := warning.Error(); !d.warned[text] {
			d.warned[text] = true
			d.ledger.Warn(warning)
		}
	}
	for id, found := range r.Matches {
		for i, bits := range d.matches[id] {
			found[i] |= bits
		}
		d.matches[id] = found
	}
}

// noteParts moves the progress on. The bytes of bare parts count once they are a file's.
func (d *driver) noteParts(to *sink, parts []written) {
	for _, part := range parts {
		if to.Bare {
			d.noteWritten(to.Stage, part.Rows, 0)
		} else if to.Route == toFiles {
			d.noteWritten(to.Stage, part.Rows, part.Bytes)
		}
	}
}

func (d *driver) noteWritten(stageID int, rows, bytes int64) {
	progress := d.ledger.Progress()
	progress.RowsWritten.Add(rows)
	progress.BytesWritten.Add(bytes)
	progress.Of(stageID).BytesWritten.Add(bytes)
}

// divide is send for a sink whose partitions are sized by a guess. If that was far too low, it sends again.
func (d *driver) divide(ctx context.Context, streams []*stream, to sink, m meter) (*exchange, error) {
	to.Partitions = max(to.Partitions, d.partitionsFor(weightOf(streams)))
	x, err := d.send(ctx, streams, to, m)
	if err != nil || !d.tooFew(x, x.weight) {
		return x, err
	}
	to.Partitions = d.partitionsFor(x.weight)
	return d.send(ctx, streams, to, m)
}

// tooFew reports whether an exchange's partitions are so few for some bytes that sending again pays.
func (d *driver) tooFew(x *exchange, bytes int64) bool {
	return bytes/int64(x.partitions) > 2*d.TaskBytes && d.partitionsFor(bytes) >= 4*x.partitions
}

// tooLarge reports whether a partition with some of an exchange's rows would hold the others up.
func (d *driver) tooLarge(x *exchange, rows int64) bool {
	bytes := float64(x.weight) * float64(rows) / float64(max(1, x.rows))
	return bytes > 3*float64(max(d.TaskBytes, x.weight/int64(x.partitions)))
}

// samplesFor shares what the driver will hold among the tasks of some streams.
func samplesFor(streams []*stream) int {
	const held, least, most = 1 << 18, 8, 1 << 10
	return min(max(least, held/max(1, tasksOf(streams))), most)
}

// divideByRange sends rows to ranges of their sort keys. The bounds come from
// the first rows of some tasks; if those mislead, it sends again with the bounds that all rows give.
func (d *driver) divideByRange(ctx context.Context, streams []*stream, stageID int, m meter) (*exchange, error) {
	to := sink{Route: byRange, Stage: stageID, Partitions: d.partitionsFor(weightOf(streams)), Samples: samplesFor(streams)}
	if to.Partitions > 1 {
		tried, err := d.try(ctx, streams, to)
		if err != nil {
			return nil, err
		}
		to.Bounds = bounds(tried, to.Partitions)
	}
	x, err := d.send(ctx, streams, to, m)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, to.Partitions)
	for _, s := range x.samples {
		rows[rangeOf(to.Bounds, s.key)] += s.rows
	}
	if !d.tooFew(x, x.weight) && !d.tooLarge(x, slices.Max(rows)) {
		return x, nil
	}
	to.Partitions = d.partitionsFor(x.weight)
	to.Bounds = bounds(x.samples, to.Partitions)
	return d.send(ctx, streams, to, m)
}

// try returns samples of the first rows of some tasks.
func (d *driver) try(ctx context.Context, streams []*stream, to sink) ([]sample, error) {
	var tried []*stream
	for _, s := range streams {
		if most := 4 * d.Slots; s.source.Kind == fromFiles && len(s.shares) > most {
			shares := make([]*share, most)
			for i := range shares {
				shares[i] = s.shares[i*len(s.shares)/most]
			}
			s = d.some(s, shares)
		}
		tried = append(tried, s)
	}
	to.Trial, to.Partitions = true, 0
	x, err := d.send(ctx, tried, to, meter{})
	if _, faulty := errors.AsType[*diag.Diagnostic](err); faulty {
		return nil, nil // an earlier fault may lie in rows that were not tried
	} else if err != nil {
		return nil, err
	}
	return x.samples, nil
}

// bounds cuts sorted samples into partitions of equal rows.
func bounds(samples []sample, partitions int) (bounds [][]byte) {
	var total, passed float64
	for _, s := range samples {
		total += float64(s.rows)
	}
	for _, s := range samples {
		if len(bounds) < partitions-1 && passed >= total*float64(len(bounds)+1)/float64(partitions) {
			bounds = append(bounds, s.key)
		}
		passed += float64(s.rows)
	}
	return bounds
}

// hotHashes returns, in order, the sampled hashes that are too many rows for one partition.
func (d *driver) hotHashes(x *exchange) (hot []uint64) {
	const convincing = 8
	for rest := x.samples; len(rest) > 0; {
		n, rows := 0, int64(0)
		for ; n < len(rest) && bytes.Equal(rest[n].key, rest[0].key); n++ {
			rows += rest[n].rows
		}
		if n >= convincing && d.tooLarge(x, rows) {
			hot = append(hot, binary.BigEndian.Uint64(rest[0].key))
		}
		rest = rest[n:]
	}
	return hot
}

package spread

import (
	"context"
	"errors"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// deliver writes a remote output. Its rows first go to parcels, so that the
// tasks that connect are few, and all attempts of one have the same rows.
func (w *writing) deliver(ctx context.Context, streams []*stream, m meter) (err error) {
	if w.outputter, err = w.config.Outputter(w.output, format.Memory{}); err != nil {
		return err
	}
	if w.token, err = w.parcelToken(ctx); err != nil {
		return err
	}
	if len(w.stage.Sink.OrderBy) > 0 && tasksOf(streams) > 1 {
		x, err := w.divideByRange(ctx, streams, w.stage.ID, m)
		if err != nil {
			return err
		}
		streams, m.counted = []*stream{w.reader(fromSink, w.stage, x)}, nil
	}
	x, err := w.send(ctx, streams, sink{Route: toParcel, Stage: w.stage.ID, Token: w.token}, m)
	if err != nil {
		return err
	}
	parcels := slices.Concat(x.written...)
	var weight int64
	for _, p := range parcels {
		weight += p.Weight
	}
	stager, _ := w.outputter.(format.Stager)
	addresses := w.addresses(stager)
	if addresses == nil || weight < w.worthATask() {
		return w.deliverItself(ctx, parcels)
	}
	err = w.deliverByTasks(ctx, stager, addresses, parcels, min(int64(w.Connections), int64(w.Slots), weight/w.worthATask()))
	if cause, detour := errors.AsType[unreached](err); detour {
		if err = w.deliverItself(ctx, parcels); err == nil {
			w.warnOfDetour(w.output.Outputter.At, cause)
		}
	}
	return err
}

func (w *writing) deliverByTasks(ctx context.Context, stager format.Stager, addresses map[string]string, parcels []written, tasks int64) error {
	staging, err := stager.PlanStaging(ctx, w.config.Target(w.output))
	if err != nil { // the driver meets it again, if it is not about staging
		return unreachedBy(err)
	}
	done, cuts := exec.WrittenFile{Path: w.output.Path.Text, Rows: whole(parcels...).Rows, Output: w.output}, []int64{}
	for i := range tasks + 1 {
		cuts = append(cuts, done.Rows*i/tasks)
	}
	s := w.newStream(source{Kind: fromStash, Stage: w.stage.ID}, between(parcels, slices.Compact(cuts)))
	areas := make([]format.Area, len(s.shares))
	common := spec{Sink: sink{Route: toStaging, Stage: w.stage.ID, Staging: staging}, Addresses: addresses}
	_, err = w.wave(ctx, s, common, func(task int, r *report) {
		filled := r.Written[0]
		areas[task], done.Bytes = format.Area{Name: filled.Part, Rows: filled.Rows}, done.Bytes+filled.Bytes
	})
	if err == nil {
		stager.Adopt(areas)
		w.delivered(done)
	}
	return err
}

func (w *writing) deliverItself(ctx context.Context, parcels []written) error {
	sink := w.stage.Sink
	sink.OrderBy = nil // the parcels are in order
	rows, opened := whole(parcels...).open(ctx, w.config.Root, sink.Columns)
	defer opened.Close()
	fragment := w.newFragment()
	defer fragment.Release()
	if _, err := fragment.Fill(ctx, sink, stage.Input{From: fragment.Feed(rows)}); err != nil {
		return err
	}
	for _, file := range fragment.Result().Files {
		w.delivered(file)
	}
	return nil
}

func (w *writing) delivered(file exec.WrittenFile) {
	w.files = append(w.files, file)
	w.noteWritten(w.stage.ID, file.Rows, file.Bytes)
}

// fillArea commits the task's rows to a staging area, which means nothing unless the driver adopts it.
func (t *task) fillArea(ctx context.Context, to *stage.Stage, inputs []stage.Input) (*stage.Stage, error) {
	defer func() { _ = t.remote.Close(nil) }() // it only returns what it is given
	outputter, err := t.config.Outputter(to.Sink.Output, format.Memory{})
	if err != nil {
		return nil, err
	}
	if err := reach(ctx, outputter); err != nil {
		return nil, err
	}
	piece, err := t.write(ctx, to, inputs)
	if err != nil {
		return nil, err
	}
	if err := t.remote.Prepare(ctx); err != nil {
		return nil, err
	}
	return piece, t.remote.Commit(ctx)
}

func (t *task) target(output *plan.Output) format.Target {
	return format.Target{Name: output.Path.Text, At: output.Path.At, Alone: true, Transaction: &t.remote}
}

package spread

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/usql/usql/runtime/cluster"
)

// errUnrepeatable is the error for a task whose rows some readers have from one attempt, and some may have from another.
var errUnrepeatable = errors.New("the cluster ran a task twice and it gave different rows, so nothing was written\n" +
	"  fix: make user code independent of chance and the time, or turn speculation off and run the job again")

// outcome is what the driver keeps of a wave, to check the tasks that are run again.
type outcome struct {
	reported  []bool
	checksums []uint32
	// failed is the first task that has failed, and settled the first that has not reported.
	failed, settled int
	failure         error
}

// wave runs a stream into a sink, and shows each task's report to take once. Of several failures it returns the earliest.
func (d *driver) wave(ctx context.Context, s *stream, common spec, take func(task int, r *report)) (id int, err error) {
	wave, err := d.describe(s, common)
	if err != nil {
		return 0, err
	}
	tasks := len(wave.Tasks)
	o := &outcome{reported: make([]bool, tasks), checksums: make([]uint32, tasks), failed: tasks}
	d.outcomes = append(d.outcomes, o)
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err = d.session.Run(running, wave, func(arrived cluster.Report) {
		if err := d.receive(arrived, take); err != nil {
			stop(err)
		}
	})
	switch {
	case running.Err() != nil:
		return 0, context.Cause(running)
	case err == nil && o.settled < tasks:
		return 0, fmt.Errorf("the cluster lost the report of task %d of %s", o.settled, wave.Name)
	}
	return wave.ID, err
}

func (d *driver) describe(s *stream, common spec) (wave cluster.Wave, err error) {
	common.Source, common.Steps, common.Seed, common.Memory = s.source, s.steps, d.seed, d.TaskMemory
	binary.LittleEndian.PutUint32(common.Seed[:], uint32(s.id))
	wave = cluster.Wave{
		ID: len(d.outcomes), Name: fmt.Sprint("stage ", common.Sink.Stage), Tasks: make([][]byte, len(s.shares)),
		Reads: s.reads, Broadcasts: s.broadcasts, Partitions: common.Sink.Partitions,
	}
	for i, own := range s.shares {
		if own != nil && err == nil {
			wave.Tasks[i], err = Encode(own)
		}
	}
	if err == nil {
		wave.Spec, err = Encode(common)
	}
	return wave, err
}

// receive takes a report, and returns the error that ends the job once that is certain.
func (d *driver) receive(arrived cluster.Report, take func(task int, r *report)) error {
	r, o, task := &report{}, d.outcomes[arrived.Wave], arrived.Task
	if err := Decode(arrived.Body, r); err != nil {
		return err
	}
	if o.settled > o.failed { // the wave was given up
		return nil
	}
	if err := d.opened.check(r.Opened); err != nil { // it comes first, since it may be the cause of a fault
		return err
	}
	if o.reported[task] { // an attempt that could not connect has done nothing to compare
		if o.failure == nil && r.Unreached == "" && (r.err() != nil || r.Checksum != o.checksums[task]) {
			return errors.Join(errUnrepeatable, r.err())
		}
		return nil
	}
	o.reported[task], o.checksums[task] = true, r.Checksum
	if err := r.err(); err == nil {
		take(task, r)
	} else if task < o.failed {
		o.failed, o.failure = task, err
	}
	for o.settled < len(o.reported) && o.reported[o.settled] {
		o.settled++
	}
	if o.settled > o.failed {
		return o.failure
	}
	return nil
}

package spread

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// stream is rows that a wave could make: a source that is cut into tasks, and steps.
type stream struct {
	id     int
	source source
	steps  []stepRef
	// shares has an entry for each task, which is nil unless it reads files.
	shares            []*share
	reads, broadcasts []int
	weight            int64 // a guess at the bytes of its rows

	// meters say whose work that of the source and of each step is, and filling whose sink the source is.
	meters  []meter
	filling *operator
	// counted marks the tasks whose work the ledger has, since a stream may be sent again.
	counted []bool
	// repeats is set if its files have been counted as read.
	repeats bool
}

// operator names a source, step or sink to the ledger.
type operator struct {
	stage *stage.Stage
	name  any
}

type meter struct {
	timed   *operator
	counted []*operator
}

func (d *driver) newStream(from source, shares []*share) *stream {
	d.streams++
	return &stream{id: d.streams, source: from, shares: shares, meters: []meter{{}}, counted: make([]bool, len(shares))}
}

// reader returns the stream of the partitions of some exchanges.
func (d *driver) reader(kind sourceKind, s *stage.Stage, exchanges ...*exchange) *stream {
	partitions := exchanges[0].partitions
	reader := d.newStream(source{Kind: kind, Stage: s.ID, Partitions: partitions}, make([]*share, partitions))
	reader.filling = &operator{s, nil}
	for _, x := range exchanges {
		reader.reads, reader.weight = append(reader.reads, x.waves...), reader.weight+x.weight
	}
	return reader
}

// count has an operator's rows be those that the stream gives so far.
func (s *stream) count(o *operator) {
	last := &s.meters[len(s.meters)-1]
	if last.counted = append(slices.Clip(last.counted), o); last.timed == nil {
		last.timed = o
	}
}

func (s *stream) addStep(to *stage.Stage, input, step int) {
	s.steps, s.meters = append(s.steps, stepRef{to.ID, input, step}), append(s.meters, meter{})
	s.count(&operator{to, to.Inputs[input].Steps[step].Node})
}

// again returns a stream that makes the same rows for another reader, and counts none of them twice.
func (d *driver) again(s *stream) *stream {
	copied := d.newStream(s.source, s.shares)
	copied.steps, copied.reads, copied.broadcasts = slices.Clone(s.steps), s.reads, slices.Clone(s.broadcasts)
	copied.weight, copied.meters, copied.repeats = s.weight, make([]meter, len(s.meters)), true
	return copied
}

// some returns a stream of some of the tasks of one that reads no exchange.
func (d *driver) some(s *stream, shares []*share) *stream {
	part := d.again(s)
	part.shares, part.meters, part.repeats = shares, s.meters, s.repeats
	part.weight = s.weight / int64(len(s.shares)) * int64(len(shares))
	return part
}

// charge gives the ledger a task's work, once.
func (s *stream) charge(ledger *exec.Ledger, task int, r *report, sink meter) {
	if s.counted[task] {
		return
	}
	s.counted[task] = true
	for i, m := range s.meters {
		m.charge(ledger, r.Pipeline[i])
	}
	meter{timed: s.filling}.charge(ledger, r.Filling)
	sink.charge(ledger, r.Sink)
	ledger.Used(r.PeakMemory, r.Spilled)
	if progress := ledger.Progress(); !s.repeats {
		progress.FilesRead.Add(r.FilesRead)
		progress.RowsRead.Add(r.RowsRead)
		bytes := min(r.BytesRead, progress.BytesToRead.Load()-progress.BytesRead.Load()) // portions overlap a little
		progress.BytesRead.Add(bytes)
		progress.Of(s.source.Stage).BytesRead.Add(bytes)
	}
}

func (m meter) charge(ledger *exec.Ledger, work exec.Work) {
	if m.timed != nil {
		ledger.Charge(m.timed.stage, m.timed.name, exec.Work{Time: work.Time, Memory: work.Memory})
	}
	for _, o := range m.counted {
		ledger.Charge(o.stage, o.name, exec.Work{Rows: work.Rows})
	}
}

func allPlain(s *stage.Stage) bool {
	return !s.HasStep(func(node plan.Node) bool { return !stage.Plain(node) })
}

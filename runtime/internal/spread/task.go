package spread

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// mostSplits is as many as a position has room for.
const mostSplits = 1 << 27

// task is one attempt at one task of a wave.
type task struct {
	spec
	index    int // in its wave
	share    share
	graph    *stage.Graph
	config   exec.Config
	fragment *exec.Fragment
	inbox    inbox
	parcels  io.Closer // nil unless it reads some
	outbox   outbox
	report   report
	held     map[*stage.Stage]*stage.Stage // the task's own table for each broadcast join
	parts    map[string]string             // the name of the part that it wrote for each path
	remote   format.Transaction            // in which it fills a staging area
}

// Task is one whose ticket and spec have been read.
type Task struct{ task *task }

// ReadTask reads what follows the ticket, up to the blocks.
func ReadTask(in io.Reader) (Task, error) {
	t := &task{held: map[*stage.Stage]*stage.Stage{}, parts: map[string]string{}}
	return Task{t}, t.readSpec(in)
}

// Connections is the task's format.Connections.
func (s Task) Connections(name string) (string, error) { return s.task.Addresses[name], nil }

// Serve runs the task. A fault of the script or its
// data goes into the report, as another attempt would not help; an error is
// worth one. The task stops if its input ends. Limit, if not nil, lowers its memory limit.
func (s Task) Serve(ctx context.Context, graph *stage.Graph, config exec.Config, opened *Opened, limit func(int64) int64, in io.Reader, out io.Writer) error {
	t := s.task
	if t.graph = graph; limit != nil {
		t.Memory = limit(t.Memory)
	}
	t.outbox = outbox{to: out, ordinal: t.Ordinal, report: &t.report}
	t.configure(config)
	defer t.fragment.Release()
	defer t.close()
	if err := t.inbox.receive(in, t.fragment.Budget()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = in.Read(make([]byte, 1)) // nothing more comes, so this returns when the input ends
		cancel()
	}()
	if err := t.blame(diag.Recover(func() error { return t.run(ctx) })); err != nil {
		return err
	}
	t.report.Opened = opened.list()
	body, err := Encode(&t.report)
	if err != nil {
		return err
	}
	return cluster.Frame{Tag: cluster.End, Bytes: body}.Write(out)
}

func (t *task) close() {
	if t.inbox.close(); t.parcels != nil {
		_ = t.parcels.Close() // they were only read
	}
}

func (t *task) readSpec(in io.Reader) error {
	common, err := cluster.ReadFrame(in)
	if err != nil {
		return err
	}
	own, err := cluster.ReadFrame(in)
	if err != nil {
		return err
	}
	if t.index = own.Tag; len(own.Bytes) > 0 {
		err = Decode(own.Bytes, &t.share)
	}
	err = errors.Join(err, Decode(common.Bytes, &t.spec))
	t.Ordinal += own.Tag
	binary.LittleEndian.PutUint32(t.Seed[4:], uint32(own.Tag))
	return err
}

func (t *task) configure(config exec.Config) {
	config.MemoryLimit, config.Random = t.Memory, rand.NewChaCha8(t.Seed)
	config.Warn = func(warning *diag.Diagnostic) { t.report.Warnings = append(t.report.Warnings, warning) }
	t.config = config
	config.Create, config.Outputter, config.Unpacked = t.createPart, t.outputter, t.Sink.Bare
	config.Target = t.target
	t.fragment = exec.NewFragment(config)
}

// blame reports an error unless it is the environment's.
func (t *task) blame(err error) error {
	if bug, ok := errors.AsType[*diag.Bug](err); ok {
		t.report.Bug = &diag.Bug{Value: fmt.Sprint(bug.Value), Where: bug.Where}
		return nil
	}
	if cause, ok := errors.AsType[unreached](err); ok {
		t.report.Unreached = cause
		return nil
	}
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok {
		t.report.Failure = failure
		return nil
	}
	return err
}

func (t *task) stage(id int) *stage.Stage { return t.graph.Stages[id-1] }

func (t *task) run(ctx context.Context) error {
	switch t.Source.Kind {
	case surveying:
		return t.survey(ctx)
	case fetching:
		return t.fetch(ctx)
	case cutting:
		return t.cut(ctx)
	case compressing:
		return t.compress(ctx)
	case joining:
		return t.joinDrafts(ctx)
	}
	if t.Sink.Route == toPlace && int(t.Sink.Wanted>>ordinalShift) != t.Ordinal {
		return nil
	}
	inputs, err := t.sources(ctx)
	if err != nil {
		return err
	}
	heads, steps := slices.Clone(inputs), []stage.Step{}
	for _, ref := range t.Steps {
		step := t.stage(ref.Stage).Inputs[ref.Input].Steps[ref.Step]
		if step.Build != nil {
			if step.Build, err = t.hold(ctx, step.Build); err != nil {
				return err
			}
		}
		steps = append(steps, step)
	}
	for i := range inputs {
		inputs[i].Steps = slices.Concat(inputs[i].Steps, steps)
	}
	t.fragment.FirstSplit = t.share.Split % mostSplits
	piece, err := t.send(ctx, inputs)
	if err == nil {
		t.measure(piece, heads, steps)
		t.noteMatches()
	}
	return err
}

// sources returns the task's rows, before its steps.
func (t *task) sources(ctx context.Context) ([]stage.Input, error) {
	from := t.stage(t.Source.Stage)
	switch t.Source.Kind {
	case fromTable:
		return []stage.Input{{Table: from.Inputs[t.Source.Input].Table}}, nil
	case fromFiles:
		return []stage.Input{{From: t.fragment.Scan(t.extract(), t.files(), t.share.Portion)}}, nil
	case fromParcel:
		return t.readParcels(ctx, t.extract().Columns), nil
	case fromStash:
		return t.readParcels(ctx, from.Sink.Columns), nil
	case fromNumbered:
		return []stage.Input{{From: t.numbered(from)}}, nil
	case fromJoin:
		return t.join(ctx, from)
	case fromJoined:
		joined, err := t.restoreOrder(ctx, from)
		return []stage.Input{joined}, err
	case fromMatches:
		table, err := t.hold(ctx, from)
		if err == nil {
			t.fragment.SetMatches(table, t.Source.Matches)
		}
		return []stage.Input{{From: table}}, err
	default:
		filled, err := t.fill(ctx, from)
		return []stage.Input{{From: filled}}, err
	}
}

func (t *task) extract() *plan.Extract {
	return t.stage(t.Source.Stage).Inputs[t.Source.Input].Table.(*plan.Extract)
}

func (t *task) files() (files []plan.File) {
	virtuals := virtualTypes(t.extract())
	for _, f := range t.share.Files {
		files = append(files, plan.File{Path: f.Path, Size: f.Size, Virtuals: UnpackRow(virtuals, f.Virtuals)})
	}
	return files
}

// received returns the rows that were sent for a stage.
func (t *task) received(s *stage.Stage, r role, columns []*plan.Column) stage.Input {
	return stage.Input{From: t.fragment.Feed(t.inbox.read(r.of(s.ID), plan.TypesOf(columns)))}
}

// fill does what a stage's sink does with the task's partition.
func (t *task) fill(ctx context.Context, s *stage.Stage) (filled *stage.Stage, err error) {
	switch s.Sink.Kind {
	case stage.Share, stage.Write:
		return t.received(s, ownRows, s.Sink.Columns).From, nil
	case stage.Group:
		columns := exec.PartialTypes(s.Sink.Node.(*plan.Aggregate))
		filled, err = t.fragment.Merge(ctx, s.Sink, bits.Len(uint(t.Source.Partitions-1)), exec.Partials[exec.Batches]{
			States: t.inbox.read(groupStates.of(s.ID), columns.States), Rows: t.inbox.read(ownRows.of(s.ID), columns.Rows),
		})
	default:
		filled, err = t.fragment.Fill(ctx, s.Sink, t.received(s, ownRows, s.Sink.Columns))
	}
	return t.filled(filled, err)
}

// filled notes the work of a sink that is the task's source.
func (t *task) filled(piece *stage.Stage, err error) (*stage.Stage, error) {
	if err == nil {
		t.report.Filling.Add(t.fragment.Work(piece, nil))
	}
	return piece, err
}

// measure reports the work of the last piece, whose inputs were heads before the steps were added.
func (t *task) measure(piece *stage.Stage, heads []stage.Input, steps []stage.Step) {
	var source exec.Work
	for i, head := range heads {
		work := t.fragment.Work(piece, &piece.Inputs[i])
		for _, step := range head.Steps {
			work.Rows = 0
			work.Add(t.fragment.Work(piece, step.Node))
		}
		source.Add(work)
	}
	r := &t.report
	r.Pipeline, r.Sink = []exec.Work{source}, t.fragment.Work(piece, nil)
	for _, step := range steps {
		r.Pipeline = append(r.Pipeline, t.fragment.Work(piece, step.Node))
	}
	result := t.fragment.Result()
	r.FilesRead, r.RowsRead, r.BytesRead, r.PeakMemory, r.Spilled = result.FilesRead, result.RowsRead, result.BytesRead, result.PeakMemory, result.BytesSpilled
}

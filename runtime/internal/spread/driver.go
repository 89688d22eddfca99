package spread

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// driver is one run of a graph.
type driver struct {
	sizes
	config  exec.Config
	session cluster.Session
	graph   *stage.Graph
	ledger  *exec.Ledger
	seed    [32]byte
	// droppedPositions says that a join of this stage has, since its order did not matter. With keepsPositions none does.
	droppedPositions, keepsPositions bool

	// results has, for each stage that has run, what gives a reader its rows.
	results map[*stage.Stage]result
	joins   map[*stage.Stage]*join
	matches map[int][]byte
	files   []exec.WrittenFile
	warned  map[string]bool
	opened  versions

	streams  int
	outcomes []*outcome // by wave
}

type result struct {
	weight int64
	read   func() []*stream
}

// Run runs a graph's stages in order on a cluster, and has config.Transaction
// adopt their files. config.MemoryLimit is for each task; 0 leaves it to the cluster.
func Run(ctx context.Context, graph *stage.Graph, config exec.Config, session cluster.Session) (*exec.Result, error) {
	d := &driver{
		sizes: newSizes(session.Capacity(), config.MemoryLimit), config: config, session: session,
		graph: graph, ledger: exec.NewLedger(graph, config),
		results: map[*stage.Stage]result{}, joins: map[*stage.Stage]*join{}, matches: map[int][]byte{}, warned: map[string]bool{},
		opened: versions{},
	}
	_, _ = rand.Read(d.seed[:]) // it never returns an error
	for _, s := range graph.Stages {
		progress := d.ledger.Progress()
		progress.Stage.Store(int64(s.ID))
		progress.Of(s.ID).Start()
		if err := d.runTraced(ctx, s); err != nil {
			return nil, err
		}
		progress.Of(s.ID).End()
	}
	return d.ledger.Result(d.files), nil
}

func (d *driver) run(ctx context.Context, s *stage.Stage) error {
	streams, err := d.inputs(ctx, s)
	if err != nil {
		return err
	}
	sinking := &operator{s, nil}
	m := meter{sinking, []*operator{sinking}}
	switch s.Sink.Kind {
	case stage.Write:
		return d.write(ctx, s, streams, m)
	case stage.Build:
		return d.build(ctx, s, streams, m)
	case stage.Window:
		if onlyNumbers(s.Sink.Node.(*plan.Window)) && tasksOf(streams) > 1 {
			return d.number(ctx, s, streams, m)
		}
	case stage.Share:
		if len(streams) == 0 || len(streams) == 1 && d.repeatable(streams[0]) {
			d.repeat(s, streams)
			return nil
		}
	}
	x, err := d.exchange(ctx, s, streams, m)
	if err == nil {
		d.results[s] = result{x.weight, func() []*stream { return []*stream{d.reader(fromSink, s, x)} }}
	}
	return err
}

// exchange sends rows to the partitions that a sink can take apart. A sink that it does not know gets one.
func (d *driver) exchange(ctx context.Context, s *stage.Stage, streams []*stream, m meter) (*exchange, error) {
	to := sink{Route: toFirst, Stage: s.ID, Partitions: 1}
	switch node := s.Sink.Node.(type) {
	case *plan.Aggregate:
		if to.Route = byGroup; len(node.Keys) > 0 {
			return d.divide(ctx, streams, to, m)
		}
	case *plan.Window:
		if len(node.Partition) > 0 {
			return d.divide(ctx, streams, sink{Route: byHash, Stage: s.ID}, m)
		}
	case *plan.Sort:
		switch {
		case node.Fetch != plan.NoLimit && len(node.Keys) == 0:
			return d.sendFirstRows(ctx, s, streams, wantedRows(node), m)
		case node.Fetch != plan.NoLimit:
			to.Route = topRows
		case node.Offset == 0:
			return d.divideByRange(ctx, streams, s.ID, m)
		}
	}
	if s.Sink.Kind == stage.Share {
		to.Route, to.Partitions = byTask, tasksOf(streams)
	}
	return d.send(ctx, streams, to, m)
}

// sendFirstRows reads ever more files at once, until it has enough rows.
func (d *driver) sendFirstRows(ctx context.Context, s *stage.Stage, streams []*stream, wanted int64, m meter) (*exchange, error) {
	x, common := &exchange{partitions: 1}, spec{Sink: sink{Route: topRows, Stage: s.ID, Partitions: 1}}
	for _, all := range streams {
		for rest, n := all.shares, 1; len(rest) > 0 && x.rows < wanted; n *= 4 {
			next := all
			if all.source.Kind == fromFiles {
				next = d.some(all, rest[:min(n, len(rest))])
			}
			if err := d.sendMore(ctx, x, next, common, m); err != nil {
				return nil, err
			}
			rest = rest[len(next.shares):]
		}
	}
	return x, nil
}

// repeatable reports whether a stream gives each reader the same rows, for less than it costs to store them.
func (d *driver) repeatable(s *stream) bool {
	if kind := s.source.Kind; kind != fromTable && kind != fromFiles && kind != fromParcel || !stage.Plain(d.graph.Stages[s.source.Stage-1].Inputs[s.source.Input].Table) {
		return false
	}
	return !slices.ContainsFunc(s.steps, func(ref stepRef) bool {
		return !stage.Plain(d.graph.Stages[ref.Stage-1].Inputs[ref.Input].Steps[ref.Step].Node)
	})
}

// repeat has each reader of a shared rowset compute it, so that its rows still know their lines.
func (d *driver) repeat(s *stage.Stage, streams []*stream) {
	var copies []*stream // as they are before a reader adds its steps
	for _, first := range streams {
		first.count(&operator{s, nil})
		copies = append(copies, d.again(first))
	}
	d.results[s] = result{weightOf(streams), func() (own []*stream) {
		if own, streams = streams, nil; own == nil && copies != nil {
			own = []*stream{d.again(copies[0])}
		}
		return own
	}}
}

// inputs returns the streams that reach a stage's sink, having run the partitioned joins on their way.
func (d *driver) inputs(ctx context.Context, s *stage.Stage) (reached []*stream, err error) {
	var splits int64
	for i, input := range s.Inputs {
		streams, err := d.sources(ctx, s, i, &splits)
		if err != nil {
			return nil, err
		}
		for k, step := range input.Steps {
			j := d.joins[step.Build]
			if j != nil && !j.broadcast { // its rows come out at a later input
				j.lefts, streams = append(j.lefts, streams...), nil
			}
			for _, stream := range streams {
				if stream.addStep(s, i, k); j != nil {
					stream.broadcasts = append(stream.broadcasts, j.right.waves...)
				}
			}
		}
		reached = append(reached, streams...)
	}
	return reached, nil
}

// sources returns the streams of an input. Splits counts those of the stage's tables so far.
func (d *driver) sources(ctx context.Context, s *stage.Stage, i int, splits *int64) (streams []*stream, err error) {
	input := &s.Inputs[i]
	switch table := input.Table.(type) {
	case nil:
		if j := d.joins[input.From]; j == nil {
			streams = d.results[input.From].read()
		} else if !j.broadcast {
			return d.partitioned(ctx, s, j)
		} else {
			streams = d.unprobed(j)
		}
	case *plan.Extract:
		scan, err := d.scan(ctx, source{Kind: fromFiles, Stage: s.ID, Input: i}, table, splits)
		if scan == nil {
			return nil, err
		}
		streams = []*stream{scan}
	default:
		whole := d.newStream(source{Kind: fromTable, Stage: s.ID, Input: i}, []*share{{Split: *splits}})
		*splits++
		whole.weight, streams = d.weighTable(table), []*stream{whole}
	}
	for _, stream := range streams {
		stream.count(&operator{s, input})
	}
	return streams, nil
}

// weigh guesses the bytes that a stage will take in. Known has the guesses so far.
func (d *driver) weigh(s *stage.Stage, known map[*stage.Stage]int64) (bytes int64) {
	const plenty = 1 << 55
	if done, ok := d.results[s]; ok {
		return done.weight
	}
	if bytes, ok := known[s]; ok {
		return bytes
	}
	for _, input := range s.Inputs {
		if input.From == nil {
			bytes += d.weighTable(input.Table)
		} else {
			bytes = min(bytes+d.weigh(input.From, known), plenty)
		}
	}
	known[s] = bytes
	return bytes
}

func (d *driver) weighTable(table plan.Node) (bytes int64) {
	const valueBytes = 16
	switch table := table.(type) {
	case *plan.Extract:
		for _, f := range table.Files {
			bytes += fileWeight(f)
		}
	case *plan.Values:
		bytes = valueBytes * int64(len(table.Rows)*len(table.Columns))
	}
	return bytes
}

package spread

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
)

// join is a join whose right side has been sent. If that is small, every task
// of the left side gets all of it. If not, the left side is partitioned too.
type join struct {
	stage     *stage.Stage
	node      *plan.Join
	rights    []*stream
	right     *exchange
	broadcast bool
	lefts     []*stream
}

func (j *join) rightSink(partitions int, hot []uint64) sink {
	return sink{Route: byHash, Stage: j.stage.ID, Partitions: partitions, Positions: exec.MarksRight(j.node.Kind), Hot: hot}
}

// build sends a join's right side in the way that its likely size calls for, and then decides by its true size.
func (d *driver) build(ctx context.Context, s *stage.Stage, streams []*stream, m meter) (err error) {
	j, partitions := &join{stage: s, node: s.Sink.Node.(*plan.Join), rights: streams}, 1
	if weightOf(streams) > d.BroadcastBytes/4 {
		prober := d.graph.Stages[slices.IndexFunc(d.graph.Stages, func(other *stage.Stage) bool { return slices.Contains(other.Needs, s) })]
		partitions = d.partitionsFor(d.weigh(prober, map[*stage.Stage]int64{}))
	}
	if j.right, err = d.send(ctx, streams, j.rightSink(partitions, nil), m); err != nil {
		return err
	}
	j.broadcast = j.right.weight+exec.TableBytesPerRow*j.right.rows <= d.BroadcastBytes
	d.joins[s], d.results[s] = j, result{weight: j.right.weight}
	return nil
}

// unprobed returns the rows that a broadcast join gives after all probing.
func (d *driver) unprobed(j *join) []*stream {
	if !exec.MarksRight(j.node.Kind) {
		return nil
	}
	rest := d.newStream(source{Kind: fromMatches, Stage: j.stage.ID}, make([]*share, 1))
	rest.broadcasts, rest.weight = slices.Clone(j.right.waves), j.right.weight
	return []*stream{rest}
}

// partitioned returns all rows of a join that is a step of s. They come in the
// order of the left rows, at the price of another exchange, unless s cannot tell.
func (d *driver) partitioned(ctx context.Context, s *stage.Stage, j *join) ([]*stream, error) {
	group, grouped := s.Sink.Node.(*plan.Aggregate)
	ordered := !grouped || exec.NeedsOrder(group) || !allPlain(s) || d.keepsPositions
	d.droppedPositions = d.droppedPositions || !ordered
	probing := &operator{s, j.node}
	left, err := d.sendSides(ctx, j, ordered, meter{timed: probing})
	if err != nil {
		return nil, err
	}
	joined := d.reader(fromJoin, j.stage, left, j.right)
	joined.source.Positions = ordered
	joined.count(probing)
	back := sink{Route: byPosition, Stage: j.stage.ID, Role: joinedRows, Partitions: left.tasks, Lefts: left.tasks}
	if exec.MarksRight(j.node.Kind) {
		back.Partitions += j.right.tasks
	}
	if back.Partitions == 0 {
		return nil, nil
	} else if !ordered {
		return []*stream{joined}, nil
	}
	x, err := d.send(ctx, []*stream{joined}, back, meter{timed: probing})
	if err != nil {
		return nil, err
	}
	restored := d.reader(fromJoined, j.stage, x)
	restored.meters[0].timed, restored.filling = probing, probing
	return []*stream{restored}, nil
}

// sendSides leaves both sides in the same partitions, and returns the left. The
// left rows of a key that has too many are dealt out, unless the join must know
// in one place whether a right row has a match.
func (d *driver) sendSides(ctx context.Context, j *join, positions bool, m meter) (left *exchange, err error) {
	to := sink{Route: byHash, Stage: j.stage.ID, Role: leftRows, Partitions: j.right.partitions, Positions: positions}
	if bytes := j.right.weight + weightOf(j.lefts); d.tooFew(j.right, bytes) || to.Partitions == 1 {
		to.Partitions = d.partitionsFor(bytes)
	}
	switch {
	case exec.MarksRight(j.node.Kind):
	case len(j.node.LeftKeys) == 0:
		to.Hot = []uint64{0} // the hash of no columns
	default:
		to.Samples = samplesFor(j.lefts)
	}
	if left, err = d.divide(ctx, j.lefts, to, m); err != nil {
		return nil, err
	}
	if hot := d.hotHashes(left); hot != nil {
		to.Hot, to.Partitions = hot, left.partitions
		if left, err = d.send(ctx, j.lefts, to, m); err != nil {
			return nil, err
		}
	}
	if to.Hot != nil || left.partitions != j.right.partitions {
		j.right, err = d.send(ctx, j.rights, j.rightSink(left.partitions, to.Hot), meter{})
	}
	return left, err
}

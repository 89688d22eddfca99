package window

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// ranking is a function of a row's place among its peers and in its partition.
type ranking struct {
	call  plan.WindowCall
	chunk *chunk
	dense int64 // the last row's DENSE_RANK
}

func newRanking(call plan.WindowCall, c *chunk) *ranking {
	if call.Function != plan.RowNumber && call.Function != plan.Ntile {
		c.needPeers()
	}
	return &ranking{call: call, chunk: c}
}

func (r *ranking) compute(out *vector.Vector) error {
	c := r.chunk
	out.Reset(c.size)
	whole, fractions, partitions := vector.Values[int64](out), vector.Values[float64](out), c.partitions.of
	switch r.call.Function {
	case plan.RowNumber:
		for i, partition := range partitions {
			whole[i] = c.from + int64(i) - partition.from + 1
		}
	case plan.Rank:
		for i, peers := range c.peers.of {
			whole[i] = peers.from - partitions[i].from + 1
		}
	case plan.DenseRank:
		r.denseRanks(whole)
	case plan.Ntile:
		for i, partition := range partitions {
			whole[i] = tile(c.from+int64(i)-partition.from, partition.to-partition.from, r.call.N)
		}
	case plan.CumeDist:
		for i, peers := range c.peers.of {
			fractions[i] = float64(peers.to-partitions[i].from) / float64(partitions[i].len())
		}
	default:
		for i, peers := range c.peers.of {
			fractions[i] = float64(peers.from-partitions[i].from) / float64(max(partitions[i].len()-1, 1))
		}
	}
	return nil
}

func (r *ranking) denseRanks(ranks []int64) {
	c := r.chunk
	for i, peers := range c.peers.of {
		switch c.from + int64(i) {
		case c.partitions.of[i].from:
			r.dense = 1
		case peers.from:
			r.dense++
		}
		ranks[i] = r.dense
	}
}

// tile returns the group, from 1, of the row at an index. The larger groups come first.
func tile(index, rows, groups int64) int64 {
	small, larger := rows/groups, rows%groups
	if index < larger*(small+1) {
		return index/(small+1) + 1
	}
	return (index-larger)/small + 1
}

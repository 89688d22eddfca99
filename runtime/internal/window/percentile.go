package window

import (
	"math"
	"sort"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// percentile picks the value at a fraction of a partition's sorted values, or
// interpolates between the two around it.
type percentile struct {
	call         plan.WindowCall
	chunk        *chunk
	below, above picker
	uppers       *vector.Vector
	weights      []float64 // of each row's upper value

	// What holds for the current partition. If it has no value, at is negative.
	at     int64
	weight float64
}

func newPercentile(call plan.WindowCall, c *chunk) *percentile {
	column := call.Args[0]
	return &percentile{call: call, chunk: c, below: newPicker(c, column), above: newPicker(c, column), uppers: vector.New(column.Type)}
}

func (p *percentile) compute(out *vector.Vector) error {
	c := p.chunk
	out.Reset(c.size)
	p.weights = resize(p.weights, c.len())
	for i, partition := range c.partitions.of {
		if partition.from == c.from+int64(i) {
			if err := p.locate(partition); err != nil {
				return err
			}
		}
		if p.weights[i] = p.weight; p.weight > 0 {
			p.above.pick(i, p.at+1)
		}
		if p.at >= 0 {
			p.below.pick(i, p.at)
		} else {
			out.SetNull(int32(i))
		}
	}
	if err := p.below.copyTo(out); err != nil || p.call.Function == plan.PercentileDisc {
		return err
	}
	return p.interpolate(vector.Values[float64](out))
}

func (p *percentile) interpolate(results []float64) error {
	p.uppers.Reset(p.chunk.size)
	if err := p.above.copyTo(p.uppers); err != nil {
		return err
	}
	uppers := vector.Values[float64](p.uppers)
	for i, weight := range p.weights {
		if weight > 0 && results[i] != uppers[i] {
			// Unlike a step by the difference, this cannot overflow. The conversions forbid a fused multiply-add.
			results[i] = float64(results[i]*(1-weight)) + float64(uppers[i]*weight)
		}
	}
	return nil
}

func (p *percentile) locate(partition span) error {
	n, err := p.countValues(partition)
	switch {
	case n == 0:
		p.at, p.weight = -1, 0
	case p.call.Function == plan.PercentileCont:
		index, weight := math.Modf(p.call.Fraction * float64(n-1))
		p.at, p.weight = partition.from+int64(index), weight
	default: // dividing as CUME_DIST does, since 0.07 * 100 rounds to more than 7
		p.at = partition.from + int64(sort.Search(n-1, func(i int) bool { return float64(i+1)/float64(n) >= p.call.Fraction }))
	}
	return err
}

// countValues searches for the first null, since nulls sort last.
func (p *percentile) countValues(partition span) (n int, err error) {
	n = sort.Search(partition.len(), func(i int) bool {
		row := partition.from + int64(i)
		columns, first, readErr := p.below.cursor.read(span{row, row + 1})
		if readErr != nil {
			err = readErr
			return true
		}
		return columns[p.below.column].IsNull(int32(row - first))
	})
	return n, err
}

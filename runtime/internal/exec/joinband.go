package exec

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// bandIndex serves a join whose right rows are ranges, and whose key is a
// plan.Band's point. It cuts the line into stretches, each with a chain of the
// ranges that touch it. Any point of a stretch is in over half of those, and
// the join's condition tells them apart.
type bandIndex struct {
	// The chain firsts[i] is for the points from edges[i] up to the next edge. No point is below the first.
	edges  []ordinal
	firsts []link
}

// bandBytesPerRow is the most that making a bandIndex takes.
const bandBytesPerRow = 40 + 16 + 8 + 2*(16+4) + 4*(4+4)

// ordinal is a sort key, padded with zeros. Those of numbers and times leave its last byte free.
type ordinal struct{ hi, lo uint64 }

// justAbove returns what lies between o and the next key.
func (o ordinal) justAbove() ordinal { return ordinal{o.hi, o.lo | 1} }

func (o ordinal) compare(other ordinal) int {
	return cmp.Or(cmp.Compare(o.hi, other.hi), cmp.Compare(o.lo, other.lo))
}

// ordinals makes the ordinals of one expression's values.
type ordinals struct {
	keys    *key.SortKeys
	encoded vector.Encoded
	present []int32
	byRow   []ordinal
}

// of returns the ordinal of each row, by its index in v. Null gets the least there is.
func (o *ordinals) of(v *vector.Vector, rows []int32) []ordinal {
	if o.keys == nil {
		o.keys = key.NewSortKeys([]key.SortColumn{{Type: v.Type.Plain()}})
	}
	o.byRow = slices.Grow(o.byRow[:0], v.Len())[:v.Len()]
	clear(o.byRow)
	rows = v.NotNull(rows, &o.present)
	o.encoded.Reset()
	o.keys.Append(&o.encoded, []*vector.Vector{v}, rows)
	bytes, start := append(o.encoded.Bytes, make([]byte, 16)...), uint32(0)
	for i, end := range o.encoded.Ends {
		const all = ^uint64(0)
		size := 8 * (end - start)
		o.byRow[rows[i]] = ordinal{
			binary.BigEndian.Uint64(bytes[start:]) &^ (all >> size),
			binary.BigEndian.Uint64(bytes[start+8:]) &^ (all >> (max(size, 64) - 64)),
		}
		start = end
	}
	o.encoded.Bytes = bytes
	return o.byRow
}

// interval is the points of one right row, from low up to high but without it.
type interval struct {
	low, high ordinal
	row       int32
}

// bandRows gathers the intervals of a join's right rows, but for those that no point is in.
type bandRows struct {
	band        *plan.Band
	low, high   *eval.Expr
	lows, highs ordinals
	intervals   []interval
}

func newBandRows(band *plan.Band, schema []*plan.Column, evaluator *eval.Evaluator) (*bandRows, error) {
	places := plan.PlacesIn(schema)
	low, lowErr := evaluator.Compile(band.Low.Expr, places)
	high, highErr := evaluator.Compile(band.High.Expr, places)
	return &bandRows{band: band, low: low, high: high}, cmp.Or(lowErr, highErr)
}

// add takes a batch whose rows follow some others in the table.
func (b *bandRows) add(batch *vector.Batch, before int) error {
	low, lowErr := b.low.Eval(batch)
	high, highErr := b.high.Eval(batch)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return err
	}
	lows, highs := b.lows.of(low, batch.Rows), b.highs.of(high, batch.Rows)
	for i, row := range batch.Rows {
		next := interval{lows[row], highs[row], int32(before + i)}
		if !b.band.Low.Inclusive {
			next.low = next.low.justAbove()
		}
		if b.band.High.Inclusive {
			next.high = next.high.justAbove()
		}
		if !low.IsNull(row) && !high.IsNull(row) && next.low.compare(next.high) < 0 {
			b.intervals = append(b.intervals, next)
		}
	}
	return nil
}

// index links the table's rows, which are those added since the last call.
func (b *bandRows) index(t *joinTable) *bandIndex {
	intervals := b.intervals
	b.intervals = intervals[:0]
	slices.SortFunc(intervals, func(a, b interval) int { return a.low.compare(b.low) })
	edges, spans := stretches(intervals, t.count)
	repeats := 0
	for _, s := range spans {
		repeats += max(0, int(s.end-s.first)-1)
	}
	t.makeRoom(repeats)
	x := &bandIndex{edges, make([]link, len(edges))}
	for row, s := range slices.Backward(spans) {
		for i := s.first; i < s.end; i++ {
			entry := int32(row)
			if i > s.first {
				entry = t.repeat(entry)
			}
			x.firsts[i] = t.before(x.firsts[i], entry)
		}
	}
	return x
}

// stretchSpan is the stretches that a row's interval touches, from first up to end but without it.
type stretchSpan struct{ first, end int32 }

// stretches gives the edges for intervals that are in order of their lows, and the span of each row.
// A stretch ends where it would get twice the intervals that its emptiest point is in. Half
// of those then begin or end within it, so all chains together have at most four links for each interval.
func stretches(intervals []interval, rows int32) (edges []ordinal, spans []stretchSpan) {
	highs := make([]ordinal, len(intervals))
	for i, next := range intervals {
		highs[i] = next.high
	}
	slices.SortFunc(highs, ordinal.compare)
	edges, spans = []ordinal{{}}, make([]stretchSpan, rows)
	touching, fewest := 0, 0
	for begun, ended := 0, 0; ended < len(highs); {
		at, before := highs[ended], begun
		if begun < len(intervals) && intervals[begun].low.compare(at) < 0 {
			at = intervals[begun].low
		}
		for begun < len(intervals) && intervals[begun].low == at {
			begun++
		}
		for ended < len(highs) && highs[ended] == at {
			ended++
		}
		open := begun - ended
		if touching, fewest = touching+begun-before, min(fewest, open); touching >= 2*fewest {
			edges, touching, fewest = append(edges, at), open, open
		}
		for _, next := range intervals[before:begun] {
			spans[next.row].first = int32(len(edges) - 1)
		}
	}
	for _, next := range intervals {
		s := &spans[next.row]
		for s.end = s.first + 1; edges[s.end].compare(next.high) < 0; { // the last edge is the greatest high
			s.end++
		}
	}
	return edges, spans
}

// There are no keys to compare.
func (*bandIndex) exact() bool { return true }

// heads halves the range of all rows in turn, with no branch, so that their loads overlap.
func (x *bandIndex) heads(links []link, keys []*vector.Vector, rows []int32, s *proberScratch) []link {
	points := s.points.of(keys[0], rows)
	links = slices.Grow(links[:0], len(rows))[:len(rows)]
	clear(links)
	for n := len(x.edges); n > 1; n -= n / 2 {
		half := link(n / 2)
		for i, row := range rows {
			point, edge := points[row], x.edges[links[i]+half]
			_, below := bits.Sub64(point.lo, edge.lo, 0)
			_, below = bits.Sub64(point.hi, edge.hi, below)
			links[i] += half & link(below-1)
		}
	}
	for i, place := range links {
		links[i] = x.firsts[place]
	}
	return links
}

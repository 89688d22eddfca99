package window

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// runs finds the runs of rows that are equal in some columns.
type runs struct {
	// of has the run of each of the chunk's rows.
	of []span

	chunk   *chunk
	columns []int
	ahead   *cursor
	keys    []*vector.Vector
	same    []bool
}

func newRuns(c *chunk, columns []*plan.Column) *runs {
	r := &runs{chunk: c, ahead: c.newCursor()}
	for _, column := range columns {
		r.columns = append(r.columns, c.index(column))
	}
	return r
}

func (r *runs) last() span { return r.of[len(r.of)-1] }

// open returns the last run of the previous chunk, if it goes on into this one.
func (r *runs) open() (run span, ok bool) {
	if r.chunk.from == 0 {
		return span{}, false
	}
	return r.last(), r.last().to > r.chunk.from
}

// compare says, for each of n rows but the last, whether the next one equals it.
func (r *runs) compare(columns []*vector.Vector, n int) []bool {
	r.keys = r.keys[:0]
	for _, column := range r.columns {
		r.keys = append(r.keys, columns[column])
	}
	r.same, _ = key.Match(r.same, r.keys, vector.All(n-1), r.keys, vector.All(n)[1:])
	return r.same
}

// mark finds the chunk's runs, which end also where those of outer do. A last
// run that starts in the chunk is cut at its end, until finish.
func (r *runs) mark(outer *runs) {
	c, n, first := r.chunk, r.chunk.len(), 0
	open, isOpen := r.open()
	r.of = resize(r.of, n)
	if isOpen {
		first = min(int(open.to-c.from), n)
		fill(r.of[:first], open)
	}
	if first == n {
		return
	}
	same := r.compare(c.columns, n)
	for i := first + 1; i <= n; i++ {
		if row := c.from + int64(i); i == n || !same[i-1] || outer != nil && outer.of[i].from == row {
			fill(r.of[first:i], span{c.from + int64(first), row})
			first = i
		}
	}
}

// finish reads on to the end of the last run, which is no later than limit.
func (r *runs) finish(limit int64) error {
	c, run := r.chunk, r.last()
	if run.from < c.from {
		return nil
	}
	if len(r.columns) == 0 {
		run.to = limit
	}
	// Most runs end soon, so the reads start small.
	for step := int64(16); run.to < limit; step = min(2*step, c.most) {
		rows := span{run.to - 1, min(run.to+step, run.to-1+max(c.most, 2), limit)}
		columns, err := r.ahead.fetch(rows)
		if err != nil {
			return err
		}
		if equal := slices.Index(r.compare(columns, rows.len()), false); equal >= 0 {
			run.to += int64(equal)
			break
		}
		run.to = rows.to
	}
	fill(r.of[run.from-c.from:], run)
	return nil
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

package builtin

import "github.com/usql/usql/runtime/vector"

// Capturer is a closure or a query: a Transient whose Keep copies whole vectors.
type Capturer interface {
	// Captured returns about the bytes that it holds once it is kept. Below the limit, that may be far too many.
	Captured() int64
	// Captures returns the vectors and the rows that Keep would copy, or else its copies and nil.
	Captures() (vectors []*vector.Vector, rows []int32)
}

// WeighCaptured returns Captured for a value that copies rows of some vectors.
func WeighCaptured(vectors []*vector.Vector, rows []int32) (size int64) {
	for _, v := range vectors {
		size += copySize(v, rows) + heaviestCapturer(v, rows)
	}
	if size > maxHeld { // what they share has been counted more than once
		return (sizer{}).captures(vectors, rows)
	}
	return size
}

func copySize(v *vector.Vector, rows []int32) int64 {
	const overhead = 256
	return overhead + itemSize*int64(v.Len()) + v.Weight(rows)
}

// captures measures what Capturer.Captures returns.
func (s sizer) captures(vectors []*vector.Vector, rows []int32) (size int64) {
	for _, v := range vectors {
		if rows == nil {
			size += v.Memory() + s.objects(v)
			continue
		}
		size += copySize(v, rows)
		eachCapturer(v, rows, func(c Capturer) { size += s.of(c) })
	}
	return size
}

// heaviestCapturer returns the most that any closure or query in rows of v holds.
func heaviestCapturer(v *vector.Vector, rows []int32) (size int64) {
	eachCapturer(v, rows, func(c Capturer) { size = max(size, c.Captured()) })
	return size
}

// eachCapturer visits the closures and queries in rows of v, some perhaps twice.
func eachCapturer(v *vector.Vector, rows []int32, visit func(Capturer)) {
	if v.Layout() != vector.Boxed && (len(v.Children) == 0 || !HoldsTransient(v.Type)) {
		return
	}
	var last Capturer // rows mostly have the same
	for i, row := range rows {
		switch {
		case v.IsNull(row):
		case v.Layout() == vector.List:
			span := v.Spans()[row]
			eachCapturer(v.Children[0], vector.All(int(span.Offset + span.Len))[span.Offset:], visit)
		case v.Layout() == vector.Record:
			for _, field := range v.Children {
				eachCapturer(field, rows[i:i+1], visit)
			}
		default:
			if c := capturerIn(v.Objects[row]); c != nil && c != last {
				last = c
				visit(c)
			}
		}
	}
}

// capturerIn returns the closure or query that a value is or boxes, or nil.
func capturerIn(x any) Capturer {
	if o, ok := x.(*Object); ok && o.Vector.Layout() == vector.Boxed {
		x = o.Vector.Objects[o.Row]
	}
	c, _ := x.(Capturer)
	return c
}

// checkCaptured fails a row if stored closures and queries would hold too much.
func checkCaptured(row int32, size int64) error {
	if size <= maxHeld {
		return nil
	}
	return fail(row, throw(BatchLimit, "end queries with ToArray(), and let lambdas use smaller values",
		"the lambdas and queries that are stored hold more than %d MiB", maxHeld>>20))
}

// unmeasured is the bytes of the closures and queries that some elements were given since they were last measured.
type unmeasured int64

// reserve fails a row if those among the elements would hold too much with some rows of items.
func (u *unmeasured) reserve(row int32, elements, items *vector.Vector, rows []int32) error {
	if *u += unmeasured(heaviestCapturer(items, rows)); *u < measureEvery {
		return nil
	}
	*u = 0
	s := sizer{}
	return checkCaptured(row, s.objects(elements)+s.captures([]*vector.Vector{items}, rows))
}

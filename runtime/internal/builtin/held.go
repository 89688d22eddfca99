package builtin

import "github.com/usql/usql/runtime/vector"

// Collections have no count of their bytes, since their items may be shared
// or change. An expression counts what it puts into any of them, and after
// every so much, each call measures the collections that it is working on.
const (
	maxHeld      = 512 << 20
	measureEvery = 32 << 20
	itemSize     = 16 // an interface
)

// hold fails if the collections in v have no room for rows of some other vectors.
func (e *enumeration) hold(v *vector.Vector, rows []int32, more ...*vector.Vector) error {
	var size, captured int64
	for _, added := range more {
		size, captured = size+weigh(added, rows), captured+heaviestCapturer(added, rows)
	}
	if *e.Boxed += size + captured; *e.Boxed < e.measuredAt+measureEvery {
		return nil
	}
	e.measuredAt = *e.Boxed
	s := sizer{}
	for _, added := range more {
		eachCapturer(added, rows, func(c Capturer) { size += s.of(c) })
	}
	if size += s.rows(v, e.rows); size <= maxHeld {
		return nil
	}
	return fail(rows[0], throw(BatchLimit, "build smaller collections, or use CROSS APPLY EXPLODE to make rows",
		"the expression's collections hold more than %d MiB at once", maxHeld>>20))
}

// weigh returns about the bytes that rows take once they are boxed, apart from collections that exist already.
func weigh(v *vector.Vector, rows []int32) int64 {
	size := v.Weight(rows) + itemSize*int64(len(rows))
	for i := 0; i < len(rows) && v.Layout() != vector.Fixed && v.Layout() != vector.Text; i++ {
		switch row := rows[i]; {
		case v.IsNull(row):
		case v.Layout() == vector.List:
			span := v.Spans()[row]
			size += weigh(v.Children[0], vector.All(int(span.Offset + span.Len))[span.Offset:])
		case v.Layout() == vector.Boxed && !isCollection(v.Objects[row]):
			size += (sizer)(nil).of(v.Objects[row])
		}
	}
	return size
}

// sizer measures boxed values. It has the objects that it has counted; the nil sizer looks into none.
type sizer map[any]bool

func (s sizer) rows(v *vector.Vector, rows []int32) (size int64) {
	for _, row := range rows {
		size += s.of(v.Objects[row])
	}
	return size
}

// objects measures what all the rows of a vector that was copied into point to.
func (s sizer) objects(v *vector.Vector) (size int64) {
	if !s.isNew(v) {
		return 0
	}
	for _, x := range v.Objects {
		size += s.of(x) - itemSize
	}
	for _, child := range v.Children {
		size += s.objects(child)
	}
	return size
}

func (s sizer) of(x any) int64 {
	size := int64(itemSize)
	switch x := x.(type) {
	case string:
		size += int64(len(x))
	case []byte:
		size += int64(len(x))
	case []any:
		for _, item := range x {
			size += s.of(item)
		}
	case *Object:
		size += x.Vector.Weight([]int32{x.Row}) + s.of(capturerIn(x))
	case Capturer:
		if s.isNew(x) {
			size += s.captures(x.Captures())
		}
	case *builder:
		if s == nil || s.isNew(x) {
			size += 2 * int64(cap(x.units))
		}
	case *itemList:
		if s.isNew(x) {
			size += s.of(x.items)
		}
	case *hashTable:
		if s.isNew(x) {
			size += 2 * s.of(x.slots) // its index has the keys again
		}
	}
	return size
}

func (s sizer) isNew(x any) bool {
	if s == nil || s[x] {
		return false
	}
	s[x] = true
	return true
}

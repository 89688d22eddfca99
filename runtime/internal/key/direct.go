package key

import (
	"slices"

	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// direct stands in for a Table's slots while its keys are integers that lie close together.
type direct struct {
	// numbers has the number, plus one, of null and then of each integer from low on.
	numbers []int32
	low     int64
	keys    Range
	free    int // how wide a range it may have, however few the keys
}

// insertDirect is Insert, and returns false if the keys are too far apart for it.
func (t *Table) insertDirect(column *vector.Vector, rows []int32, s *Scratch) bool {
	const integersPerKey = 8
	d, present := t.direct, column.NotNull(rows, &s.missed)
	s.integers = Integers(s.integers, column, present)
	keys := d.keys.With(s.integers...)
	if keys != d.keys {
		if !keys.Within(d.free + integersPerKey*t.Len()) {
			return false
		}
		d.widen(keys)
	} else if d.numbers == nil {
		d.numbers = []int32{0}
	}
	s.places = slices.Grow(s.places[:0], len(rows))[:len(rows)]
	places, numbers, groups := s.places, d.numbers, s.groups[:len(rows)]
	for i, integer := range s.integers {
		places[i] = int32(integer-d.low) + 1
	}
	for i, from := len(rows)-1, len(present)-1; i > from; i-- { // make room for the nulls
		if places[i] = 0; !column.IsNull(rows[i]) {
			places[i], from = places[from], from-1
		}
	}
	s.missed = slices.Grow(s.missed[:0], len(rows))
	missed, n := s.missed[:len(rows)], 0
	for i, place := range places {
		groups[i] = numbers[place] - 1
	}
	for i, group := range groups {
		missed[n] = int32(i)
		n += int(uint32(group) >> 31)
	}
	fresh, count := s.fresh[:0], int32(t.Len())
	for _, i := range missed[:n] {
		number := &numbers[places[i]]
		if *number == 0 {
			count++
			*number, fresh = count, append(fresh, rows[i])
		}
		groups[i] = *number - 1
	}
	s.fresh = fresh
	return true
}

// widen makes room for a range of keys, and for half as many again on each side where it grows.
func (d *direct) widen(keys Range) {
	old := *d
	if d.keys = keys; len(old.numbers) > 1 && keys.Low >= old.low && uint64(keys.High-old.low) < uint64(len(old.numbers)-1) {
		return
	}
	size := keys.High - keys.Low + 1
	spare := size / 16
	if old.keys != NoRange {
		spare = size / 2
	}
	below := spare / 8
	if keys.Low < old.low && old.keys != NoRange {
		below = spare - below
	}
	d.low = max(keys.Low, -1<<63+below) - below
	d.numbers = pages.Make[int32](int(size+spare+1), int(size+spare+1))
	if old.numbers != nil {
		d.numbers[0] = old.numbers[0]
	}
	if old.keys != NoRange {
		copy(d.numbers[1+old.keys.Low-d.low:], old.numbers[1+old.keys.Low-old.low:2+old.keys.High-old.low])
	}
}

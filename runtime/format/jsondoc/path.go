package jsondoc

import (
	"cmp"
	"slices"
)

// Path is a JSONPath, in Json.NET's dialect. It is safe for many threads.
type Path struct{ steps []step }

// step leads from a value to some of its children. With none of names,
// indexes, slice and filter it takes every member or, for elements, every element.
type step struct {
	deep     bool // after .. it starts from every descendant too
	names    []string
	elements bool
	indexes  []int
	slice    *slice
	filter   *condition
}

type slice struct {
	start, end *int
	stride     int
}

// Select appends the values that the path leads to from one.
func (p *Path) Select(dst []ID, d *Document, from ID) ([]ID, *Problem) {
	s := selection{Document: d, root: from}
	return s.follow(dst, p.steps, from), s.err
}

// OfElements returns the path from each element of an array, if it starts with [*], and else p.
func (p *Path) OfElements() *Path {
	if len(p.steps) > 0 && p.steps[0].elements && p.steps[0].isWildcard() && !p.steps[0].deep {
		return &Path{p.steps[1:]}
	}
	return p
}

// IntoArray splits a path such as a.b[*].c into the names that lead to an array, and the
// path from each of its elements. It gives no names for any other, nor if a filter might look outside the element.
func (p *Path) IntoArray() (names []string, rest *Path) {
	for i, st := range p.steps {
		switch {
		case st.deep:
			return nil, nil
		case len(st.names) == 1:
			names = append(names, st.names[0])
		case st.elements && st.isWildcard() && !slices.ContainsFunc(p.steps, func(st step) bool { return st.filter != nil }):
			return names, &Path{p.steps[i+1:]}
		default:
			return nil, nil
		}
	}
	return nil, nil
}

func (st *step) isWildcard() bool {
	return st.names == nil && st.indexes == nil && st.slice == nil && st.filter == nil
}

// selection is one use of a path.
type selection struct {
	*Document
	root ID
	work int // a path such as ..a..a..a reaches one value in very many ways
	err  *Problem
}

// follow appends the values that the steps lead to. Each step's values replace those of the step before.
func (s *selection) follow(dst []ID, steps []step, from ID) []ID {
	base := len(dst)
	dst = append(dst, from)
	for i := range steps {
		end := len(dst)
		for n := base; n < end && s.err == nil; n++ {
			if steps[i].deep {
				dst = s.descend(dst, &steps[i], dst[n])
			} else {
				dst = s.take(dst, &steps[i], dst[n])
			}
			if len(dst) > 2*MaxValues || s.work > 16*MaxValues {
				s.err = problem("use .. and * less often in it", "the path visits too many values")
			}
		}
		dst = append(dst[:base], dst[end:]...)
	}
	return dst
}

// descend takes a step after .., in the order of the text.
func (s *selection) descend(dst []ID, st *step, from ID) []ID {
	end := s.Nodes[from].next
	s.work += int(end - from)
	for id := from; id < end; id++ {
		switch {
		case st.filter != nil:
			if s.holds(st.filter, id) {
				dst = append(dst, id)
			}
		case st.isWildcard(): // Json.NET includes the value itself
			dst = append(dst, id)
		case st.names == nil:
			dst = s.take(dst, st, id)
		case id > from && s.Nodes[s.Nodes[id].Parent].Kind == Object && slices.Contains(st.names, s.Name(id)):
			dst = append(dst, id)
		}
	}
	return dst
}

func (s *selection) take(dst []ID, st *step, from ID) []ID {
	if kind := s.Nodes[from].Kind; st.elements && kind != Array || !st.elements && kind != Object {
		return dst
	}
	if st.names != nil {
		for _, name := range st.names {
			if id := s.Member(from, name); id != None {
				dst = append(dst, id)
			}
		}
		return dst
	}
	base := len(dst)
	for child := range s.Children(from) {
		if st.filter == nil || s.holds(st.filter, child) {
			dst = append(dst, child)
		}
	}
	n := len(dst) - base
	if st.slice == nil && st.indexes == nil {
		return dst
	}
	for _, index := range st.indexes {
		if index < 0 {
			index += n
		}
		if index >= 0 && index < n {
			dst = append(dst, dst[base+index])
		}
	}
	if st.slice != nil {
		for i, end := st.slice.bounds(n); cmp.Compare(end, i)*st.slice.stride > 0; i += st.slice.stride {
			dst = append(dst, dst[base+i])
		}
	}
	return append(dst[:base], dst[base+n:]...)
}

// bounds returns the first index of a slice of n elements, and the one at which it stops.
func (s *slice) bounds(n int) (start, end int) {
	low, high := 0, n
	if start, end = low, high; s.stride < 0 {
		low, high = -1, n-1
		start, end = high, low
	}
	clamp := func(given *int, fallback int) int {
		switch {
		case given == nil:
			return fallback
		case *given < 0:
			return max(*given+n, low)
		}
		return min(*given, high)
	}
	return clamp(s.start, start), clamp(s.end, end)
}

package aggregate

import (
	"slices"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/pages"
	"github.com/usql/usql/runtime/vector"
)

// flat is an accumulator whose state S is a pointer-free struct, empty when
// zero, and whose result is an R. A state is exported as its bytes.
type flat[S, R any] struct {
	states, imported []S
	update           func(states []S, groups []int32, in Input) error
	// merge adds others[from[i]] to states[to[i]], for each i in turn. The two may be one slice.
	merge  func(states []S, to []int32, others []S, from []int32) error
	finish func(*S) (result R, notNull bool, err error)
}

func (f *flat[S, R]) Resize(n int) { f.states = resized(f.states, n) }

// resized returns s with n items, of which new ones are zero.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return pages.Grow(s, n-len(s))[:n]
	}
	if n > len(s) {
		clear(s[len(s):n])
	}
	return s[:n]
}

func (f *flat[S, R]) Update(groups []int32, in Input) error {
	pages.Touch(f.states, groups)
	return f.update(f.states, groups[:len(in.Rows)], in)
}

func (f *flat[S, R]) StateType() *types.Type { return types.Bytes }

func bytesOf[S any](state *S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(state)), unsafe.Sizeof(*state))
}

func (f *flat[S, R]) Export(out *vector.Vector, groups []int32) {
	pages.Touch(f.states, groups)
	out.Reset(len(groups))
	spans := out.Spans()
	for i, group := range groups {
		state := bytesOf(&f.states[group])
		spans[i] = vector.Span{Offset: uint32(len(out.Bytes)), Len: uint32(len(state))}
		out.Bytes = append(out.Bytes, state...)
	}
}

func (f *flat[S, R]) Merge(groups []int32, states *vector.Vector, rows []int32) error {
	f.imported = slices.Grow(f.imported[:0], len(rows))[:len(rows)]
	for i, row := range rows {
		copy(bytesOf(&f.imported[i]), states.Str(row))
	}
	pages.Touch(f.states, groups)
	return f.merge(f.states, groups, f.imported, vector.All(len(rows)))
}

func (f *flat[S, R]) Carry(to, from []int32) error { return f.merge(f.states, to, f.states, from) }

func (f *flat[S, R]) Finish(out *vector.Vector, groups []int32) error {
	pages.Touch(f.states, groups)
	out.Reset(len(groups))
	results := vector.Values[R](out)
	for i, group := range groups {
		result, notNull, err := f.finish(&f.states[group])
		if err != nil {
			return err
		}
		if results[i] = result; !notNull {
			out.SetNull(int32(i))
		}
	}
	return nil
}

func (f *flat[S, R]) Memory() int64 {
	var state S
	return int64(cap(f.states)+cap(f.imported)) * int64(unsafe.Sizeof(state))
}

// Package pages makes and reads arrays that are too large for the processor's
// caches, where page faults and cache misses cost more than the work.
package pages

import "unsafe"

// Make is make([]T, n, capacity) for an array that is going to be filled.
func Make[T any](n, capacity int) []T {
	const large = 64 << 10
	s := make([]T, n, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(s[0]); size >= large {
		populate(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Grow returns s with room for n more items. It doubles, where append grows a large slice by a quarter.
func Grow[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return append(Make[T](0, max(len(s)+n, 2*len(s))), s...)
}

// Cached is the size in bytes up to which an array needs no Touch.
const Cached = 1 << 20

// Touch brings some items of a large array into the cache. Its loads depend on
// nothing, so their misses overlap, as those of a loop with branches do not.
//
//go:noinline
func Touch[T any](s []T, indexes []int32) (sum byte) {
	if uintptr(len(s))*unsafe.Sizeof(s[0]) > Cached {
		for _, i := range indexes {
			sum += *(*byte)(unsafe.Pointer(&s[i]))
		}
	}
	return sum
}

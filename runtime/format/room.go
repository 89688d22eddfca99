package format

import "slices"

// WithRoom returns a list with room for more, for one that may grow up to a large limit.
// Large steps that end at the limit leave little garbage, and pages that stay unused cost nothing.
func WithRoom[T any](list []T, more, limit int) []T {
	if need := len(list) + more; need > cap(list) {
		return enlarged(list, need, limit)
	}
	return list
}

func enlarged[T any](list []T, need, limit int) []T {
	size := max(need, limit)
	for size/8 >= need {
		size /= 8
	}
	return append(make([]T, 0, size), list...)
}

// RoomForRows returns dst with room for the rows that an Encoder has left, if they are like those
// that it has written since start. Growing by steps would leave several times as much as garbage.
func RoomForRows(dst []byte, start, done, left int) []byte {
	const most = 4 << 20 // in case the first rows were much longer than the rest
	if need := min((len(dst)-start)/done*left, most); need > cap(dst)-len(dst) {
		return slices.Grow(dst, need+need/8)
	}
	return dst
}

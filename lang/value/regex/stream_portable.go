//go:build !amd64 || purego

package regex

func (a *alphabet) classify(dst []uint64, classes int, codes []byte) {
	a.classifyPortably(dst, classes, codes)
}

func markOneBefore(dst, next, members, others []uint64) {
	markOneBeforePortably(dst, next, members, others)
}

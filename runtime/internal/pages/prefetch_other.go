//go:build !amd64 || purego

package pages

// Prefetch is only a hint, which this build does not give.
func Prefetch(*byte) {}

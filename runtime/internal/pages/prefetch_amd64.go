//go:build !purego

package pages

// Prefetch starts to load what lies a little after p, and does not wait for it.
// It is for code that reads more streams at once than the processor can follow.
//
//go:noescape
func Prefetch(p *byte)

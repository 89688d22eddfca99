//go:build !amd64 || purego

package regex

// find returns the first place from at on where ASCII text fits, or -1.
func (o *opening) find(text string, at int) int { return o.findPortably(text, at) }

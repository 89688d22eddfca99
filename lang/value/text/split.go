package text

import (
	"math"
	"slices"
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
)

// NoLimit is the Limit of a Splitter that cuts at every separator.
const NoLimit = math.MaxInt32

// Splitter is String.Split.
type Splitter struct {
	Chars CharSet
	// Texts, unless empty, are the separators instead of Chars. Where two
	// start at one place the earlier one counts.
	Texts       []string
	Limit       int // the most pieces; the last is the rest of the string
	RemoveEmpty bool
}

// CutsPairs reports whether a separator has half of a pair.
func (p *Splitter) CutsPairs() bool {
	return p.Chars.halves || slices.ContainsFunc(p.Texts, wtf8.HasHalf)
}

// Append appends the pieces of s, which share its bytes unless a pair is cut.
func (p *Splitter) Append(dst []string, s string) []string {
	if !p.CutsPairs() {
		return p.appendPieces(dst, s)
	}
	apart, first := *p, len(dst)
	apart.Texts = nil
	for _, separator := range p.Texts {
		apart.Texts = append(apart.Texts, wtf8.Separate(separator))
	}
	dst = apart.appendPieces(dst, wtf8.Separate(s))
	for i, piece := range dst[first:] {
		dst[first+i] = wtf8.Rejoin(piece)
	}
	return dst
}

func (p *Splitter) appendPieces(dst []string, s string) []string {
	if p.Limit == 0 {
		return dst
	}
	for left := p.Limit - 1; p.Limit > 1; {
		at, size := p.find(s)
		dropped := at == 0 && p.RemoveEmpty
		if at < 0 || left == 0 && !dropped {
			break
		}
		if !dropped {
			dst = append(dst, s[:at])
			left--
		}
		s = s[at+size:]
	}
	if s == "" && p.RemoveEmpty {
		return dst
	}
	return append(dst, s)
}

func (p *Splitter) find(s string) (offset, size int) {
	switch {
	case len(p.Texts) == 0:
		return p.Chars.find(s)
	case len(p.Texts) == 1 && p.Texts[0] != "":
		return Find(s, p.Texts[0]), len(p.Texts[0])
	}
	for offset := range len(s) {
		for _, separator := range p.Texts {
			if separator != "" && s[offset] == separator[0] && strings.HasPrefix(s[offset:], separator) {
				return offset, len(separator)
			}
		}
	}
	return -1, 0
}

// AppendReplaced appends s with each old, which is not empty, replaced. It
// compares ordinally.
func AppendReplaced(dst []byte, s, old, replacement string) ([]byte, error) {
	add := wtf8.Append
	if wtf8.HasHalf(old) {
		s, old, add = wtf8.Separate(s), wtf8.Separate(old), wtf8.AppendRejoined
	}
	for at := Find(s, old); at >= 0; at = Find(s, old) {
		if dst = wtf8.Append(add(dst, s[:at]), replacement); len(dst) > MaxBytes {
			return nil, ErrTooLong
		}
		s = s[at+len(old):]
	}
	return add(dst, s), nil
}

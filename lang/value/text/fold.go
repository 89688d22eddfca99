package text

import (
	"bytes"
	"math/bits"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/usql/usql/lang/value/wtf8"
)

// ligature returns the letters that a culture reads r as, or "".
func ligature(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'Æ':
		return "AE"
	case 'œ':
		return "oe"
	case 'Œ':
		return "OE"
	case 'þ':
		return "th"
	case 'Þ':
		return "TH"
	case 'ﬁ':
		return "fi"
	case 'ﬂ':
		return "fl"
	}
	return ""
}

// ignorable reports whether a culture sees nothing of r: joiners, direction
// marks and the byte order mark.
func ignorable(r rune) bool {
	return 0x200C <= r && r <= 0x200F || 0x202A <= r && r <= 0x202E || r == 0xFEFF || r == 0xFFFD
}

func isMark(r rune) bool { return 0x300 <= r && r < 0x370 }

// plain reports whether a culture reads each character of s as itself, so
// that searching s by culture and by bytes come to the same.
func plain(s string) bool { return wtf8.IsASCII(s) || plainLetters(s) }

// unusualStarts has the first bytes of the other characters.
var unusualStarts = sync.OnceValue(func() *ByteSet {
	var starts ByteSet
	for _, b := range []byte{0xC3, 0xC5, 0xCC, 0xCD, 0xE2, 0xEF} {
		starts.Add(b)
	}
	return &starts
})

func plainLetters(s string) bool {
	for starts := unusualStarts(); s != ""; s = s[min(64, len(s)):] {
		for found := starts.Mask(s); found != 0; found &= found - 1 {
			if r, _ := wtf8.Decode(s[bits.TrailingZeros64(found):]); isMark(r) || ignorable(r) || ligature(r) != "" {
				return false
			}
		}
	}
	return true
}

// folded is a text as a culture reads it in a search: accents composed,
// ligatures spelled out and ignorable characters left out.
type folded struct {
	text []byte
	// origins gives the offset in the source of each byte of text, and of its
	// end; it is -1 inside a letter, where no match may start or end.
	origins []int32
}

func (f *folded) fold(s string, ignoreCase bool) {
	f.text, f.origins = f.text[:0], f.origins[:0]
	for at := 0; at < len(s); {
		if s[at] < utf8.RuneSelf && (at+1 == len(s) || s[at+1] < utf8.RuneSelf) && !ignoreCase {
			f.text, f.origins, at = append(f.text, s[at]), append(f.origins, int32(at)), at+1
			continue
		}
		letter, size := nextLetter(s[at:])
		if ignoreCase {
			f.text = UpperInvariant.Append(f.text, letter)
		} else {
			f.text = append(f.text, letter...)
		}
		for origin := int32(at); len(f.origins) < len(f.text); origin = -1 {
			f.origins = append(f.origins, origin)
		}
		at += size
	}
	f.origins = append(f.origins, int32(len(s)))
}

// nextLetter returns how the start of s is read, and the bytes that it takes.
func nextLetter(s string) (letter string, size int) {
	r, first := wtf8.Decode(s)
	if ignorable(r) {
		return "", first
	}
	if spelled := ligature(r); spelled != "" {
		return spelled, first
	}
	for size = first; size < len(s); {
		mark, n := wtf8.Decode(s[size:])
		if !isMark(mark) {
			break
		}
		size += n
	}
	if size == first {
		return s[:size], size
	}
	return Normalize(norm.NFC, s[:size]), size
}

// holdsAt reports whether needle is at offset at, as whole letters.
func (f *folded) holdsAt(at int, needle []byte) bool {
	end := at + len(needle)
	return at >= 0 && end <= len(f.text) && f.origins[at] >= 0 && f.origins[end] >= 0 &&
		bytes.Equal(f.text[at:end], needle)
}

// index returns the offset in the source of the first needle, or -1.
func (f *folded) index(needle []byte) int {
	for at := 0; at <= len(f.text); at++ {
		skip := bytes.Index(f.text[at:], needle)
		if at += skip; skip < 0 {
			break
		}
		if f.holdsAt(at, needle) {
			return int(f.origins[at])
		}
	}
	return -1
}

// lastIndex returns the offset in the source of the last needle, or -1.
func (f *folded) lastIndex(needle []byte) int {
	for end := len(f.text); ; {
		at := bytes.LastIndex(f.text[:end], needle)
		if at < 0 {
			return -1
		}
		if f.holdsAt(at, needle) {
			return int(f.origins[at])
		}
		end = at + len(needle) - 1
	}
}

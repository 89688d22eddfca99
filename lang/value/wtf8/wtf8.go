// Package wtf8 lets UTF-8 text be indexed as C# indexes it, by UTF-16 unit.
//
// A C# string may hold half of a surrogate pair. WTF-8 stores such a half in
// the three bytes that UTF-8 would give its number. Two halves that meet are
// always stored as their character, so equal strings have equal bytes: build
// strings with the Append functions, which keep that rule.
package wtf8

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	firstHigh = 0xD800
	firstLow  = 0xDC00
	halfSize  = 3    // bytes in a stored half
	halfLead  = 0xED // the first of them
	pairSize  = 4    // bytes in a character of two units
)

// Decode returns the first character or half of s, which must not be empty,
// and its size in bytes. An invalid byte gives U+FFFD and 1.
func Decode(s string) (rune, int) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	if startsWithHalf(s) {
		return half(s), halfSize
	}
	return utf8.DecodeRuneInString(s)
}

// DecodeLast is Decode for the end of s.
func DecodeLast(s string) (rune, int) {
	if n := len(s) - halfSize; n >= 0 && startsWithHalf(s[n:]) {
		return half(s[n:]), halfSize
	}
	return utf8.DecodeLastRuneInString(s)
}

func startsWithHalf[T string | []byte](s T) bool {
	return len(s) >= halfSize && s[0] == halfLead && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80
}

func half[T string | []byte](s T) rune {
	return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F)
}

// StartsWithLow reports whether s starts with the second half of a pair, so
// that copying its bytes after other text could break the joining rule.
func StartsWithLow(s string) bool {
	return len(s) >= halfSize && s[0] == halfLead && s[1] >= 0xB0
}

// HasHalf reports whether s holds half of a surrogate pair.
func HasHalf(s string) bool { return indexHalf(s) >= 0 }

func indexHalf(s string) int {
	for from := 0; ; from++ {
		i := strings.IndexByte(s[from:], halfLead)
		if i < 0 {
			return -1
		}
		from += i
		if startsWithHalf(s[from:]) {
			return from
		}
	}
}

// AppendRune appends a character or half, joining a pair that it completes.
func AppendRune(dst []byte, r rune) []byte {
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(dst, r)
	}
	if n := len(dst) - halfSize; r >= firstLow && n >= 0 && startsWithHalf(dst[n:]) && half(dst[n:]) < firstLow {
		return utf8.AppendRune(dst[:n], utf16.DecodeRune(half(dst[n:]), r))
	}
	return appendHalf(dst, r)
}

func appendHalf(dst []byte, r rune) []byte {
	return append(dst, halfLead, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// AppendUnit appends a C# char, joining a pair that it completes.
func AppendUnit(dst []byte, unit uint16) []byte { return AppendRune(dst, rune(unit)) }

// Append appends s, joining a pair that meets at the seam. All of dst counts
// as one string: where it holds several, pass only the last.
func Append(dst []byte, s string) []byte {
	if StartsWithLow(s) {
		dst, s = AppendRune(dst, half(s)), s[halfSize:]
	}
	return append(dst, s...)
}

// Concat returns a followed by b.
func Concat(a, b string) string {
	if !StartsWithLow(b) {
		return a + b
	}
	return string(Append([]byte(a), b))
}

// AppendValid appends s as valid UTF-8, with U+FFFD for each half.
func AppendValid(dst []byte, s string) []byte {
	for i := indexHalf(s); i >= 0; i = indexHalf(s) {
		dst = utf8.AppendRune(append(dst, s[:i]...), utf8.RuneError)
		s = s[i+halfSize:]
	}
	return append(dst, s...)
}

// ToValid returns s with U+FFFD for each half, and s itself if it has none.
func ToValid(s string) string {
	if !HasHalf(s) {
		return s
	}
	return string(AppendValid(make([]byte, 0, len(s)), s))
}

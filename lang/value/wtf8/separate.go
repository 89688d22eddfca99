package wtf8

import (
	"unicode/utf16"
	"unsafe"
)

// HasPair reports whether s holds a character of two units.
func HasPair(s string) bool {
	leads := func(w uint64) uint64 {
		w &= w << 1
		return w & (w << 2) & topBits
	}
	for ; len(s) >= 32; s = s[32:] {
		if leads(word(s))|leads(word(s[8:]))|leads(word(s[16:]))|leads(word(s[24:])) != 0 {
			return true
		}
	}
	for ; len(s) >= 8; s = s[8:] {
		if leads(word(s)) != 0 {
			return true
		}
	}
	for i := range len(s) {
		if s[i] >= 0xF0 {
			return true
		}
	}
	return false
}

// AppendSeparated appends s with every pair stored as its two halves, so that
// each unit has bytes of its own and a byte search can find a half. Such text
// is for working on; AppendRejoined makes a string of it again.
func AppendSeparated(dst []byte, s string) []byte {
	copied := 0
	for i := 0; i < len(s); i++ {
		if s[i] < 0xF0 {
			continue
		}
		if r, size := Decode(s[i:]); size == pairSize {
			high, low := utf16.EncodeRune(r)
			dst = appendHalf(appendHalf(append(dst, s[copied:i]...), high), low)
			copied = i + size
		}
	}
	return append(dst, s[copied:]...)
}

// AppendRejoined appends separated text, joining every pair.
func AppendRejoined(dst []byte, s string) []byte {
	for i := indexHalf(s); i >= 0; i = indexHalf(s) {
		dst = AppendRune(append(dst, s[:i]...), half(s[i:]))
		s = s[i+halfSize:]
	}
	return append(dst, s...)
}

// Separate is AppendSeparated for a new string.
func Separate(s string) string {
	if !HasPair(s) {
		return s
	}
	return View(AppendSeparated(nil, s))
}

// Rejoin is AppendRejoined for a new string.
func Rejoin(s string) string {
	if !HasHalf(s) {
		return s
	}
	return View(AppendRejoined(nil, s))
}

// View returns b as a string without copying it. The string is valid only
// until b changes.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

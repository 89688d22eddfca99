package text

import (
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// Searcher looks for one string in others. It is not safe for concurrent use.
type Searcher struct {
	how     Comparison
	needle  string // in capitals if case is ignored
	halves  bool   // needle may match half of a pair, so texts are separated
	plain   bool
	capital []byte // holds needle
	scratch []byte

	foldedNeedle, foldedText folded
}

// Reset makes s look for needle, which must stay valid while it does.
func (s *Searcher) Reset(needle string, how Comparison) {
	ascii := wtf8.IsASCII(needle)
	s.how, s.needle, s.foldedNeedle.origins = how, needle, s.foldedNeedle.origins[:0]
	s.plain = ascii || plain(needle)
	if s.halves = !ascii && wtf8.HasHalf(needle); s.halves {
		s.needle = wtf8.Separate(needle)
	}
	if how.ignoresCase() {
		s.capital = UpperInvariant.Append(s.capital[:0], s.needle)
		s.needle = wtf8.View(s.capital)
	}
}

// Bytewise reports whether searching the bytes of a text, or of an ASCII text
// if ascii is set, finds just what s does.
func (s *Searcher) Bytewise(ascii bool) bool {
	return !s.how.ignoresCase() && !s.halves && (s.how == Ordinal || ascii && s.plain)
}

// needsFolding reports whether the culture's reading of text matters, and if
// so prepares it.
func (s *Searcher) needsFolding(text string) bool {
	if !s.how.cultural() || s.halves || s.plain && plain(text) {
		return false
	}
	if len(s.foldedNeedle.origins) == 0 {
		s.foldedNeedle.fold(s.needle, s.how.ignoresCase())
	}
	s.foldedText.fold(text, s.how.ignoresCase())
	return true
}

// searchable returns text, unit for unit, in the form that needle has.
func (s *Searcher) searchable(text string) string {
	if s.how.ignoresCase() {
		s.scratch = UpperInvariant.Append(s.scratch[:0], text)
		text = wtf8.View(s.scratch)
	}
	if s.halves {
		return wtf8.Separate(text)
	}
	return text
}

// Index returns the index of the first match in text, or -1.
func (s *Searcher) Index(text string) int {
	if s.needsFolding(text) {
		return UnitIndex(text, s.foldedText.index(s.foldedNeedle.text))
	}
	text = s.searchable(text)
	return UnitIndex(text, Find(text, s.needle))
}

// LastIndex returns the index of the last match in text, or -1.
func (s *Searcher) LastIndex(text string) int {
	if s.needsFolding(text) {
		return UnitIndex(text, s.foldedText.lastIndex(s.foldedNeedle.text))
	}
	text = s.searchable(text)
	return UnitIndex(text, strings.LastIndex(text, s.needle))
}

// HasPrefix reports whether text starts with a match.
func (s *Searcher) HasPrefix(text string) bool {
	// A plain start decides, if it goes on far enough to show that no accent follows.
	end := min(len(text), len(s.needle)+1)
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	if head := text[:end]; wtf8.IsASCII(head) || !s.how.ignoresCase() && plainLetters(head) {
		text = head
	}
	if s.needsFolding(text) {
		return s.foldedText.holdsAt(0, s.foldedNeedle.text)
	}
	return strings.HasPrefix(s.searchable(text), s.needle)
}

// HasSuffix reports whether text ends with a match.
func (s *Searcher) HasSuffix(text string) bool {
	start := max(0, len(text)-len(s.needle))
	for start > 0 && start < len(text) && !utf8.RuneStart(text[start]) {
		start--
	}
	if tail := text[start:]; wtf8.IsASCII(tail) || s.plain && !s.how.ignoresCase() && plainLetters(tail) {
		text = tail
	}
	if s.needsFolding(text) {
		return s.foldedText.holdsAt(len(s.foldedText.text)-len(s.foldedNeedle.text), s.foldedNeedle.text)
	}
	return strings.HasSuffix(s.searchable(text), s.needle)
}

// UnitIndex turns a byte offset in s into an index, and keeps -1.
func UnitIndex(s string, offset int) int {
	if offset <= 0 {
		return offset
	}
	return wtf8.Len(s[:offset])
}

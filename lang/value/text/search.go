package text

import (
	"strings"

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
	s.how, s.needle = how, needle
	s.plain = ascii || plain(needle)
	if s.halves = !ascii && wtf8.HasHalf(needle); s.halves {
		s.needle = wtf8.Separate(needle)
	}
	if how.ignoresCase() {
		s.capital = UpperInvariant.Append(s.capital[:0], needle)
		if s.needle = wtf8.View(s.capital); s.halves {
			s.needle = wtf8.Separate(s.needle)
		}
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
	s.foldedNeedle.fold(s.needle, s.how.ignoresCase())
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
		return s.scanFolded(text, 0, 1)
	}
	text = s.searchable(text)
	return UnitIndex(text, strings.Index(text, s.needle))
}

// LastIndex returns the index of the last match in text, or -1.
func (s *Searcher) LastIndex(text string) int {
	if s.needsFolding(text) {
		return s.scanFolded(text, len(s.foldedText.text)-len(s.foldedNeedle.text), -1)
	}
	text = s.searchable(text)
	return UnitIndex(text, strings.LastIndex(text, s.needle))
}

func (s *Searcher) scanFolded(text string, at, step int) int {
	for ; 0 <= at && at <= len(s.foldedText.text); at += step {
		if s.foldedText.holdsAt(at, s.foldedNeedle.text) {
			return UnitIndex(text, int(s.foldedText.origins[at]))
		}
	}
	return -1
}

// HasPrefix reports whether text starts with a match.
func (s *Searcher) HasPrefix(text string) bool {
	// An ASCII start decides, if the byte after it is no accent.
	if head := text[:min(len(text), len(s.needle)+1)]; wtf8.IsASCII(head) {
		text = head
	}
	if s.needsFolding(text) {
		return s.foldedText.holdsAt(0, s.foldedNeedle.text)
	}
	return strings.HasPrefix(s.searchable(text), s.needle)
}

// HasSuffix reports whether text ends with a match.
func (s *Searcher) HasSuffix(text string) bool {
	if tail := text[max(0, len(text)-len(s.needle)):]; wtf8.IsASCII(tail) {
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

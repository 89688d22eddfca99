package text

import (
	"bytes"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/runtime/format/delimited"
	"github.com/usql/usql/runtime/vector"
)

// padding is the capacity that a text has after its end, for loads of whole blocks.
const padding = 2 * block

// scanner finds where the fields and rows of a text end. It starts from
// bitmaps of the bytes that may be special, and each rule of the dialect is a
// pass that refines them. Every position counts from the start of the buffer.
type scanner struct {
	dialect *delimited.Dialect
	text    []byte // starts with a row at start, which is at least a block in
	start   int
	memory  []uint64

	ends       bitmap // the first byte of each delimiter and row end
	separators bitmap // all their bytes
	rowEnds    bitmap
	quotes     bitmap
	high       bitmap // bytes over 127
	escapes    bitmap // escape characters and doubled quotes, if hasEscapes
	unusual    bitmap // what keeps a string from being plain ASCII as it stands, if markedUnusual

	hasQuotes, hasHigh, hasEscapes bool
	markedUnusual, endsInQuotes    bool
	// badQuotes are the places of text after a closing quote, and the end of
	// the text if a quote is still open there.
	badQuotes []uint32
}

const bitmapCount = 7

// bitmapWords returns the memory that a scanner needs for a text of this size.
func bitmapWords(size int) int { return bitmapCount * (size/block + 2) }

// load classifies text[start:], where start is the start of a block.
func (s *scanner) load(text []byte, start int) {
	s.text, s.start, s.hasQuotes, s.hasHigh = text, start, false, false
	words := bitmapWords(len(text)) / bitmapCount
	maps := [bitmapCount]*bitmap{&s.ends, &s.separators, &s.rowEnds, &s.quotes, &s.high, &s.escapes, &s.unusual}
	if len(s.memory) < len(maps)*words {
		s.memory = make([]uint64, len(maps)*words)
	}
	for i, b := range maps {
		*b = s.memory[i*words:][:words]
	}
	clear(text[len(text) : len(text)+padding])
	s.classify(start, words*block)
	for _, b := range maps {
		(*b)[words-2] &= 1<<(len(text)%block) - 1
		(*b)[words-1] = 0
	}
}

// prepend puts more text before what is loaded.
func (s *scanner) prepend(more []byte) {
	end := s.start
	s.start -= len(more)
	copy(s.text[s.start:], more)
	clear(s.text[s.start&^(block-1) : s.start])
	s.classify(s.start, end)
}

// classify marks the first byte of the delimiter in ends, CR in separators and
// LF in rowEnds. The first byte of a custom row delimiter stands for both.
func (s *scanner) classify(from, to int) {
	wanted := [4]byte{s.dialect.Delimiter[0], '\r', '\n', '"'}
	if custom := s.dialect.RowDelimiter; custom != "" {
		wanted[1], wanted[2] = custom[0], custom[0]
	}
	maps := classes{s.ends, s.separators, s.rowEnds, s.quotes, s.high}
	saw := classify(&maps, s.text[:cap(s.text)], &wanted, from/block, to/block)
	for _, b := range maps {
		b[from/block] &^= 1<<(from%block) - 1
	}
	s.hasQuotes = s.hasQuotes || s.dialect.Quoting && saw&sawLastWanted != 0
	s.hasHigh = s.hasHigh || saw&sawHigh != 0
}

// scan applies the dialect. It returns the end of the last whole row, and the
// number of lines before that. The end of a final text also ends a row.
func (s *scanner) scan(final bool) (cut int, lines int64) {
	s.hasEscapes, s.markedUnusual, s.endsInQuotes, s.badQuotes = false, false, false, s.badQuotes[:0]
	if s.dialect.Escape != "" {
		s.applyEscapes()
	}
	counted := s.dialect.RowDelimiter == "" && !s.hasEscapes
	if s.dialect.RowDelimiter == "" {
		lines = s.findLineEnds()
	} else {
		s.findRowDelimiters()
	}
	if len(s.dialect.Delimiter) > 1 {
		s.confirmDelimiters()
	}
	if final {
		s.ends.set(len(s.text))
	}
	if s.hasQuotes {
		s.applyQuotes()
	}
	if final {
		s.ends.set(len(s.text))
		s.rowEnds.set(len(s.text))
		return len(s.text), 0
	}
	if cut = s.lastRowStart(); counted {
		return cut, lines - s.countLines(s.text[cut:])
	}
	return cut, s.countLines(s.text[s.start:cut])
}

// applyEscapes turns what follows each escape character into data.
func (s *scanner) applyEscapes() {
	escape := []byte(s.dialect.Escape)
	for at := s.start; ; {
		i := bytes.Index(s.text[at:], escape)
		if i < 0 {
			return
		}
		s.startEscapes()
		s.escapes.set(at + i)
		at += i + len(escape)
		for end := at + s.escapedSize(s.text[at:]); at < end; at++ {
			s.ends.unset(at)
			s.separators.unset(at)
			s.rowEnds.unset(at)
		}
	}
}

func (s *scanner) startEscapes() {
	if !s.hasEscapes {
		clear(s.escapes[s.start/block:])
		s.hasEscapes = true
	}
}

// escapedSize returns how much of text an escape character before it applies to.
func (s *scanner) escapedSize(text []byte) int {
	if custom := s.dialect.RowDelimiter; custom != "" && hasPrefix(text, custom) {
		return len(custom)
	} else if hasPrefix(text, `"`) && s.dialect.Escape != `"` {
		return 0
	}
	_, size := utf8.DecodeRune(text)
	return size
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// findLineEnds makes a row end of each CR LF, CR and LF, and returns their number.
func (s *scanner) findLineEnds() int64 {
	ends := s.ends[s.start/block:]
	separators, rowEnds := s.separators[s.start/block:][:len(ends)], s.rowEnds[s.start/block:][:len(ends)]
	i, count, afterCR := findManyLineEnds(ends, separators, rowEnds)
	for ; i < len(ends); i++ {
		delimiters, cr, lf := ends[i], separators[i], rowEnds[i]
		lineEnds := cr | lf&^(cr<<1|afterCR)
		ends[i], separators[i], rowEnds[i] = delimiters&^lf|lineEnds, delimiters|cr|lf, lineEnds
		count, afterCR = count+bits.OnesCount64(lineEnds), cr>>63
	}
	return int64(count)
}

// findRowDelimiters makes a row end of each custom row delimiter, from left to right.
func (s *scanner) findRowDelimiters() {
	custom := s.dialect.RowDelimiter
	for at := s.rowEnds.next(s.start); len(custom) > 1 && at < len(s.text); at = s.rowEnds.next(at + 1) {
		if !hasPrefix(s.text[at:], custom) {
			s.rowEnds.unset(at)
			s.separators.unset(at)
			continue
		}
		for i := at + 1; i < at+len(custom); i++ {
			s.ends.unset(i)
			s.rowEnds.unset(i)
			s.separators.set(i)
		}
	}
	for i := s.start / block; i < len(s.ends); i++ {
		s.ends[i] |= s.rowEnds[i]
		s.separators[i] |= s.ends[i]
	}
}

// confirmDelimiters checks the other bytes of a delimiter that has several.
func (s *scanner) confirmDelimiters() {
	delimiter := s.dialect.Delimiter
	for i := s.start / block; i < len(s.ends); i++ {
		for word := s.ends[i] &^ s.rowEnds[i]; word != 0; word &= word - 1 {
			if at := i*block + bits.TrailingZeros64(word); hasPrefix(s.text[at:], delimiter) {
				s.separators.set(at + len(delimiter) - 1)
			} else {
				s.ends.unset(at)
				s.separators.unset(at)
			}
		}
	}
}

// quoteState is what a word of the bitmaps leaves to the next.
type quoteState struct {
	open       uint64 // all ones or all zeros
	afterClose uint64
}

// applyQuotes turns what lies between quotes into data.
func (s *scanner) applyQuotes() {
	first := s.start / block
	s.startEscapes()
	state := s.applyAnyQuotes(first, first+1, quoteState{}, 1<<(s.start%block))
	rest := s.applyTidyQuotes(first+1, &state)
	state = s.applyAnyQuotes(rest, len(s.quotes), state, s.separators[rest-1]>>63)
	if s.endsInQuotes = state.open != 0; s.endsInQuotes {
		s.badQuotes = append(s.badQuotes, uint32(len(s.text)))
	}
}

func (s *scanner) applyAnyQuotes(first, end int, state quoteState, afterSeparator uint64) quoteState {
	quotes := s.quotes[first:end]
	ends, separators := s.ends[first:][:len(quotes)], s.separators[first:][:len(quotes)]
	rowEnds, escapes := s.rowEnds[first:][:len(quotes)], s.escapes[first:][:len(quotes)]
	open, afterClose := state.open, state.afterClose
	for i, q := range quotes {
		quoted := prefixXOR(q) ^ open // from an opening quote up to its closing one
		mayOpen := separators[i]<<1 | afterSeparator | afterClose
		for {
			// The first quote that would open in the middle of a field is data.
			stray := q & quoted &^ (mayOpen | q&^quoted<<1)
			if stray == 0 {
				break
			}
			stray &= -stray
			q, quoted = q^stray, quoted^-stray
		}
		closes := q &^ quoted
		following := closes<<1 | afterClose
		for bad := following &^ (q | ends[i]); bad != 0; bad &= bad - 1 {
			s.badQuotes = append(s.badQuotes, uint32((first+i)*block+bits.TrailingZeros64(bad)))
		}
		escapes[i] |= following & q
		ends[i] &^= quoted
		rowEnds[i] &^= quoted
		open, afterClose, afterSeparator = uint64(int64(quoted)>>63), closes>>63, separators[i]>>63
	}
	return quoteState{open, afterClose}
}

// prefixXOR sets each bit to the parity of the bits up to it.
func prefixXOR(w uint64) uint64 {
	w ^= w << 1
	w ^= w << 2
	w ^= w << 4
	w ^= w << 8
	w ^= w << 16
	return w ^ w<<32
}

// anyUnusual is one test that clears most string columns.
func (s *scanner) anyUnusual(fields []vector.Span) bool {
	if !s.hasQuotes && !s.hasHigh && !s.hasEscapes {
		return false
	}
	if !s.markedUnusual {
		s.markUnusual()
	}
	return s.unusual.anyIn(fields)
}

func (s *scanner) markUnusual() {
	s.markedUnusual = true
	quotes, escapes := s.high, s.high
	if s.hasQuotes {
		quotes = s.quotes
	}
	if s.hasEscapes {
		escapes = s.escapes
	}
	unusual := s.unusual[s.start/block:]
	high := s.high[s.start/block:][:len(unusual)]
	quotes, escapes = quotes[s.start/block:][:len(unusual)], escapes[s.start/block:][:len(unusual)]
	for i := range unusual {
		unusual[i] = high[i] | quotes[i] | escapes[i]
	}
}

// lastRowStart returns the start of the row that the text does not finish.
func (s *scanner) lastRowStart() int {
	if end := len(s.text) - 1; s.dialect.RowDelimiter == "" && end >= s.start && s.text[end] == '\r' {
		s.rowEnds.unset(end) // an LF may follow
	}
	if end := s.rowEnds.last(s.start / block); end >= 0 {
		return int(s.nextRowStart(uint32(end)))
	}
	return s.start
}

// nextRowStart returns the position after the row end at end.
func (s *scanner) nextRowStart(end uint32) uint32 {
	return afterRowEnd(s.text, end, uint32(len(s.dialect.RowDelimiter)))
}

// afterRowEnd is nextRowStart for a loop that holds the text, and the size of a custom row delimiter, in registers.
func afterRowEnd(text []byte, end, custom uint32) uint32 {
	if custom > 0 {
		return end + custom
	} else if string(text[uint(end):uint(end)+2:uint(end)+2]) == "\r\n" {
		return end + 2
	}
	return end + 1
}

// countLines counts the line ends in text as an editor shows them. A custom
// row delimiter counts too, so that a file without line ends has line numbers.
func (s *scanner) countLines(text []byte) int64 {
	count := func(end string) int64 { return int64(bytes.Count(text, []byte(end))) }
	custom := s.dialect.RowDelimiter
	switch {
	case strings.Contains(custom, "\n"):
		return count("\n")
	case custom != "":
		return count("\n") + count(custom)
	case bytes.IndexByte(text, '\r') < 0:
		return count("\n")
	}
	return count("\n") + count("\r") - count("\r\n")
}

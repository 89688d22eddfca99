//go:build !purego

package text

// findManyLineEnds does findLineEnds' work on the first words, and returns how many.
func findManyLineEnds(ends, separators, rowEnds bitmap) (done, lines int, afterCR uint64) {
	switch done = len(ends) &^ 7; {
	case done == 0 || !hasAVX2:
		return 0, 0, 0
	case hasAVX512:
		lines, afterCR = findLineEndsAVX512(&ends[0], &separators[:done][0], &rowEnds[:done][0], done)
	default:
		lines, afterCR = findLineEndsAVX2(&ends[0], &separators[:done][0], &rowEnds[:done][0], done)
	}
	return done, lines, afterCR
}

// applyTidyQuotes does applyQuotes' work from a word after the first, while
// every quote is where it should be. It returns the word at which it stops.
func (s *scanner) applyTidyQuotes(from int, state *quoteState) int {
	count := (len(s.quotes) - from) &^ 7
	if count == 0 || !hasAVX2 {
		return from
	}
	maps := [5]*uint64{&s.quotes[from], &s.separators[from], &s.ends[from], &s.rowEnds[from], &s.escapes[from]}
	if hasAVX512 {
		return from + applyQuotesAVX512(&maps, count, state)
	}
	return from + applyQuotesAVX2(&maps, count, state)
}

// validBlocks returns the end of the whole blocks from the text's start on if they have no fault as UTF-8, and else the start.
// It leaves a text with few bytes over 127 to the caller, which skips to them.
func (s *scanner) validBlocks() int {
	blocks := (len(s.text) - s.start) / block
	if blocks == 0 || !hasAVX2 || s.high[s.start/block:].looksSparse() {
		return s.start
	}
	isUTF8 := isUTF8AVX2
	if hasAVX512 {
		isUTF8 = isUTF8AVX512
	}
	if clear(s.text[s.start-3 : s.start]); !isUTF8(&s.text[s.start], blocks) {
		return s.start
	}
	return s.start + blocks*block
}

//go:noescape
func findLineEndsAVX512(ends, separators, rowEnds *uint64, count int) (lines int, afterCR uint64)

//go:noescape
func applyQuotesAVX512(maps *[5]*uint64, count int, state *quoteState) (done int)

//go:noescape
func isUTF8AVX512(text *byte, blocks int) bool

//go:noescape
func findLineEndsAVX2(ends, separators, rowEnds *uint64, count int) (lines int, afterCR uint64)

//go:noescape
func applyQuotesAVX2(maps *[5]*uint64, count int, state *quoteState) (done int)

//go:noescape
func isUTF8AVX2(text *byte, blocks int) bool

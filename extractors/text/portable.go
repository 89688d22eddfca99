//go:build !amd64 || purego

package text

import (
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func classify(maps *classes, text []byte, wanted *[4]byte, first, end int) int {
	return classifyPortable(maps, text, wanted, first, end)
}

func listPositions(list []uint32, words []uint64, base uint32, _ int) int {
	return listPositionsPortable(list, words, base)
}

func scanNumbers(numbers []shortNumber, _ []byte, _ []vector.Span) { skipNumbers(numbers) }

func findManyLineEnds(_, _, _ bitmap) (done, lines int, afterCR uint64) { return 0, 0, 0 }

func (s *scanner) applyTidyQuotes(from int, _ *quoteState) int { return from }

func (s *scanner) validBlocks() int { return s.start }

func scanDates([]value.DateTime, []byte, []vector.Span) (done int) { return 0 }

//go:build !purego

package text

import (
	"sync"

	"github.com/usql/usql/runtime/vector"
)

// numberTables are the masks and shuffles of scanNumbersAVX2.
type numberTables struct {
	keepLast    [32]byte     // from n on: a mask of the last n bytes
	closeUpByte [16][16]byte // for a position: moves the bytes before it up by one; none for the last
}

var tables = sync.OnceValue(func() *numberTables {
	var t numberTables
	for i := range 16 {
		t.keepLast[16+i] = 0xFF
		for at := range 16 {
			if t.closeUpByte[at][i] = byte(i); i <= at && at < 15 {
				t.closeUpByte[at][i]--
			}
		}
	}
	return &t
})

// scanNumbers reads each field that is a short number, without a branch. The
// fields lie at least 16 bytes into text, and have a byte after them.
func scanNumbers(numbers []shortNumber, text []byte, fields []vector.Span) {
	if !hasAVX2 || len(fields) == 0 {
		skipNumbers(numbers)
		return
	}
	scanNumbersAVX2(&numbers[:len(fields)][0], &text[0], &fields[0], len(fields), tables())
}

//go:noescape
func scanNumbersAVX2(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *numberTables)

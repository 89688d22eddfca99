//go:build !purego

package text

import "github.com/usql/usql/runtime/vector"

// laneTables tell the kernels about each of the 16 bytes that end a field.
type laneTables struct {
	length  [16]byte // of a field that starts here
	scale   [16]byte // of a number with its point here
	signed  [16]byte // length, where a digit can follow
	closeUp [16]byte // the byte before
	stay    [16]byte // the byte itself
}

var lanes = laneTables{
	length:  [16]byte{16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1},
	scale:   [16]byte{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0},
	signed:  [16]byte{16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 0},
	closeUp: [16]byte{0x80, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14},
	stay:    [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
}

// scanNumbers reads each field that is a short number, without a branch. The
// fields lie at least 16 bytes into text, and have a byte after them.
func scanNumbers(numbers []shortNumber, text []byte, fields []vector.Span) {
	if many := len(fields) &^ 7; many > 0 && hasAVX512 {
		scanNumbersAVX512(&numbers[:many][0], &text[0], &fields[0], many, &lanes)
		numbers, fields = numbers[many:], fields[many:]
	}
	if many := len(fields) &^ 3; many > 0 && hasAVX2 {
		scanNumbersAVX2(&numbers[:many][0], &text[0], &fields[0], many, &lanes)
		numbers = numbers[many:]
	}
	skipNumbers(numbers)
}

//go:noescape
func scanNumbersAVX2(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *laneTables)

//go:noescape
func scanNumbersAVX512(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *laneTables)

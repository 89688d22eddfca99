//go:build !purego

package text

import (
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// monthTables tell the kernels about each month, from 1. They leave leap days to the full parser.
type monthTables struct{ lengths, sinceMarch [16]uint32 }

var months = monthTables{
	lengths:    [16]uint32{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31},
	sinceMarch: [16]uint32{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275},
}

// scanDates reads the first fields, and returns how many. One that is neither like
// 2021-03-04 nor 2021-03-04T05:06:07 gives notPlainDate. The text has padding after them.
func scanDates(dates []value.DateTime, text []byte, fields []vector.Span) (done int) {
	switch done = len(fields) &^ 7; {
	case done == 0 || !hasAVX2:
		return 0
	case hasAVX512:
		scanDatesAVX512(&dates[:done][0], &text[0], &fields[0], done, &months)
	default:
		scanDatesAVX2(&dates[:done][0], &text[0], &fields[0], done, &months)
	}
	return done
}

//go:noescape
func scanDatesAVX2(dates *value.DateTime, text *byte, fields *vector.Span, count int, months *monthTables)

//go:noescape
func scanDatesAVX512(dates *value.DateTime, text *byte, fields *vector.Span, count int, months *monthTables)

package json

import "github.com/usql/usql/runtime/format"

// Brackets says what Enclose does.
func (o *outputter) Brackets() format.Brackets {
	return format.Brackets{Open: "[", Close: o.end, Empty: o.empty}
}

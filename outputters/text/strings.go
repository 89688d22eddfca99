package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// formatStrings copies a column's strings as they are, and then looks at them
// all at once for what needs care. It does not try that after a strip that did.
func (e *encoder) formatStrings(c int, v *vector.Vector, rows []int32, ends []int) {
	column, start := &e.columns[c], len(e.cells)
	if !e.careful[c] && e.Escape == "" {
		var quotes int
		e.cells, quotes = e.copyStrings(e.cells, column, v, rows, ends)
		cells := e.cells[start:]
		if (!e.Quoting || bytes.Count(cells, []byte{'"'}) == quotes) && (v.ASCII || !wtf8.HasHalf(wtf8.View(cells))) {
			return
		}
	}
	changed := false
	e.cells = formatTexts(e.cells[:start], column, v, rows, ends, func(dst []byte, s string) []byte {
		plain := len(dst) + len(s) + len(`""`)
		dst = e.appendText(dst, s, e.Quoting)
		changed = changed || len(dst) > plain
		return dst
	})
	e.careful[c] = changed
}

// copyStrings is a formatter that also returns the number of quotes that it has added.
func (o *outputter) copyStrings(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int) (_ []byte, quotes int) {
	spans, nulls, text, quote := v.Spans(), v.Nulls, v.Bytes, 0
	if o.Quoting {
		quote = 1
	}
	ends = ends[:len(rows)]
	room, at, end := len(rows)*(len(`""`)+len(c.null)), len(cells), c.end
	for _, row := range rows {
		if nulls == nil || !nulls[row] {
			room, quotes = room+int(spans[row].Len), quotes+2*quote
		}
	}
	cells = reserve(cells, room)[:at+room]
	for i, row := range rows {
		if nulls != nil && nulls[row] {
			at += copy(cells[at:], c.null)
			ends[i] = at
			continue
		}
		from, size := int(spans[row].Offset), int(spans[row].Len)
		cells[at] = '"' // without quoting, both quotes are overwritten
		if at += quote; size <= wide && from+wide <= len(text) {
			moveWide(cells, at, text, from)
		} else {
			copy(cells[at:], text[from:from+size])
		}
		cells[at+size] = '"'
		if at += size + quote; len(end) == 1 {
			cells[at] = end[0]
		} else {
			copy(cells[at:], end)
		}
		at += len(end)
		ends[i] = at
	}
	return cells[:at], quotes
}

// formatTexts is formatEach for strings and byte arrays.
func formatTexts(cells []byte, c *column, v *vector.Vector, rows []int32, ends []int, add func([]byte, string) []byte) []byte {
	spans := v.Spans()
	for i, row := range rows {
		if v.IsNull(row) {
			cells = appendShort(cells, c.null)
		} else {
			cells = appendShort(add(cells, spans[row].In(v.Bytes)), c.end)
		}
		ends[i] = len(cells)
	}
	return cells
}

// appendText appends s with escapes, in quotes or not, and with U+FFFD for half of a surrogate pair.
func (o *outputter) appendText(dst []byte, s string, quoted bool) []byte {
	s = wtf8.ToValid(s)
	if !quoted {
		return o.appendEscaped(dst, s, false)
	}
	if dst = append(dst, '"'); o.Escape == "" {
		return append(appendDoublingQuotes(dst, s), '"')
	}
	for i := strings.IndexByte(s, '"'); i >= 0; i = strings.IndexByte(s, '"') {
		dst, s = append(o.appendEscaped(dst, s[:i], true), '"', '"'), s[i+1:]
	}
	return append(o.appendEscaped(dst, s, true), '"')
}

// appendDoublingQuotes copies eight bytes at a time, and starts again after each quote.
func appendDoublingQuotes(dst []byte, s string) []byte {
	const ones = 0x0101010101010101
	for len(s) >= 8 {
		w := binary.LittleEndian.Uint64([]byte(s[:8]))
		dst, w = binary.LittleEndian.AppendUint64(dst, w), w^'"'*ones
		if quotes := (w - ones) &^ w & (0x80 * ones); quotes == 0 {
			s = s[8:]
		} else {
			n := bits.TrailingZeros64(quotes)/8 + 1
			dst, s = append(dst[:len(dst)-8+n], '"'), s[n:]
		}
	}
	for i := range len(s) {
		if dst = append(dst, s[i]); s[i] == '"' {
			dst = append(dst, '"')
		}
	}
	return dst
}

func (o *outputter) appendEscaped(dst []byte, s string, quoted bool) []byte {
	if o.Escape == "" {
		return append(dst, s...)
	}
	done := 0
	for i := 0; i < len(s); i++ {
		if b := s[i]; b > '\r' && b != o.Escape[0] && b != o.Delimiter[0] && b != o.rowEnd[0] {
			continue
		}
		if escaped, size := o.escapeFor(s[i:], quoted); size > 0 {
			dst = append(append(append(dst, s[done:i]...), o.Escape...), escaped...)
			done = i + size
			i = done - 1
		}
	}
	return append(dst, s[done:]...)
}

// escapeFor returns what follows the escape character in place of the first size bytes of s.
func (o *outputter) escapeFor(s string, quoted bool) (escaped string, size int) {
	switch {
	case s[0] == '\n':
		return "n", 1
	case s[0] == '\r':
		return "r", 1
	case strings.HasPrefix(s, o.Escape):
		escaped = o.Escape
	case strings.HasPrefix(s, o.rowEnd):
		escaped = o.rowEnd
	case !quoted && strings.HasPrefix(s, o.Delimiter):
		escaped = o.Delimiter
	}
	return escaped, len(escaped)
}

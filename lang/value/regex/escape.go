package regex

import (
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/usql/usql/lang/value/wtf8"
)

// AppendEscaped appends a pattern that matches s. The library's own Escape
// spells spaces and control characters differently from .NET.
func AppendEscaped(dst []byte, s string) []byte {
	const special, escaped = "\t\n\f\r #$()*+.?[\\^{|", `tnfr #$()*+.?[\^{|`
	for i := range len(s) {
		if at := strings.IndexByte(special, s[i]); at >= 0 {
			dst = append(dst, '\\', escaped[at])
		} else {
			dst = append(dst, s[i])
		}
	}
	return dst
}

// AppendUnescaped appends s with its character escapes replaced.
func AppendUnescaped(dst []byte, s string) ([]byte, error) {
	for s != "" {
		// The library would lose a \u that is half of a pair, so read those here.
		end := nextUnitEscape(s)
		part, err := regexp2.Unescape(s[:end])
		if err != nil {
			return nil, withoutPattern(err)
		}
		if dst, s = wtf8.Append(dst, part), s[end:]; s != "" {
			unit, _ := unitEscape(s)
			dst, s = wtf8.AppendUnit(dst, unit), s[len(`\u0000`):]
		}
	}
	return dst, nil
}

func nextUnitEscape(s string) int {
	for i := 0; i < len(s); i++ {
		if _, ok := unitEscape(s[i:]); ok {
			return i
		}
		if s[i] == '\\' {
			i++
		}
	}
	return len(s)
}

func unitEscape(s string) (uint16, bool) {
	if len(s) < len(`\u0000`) || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return uint16(unit), err == nil
}

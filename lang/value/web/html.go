package web

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// entityList has the entities of HTML 4 and &apos;, as "name code" lines.
// Go's html package knows those of HTML 5, which .NET leaves as they are.
//
//go:embed entities.txt
var entityList string

var entities = sync.OnceValue(func() map[string]rune {
	byName := map[string]rune{}
	for line := range strings.Lines(entityList) {
		name, code, _ := strings.Cut(strings.TrimSpace(line), " ")
		byName[name], _ = numberedEntity(code)
	}
	return byName
})

func markupEntity(r rune) string {
	switch r {
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	case '&':
		return "&amp;"
	case '"':
		return "&quot;"
	case '\'':
		return "&#39;"
	}
	return ""
}

// AppendHTMLEncoded is HtmlEncode, which also numbers U+00A0 to U+00FF and
// the characters of two units.
func AppendHTMLEncoded(dst []byte, s string) []byte {
	for _, r := range wtf8.ToValid(s) {
		switch entity := markupEntity(r); {
		case entity != "":
			dst = append(dst, entity...)
		case 0xA0 <= r && r <= 0xFF || r > 0xFFFF:
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// AppendAttributeEncoded is HtmlAttributeEncode.
func AppendAttributeEncoded(dst []byte, s string) []byte {
	for i := range len(s) {
		if entity := markupEntity(rune(s[i])); entity != "" && s[i] != '>' {
			dst = append(dst, entity...)
		} else {
			dst = append(dst, s[i])
		}
	}
	return dst
}

// AppendHTMLDecoded is HtmlDecode. What is no entity stays as it is.
func AppendHTMLDecoded(dst []byte, s string) []byte {
	for i := strings.IndexByte(s, '&'); i >= 0; i = strings.IndexByte(s, '&') {
		dst, s = append(dst, s[:i]...), s[i+1:]
		if end := strings.IndexAny(s, ";&"); end > 0 && s[end] == ';' {
			if r, ok := entity(s[:end]); ok {
				dst, s = utf8.AppendRune(dst, r), s[end+1:]
				continue
			}
		}
		dst = append(dst, '&')
	}
	return append(dst, s...)
}

func entity(name string) (rune, bool) {
	if number, ok := strings.CutPrefix(name, "#"); ok {
		return numberedEntity(number)
	}
	r, ok := entities()[name]
	return r, ok
}

func numberedEntity(number string) (rune, bool) {
	base := 10
	if number != "" && number[0]|0x20 == 'x' {
		number, base = number[1:], 16
	} else {
		number = strings.TrimPrefix(strings.TrimSpace(number), "+")
	}
	code, err := strconv.ParseUint(number, base, 31)
	return rune(code), err == nil && code <= utf8.MaxRune && !utf16.IsSurrogate(rune(code))
}

// AppendJavaScriptEncoded is JavaScriptStringEncode.
func AppendJavaScriptEncoded(dst []byte, s string) []byte {
	for s != "" {
		r, size := wtf8.Decode(s)
		if i := strings.IndexByte("\b\t\n\f\r\"\\", s[0]); i >= 0 {
			dst = append(dst, '\\', `btnfr"\`[i])
		} else if r < ' ' || strings.ContainsRune("'<>&\u0085\u2028\u2029", r) {
			dst = fmt.Appendf(dst, `\u%04x`, r)
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
)

func (s *scanner) stringLiteral() error {
	start, verbatim := s.offset, s.byteAt(0) == '@'
	s.offset += strings.IndexByte(s.rest(), '"') + 1
	return s.stringText(start, verbatim, false)
}

func (s *scanner) template() error {
	start, prefix := s.offset, strings.IndexByte(s.rest(), '"')
	s.offset += prefix + 1
	return s.stringText(start, prefix == len("$@"), true)
}

func (s *scanner) endsHole() bool {
	return len(s.open) > 0 && s.open[len(s.open)-1].hole &&
		(s.byteAt(0) == '}' || s.byteAt(0) == ':' && s.byteAt(1) != ':')
}

func (s *scanner) templateRest() error {
	start, hole := s.offset, s.open[len(s.open)-1]
	length := strings.IndexAny(s.rest(), "}\"\r\n")
	if length < 0 || s.byteAt(length) != '}' {
		return s.unclosed()
	}
	s.offset += length + 1
	s.open = s.open[:len(s.open)-1]
	return s.stringText(start, hole.verbatim, true)
}

// stringText scans past the closing quote, or past the { that opens a hole.
func (s *scanner) stringText(start int, verbatim, template bool) error {
	for s.rest() != "" && (verbatim || !s.atLineEnd()) {
		c := s.byteAt(0)
		s.offset++
		doubled := s.byteAt(0) == c
		switch {
		case c == '\\' && !verbatim && !s.atLineEnd(),
			c == '"' && verbatim && doubled,
			(c == '{' || c == '}') && template && doubled:
			s.offset++
		case c == '"':
			return s.checkEncoding(start)
		case c == '}' && template:
			return s.errorf(s.offset-1, 1, "this } closes nothing").WithFix("write }} for a brace in an interpolated string")
		case c == '{' && template:
			if err := s.checkEncoding(start); err != nil {
				return err
			}
			return s.push(bracket{closer: '}', offset: s.offset - 1, hole: true, verbatim: verbatim})
		}
	}
	text := s.source.Text[start:s.offset]
	err := s.errorf(start, lineLength(text), "this string has no closing quote")
	if !verbatim && strings.Contains(text, `\"`) {
		return err.WithFix(`\" is a quote inside the string; for a final backslash write \\", or use @"..."`)
	}
	return err.WithFix(`end it with a double quote (") on the same line`)
}

func (s *scanner) charLiteral() error {
	start := s.offset
	for s.offset++; s.byteAt(0) != '\''; s.offset++ {
		if s.byteAt(0) == '\\' {
			s.offset++
		}
		if s.atLineEnd() {
			return s.errorf(start, s.offset-start, "this character has no closing quote").
				WithFix(`write a character as 'c', a backslash as '\\', and text as "text"`)
		}
	}
	s.offset++
	return s.checkEncoding(start)
}

// unescape returns the value of the text of a literal, which lies at a span.
func unescape(at diag.Span, verbatim, template bool) (string, *diag.Diagnostic) {
	text := at.Text()
	if !template && !strings.ContainsAny(text, `\"`) {
		return text, nil
	}
	value := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !verbatim:
			r, length := escape(text[i:])
			if length == 0 {
				_, size := utf8.DecodeRuneInString(text[i+1:])
				at.Start, at.End = at.Start+i, at.Start+i+1+size
				return "", diag.Errorf(at, "%s is not an escape sequence", at.Text()).
					WithFix(`write \\ for a backslash, or put @ before the string: @"C:\data"`)
			}
			value = appendWTF8(value, r)
			i += length - 1
		case c == '"' && verbatim, (c == '{' || c == '}') && template:
			value = append(value, c)
			i++
		default:
			value = append(value, c)
		}
	}
	return string(value), nil
}

// escape reads the escape sequence that starts text. Its length is 0 if there is none.
func escape(text string) (r rune, length int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`'"\0abfnrtv`, text[1]); i >= 0 {
		return rune("'\"\\\x00\a\b\f\n\r\t\v"[i]), 2
	}
	least, most := 1, 4
	switch text[1] {
	case 'x':
	case 'u':
		least = 4
	case 'U':
		least, most = 8, 8
	default:
		return 0, 0
	}
	digits := text[2:min(len(text), 2+most)]
	digits = strings.TrimSuffix(digits, strings.TrimLeft(digits, "0123456789abcdefABCDEF"))
	code, err := strconv.ParseInt(digits, 16, 32)
	if err != nil || len(digits) < least || code > utf8.MaxRune {
		return 0, 0
	}
	return rune(code), 2 + len(digits)
}

// appendWTF8 appends r, which may be half a surrogate pair, and joins two halves that meet.
func appendWTF8(text []byte, r rune) []byte {
	if utf8.ValidRune(r) {
		return utf8.AppendRune(text, r)
	}
	if n := len(text) - 3; r >= 0xDC00 && n >= 0 {
		if high := surrogate(string(text[n:])); high != 0 && high < 0xDC00 {
			return utf8.AppendRune(text[:n], 0x10000+(high-0xD800)<<10+(r-0xDC00))
		}
	}
	return append(text, 0xED, 0x80|byte(r>>6&0x3F), 0x80|byte(r&0x3F))
}

// surrogate returns the half of a pair that text is in WTF-8, or 0.
func surrogate(text string) rune {
	if len(text) != 3 || text[0] != 0xED || text[1] < 0xA0 {
		return 0
	}
	return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F)
}

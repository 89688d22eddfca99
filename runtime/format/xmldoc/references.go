package xmldoc

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// resolve appends to decoded, and returns, what text stands for. With spaces, its tabs and line ends become spaces.
func (r *Reader) resolve(text []byte, spaces bool) ([]byte, error) {
	out, start := r.decoded, len(r.decoded)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '&':
			character, size := reference(text[i:])
			if !IsCharacter(character) {
				return nil, r.invalid(text[i:], "write & as &amp;, and other characters as themselves or as &#160;; entities that a DTD declares are never expanded",
					"invalid character entity %s", excerpt(text[i:i+size]))
			}
			out, i = utf8.AppendRune(out, character), i+size-1
		case c >= ' ':
			out = append(out, c)
		case c == '\r' && i+1 < len(text) && text[i+1] == '\n':
		case spaces:
			out = append(out, ' ')
		case c == '\r':
			out = append(out, '\n')
		default:
			out = append(out, c)
		}
	}
	r.decoded = out
	return out[start:], nil
}

// reference returns the character of the reference that starts text, or 0, and its size.
// Like .NET it takes two references to the halves of a surrogate pair, as some programs write them.
func reference(text []byte) (character rune, size int) {
	character, size = singleReference(text)
	if utf16.IsSurrogate(character) && size < len(text) && text[size] == '&' {
		low, more := singleReference(text[size:])
		if whole := utf16.DecodeRune(character, low); whole != utf8.RuneError {
			return whole, size + more
		}
	}
	return character, size
}

func singleReference(text []byte) (character rune, size int) {
	if size = 1; len(text) > 1 && text[1] == '#' {
		size++
	}
	if size = nameEnd(text, size); size == len(text) || text[size] != ';' {
		return 0, size
	}
	name := text[1:size]
	switch string(name) {
	case "amp":
		character = '&'
	case "lt":
		character = '<'
	case "gt":
		character = '>'
	case "quot":
		character = '"'
	case "apos":
		character = '\''
	default:
		character = numbered(name)
	}
	return character, size + 1
}

// numbered returns the character of #65 or #x41, or 0.
func numbered(name []byte) rune {
	digits, isNumber := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, found := bytes.CutPrefix(digits, []byte("x")); found {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(string(digits), base, 21)
	if !isNumber || err != nil {
		return 0
	}
	return rune(n)
}

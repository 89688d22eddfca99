package xmldoc

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
)

// The functions that scan take text that starts with a token, and return its
// size. That is 0 if the text ends too soon to tell, and then nothing has changed.

const correctIt = "correct the XML there"

func (r *Reader) scan(text []byte) (token Token, size int, err error) {
	switch {
	case len(text) > 0 && text[0] != '<':
		size, err = r.scanText(text)
		return Text, size, err
	case len(text) < 2:
		return 0, 0, nil
	case text[1] == '/':
		size, err = r.scanEndTag(text)
		return EndTag, size, err
	case text[1] == '?':
		size, err = r.scanInstruction(text)
		return Instruction, size, err
	case text[1] != '!':
		size, err = r.scanStartTag(text)
		return StartTag, size, err
	case bytes.HasPrefix(text, []byte("<!--")):
		return Comment, r.scanBetween(text, len("<!--"), "-->"), nil
	case bytes.HasPrefix(text, []byte("<![CDATA[")):
		return CDATA, r.scanBetween(text, len("<![CDATA["), "]]>"), nil
	case len(text) < len("<![CDATA["):
		return 0, 0, nil
	case !startsName(text[2]):
		return 0, 0, r.invalid(text, correctIt, "%s is neither a comment nor a CDATA section", excerpt(text[:len("<![CDATA[")]))
	}
	return DTD, dtdSize(text), nil
}

// plainLength returns the length of text up to its first <, >, & or CR.
func plainLength(text []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(text); n += 8 {
		w := binary.LittleEndian.Uint64(text[n:])
		angle, ampersand, cr := (w|2*ones)^'>'*ones, w^'&'*ones, w^'\r'*ones
		if found := ((angle - ones) | (ampersand - ones) | (cr - ones)) &^ w & (0x80 * ones); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && text[n]|2 != '>' && text[n] != '&' && text[n] != '\r' {
		n++
	}
	return n
}

func (r *Reader) scanText(text []byte) (size int, err error) {
	plain := plainLength(text)
	if size = plain; plain == len(text) || text[plain] != '<' {
		if size = bytes.IndexByte(text, '<'); size < 0 && r.err != io.EOF {
			return 0, nil
		} else if size < 0 {
			size = len(text)
		}
	}
	if r.Text = text[:size]; r.Depth() == 0 && !isSpace(r.Text) {
		return 0, r.problem("check that this is XML, and remove the text", "invalid XML: text outside the root element: %s", excerpt(bytes.TrimSpace(r.Text)))
	} else if plain < size {
		r.decoded = r.decoded[:0]
		r.Text, err = r.resolve(r.Text, false)
	}
	return size, err
}

func isSpace(text []byte) bool { return skipSpace(text, 0) == len(text) }

func skipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// inName has a bit for each ASCII character that a name can have. Any other character is taken on trust.
var inName = [4]uint64{1<<'-' | 1<<'.' | (1<<10-1)<<'0' | 1<<':', (1<<26-1)<<('A'-64) | 1<<('_'-64) | (1<<26-1)<<('a'-64), 1<<64 - 1, 1<<64 - 1}

func startsName(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' || c >= 0x80 }

// nameEnd returns the end of the characters of a name from i on.
func nameEnd(text []byte, i int) int {
	for uint(i) < uint(len(text)) && inName[text[i]/64]>>(text[i]%64)&1 != 0 {
		i++
	}
	return i
}

func isName(name []byte) bool {
	return uint(len(name)-1) < maxName && (startsName(name[0]) || name[0] == ':')
}

func (r *Reader) expected(what string, rest []byte) error {
	return r.invalid(rest, correctIt, "expected %s at %s", what, excerpt(rest[:min(len(rest), 24)]))
}

func (r *Reader) scanStartTag(text []byte) (size int, err error) {
	i := nameEnd(text, 1)
	if r.Name, r.Attributes, r.decoded = text[1:i], r.Attributes[:0], r.decoded[:0]; i < len(text) && !isName(r.Name) {
		return 0, r.invalid(text, "write a < that starts no tag as &lt;", "expected an element's name at %s", excerpt(text[:i+1]))
	}
	for {
		switch i = skipSpace(text, i); {
		case i < len(text) && text[i] == '>':
			return i + 1, r.enter(r.Name)
		case i+1 >= len(text):
			return 0, nil
		case text[i] == '/' && text[i+1] == '>':
			r.closing = true
			return i + 2, r.enter(r.Name)
		}
		if size, err = r.scanAttribute(text[i:]); size == 0 || err != nil {
			return 0, err
		}
		i += size
	}
}

func (r *Reader) scanAttribute(text []byte) (size int, err error) {
	end := nameEnd(text, 0)
	equals := skipSpace(text, end)
	quote := skipSpace(text, equals+1)
	switch {
	case quote >= len(text):
		return 0, nil
	case !isName(text[:end]):
		return 0, r.expected("an attribute's name or the end of the tag", text)
	case text[equals] != '=' || text[quote] != '"' && text[quote] != '\'':
		return 0, r.expected("an attribute with = and a value in quotes", text)
	case len(r.Attributes) == maxAttributes:
		return 0, r.problem("split the data where it is made", "an element has more than the limit of %d attributes", maxAttributes)
	}
	for i, plain, closer := quote+1, true, text[quote]; i < len(text); i++ {
		switch c := text[i]; {
		case c == closer:
			value := text[quote+1 : i]
			if !plain {
				value, err = r.resolve(value, !r.keepsLayout)
			}
			r.Attributes = append(r.Attributes, Attribute{text[:end], value})
			return i + 1, err
		case c == '<':
			return 0, r.invalid(text[i:], "write it as &lt;, or add the quote that is missing", "the attribute %s holds a <", excerpt(text[:end]))
		case c == '&' || c < ' ':
			plain = false
		}
	}
	return 0, nil
}

// startsWithEndTag looks for that of the innermost element, as it is nearly always written.
func (r *Reader) startsWithEndTag(text []byte) bool {
	name := r.innermost()
	return len(text) > len(name)+2 && text[0] == '<' && text[1] == '/' && text[len(name)+2] == '>' && bytes.Equal(text[2:len(name)+2], name)
}

func (r *Reader) scanEndTag(text []byte) (size int, err error) {
	end := nameEnd(text, 2)
	size, r.Name = skipSpace(text, end)+1, text[2:end]
	switch {
	case size > len(text):
		return 0, nil
	case text[size-1] != '>':
		return 0, r.expected("an end tag", text)
	case r.Depth() == 0:
		return 0, r.problem("remove it", "invalid XML: the end tag %s closes nothing", excerpt(r.Name))
	case !bytes.Equal(r.Name, r.innermost()):
		return 0, r.problem("close each element before the one around it", "invalid XML: the element %s is closed by %s", excerpt(r.innermost()), excerpt(r.Name))
	}
	r.leave()
	return size, nil
}

func (r *Reader) scanInstruction(text []byte) (size int, err error) {
	end := nameEnd(text, 2)
	if r.Name = text[2:end]; end < len(text) && !isName(r.Name) {
		return 0, r.expected("an instruction's name", text)
	}
	return r.scanBetween(text, skipSpace(text, end), "?>"), nil
}

// scanBetween takes the text from start up to a closer as it stands, but for its line ends.
func (r *Reader) scanBetween(text []byte, start int, closer string) (size int) {
	n := bytes.Index(text[start:], []byte(closer))
	if n < 0 {
		return 0
	}
	if r.Text = text[start : start+n]; bytes.IndexByte(r.Text, '\r') >= 0 {
		r.Text = bytes.ReplaceAll(bytes.ReplaceAll(r.Text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return start + n + len(closer)
}

// dtdSize matches the brackets of a declaration, outside its strings, comments and instructions.
func dtdSize(text []byte) int {
	for i, depth := 0, 0; i < len(text); i++ {
		var opener, closer string
		switch c := text[i]; {
		case c == '"' || c == '\'':
			opener, closer = string(rune(c)), string(rune(c))
		case bytes.HasPrefix(text[i:], []byte("<!--")):
			opener, closer = "<!--", "-->"
		case bytes.HasPrefix(text[i:], []byte("<?")):
			opener, closer = "<?", "?>"
		case c == '<':
			depth++
		case c == '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		if closer != "" {
			n := bytes.Index(text[i+len(opener):], []byte(closer))
			if n < 0 {
				return 0
			}
			i += len(opener) + n + len(closer) - 1
		}
	}
	return 0
}

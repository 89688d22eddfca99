package xmldoc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/transcode"
)

// input is a window on a file's text, in which every character is one that XML allows.
type input struct {
	source    io.Reader // in UTF-8
	text      []byte
	unchecked int   // the bytes of a cut-off character that follow the text
	err       error // what follows those
	start, at int   // of the latest token, and of the next

	offset    int64 // of the text in the file
	forgotten int64 // the offset from which the limit counts
	limit     int

	counted int // a position in the text, and its line
	line    int64
}

var errTooLong = errors.New("too long")

// forbidden is a character that XML 1.0 cannot hold.
type forbidden rune

func (f forbidden) Error() string { return fmt.Sprintf("illegal character code %U", rune(f)) }

// decode returns a file's text as UTF-8, by its byte order mark or else its declaration.
func decode(file io.Reader) (io.Reader, error) {
	head := make([]byte, 1<<10)
	n, err := transcode.Fill(file, head)
	if err != nil && err != io.EOF {
		return nil, err
	}
	encoding, mark := transcode.ByteOrderMark(head[:n], value.UTF8)
	if name := declaredEncoding(head[:n]); name != "" {
		declared, err := value.EncodingByName(name)
		if err != nil {
			return nil, &Problem{1, "the encoding " + diag.Quote(name) + " is not known", "save the file as UTF-8"}
		}
		// The declaration was just read as single bytes, so one of UTF-16 is left from before the text was saved.
		if len(declared.Encode(nil, "a")) == 1 {
			encoding = declared
		}
	}
	text := io.MultiReader(bytes.NewReader(head[mark:n]), file)
	if encoding != value.UTF8 {
		return transcode.NewReader(text, encoding), nil
	}
	return text, nil
}

func declaredEncoding(head []byte) string {
	declaration, found := bytes.CutPrefix(bytes.TrimSpace(head), []byte("<?xml"))
	declaration, _, _ = bytes.Cut(declaration, []byte("?>"))
	_, name, _ := bytes.Cut(declaration, []byte("encoding"))
	name = bytes.TrimLeft(name, "= \t\r\n")
	if !found || len(name) == 0 || name[0] != '"' && name[0] != '\'' {
		return ""
	}
	name, _, _ = bytes.Cut(name[1:], name[:1])
	return string(name)
}

// more drops what has been read, and reads at least as much again as is left, so that a long token takes linear time.
func (in *input) more() error {
	const least, usual = 1 << 10, 64 << 10 // small texts stay cheap
	if in.err != nil {
		return in.err
	} else if in.offset+int64(len(in.text))-in.forgotten > int64(in.limit) {
		return errTooLong
	}
	in.lineAt(in.at)
	rest := in.text[in.at : len(in.text)+in.unchecked]
	size := min(max(2*len(rest), min(usual, least+2*in.at)), in.limit+least)
	window := format.WithRoom(in.text[:0], size, in.limit+least)[:size]
	checked, filled := len(rest)-in.unchecked, copy(window, rest)
	in.offset, in.start, in.at, in.counted = in.offset+int64(in.at), 0, 0, 0
	n, err := transcode.Fill(in.source, window[filled:])
	good, fault := checkCharacters(window[checked:filled+n], err != nil)
	if in.text, in.unchecked, in.err = window[:checked+good], filled+n-checked-good, err; fault != nil {
		in.err = fault
	}
	return nil
}

// checkCharacters returns the length of the whole characters that XML allows, and what is wrong with the next.
func checkCharacters(text []byte, final bool) (n int, _ error) {
	const ones = 0x0101010101010101
	for n < len(text) {
		if n+8 <= len(text) {
			w := binary.LittleEndian.Uint64(text[n:])
			unusual := (w - ' '*ones | w) & (0x80 * ones)
			if unusual == 0 {
				n += 8
				continue
			}
			n += bits.TrailingZeros64(unusual) / 8
		}
		r, size := utf8.DecodeRune(text[n:])
		switch {
		case r == utf8.RuneError && size == 1 && !final && !utf8.FullRune(text[n:]):
			return n, nil
		case r == utf8.RuneError && size == 1:
			return n, &transcode.InvalidByte{Value: text[n]}
		case !IsCharacter(r):
			return n, forbidden(r)
		}
		n += size
	}
	return n, nil
}

// IsCharacter reports whether XML 1.0 can hold a character, as itself or as a reference.
func IsCharacter(r rune) bool {
	return r >= ' ' && r < 0xD800 || r == '\n' || r == '\t' || r == '\r' || r >= 0xE000 && r < 0xFFFE || r >= 0x10000 && r <= utf8.MaxRune
}

// lineAt returns the line of a position, which is not before the last one asked for.
func (in *input) lineAt(at int) int64 {
	if at > in.counted {
		in.line += int64(bytes.Count(in.text[in.counted:at], []byte("\n")))
		in.counted = at
	}
	return in.line
}

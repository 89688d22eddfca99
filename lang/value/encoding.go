package value

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/usql/usql/lang/value/wtf8"
)

// Encoding is a System.Text.Encoding. There is one Standard one for each code
// page, whose pointers can be compared. It is safe for many threads.
type Encoding struct {
	codePage int
	names    string // separated by spaces, the WebName first
	codec    codec
}

// codec converts between one encoding and WTF-8.
type codec interface {
	// decode appends the text of src[:n]. It stops before invalid bytes, whose
	// number it returns, and unless src is final, before an unfinished character.
	decode(dst, src []byte, final bool) (text []byte, n, invalid int)
	// encode appends the bytes of s[:n], stopping before a character that it lacks.
	encode(dst []byte, s string) (bytes []byte, n int)
}

// The encodings that .NET has as properties.
var (
	UTF8             = &Encoding{65001, "utf-8", utf8Codec{}}
	ASCII            = &Encoding{20127, "us-ascii ascii", asciiCodec{}}
	Unicode          = &Encoding{1200, "utf-16 utf-16le unicode ucs-2", utf16Codec{}}
	BigEndianUnicode = &Encoding{1201, "utf-16BE unicodefffe", utf16Codec{bigEndian: true}}
	UTF32            = &Encoding{12000, "utf-32 utf-32le", utf32Codec{}}
	UTF7             = &Encoding{65000, "utf-7", utf7Codec{}}
)

var encodings = []*Encoding{
	UTF8, ASCII, Unicode, BigEndianUnicode, UTF32, UTF7,
	{12001, "utf-32BE", utf32Codec{bigEndian: true}},
	{1250, "windows-1250 cp1250", byteCodec{charmap.Windows1250}},
	{1251, "windows-1251 cp1251", byteCodec{charmap.Windows1251}},
	{1252, "Windows-1252 cp1252", byteCodec{charmap.Windows1252}},
	{1253, "windows-1253 cp1253", byteCodec{charmap.Windows1253}},
	{1254, "windows-1254 cp1254", byteCodec{charmap.Windows1254}},
	{1255, "windows-1255 cp1255", byteCodec{charmap.Windows1255}},
	{1256, "windows-1256 cp1256", byteCodec{charmap.Windows1256}},
	{1257, "windows-1257 cp1257", byteCodec{charmap.Windows1257}},
	{1258, "windows-1258 cp1258", byteCodec{charmap.Windows1258}},
	{874, "windows-874 tis-620", byteCodec{charmap.Windows874}},
	{37, "IBM037 cp037", byteCodec{charmap.CodePage037}},
	{437, "IBM437 cp437", byteCodec{charmap.CodePage437}},
	{850, "ibm850 cp850", byteCodec{charmap.CodePage850}},
	{852, "ibm852 cp852", byteCodec{charmap.CodePage852}},
	{866, "cp866 ibm866", byteCodec{charmap.CodePage866}},
	{10000, "macintosh", byteCodec{charmap.Macintosh}},
	{20866, "koi8-r", byteCodec{charmap.KOI8R}},
	{21866, "koi8-u", byteCodec{charmap.KOI8U}},
	{28591, "iso-8859-1 latin1", byteCodec{charmap.ISO8859_1}},
	{28592, "iso-8859-2 latin2", byteCodec{charmap.ISO8859_2}},
	{28593, "iso-8859-3 latin3", byteCodec{charmap.ISO8859_3}},
	{28594, "iso-8859-4 latin4", byteCodec{charmap.ISO8859_4}},
	{28595, "iso-8859-5 cyrillic", byteCodec{charmap.ISO8859_5}},
	{28596, "iso-8859-6 arabic", byteCodec{charmap.ISO8859_6}},
	{28597, "iso-8859-7 greek", byteCodec{charmap.ISO8859_7}},
	{28598, "iso-8859-8 hebrew", byteCodec{charmap.ISO8859_8}},
	{28599, "iso-8859-9 latin5", byteCodec{charmap.ISO8859_9}},
	{28603, "iso-8859-13", byteCodec{charmap.ISO8859_13}},
	{28605, "iso-8859-15 latin9", byteCodec{charmap.ISO8859_15}},
	{932, "shift_jis sjis", asWindows(japanese.ShiftJIS, startsShiftJISPair, isNECCopy)},
	{51932, "euc-jp", multiByteCodec{japanese.EUCJP}},
	{936, "gb2312 gbk", multiByteCodec{simplifiedchinese.GBK}},
	{949, "ks_c_5601-1987 euc-kr", multiByteCodec{korean.EUCKR}},
	{950, "big5", asWindows(traditionalchinese.Big5, startsBig5Pair, isBig5Addition)},
}

// EncodingByCodePage is Encoding.GetEncoding(int).
func EncodingByCodePage(codePage int) (*Encoding, error) {
	for _, e := range encodings {
		if e.codePage == codePage {
			return e, nil
		}
	}
	return nil, fmt.Errorf("code page %d is not supported; use one such as 1252 or 65001", codePage)
}

// EncodingByName is Encoding.GetEncoding(string).
func EncodingByName(name string) (*Encoding, error) {
	matches := func(known string) bool { return strings.EqualFold(known, name) }
	for _, e := range encodings {
		if slices.ContainsFunc(strings.Fields(e.names), matches) {
			return e, nil
		}
	}
	return nil, fmt.Errorf(`%.80q is not a supported encoding; use a name such as "Windows-1252" or "utf-8"`, name)
}

// CodePage returns Windows' number for e.
func (e *Encoding) CodePage() int { return e.codePage }

// Name returns e's WebName.
func (e *Encoding) Name() string {
	name, _, _ := strings.Cut(e.names, " ")
	return name
}

// Preamble returns e's byte order mark, if it has one.
func (e *Encoding) Preamble() []byte {
	if _, none := e.codec.(unmarked); none || !e.isUnicode() {
		return nil
	}
	return e.Encode(nil, "\uFEFF")
}

// unmarked is a Unicode codec whose encoding has no preamble.
type unmarked struct{ codec }

// WithoutPreamble returns a Unicode encoding with no byte order mark.
func (e *Encoding) WithoutPreamble() *Encoding {
	return &Encoding{e.codePage, e.names, unmarked{e.codec}}
}

// Standard undoes WithoutPreamble.
func (e *Encoding) Standard() *Encoding {
	standard, _ := EncodingByCodePage(e.codePage) // every encoding's is known
	return standard
}

func (e *Encoding) isUnicode() bool {
	switch e.codec.(type) {
	case utf8Codec, utf16Codec, utf32Codec, unmarked:
		return true
	}
	return false
}

// Decode appends the text of src, with U+FFFD (in ASCII, ?) for invalid bytes.
func (e *Encoding) Decode(dst, src []byte) []byte {
	replacement := utf8.RuneError
	if e == ASCII {
		replacement = '?'
	}
	for {
		text, n, invalid := e.codec.decode(dst, src, true)
		if invalid == 0 {
			return text
		}
		dst, src = utf8.AppendRune(text, replacement), src[n+invalid:]
	}
}

// DecodeStrict appends the text of src[:n], and is not ok if invalid bytes come
// next. Unless src is final, it leaves an unfinished character for the next call.
func (e *Encoding) DecodeStrict(dst, src []byte, final bool) (text []byte, n int, ok bool) {
	text, n, invalid := e.codec.decode(dst, src, final)
	return text, n, invalid == 0
}

// Encode appends the bytes of s, with U+FFFD for half of a surrogate pair and
// ? for each UTF-16 unit that e lacks.
func (e *Encoding) Encode(dst []byte, s string) []byte {
	for {
		bytes, n := e.codec.encode(dst, s)
		if n == len(s) {
			return bytes
		}
		r, size := wtf8.Decode(s[n:])
		replacement := "\uFFFD"
		if !e.isUnicode() {
			replacement = "??"[:max(1, utf16.RuneLen(r))]
		}
		dst, _ = e.codec.encode(bytes, replacement)
		s = s[n+size:]
	}
}

// EncodeStrict appends the bytes of s[:n]. If n is less than len(s), e lacks
// the character that starts there.
func (e *Encoding) EncodeStrict(dst []byte, s string) (bytes []byte, n int) {
	return e.codec.encode(dst, s)
}

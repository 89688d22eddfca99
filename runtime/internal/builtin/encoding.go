package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// An Encoding is a *value.Encoding.
func encodingEntries() []Entry {
	return []Entry{
		{Signature: "static Encoding Encoding.UTF8", Kernel: constant(value.UTF8),
			Example: Example{`Encoding.UTF8.CodePage`, `65001`}},
		{Signature: "static Encoding Encoding.ASCII", Kernel: constant(value.ASCII),
			Example: Example{`Encoding.[ASCII].CodePage`, `20127`}},
		{Signature: "static Encoding Encoding.Unicode", Kernel: constant(value.Unicode),
			Example: Example{`Encoding.Unicode.CodePage`, `1200`}},
		{Signature: "static Encoding Encoding.BigEndianUnicode", Kernel: constant(value.BigEndianUnicode),
			Example: Example{`Encoding.BigEndianUnicode.CodePage`, `1201`}},
		{Signature: "static Encoding Encoding.UTF32", Kernel: constant(value.UTF32),
			Example: Example{`Encoding.UTF32.CodePage`, `12000`}},
		{Signature: "static Encoding Encoding.UTF7", Kernel: constant(value.UTF7),
			Example: Example{`Encoding.UTF7.CodePage`, `65000`}},
		{Signature: "static Encoding Encoding.Default", Throws: true, Kernel: kernel(refuseDefaultEncoding),
			Example: Example{`(false ? Encoding.Default : Encoding.UTF8).WebName`, `"utf-8"`}},
		{Signature: "static Encoding Encoding.GetEncoding(int codepage)", Throws: true, Kernel: try1(encodingByCodePage),
			Example: Example{`Encoding.GetEncoding(28591).WebName`, `"iso-8859-1"`}},
		{Signature: "static Encoding Encoding.GetEncoding(string name)", Throws: true, Kernel: try1(value.EncodingByName),
			Example: Example{`Encoding.GetEncoding("Windows-1252").CodePage`, `1252`}},
		{Signature: "static byte[] Encoding.Convert(Encoding srcEncoding, Encoding dstEncoding, byte[] bytes)", Throws: true, Kernel: kernel(convertEncoding),
			Example: Example{`Encoding.Convert(Encoding.Unicode, Encoding.UTF8, new byte[] { 0xE9, 0 }).Length`, `2`}},
		{Signature: "static byte[] Encoding.Convert(Encoding srcEncoding, Encoding dstEncoding, byte[] bytes, int index, int count)", Throws: true, Kernel: kernel(convertEncoding),
			Example: Example{`Encoding.Convert(Encoding.UTF8, Encoding.Unicode, new byte[] { 65, 66 }, 1, 1).Length`, `2`}},
		{Signature: "int Encoding.CodePage", Kernel: map1(func(e *value.Encoding) int32 { return int32(e.CodePage()) }),
			Example: Example{`Encoding.GetEncoding("utf-8").CodePage`, `65001`}},
		{Signature: "string Encoding.WebName", Kernel: map1((*value.Encoding).Name),
			Example: Example{`Encoding.Unicode.WebName`, `"utf-16"`}},
		{Signature: "byte[] Encoding.GetPreamble()", Kernel: map1((*value.Encoding).Preamble),
			Example: Example{`BitConverter.ToString(Encoding.UTF8.GetPreamble())`, `"EF-BB-BF"`}},
		{Signature: "byte[] Encoding.GetBytes(string s)", Throws: true, Kernel: kernel(encodeText),
			Example: Example{`BitConverter.ToString(Encoding.UTF8.GetBytes("é"))`, `"C3-A9"`}},
		{Signature: "byte[] Encoding.GetBytes(char[] chars)", Throws: true, Kernel: kernel(encodeText),
			Example: Example{`BitConverter.ToString(Encoding.Unicode.GetBytes(new[] { 'é' }))`, `"E9-00"`}},
		{Signature: "byte[] Encoding.GetBytes(char[] chars, int index, int count)", Throws: true, Kernel: kernel(encodeText),
			Example: Example{`BitConverter.ToString(Encoding.UTF8.GetBytes(new[] { 'a', 'b' }, 1, 1))`, `"62"`}},
		{Signature: "int Encoding.GetByteCount(string s)", Throws: true, Kernel: measure(readEncoded, func(s string) int { return len(s) }),
			Example: Example{`Encoding.UTF8.GetByteCount("é😀")`, `6`}},
		{Signature: "int Encoding.GetByteCount(char[] chars)", Throws: true, Kernel: measure(readEncoded, func(s string) int { return len(s) }),
			Example: Example{`Encoding.UTF8.GetByteCount(new[] { 'é' })`, `2`}},
		{Signature: "int Encoding.GetByteCount(char[] chars, int index, int count)", Throws: true, Kernel: measure(readEncoded, func(s string) int { return len(s) }),
			Example: Example{`Encoding.UTF8.GetByteCount(new[] { 'é', 'a' }, 1, 1)`, `1`}},
		{Signature: "string Encoding.GetString(byte[] bytes)", Throws: true, Kernel: kernel(decodeText),
			Example: Example{`Encoding.UTF8.GetString(new byte[] { 0xC3, 0xA9, 0xFF })`, `"é\uFFFD"`}},
		{Signature: "string Encoding.GetString(byte[] bytes, int index, int count)", Throws: true, Kernel: kernel(decodeText),
			Example: Example{`Encoding.UTF8.GetString(new byte[] { 65, 66, 67 }, 1, 2)`, `"BC"`}},
		{Signature: "char[] Encoding.GetChars(byte[] bytes)", Throws: true, Kernel: kernel(decodeChars),
			Example: Example{`Encoding.UTF8.GetChars(new byte[] { 0xC3, 0xA9 })[0]`, `'é'`}},
		{Signature: "char[] Encoding.GetChars(byte[] bytes, int index, int count)", Throws: true, Kernel: kernel(decodeChars),
			Example: Example{`Encoding.UTF8.GetChars(new byte[] { 65, 66 }, 1, 1)[0]`, `'B'`}},
		{Signature: "int Encoding.GetCharCount(byte[] bytes)", Throws: true, Kernel: measure(readDecoded, wtf8.Len),
			Example: Example{`Encoding.UTF8.GetCharCount(new byte[] { 0xC3, 0xA9 })`, `1`}},
		{Signature: "int Encoding.GetCharCount(byte[] bytes, int index, int count)", Throws: true, Kernel: measure(readDecoded, wtf8.Len),
			Example: Example{`Encoding.UTF8.GetCharCount(new byte[] { 65, 66 }, 1, 1)`, `1`}},
	}
}

func utf8EncodingEntries() []Entry {
	return []Entry{
		{Signature: "new UTF8Encoding()", Kernel: constant(value.UTF8.WithoutPreamble()),
			Example: Example{`new UTF8Encoding().GetByteCount("é")`, `2`}},
		{Signature: "new UTF8Encoding(bool encoderShouldEmitUTF8Identifier)", Kernel: map1(func(marked bool) *value.Encoding { return markedIf(marked, value.UTF8) }),
			Example: Example{`new UTF8Encoding(false).GetByteCount("é")`, `2`}},
	}
}

func asciiEncodingEntries() []Entry {
	return []Entry{
		{Signature: "new ASCIIEncoding()", Kernel: constant(value.ASCII),
			Example: Example{`(int)new ASCIIEncoding().GetBytes("é")[0]`, `63`}},
	}
}

func unicodeEncodingEntries() []Entry {
	return []Entry{
		{Signature: "new UnicodeEncoding()", Kernel: constant(value.Unicode),
			Example: Example{`new UnicodeEncoding().GetByteCount("é")`, `2`}},
		{Signature: "new UnicodeEncoding(bool bigEndian, bool byteOrderMark)", Kernel: map2(utf16Encoding),
			Example: Example{`new UnicodeEncoding(true, true).CodePage`, `1201`}},
	}
}

func utf16Encoding(bigEndian, marked bool) *value.Encoding {
	if bigEndian {
		return markedIf(marked, value.BigEndianUnicode)
	}
	return markedIf(marked, value.Unicode)
}

func markedIf(marked bool, e *value.Encoding) *value.Encoding {
	if marked {
		return e
	}
	return e.WithoutPreamble()
}

func refuseDefaultEncoding(c *call) error {
	return fail(c.rows[0], throw("NotSupportedException", "name the encoding, such as Encoding.UTF8 or Encoding.GetEncoding(1252)",
		"Encoding.Default differs from one machine to another"))
}

func encodingByCodePage(codePage int32) (*value.Encoding, error) {
	return value.EncodingByCodePage(int(codePage))
}

// readEncoded reads an encoding, and a string or a range of chars.
func readEncoded(c *call) rowText {
	encodings := read[*value.Encoding](c, 0)
	if c.Args[1].Kind == types.KindString {
		s := read[string](c, 1)
		return func(dst []byte, row int32) ([]byte, error) { return encodings[row].Encode(dst, s[row]), nil }
	}
	c.require(1)
	appendChars, scratch := readCharsText(c, 1), state[[]byte](c)
	return func(dst []byte, row int32) (_ []byte, err error) {
		*scratch, err = appendChars((*scratch)[:0], row)
		return encodings[row].Encode(dst, wtf8.View(*scratch)), err
	}
}

// readDecoded reads an encoding, and a range of bytes.
func readDecoded(c *call) rowText {
	encodings, bytes := read[*value.Encoding](c, 0), readBytes(c, argumentOfKind(c, types.KindBytes, 1))
	return func(dst []byte, row int32) ([]byte, error) {
		part, err := bytes(row)
		return encodings[row].Decode(dst, part), err
	}
}

// readBytes reads a byte[] and the start and count that may follow it.
func readBytes(c *call, position int) func(row int32) ([]byte, error) {
	bytes := read[[]byte](c, position)
	start, count := readRange(c, position+1)
	return func(row int32) ([]byte, error) { return subrange(bytes[row], start, count, row) }
}

func encodeText(c *call) error { return eachString(c, readEncoded(c)) }
func decodeText(c *call) error { return eachString(c, readDecoded(c)) }

// measure makes the kernel of a member that returns only the size of a text.
func measure(readText func(c *call) rowText, size func(string) int) Prepare {
	return kernel(func(c *call) error {
		appendText, scratch := readText(c), state[struct{ text []byte }](c)
		return eachResult(c, func(row int32) (_ int32, err error) {
			scratch.text, err = appendText(scratch.text[:0], row)
			return int32(size(wtf8.View(scratch.text))), err
		})
	})
}

func decodeChars(c *call) error {
	decode := readDecoded(c)
	return eachResult(c, func(row int32) (list[uint16], error) {
		s, err := decode(nil, row)
		return wtf8.Units(wtf8.View(s)), err
	})
}

func convertEncoding(c *call) error {
	decode, targets, scratch := readDecoded(c), read[*value.Encoding](c, 1), state[[]byte](c)
	return eachString(c, func(dst []byte, row int32) (_ []byte, err error) {
		*scratch, err = decode((*scratch)[:0], row)
		return targets[row].Encode(dst, wtf8.View(*scratch)), err
	})
}

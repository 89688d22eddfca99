package value

import (
	"math/rand/v2"
	"testing"
)

func encodingNamed(t *testing.T, name string) *Encoding {
	e, err := EncodingByName(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestEncodingsBothWays(t *testing.T) {
	for _, c := range []struct{ name, text, bytes string }{
		{"UTF-8", "aé\uFFFD😀", "aé\uFFFD😀"},
		{"utf-16", "a\uFFFD😀", "a\x00\xFD\xFF\x3D\xD8\x00\xDE"},
		{"utf-16BE", "a😀", "\x00a\xD8\x3D\xDE\x00"},
		{"utf-32", "a😀", "a\x00\x00\x00\x00\xF6\x01\x00"},
		{"utf-7", "Hi Mom -☺- 1+1 日本語", "Hi Mom -+Jjo-- 1+-1 +ZeVnLIqe-"}, // examples of RFC 2152
		{"windows-1252", "a longer run é€\u0081", "a longer run \xE9\x80\x81"},
		{"windows-1251", "Жук", "\xC6\xF3\xEA"},
		{"cp037", "A1", "\xC1\xF1"},
		{"shift_jis", "a日本", "a\x93\xFA\x96\x7B"},
		{"shift_jis", "ｱ髙ⅰ本@", "\xB1\xFB\xFC\xFA\x40\x96\x7B@"}, // these two are as .NET writes them
		{"big5", "a包港〃╭", "a\xA5\x5D\xB4\xE4\xA1\xB2\xA2\x7E"},
	} {
		e := encodingNamed(t, c.name)
		if got, n := e.EncodeStrict(nil, c.text); string(got) != c.bytes || n != len(c.text) {
			t.Errorf("%s encodes %q as %q", c.name, c.text, got)
		}
		for cut := range len(c.bytes) + 1 {
			text, n, firstOK := e.DecodeStrict(nil, []byte(c.bytes[:cut]), false)
			if text, _, ok := e.DecodeStrict(text, []byte(c.bytes[n:]), true); string(text) != c.text || !firstOK || !ok {
				t.Errorf("%s decodes %q, cut at %d, as %q", c.name, c.bytes, cut, text)
			}
		}
	}
}

func TestEncodingsReplace(t *testing.T) {
	for _, c := range []struct{ name, bytes, text string }{
		{"utf-8", "a\xE2\x82b\xC0\xAF\xF0", "a\uFFFDb\uFFFD\uFFFD\uFFFD"},
		{"ascii", "a\xE9", "a?"},
		{"utf-16", "\x00\xDCa\x00\x3D\xD8b\x00c", "\uFFFDa\uFFFDb\uFFFD"},
		{"utf-32", "\x00\xD8\x00\x00", "\uFFFD"},
		{"shift_jis", "\x93\xFA\xFFa\x93", "日\uFFFDa\uFFFD"},
	} {
		e := encodingNamed(t, c.name)
		if _, _, ok := e.DecodeStrict(nil, []byte(c.bytes), true); ok || string(e.Decode(nil, []byte(c.bytes))) != c.text {
			t.Errorf("%s decodes %q as %q; valid: %v", c.name, c.bytes, e.Decode(nil, []byte(c.bytes)), ok)
		}
	}
	const text = "é😀\xED\xA0\xBD"
	for name, want := range map[string]string{
		"ascii": "????", "latin1": "\xE9???", "utf-8": "é😀\uFFFD", "utf-16": "\xE9\x00\x3D\xD8\x00\xDE\xFD\xFF", "euc-kr": "????",
	} {
		if got := encodingNamed(t, name).Encode(nil, text); string(got) != want {
			t.Errorf("%s encodes %q as %q", name, text, got)
		}
	}
}

func TestEveryEncodingTakesAnyBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, e := range encodings {
		if same, _ := EncodingByCodePage(e.CodePage()); same != e || encodingNamed(t, e.Name()) != e {
			t.Errorf("%s is not found by its number and name", e.Name())
		}
		bytes := make([]byte, 1000)
		for i := range bytes {
			bytes[i] = byte(random.Uint32())
		}
		text := e.Decode(nil, bytes)
		if _, _, ok := e.DecodeStrict(nil, e.Encode(nil, string(text)), true); !ok {
			t.Errorf("%s does not read what it writes", e.Name())
		}
	}
	if _, err := EncodingByCodePage(1); err == nil {
		t.Error("code page 1 exists")
	}
}

package web

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/usql/usql/lang/value"
)

// The results are those of Mono 6.12; "!" stands for an exception.
//
//go:embed testdata/uris.json
var urisJSON []byte

func describe(base, text string) string {
	if base != "" {
		page, _ := ParseURI(base)
		u, _ := page.Resolve(text)
		return u.AbsoluteURI()
	}
	u, err := ParseURI(text)
	if err != nil {
		return "!"
	}
	return fmt.Sprintf("%s | %s | %s | %d | %s | %s | %s | %s | %d | %s", u.AbsoluteURI(), &u, u.Host, u.Port,
		u.AbsolutePath(), u.LocalPath(), u.Query, u.UserInfo, u.HostType, strings.Join(u.AppendSegments(nil), ","))
}

func TestURIs(t *testing.T) {
	var cases []struct{ Base, Text, Want string }
	if err := json.Unmarshal(urisJSON, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if got := describe(c.Base, c.Text); got != c.Want {
			t.Errorf("%q:\n got %s\nwant %s", c.Text, got, c.Want)
		}
	}
}

func TestHTMLDecodeLeavesWhatIsNoEntity(t *testing.T) {
	const kept = "&amp &AMP; &check; &#xD800; &#1114112; &; &#;"
	if got := string(AppendHTMLDecoded(nil, kept+"&a&lt;&#x1F600;&#128;")); got != kept+"&a<😀\u0080" {
		t.Errorf("got %q", got)
	}
}

func FuzzURIsAndEscapes(f *testing.F) {
	var cases []struct{ Base, Text string }
	if err := json.Unmarshal(urisJSON, &cases); err != nil {
		f.Fatal(err)
	}
	for _, c := range cases {
		f.Add(c.Text, "../a%2Fb/./?q=&lt;&#x41;+%u00e9#f", uint8(0x7F))
	}
	f.Fuzz(func(t *testing.T, text, other string, wanted uint8) {
		if !utf8.ValidString(text) || !utf8.ValidString(other) {
			return
		}
		if back := string(AppendHTMLDecoded(nil, string(AppendHTMLEncoded(nil, other)))); back != other {
			t.Errorf("HTML comes back as %q", back)
		}
		if back := string(AppendUnescaped(nil, string(EscapeDataString.Append(nil, other)))); back != other {
			t.Errorf("an escaped string comes back as %q", back)
		}
		_ = AppendJavaScriptEncoded(AppendDecodedBytes(AppendUnescaped(AppendHTMLDecoded(nil, other), other), other), other)
		encoding, _ := value.EncodingByName("utf-8")
		_ = new(FormDecoder).Append(nil, other, encoding)
		CheckHostName(other)
		u, err := ParseURI(text)
		if err != nil {
			return
		}
		describe("", text)
		_, _, _, _ = u.Key(), u.IsWellFormed(), u.IsLoopback(), u.LeftPart(Partial(wanted%4))
		u.Components(Components(wanted), Format(1+wanted%3))
		if resolved, err := u.Resolve(other); err == nil {
			relative := u.RelativeTo(&resolved)
			_, _ = relative.String(), u.IsBaseOf(&resolved)
		}
		b := BuilderOf(&u)
		if b.Set(Part(wanted)%(Fragment+1), other) == nil {
			_, _ = ParseURI(b.String())
		}
	})
}

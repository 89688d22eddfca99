package web

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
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

package regex

import (
	_ "embed"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

// The results are those of Mono 6.12; "!" stands for an exception.
//
//go:embed testdata/patterns.json
var patternsJSON []byte

func replaceAndSplit(t *testing.T, source Source, text string) string {
	re, err := Compile(source)
	if err != nil {
		return "!"
	}
	var m Matcher
	m.Reset(re, text, false)
	replaced, replaceErr := m.Replace(nil, -1, re.Template(nil, "<$1|$&|${n}|$+|$9$$>").Append)
	pieces, splitErr := m.Split(nil, 0, 100)
	if err := errors.Join(replaceErr, splitErr); err != nil {
		t.Error(err)
	}
	return string(replaced) + strings.Join(pieces, "/")
}

func TestPatterns(t *testing.T) {
	var cases []struct {
		Source
		Text, Want string
	}
	if err := json.Unmarshal(patternsJSON, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if got := replaceAndSplit(t, c.Source, c.Text); got != c.Want {
			t.Errorf("%q on %q gives %q, want %q", c.Pattern, c.Text, got, c.Want)
		}
	}
}

func TestUnescapeJoinsHalves(t *testing.T) {
	if got, err := AppendUnescaped(nil, `\\u0041\uD83D\uDE00\t`); err != nil || string(got) != "\\u0041😀\t" {
		t.Errorf("got %q, %v", got, err)
	}
}

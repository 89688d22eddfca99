package xmldoc

import (
	"errors"
	"io"
	"strings"
	"testing"
)

const tour = `<?xml version="1.0"?><t xmlns:p="urn:p" n="a&lt;b">
<s k="1"><div>2</div><or/></s> <?skip me?> <s k="2" xml:space="preserve"> <div>4</div><e></e></s>
<p:s p:k="3"><p:x/><!--c--></p:s><s xmlns="urn:d" k="4"><div>d</div></s></t>`

// inner returns the inner XML of what a path selects from the root element.
func inner(d *Document, root ID, text string) (string, error) {
	path, err := CompilePath(text, map[string]string{"q": "urn:p", "d": "urn:d"})
	if err != nil {
		return "", err
	}
	nodes, err := path.Select(nil, d, root)
	var out []byte
	for _, id := range nodes {
		out, _ = d.appendInnerXML(append(out, '|'), id)
	}
	return string(out), err
}

// The results are those of Mono's XmlDocument.
func TestPathsGiveInnerXML(t *testing.T) {
	var d Document
	root, err := d.Parse(tour)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"s":                             `|<div>2</div><or />| <div>4</div><e></e>`,
		"@*":                            `|a&lt;b`,
		"//div":                         `|2|4`,
		"s[div div 2 = 2 or or]/@k":     `|1|2`,
		"s[div * 2 = 8]/attribute::k":   `|2`,
		"s[last()]/@k | s[1]/@k":        `|1|2`,
		"(//div)[2]":                    `|4`,
		"//div[1]":                      `|2|4`,
		"s[2]/preceding-sibling::*/@k":  `|1`,
		"//e/ancestor::*/@k":            `|2`,
		"q:*/@q:k":                      `|3`,
		"q:s":                           `|<p:x xmlns:p="urn:p" /><!--c-->`,
		"/t/d:s":                        `|<div xmlns="urn:d">d</div>`,
		"*[name() = 's'][3]/@k":         `|4`,
		"*[local-name() = 's']/@k":      `|1|2|4`,
		"s[contains(., '4')]/div/../@k": `|2`,
		"s/div/text()":                  `||`,
	} {
		if got, err := inner(&d, root, path); got != want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", path, got, err, want)
		}
	}
	for _, path := range []string{"", "s[", "z:s", "1 + 1", "string(s)"} {
		if _, err := inner(&d, root, path); err == nil {
			t.Errorf("%q is accepted", path)
		}
	}
}

func TestEveryPrefixIsAProblem(t *testing.T) {
	var d Document
	for n := 1; n < len(tour); n++ {
		_, err := d.Parse(tour[:n])
		if problem, ok := errors.AsType[*Problem](err); !ok || problem.Line == 0 {
			t.Errorf("%q: %v", tour[:n], err)
		}
	}
}

func TestLongTextIsRefused(t *testing.T) {
	r := NewReader(strings.NewReader("<a>" + strings.Repeat("x", 2000) + "</a>"))
	r.source.left = 1000
	if _, err := new(Document).Read(r); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

// FuzzDocument checks that what is printed reads back the same, and that every failure is a Problem.
func FuzzDocument(f *testing.F) {
	f.Add(tour, "//s[@k > 1]/q:* | ../text()")
	f.Add("<a>x<![CDATA[<]]>&#13;<b c='\"'/></a>", "b[position() mod 2 = 1]")
	f.Fuzz(func(t *testing.T, text, path string) {
		var d, again Document
		root, err := d.Read(NewReader(strings.NewReader(text)))
		if err == nil {
			once, _ := d.appendInnerXML([]byte(`<w xml:space="preserve">`), root)
			once = append(once, "</w>"...)
			if _, err := again.Parse(string(once)); err != nil || again.stringValue(1) != d.stringValue(root) {
				t.Errorf("%q is printed as %q (%v)", text, once, err)
			}
			_, err = inner(&d, root, path[:min(len(path), 40)])
		}
		if _, ok := errors.AsType[*Problem](err); !ok && err != nil && err != io.EOF {
			t.Errorf("%q: %v", text, err)
		}
	})
}

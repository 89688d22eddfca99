package xmldoc

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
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
		" s [ 1 ] / @k ":                `|1`,
		"/t/@n | /..":                   `|a&lt;b`,
		"s/div/text()":                  `||`,
	} {
		if got, err := inner(&d, root, path); got != want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", path, got, err, want)
		}
	}
	for _, path := range []string{"", "s[", "z:s", "1 + 1", "string(s)", "s div", "s e", "s, e", "s@k", "s[1]e", "s[1]]/e", "s)/e", "s)[(e", "..q:s", "s\x00/e"} {
		if _, err := inner(&d, root, path); err == nil {
			t.Errorf("%q is accepted", path)
		}
	}
}

// The results are those of Mono's XmlDocument.
func TestAPathInAPredicateLeavesTheContext(t *testing.T) {
	var d Document
	root, err := d.Parse(`<r><a id="1"><b><c>1</c><c>2</c></b><d>1</d></a><a id="2"><b><c>3</c></b><d>1</d></a></r>`)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"a[b/c[1] = d]/@id":                    "|1",
		"a[b/c[last()] > @id]/@id":             "|1|2",
		"a[b/c[1] + d = 4]/@id":                "|2",
		"a[concat(b/c[1], d) = '31']/@id":      "|2",
		"a/d[name(ancestor::*) = 'r']":         "|1|1",
		"a[following::d = d]/@id":              "|1",
		"a[d and b/c[2] and @id = b/c[1]]/@id": "|1",
	} {
		if got, err := inner(&d, root, path); got != want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", path, got, err, want)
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

func TestLimits(t *testing.T) {
	for _, text := range []string{
		"<a>" + strings.Repeat("x", 2<<20) + "</a>",
		"<a>" + strings.Repeat("<b/>", 1<<19) + "</a>",
		"<a" + strings.Repeat(` b=""`, maxAttributes+1) + "/>",
		strings.Repeat("<a>", MaxDepth+1),
	} {
		if _, err := new(Document).Read(NewReader(strings.NewReader(text), 1<<20)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}

// The results are Mono's, but that its XmlDocument keeps the CR of a CR LF.
func TestLineEndsInAttributes(t *testing.T) {
	const text = "<r><a k=\"1\r\n2\t3&#10;4\"/></r>"
	var d Document
	root, _ := d.Parse(text)
	if got, err := inner(&d, root, "."); got != "|<a k=\"1&#xA;2\t3&#xA;4\" />" {
		t.Errorf("a document has %q (%v)", got, err)
	}
	r := NewTextReader(text)
	_, _ = r.Next()
	root, _ = d.ReadElement(r)
	if got, err := inner(&d, root, "."); got != `|<a k="1 2 3&#xA;4" />` {
		t.Errorf("a stream has %q (%v)", got, err)
	}
}

func TestSurrogatePairsAsReferences(t *testing.T) {
	var d Document
	if root, err := d.Parse("<a>&#55357;&#xDE00;</a>"); err != nil || d.stringValue(root) != "😀" {
		t.Errorf("got %q (%v)", d.text, err)
	}
	if _, err := d.Parse("<a>&#55357;&amp;</a>"); err == nil {
		t.Error("half of a pair is accepted")
	}
}

// tokens lists the tags and texts, each with its line.
func tokens(r *Reader) (list []string, err error) {
	for r.keepsLayout = true; ; {
		token, err := r.Next()
		switch {
		case err != nil:
			return list, err
		case token == StartTag:
			list = append(list, fmt.Sprintf("%d <%s", r.Line(), r.Name))
			for _, a := range r.Attributes {
				list = append(list, fmt.Sprintf("%s=%s", a.Name, a.Value))
			}
		case token == EndTag:
			list = append(list, "/"+string(r.Name))
		case token == Text || token == CDATA:
			list = append(list, fmt.Sprintf("%d %s", r.Line(), r.Text))
		}
	}
}

func libraryTokens(text string) (list []string, err error) {
	written := func(n xml.Name) string {
		if n.Space == "" {
			return n.Local
		}
		return n.Space + ":" + n.Local
	}
	for d := xml.NewDecoder(strings.NewReader(text)); ; {
		line, _ := d.InputPos()
		token, err := d.RawToken()
		switch token := token.(type) {
		case nil:
			return list, err
		case xml.StartElement:
			list = append(list, fmt.Sprintf("%d <%s", line, written(token.Name)))
			for _, a := range token.Attr {
				list = append(list, written(a.Name)+"="+a.Value)
			}
		case xml.EndElement:
			list = append(list, "/"+written(token.Name))
		case xml.CharData:
			list = append(list, fmt.Sprintf("%d %s", line, token))
		}
	}
}

// checkTokens compares with encoding/xml, and with a reading whose window ends at a place in the text.
func checkTokens(t *testing.T, text string, cut int) {
	got, err := tokens(NewTextReader(text))
	want, libraryErr := libraryTokens(text)
	// The library reads a DTD more loosely, and gives U+FFFD for half of a surrogate pair.
	if err == io.EOF && libraryErr == io.EOF && !slices.Equal(got, want) && !strings.ContainsRune(strings.Join(want, ""), 0xFFFD) && !dtd.MatchString(text) {
		t.Fatalf("%q gives %q, and in the library %q", text, got, want)
	}
	const firstWindow = 1 << 10
	shifted, shiftedErr := tokens(NewTextReader("<!--" + strings.Repeat(" ", firstWindow-len("<!---->")-cut%1000) + "-->" + text))
	if text != "" && (!slices.Equal(got, shifted) || (err == io.EOF) != (shiftedErr == io.EOF)) {
		t.Fatalf("%q gives %q (%v), and cut at %d %q (%v)", text, got, err, cut, shifted, shiftedErr)
	}
}

var dtd = regexp.MustCompile(`<![^-\[]`)

const marked = "<!DOCTYPE a [<!ENTITY e '>'><!-- ' -->]><a>x\r\n<![CDATA[<\r]]>&#13;é東😀&apos;<b c = '\"&#x3c;\r\n'/></a >"

func TestTokensWhereverTheWindowEnds(t *testing.T) {
	for _, text := range []string{tour, marked, marked[strings.Index(marked, "<a>"):]} {
		if _, err := tokens(NewTextReader(text)); err != io.EOF {
			t.Fatal(err)
		}
		for cut := range len(text) {
			checkTokens(t, text, cut)
		}
	}
}

// FuzzDocument checks the tokens, that what is printed reads back the same, that simple
// paths find what the library does, and that every failure is a Problem.
func FuzzDocument(f *testing.F) {
	f.Add(tour, "//s[@k > 1]/q:* | ../text()", uint8(50))
	f.Add(tour, "q:s/@q:k", uint8(120))
	f.Add(marked, "b[position() mod 2 = 1]", uint8(3))
	f.Add("<?xml encoding='latin1'?><a><b c='\xe9'/></a>", "b/@c", uint8(30))
	f.Fuzz(func(t *testing.T, text, path string, cut uint8) {
		checkTokens(t, text, int(cut))
		var d, again Document
		root, err := d.Read(NewReader(strings.NewReader(text), MaxBytes))
		if path = path[:min(len(path), 40)]; err == nil {
			once, _ := d.appendInnerXML([]byte(`<w xml:space="preserve">`), root)
			once = append(once, "</w>"...)
			if _, err := again.Parse(string(once)); err != nil || again.stringValue(1) != d.stringValue(root) {
				t.Errorf("%q is printed as %q (%v)", text, once, err)
			}
			var got string
			if got, err = inner(&d, root, path); err == nil && simpleSteps(path, nil) != nil {
				if want, err := inner(&d, root, "./"+path); err == nil && got != want {
					t.Errorf("%s finds %q in %q, and in the library %q", path, got, text, want)
				}
			}
		}
		if _, ok := errors.AsType[*Problem](err); !ok && err != nil && err != io.EOF {
			t.Errorf("%q: %v", text, err)
		}
	})
}

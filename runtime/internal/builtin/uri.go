package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/web"
	"github.com/usql/usql/lang/value/wtf8"
)

func uriEntries() []Entry {
	return []Entry{
		{Signature: "new Uri(string uriString)", Throws: true, Kernel: kernel(newURI),
			Example: Example{`new Uri("HTTP://Example.com:80/a/../b").AbsoluteUri`, `"http://example.com/b"`}},
		{Signature: "new Uri(string uriString, UriKind uriKind)", Throws: true, Kernel: kernel(newURI),
			Example: Example{`new Uri("a/b", UriKind.RelativeOrAbsolute).IsAbsoluteUri`, `false`}},
		{Signature: "new Uri(Uri baseUri, string relativeUri)", Throws: true, Kernel: kernel(newURI),
			Example: Example{`new Uri(new Uri("http://example.com/a/b"), "../c?d").AbsoluteUri`, `"http://example.com/c?d"`}},
		{Signature: "new Uri(Uri baseUri, Uri relativeUri)", Throws: true, Kernel: kernel(newURI),
			Example: Example{`new Uri(new Uri("http://example.com/a/b"), new Uri("c", UriKind.Relative)).AbsoluteUri`, `"http://example.com/a/c"`}},
		{Signature: "static bool Uri.TryCreate(string uriString, UriKind uriKind, out Uri result)", Kernel: kernel(tryCreateURI),
			Example: Example{`((Func<string, string>)(s => { Uri u; return Uri.TryCreate(s, UriKind.Absolute, out u) ? u.Host : "none"; }))("example.com")`, `"none"`}},
		{Signature: "static bool Uri.TryCreate(Uri baseUri, string relativeUri, out Uri result)", Kernel: kernel(tryCreateURI),
			Example: Example{`((Func<Uri, string>)(b => { Uri u; return Uri.TryCreate(b, "c", out u) ? u.AbsolutePath : "none"; }))(new Uri("http://example.com/a/b"))`, `"/a/c"`}},
		{Signature: "static bool Uri.TryCreate(Uri baseUri, Uri relativeUri, out Uri result)", Kernel: kernel(tryCreateURI),
			Example: Example{`((Func<Uri, bool>)(b => { Uri u; return Uri.TryCreate(b, b, out u); }))(new Uri("http://example.com"))`, `true`}},
		{Signature: "static bool Uri.IsWellFormedUriString(string uriString, UriKind uriKind)", Kernel: map2(isWellFormedURI),
			Example: Example{`Uri.IsWellFormedUriString("http://example.com/a b", UriKind.Absolute)`, `false`}},
		{Signature: "string Uri.Scheme", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.Scheme }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Scheme`, `"https"`}},
		{Signature: "string Uri.UserInfo", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.UserInfo }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").UserInfo`, `"ann"`}},
		{Signature: "string Uri.Host", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.Host }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Host`, `"example.com"`}},
		{Signature: "string Uri.DnsSafeHost", Throws: true, Kernel: uriPart(func(u *web.URI) string { return strings.Trim(u.Host, "[]") }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").DnsSafeHost`, `"example.com"`}},
		{Signature: "UriHostNameType Uri.HostNameType", Throws: true, Kernel: uriPart(func(u *web.URI) web.HostType { return u.HostType }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").HostNameType`, `UriHostNameType.Dns`}},
		{Signature: "int Uri.Port", Throws: true, Kernel: uriPart(func(u *web.URI) int32 { return int32(u.Port) }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Port`, `8443`}},
		{Signature: "string Uri.Authority", Throws: true, Kernel: uriPart((*web.URI).Authority),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Authority`, `"example.com:8443"`}},
		{Signature: "string Uri.AbsolutePath", Throws: true, Kernel: uriPart((*web.URI).AbsolutePath),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").AbsolutePath`, `"/a%20b/c.html"`}},
		{Signature: "string Uri.LocalPath", Throws: true, Kernel: uriPart((*web.URI).LocalPath),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").LocalPath`, `"/a b/c.html"`}},
		{Signature: "string Uri.Query", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.Query }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Query`, `"?q=1"`}},
		{Signature: "string Uri.PathAndQuery", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.AbsolutePath() + u.Query }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").PathAndQuery`, `"/a%20b/c.html?q=1"`}},
		{Signature: "string Uri.Fragment", Throws: true, Kernel: uriPart(func(u *web.URI) string { return u.Fragment }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Fragment`, `"#top"`}},
		{Signature: "string Uri.AbsoluteUri", Throws: true, Kernel: uriPart((*web.URI).AbsoluteURI),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").AbsoluteUri`, `"https://ann@example.com:8443/a%20b/c.html?q=1#top"`}},
		{Signature: "string[] Uri.Segments", Throws: true, Kernel: uriPart(func(u *web.URI) list[string] { return u.AppendSegments(nil) }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").Segments[1]`, `"a%20b/"`}},
		{Signature: "bool Uri.IsDefaultPort", Throws: true, Kernel: uriPart((*web.URI).IsDefaultPort),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").IsDefaultPort`, `false`}},
		{Signature: "bool Uri.IsLoopback", Throws: true, Kernel: uriPart((*web.URI).IsLoopback),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").IsLoopback`, `false`}},
		{Signature: "bool Uri.IsFile", Throws: true, Kernel: uriPart(func(u *web.URI) bool { return u.Scheme == "file" }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").IsFile`, `false`}},
		{Signature: "bool Uri.IsUnc", Throws: true, Kernel: uriPart(func(u *web.URI) bool { return u.Scheme == "file" && u.Host != "" }),
			Example: Example{`new Uri("https://ann@Example.com:8443/a b/c.html?q=1#top").IsUnc`, `false`}},
		{Signature: "static string Uri.UriSchemeHttp", Kernel: constant("http"),
			Example: Example{`Uri.UriSchemeHttp`, `"http"`}},
		{Signature: "static string Uri.UriSchemeHttps", Kernel: constant("https"),
			Example: Example{`Uri.UriSchemeHttps`, `"https"`}},
		{Signature: "static string Uri.UriSchemeFtp", Kernel: constant("ftp"),
			Example: Example{`Uri.UriSchemeFtp`, `"ftp"`}},
		{Signature: "static string Uri.UriSchemeFile", Kernel: constant("file"),
			Example: Example{`Uri.UriSchemeFile`, `"file"`}},
		{Signature: "static string Uri.UriSchemeMailto", Kernel: constant("mailto"),
			Example: Example{`Uri.UriSchemeMailto`, `"mailto"`}},
		total("static string Uri.UriSchemeGopher", constant("gopher"), "Uri.UriSchemeGopher", `"gopher"`),
		total("static string Uri.UriSchemeNews", constant("news"), "Uri.UriSchemeNews", `"news"`),
		total("static string Uri.UriSchemeNntp", constant("nntp"), "Uri.UriSchemeNntp", `"nntp"`),
		total("static string Uri.UriSchemeNetTcp", constant("net.tcp"), "Uri.UriSchemeNetTcp", `"net.tcp"`),
		total("static string Uri.UriSchemeNetPipe", constant("net.pipe"), "Uri.UriSchemeNetPipe", `"net.pipe"`),
		{Signature: "static string Uri.SchemeDelimiter", Kernel: constant("://"),
			Example: Example{`Uri.SchemeDelimiter`, `"://"`}},
		{Signature: "string Uri.OriginalString", Kernel: map1(func(u *uri) string { return u.Original }),
			Example: Example{`new Uri("HTTP://example.com").OriginalString`, `"HTTP://example.com"`}},
		{Signature: "bool Uri.IsAbsoluteUri", Kernel: map1((*uri).IsAbsolute),
			Example: Example{`new Uri("http://example.com").IsAbsoluteUri`, `true`}},
		{Signature: "string Uri.ToString()", Kernel: map1((*uri).String),
			Example: Example{`new Uri("http://example.com/a%20b%2F").ToString()`, `"http://example.com/a b%2F"`}},
		{Signature: "bool Uri.IsWellFormedOriginalString()", Kernel: map1((*uri).IsWellFormed),
			Example: Example{`new Uri("http://example.com/a%20b").IsWellFormedOriginalString()`, `true`}},
		{Signature: "string Uri.GetLeftPart(UriPartial part)", Throws: true, Kernel: try2(uriLeftPart),
			Example: Example{`new Uri("http://example.com/a?b").GetLeftPart(UriPartial.Path)`, `"http://example.com/a"`}},
		partial("string Uri.GetComponents(UriComponents components, UriFormat format)", try3(uriComponents),
			`new Uri("http://example.com/a%20b?c").GetComponents(UriComponents.Host | UriComponents.Path, UriFormat.Unescaped)`, `"example.com/a b"`),
		partial("static int Uri.Compare(Uri uri1, Uri uri2, UriComponents partsToCompare, UriFormat compareFormat, StringComparison comparisonType)", kernel(compareURIs),
			`Uri.Compare(new Uri("http://a.example/X"), new Uri("ftp://b.example/x"), UriComponents.Path, UriFormat.Unescaped, StringComparison.OrdinalIgnoreCase)`, "0"),
		{Signature: "bool Uri.IsBaseOf(Uri uri)", Throws: true, Kernel: try2(isBaseOfURI),
			Example: Example{`new Uri("http://example.com/a/").IsBaseOf(new Uri("http://example.com/a/b"))`, `true`}},
		{Signature: "Uri Uri.MakeRelativeUri(Uri uri)", Throws: true, Kernel: try2(relativeURI),
			Example: Example{`new Uri("http://example.com/a/b").MakeRelativeUri(new Uri("http://example.com/c")).ToString()`, `"../c"`}},
		{Signature: "bool Uri.Equals(Uri comparand)", Kernel: map2(equalURIs),
			Example: Example{`new Uri("http://example.com#a").Equals(new Uri("http://EXAMPLE.com/"))`, `true`}},
		{Signature: "static bool Uri.operator ==(Uri uri1, Uri uri2)", Kernel: map2(equalURIs),
			Example: Example{`new Uri("http://example.com:80") == new Uri("http://example.com")`, `true`}},
		{Signature: "static bool Uri.operator !=(Uri uri1, Uri uri2)", Kernel: map2(func(a, b nullable[*uri]) bool { return !equalURIs(a, b) }),
			Example: Example{`new Uri("http://example.com/a") != new Uri("http://example.com/A")`, `true`}},
		{Signature: "static string Uri.EscapeDataString(string stringToEscape)", Throws: true, Kernel: recode(web.EscapeDataString.Append),
			Example: Example{`Uri.EscapeDataString("a b/é")`, `"a%20b%2F%C3%A9"`}},
		{Signature: "static string Uri.EscapeUriString(string stringToEscape)", Throws: true, Kernel: recode(web.EscapeURIString.Append),
			Example: Example{`Uri.EscapeUriString("a b/é")`, `"a%20b/%C3%A9"`}},
		{Signature: "static string Uri.UnescapeDataString(string stringToUnescape)", Throws: true, Kernel: recode(web.AppendUnescaped),
			Example: Example{`Uri.UnescapeDataString("a+b%20%C3%A9")`, `"a+b é"`}},
		{Signature: "static UriHostNameType Uri.CheckHostName(string name)", Kernel: map1(func(s nullable[string]) web.HostType { return web.CheckHostName(s.Value) }),
			Example: Example{`Uri.CheckHostName("192.0.2.7")`, `UriHostNameType.IPv4`}},
		{Signature: "static bool Uri.CheckSchemeName(string schemeName)", Kernel: map1(func(s nullable[string]) bool { return web.IsSchemeName(s.Value) }),
			Example: Example{`Uri.CheckSchemeName("a b")`, `false`}},
		{Signature: "static bool Uri.IsHexDigit(char character)", Kernel: map1(func(c uint16) bool { return web.HexDigit(rune(c)) >= 0 }),
			Example: Example{`Uri.IsHexDigit('F')`, `true`}},
		partial("static bool Uri.IsHexEncoding(string pattern, int index)", try2(func(s string, index int32) (bool, error) {
			if index < 0 && wtf8.Len(s)-int(index) >= 3 {
				return false, indexOutside("IndexOutOfRangeException", s, int(index))
			}
			rest, ok := wtf8.SliceFrom(s, int(index))
			return ok && len(rest) >= 3 && rest[0] == '%' && web.HexDigit(rune(rest[1])) >= 0 && web.HexDigit(rune(rest[2])) >= 0, nil
		}), `Uri.IsHexEncoding("a%2F", 1)`, "true"),
		{Signature: "static int Uri.FromHex(char digit)", Throws: true, Kernel: try1(fromHexDigit),
			Example: Example{`Uri.FromHex('f')`, `15`}},
		{Signature: "static string Uri.HexEscape(char character)", Throws: true, Kernel: text1(appendHexEscape),
			Example: Example{`Uri.HexEscape('/')`, `"%2F"`}},
	}
}

// uri is a Uri. Its parts are views of the text that it was made from.
type uri struct{ web.URI }

// Keep implements Transient.
func (u *uri) Keep() any {
	kept := *u
	for _, part := range []*string{&kept.Original, &kept.Scheme, &kept.UserInfo, &kept.Host, &kept.Path, &kept.Query, &kept.Fragment} {
		*part = strings.Clone(*part)
	}
	return &kept
}

// The values of UriKind.
const (
	anyURI int32 = iota
	absoluteURI
	onlyRelativeURI
)

func parseURI(s string, kind int32) (web.URI, error) {
	u, err := web.ParseURI(s)
	switch {
	case kind != absoluteURI && errors.Is(err, web.ErrRelative):
		return u, nil
	case kind == onlyRelativeURI && err == nil:
		return u, errors.New("it is not relative")
	}
	return u, err
}

// readURI reads a text and a kind, or a base and a reference, any of which may
// be null. Its function sets a row's URI and says what is wrong with its text.
func readURI(c *call, uris []uri) func(row int32) (s string, err error) {
	if c.Args[0].Kind == types.KindString {
		texts, kinds := read[nullable[string]](c, 0), readOptional[int32](c, types.KindEnum, 1)
		return func(row int32) (s string, err error) {
			if texts[row].Null {
				return "", errNullURI
			}
			uris[row].URI, err = parseURI(texts[row].Value, kinds.or(row, absoluteURI))
			return texts[row].Value, err
		}
	}
	bases := read[nullable[*uri]](c, 0)
	return func(row int32) (s string, err error) {
		switch reference := c.args[1]; {
		case bases[row].Null:
			return "", errNullURI
		case !bases[row].Value.IsAbsolute():
			return bases[row].Value.Original, web.ErrRelative
		case reference.IsNull(row):
		case reference.Type.Kind == types.KindString:
			s = reference.Str(row)
		default:
			s = reference.Objects[row].(*uri).Original
		}
		uris[row].URI, err = bases[row].Value.Resolve(s)
		return s, err
	}
}

var errNullURI = errors.New("it is null")

func newURI(c *call) error {
	c.require(0)
	uris := slab[uri](c)
	parse := readURI(c, uris)
	return eachResult(c, func(row int32) (*uri, error) {
		if s, err := parse(row); err != nil {
			return nil, invalidURI(s, err)
		}
		return &uris[row], nil
	})
}

func tryCreateURI(c *call) error {
	uris := slab[uri](c)
	parse, ok, out := readURI(c, uris), results[bool](c), outputs[nullable[*uri]](c, 2)
	for _, row := range c.rows {
		_, err := parse(row)
		ok[row], out[row] = err == nil, nullable[*uri]{&uris[row], err != nil}
	}
	return nil
}

func isWellFormedURI(s nullable[string], kind int32) bool {
	u, err := parseURI(s.Value, kind)
	return !s.Null && err == nil && u.IsWellFormed()
}

func (u *uri) requireAbsolute() error {
	if u.IsAbsolute() {
		return nil
	}
	return throw("InvalidOperationException", "test IsAbsoluteUri first, or resolve it with new Uri(baseUri, text)",
		"%s is a relative URI, which has no parts", diag.Quote(u.Original))
}

// uriPart makes the kernel of a property that only an absolute URI has.
func uriPart[R any](part func(*web.URI) R) Prepare {
	return try1(func(u *uri) (R, error) { return part(&u.URI), u.requireAbsolute() })
}

func uriLeftPart(u *uri, part web.Partial) (string, error) {
	if part < web.UpToScheme || part > web.UpToQuery {
		return "", undefinedEnum("UriPartial", int32(part))
	}
	return u.LeftPart(part), u.requireAbsolute()
}

func uriComponents(u *uri, wanted web.Components, format web.Format) (string, error) {
	if format < web.Escaped || format > web.SafelyUnescaped {
		return "", undefinedEnum("UriFormat", int32(format))
	}
	return u.Components(wanted, format), u.requireAbsolute()
}

// compareURIs puts null first, and then relative URIs, which it compares whole.
func compareURIs(c *call) error {
	first, second := read[nullable[*uri]](c, 0), read[nullable[*uri]](c, 1)
	wanted, format, how := read[web.Components](c, 2), read[web.Format](c, 3), read[text.Comparison](c, 4)
	return eachResult(c, func(row int32) (int32, error) {
		key := func(u nullable[*uri]) (rank int, s string) {
			switch {
			case u.Null:
				return 0, ""
			case !u.Value.IsAbsolute():
				return 1, u.Value.Original
			}
			return 2, u.Value.Components(wanted[row], format[row])
		}
		if how[row] < 0 || how[row] > text.OrdinalIgnoreCase {
			return 0, undefinedEnum("StringComparison", int32(how[row]))
		}
		rankA, a := key(first[row])
		rankB, b := key(second[row])
		return int32(cmp.Or(cmp.Compare(rankA, rankB), how[row].Compare(a, b))), nil
	})
}

func isBaseOfURI(u, other *uri) (bool, error) {
	resolved, err := u.Resolve(other.Original)
	return u.IsAbsolute() && err == nil && u.IsBaseOf(&resolved), nil
}

func relativeURI(u, target *uri) (*uri, error) {
	return &uri{u.RelativeTo(&target.URI)}, cmp.Or(u.requireAbsolute(), target.requireAbsolute())
}

func equalURIs(a, b nullable[*uri]) bool {
	return a.Null == b.Null && (a.Null || a.Value.Key() == b.Value.Key())
}

func fromHexDigit(c uint16) (int32, error) {
	digit := web.HexDigit(rune(c))
	if digit < 0 {
		return 0, throw("ArgumentException", "test with Uri.IsHexDigit first", "%q is not a hexadecimal digit", rune(c))
	}
	return int32(digit), nil
}

func appendHexEscape(dst []byte, c uint16) ([]byte, error) {
	if c > 0xFF {
		return nil, throw("ArgumentOutOfRangeException", "use Uri.EscapeDataString", "%q does not fit in one byte", rune(c))
	}
	return fmt.Appendf(dst, "%%%02X", c), nil
}

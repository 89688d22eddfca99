package builtin

import (
	"cmp"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/web"
)

func uriBuilderEntries() []Entry {
	const parts = "new UriBuilder(string scheme, string host"
	fromParts := kernel(uriBuilderOfParts)
	entries := []Entry{
		total("new UriBuilder()", map0(web.NewBuilder), "new UriBuilder().ToString()", `"http://localhost/"`),
		partial("new UriBuilder(string uri)", try1(func(s string) (*web.Builder, error) {
			u, err := parseURI(strings.Clone(s), anyURI)
			if err == nil && !u.IsAbsolute() {
				u, err = web.ParseURI("http://" + s)
			}
			return web.BuilderOf(&u), invalidURI(s, err)
		}), `new UriBuilder("example.com/a").ToString()`, `"http://example.com:80/a"`),
		partial("new UriBuilder(Uri uri)", try1(func(u *uri) (*web.Builder, error) { return web.BuilderOf(&u.Keep().(*uri).URI), u.requireAbsolute() }),
			`new UriBuilder(new Uri("https://example.com")).Port`, "443"),
		partial("new UriBuilder(string schemeName, string hostName)", fromParts, `new UriBuilder("ftp", "example.com").ToString()`, `"ftp://example.com/"`),
		partial(parts+", int portNumber)", fromParts, `new UriBuilder("http", "example.com", 81).ToString()`, `"http://example.com:81/"`),
		partial(parts+", int port, string pathValue)", fromParts, `new UriBuilder("http", "example.com", -1, "a b").ToString()`, `"http://example.com/a%20b"`),
		partial(parts+", int port, string path, string extraValue)", fromParts, `new UriBuilder("http", "example.com", 80, "a", "?b#c").Query`, `"?b"`),
		total("string UriBuilder.ToString()", map1((*web.Builder).String), "$x.ToString()", `"https://ann:pw@example.com:443/a?b#c"`),
		partial("Uri UriBuilder.Uri", try1(func(b *web.Builder) (*uri, error) {
			u, err := web.ParseURI(b.String())
			return &uri{u}, invalidURI(u.Original, err)
		}), "$x.Uri.AbsoluteUri", `"https://ann:pw@example.com/a?b#c"`),
		total("int UriBuilder.Port", map1(func(b *web.Builder) int32 { return int32(b.Port) }), "$x.Port", "443"),
		changing("int UriBuilder.Port set", try2(func(b *web.Builder, port int32) (struct{}, error) { return struct{}{}, setPort(b, port) }),
			"var b = $x; b.Port = -1;", "b.ToString()", "https://ann:pw@example.com/a?b#c"),
	}
	for _, p := range []struct {
		part                    web.Part
		name, old, given, shown string
	}{
		{web.Scheme, "Scheme", "https", "FTP", "ftp"}, {web.UserName, "UserName", "ann", "bo", "bo"}, {web.Password, "Password", "pw", "", ""},
		{web.Host, "Host", "example.com", "::1", "[::1]"}, {web.Path, "Path", "/a", "x y", "x%20y"},
		{web.Query, "Query", "?b", "q=1", "?q=1"}, {web.Fragment, "Fragment", "#c", "top", "#top"},
	} {
		entries = append(entries,
			total("string UriBuilder."+p.name, map1(func(b *web.Builder) string { return b.Get(p.part) }), "$x."+p.name, `"`+p.old+`"`),
			changing("string UriBuilder."+p.name+" set", try2(func(b *web.Builder, s nullable[string]) (struct{}, error) {
				return struct{}{}, b.Set(p.part, s.Value)
			}), "var b = $x; b."+p.name+` = "`+p.given+`";`, "b."+p.name, p.shown))
	}
	return allImpure(expand(entries, "$x", `new UriBuilder("https://ann:pw@example.com/a?b#c")`))
}

// invalidURI is nil if err is.
func invalidURI(s string, err error) error {
	if err == nil {
		return nil
	}
	return throw("UriFormatException", "test it first with Uri.IsWellFormedUriString or Uri.TryCreate", "%s is not a valid URI: %v", diag.Quote(s), err)
}

func setPort(b *web.Builder, port int32) error {
	if port < -1 || port > 0xFFFF {
		return argumentOutOfRange("%d is not a port", port)
	}
	b.Port = int(port)
	return nil
}

func uriBuilderOfParts(c *call) error {
	schemes, hosts, ports := read[nullable[string]](c, 0), read[nullable[string]](c, 1), readOptional[int32](c, types.KindInt, 2)
	paths, extras := readOptional[nullable[string]](c, types.KindString, 3), readOptional[nullable[string]](c, types.KindString, 4)
	return eachResult(c, func(row int32) (*web.Builder, error) {
		b, extra := web.NewBuilder(), extras.or(row, nullable[string]{}).Value
		query, fragment, _ := strings.Cut(extra, "#")
		if query != "" && query[0] != '?' {
			return nil, throw("ArgumentException", "start it with ? or #", "%s is neither a query nor a fragment", diag.Quote(extra))
		}
		return b, cmp.Or(b.Set(web.Scheme, schemes[row].Value), b.Set(web.Host, hosts[row].Value), setPort(b, ports.or(row, -1)),
			b.Set(web.Path, paths.or(row, nullable[string]{}).Value), b.Set(web.Query, strings.TrimPrefix(query, "?")), b.Set(web.Fragment, fragment))
	})
}

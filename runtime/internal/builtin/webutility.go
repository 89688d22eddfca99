package builtin

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/web"
	"github.com/usql/usql/lang/value/wtf8"
)

func webUtilityEntries() []Entry {
	return []Entry{
		{Signature: "static string WebUtility.UrlEncode(string value)", Kernel: recodeOrNull(web.WebUtilityURLEncode.Append),
			Example: Example{`System.Net.WebUtility.UrlEncode("a b&é")`, `"a+b%26%C3%A9"`}},
		{Signature: "static string WebUtility.UrlDecode(string encodedValue)", Kernel: urlDecode(false),
			Example: Example{`System.Net.WebUtility.UrlDecode("a+b%26%C3%A9")`, `"a b&é"`}},
		partial("static byte[] WebUtility.UrlEncodeToBytes(byte[] value, int offset, int count)", recodeBytes(web.WebUtilityURLEncode.AppendBytes),
			"System.Net.WebUtility.UrlEncodeToBytes(new byte[] { 65, 32 }, 0, 2)", "new byte[] { 65, 43 }"),
		partial("static byte[] WebUtility.UrlDecodeToBytes(byte[] encodedValue, int offset, int count)", recodeBytes(web.AppendDecodedBytes),
			"System.Net.WebUtility.UrlDecodeToBytes(new byte[] { 37, 52, 49 }, 0, 3)", "new byte[] { 65 }"),
		{Signature: "static string WebUtility.HtmlEncode(string value)", Kernel: recodeOrNull(web.AppendHTMLEncoded),
			Example: Example{`System.Net.WebUtility.HtmlEncode("<b>é</b>")`, `"&lt;b&gt;&#233;&lt;/b&gt;"`}},
		{Signature: "static string WebUtility.HtmlDecode(string value)", Kernel: recodeOrNull(web.AppendHTMLDecoded),
			Example: Example{`System.Net.WebUtility.HtmlDecode("&lt;&eacute;&#x41;")`, `"<éA"`}},
	}
}

func httpUtilityEntries() []Entry {
	return slices.Concat(queryStringEntries(), urlByteEntries(), []Entry{
		{Signature: "static string HttpUtility.UrlEncode(string str)", Kernel: recodeOrNull(web.HTTPUtilityURLEncode.Append),
			Example: Example{`System.Web.HttpUtility.UrlEncode("a b&é")`, `"a+b%26%c3%a9"`}},
		{Signature: "static string HttpUtility.UrlEncode(string str, Encoding e)", Throws: true, Kernel: kernel(urlEncodeIn),
			Example: Example{`System.Web.HttpUtility.UrlEncode("é", Encoding.GetEncoding(1252))`, `"%e9"`}},
		{Signature: "static string HttpUtility.UrlEncode(byte[] bytes)", Kernel: recodeOrNull(web.HTTPUtilityURLEncode.AppendBytes),
			Example: Example{`System.Web.HttpUtility.UrlEncode(new byte[] { 65, 255 })`, `"A%ff"`}},
		{Signature: "static string HttpUtility.UrlPathEncode(string str)", Kernel: recodeOrNull(appendPathEncoded),
			Example: Example{`System.Web.HttpUtility.UrlPathEncode("/a b?c d")`, `"/a%20b?c d"`}},
		{Signature: "static string HttpUtility.UrlDecode(string str)", Kernel: urlDecode(true),
			Example: Example{`System.Web.HttpUtility.UrlDecode("a+%u00e9")`, `"a é"`}},
		{Signature: "static string HttpUtility.UrlDecode(string str, Encoding e)", Throws: true, Kernel: urlDecode(true),
			Example: Example{`System.Web.HttpUtility.UrlDecode("%e9", Encoding.GetEncoding(1252))`, `"é"`}},
		{Signature: "static string HttpUtility.HtmlEncode(string s)", Kernel: recodeOrNull(web.AppendHTMLEncoded),
			Example: Example{`System.Web.HttpUtility.HtmlEncode("a<b")`, `"a&lt;b"`}},
		{Signature: "static string HttpUtility.HtmlDecode(string s)", Kernel: recodeOrNull(web.AppendHTMLDecoded),
			Example: Example{`System.Web.HttpUtility.HtmlDecode("a&lt;b")`, `"a<b"`}},
		{Signature: "static string HttpUtility.HtmlAttributeEncode(string s)", Kernel: recodeOrNull(web.AppendAttributeEncoded),
			Example: Example{`System.Web.HttpUtility.HtmlAttributeEncode("<'>")`, `"&lt;&#39;>"`}},
		{Signature: "static string HttpUtility.JavaScriptStringEncode(string value)", Kernel: kernel(javaScriptEncode),
			Example: Example{`System.Web.HttpUtility.JavaScriptStringEncode("it's\n")`, `"it\\u0027s\\n"`}},
		{Signature: "static string HttpUtility.JavaScriptStringEncode(string value, bool addDoubleQuotes)", Kernel: kernel(javaScriptEncode),
			Example: Example{`System.Web.HttpUtility.JavaScriptStringEncode("a", true)`, `"\"a\""`}},
	})
}

// urlByteEntries are the members of HttpUtility that take or give bytes.
func urlByteEntries() []Entry {
	encode, decode := recodeBytes(web.HTTPUtilityURLEncode.AppendBytes), recodeBytes(web.AppendDecodedBytes)
	return expand([]Entry{
		partial("static string $T.UrlEncode($r)", encode, "$H.UrlEncode(new byte[] { 65, 255 }, 1, 1)", `"%ff"`),
		total("static byte[] $T.UrlEncodeToBytes(string str)", recodeOrNull(web.HTTPUtilityURLEncode.Append), `$H.UrlEncodeToBytes("é").Length`, "6"),
		partial("static byte[] $T.UrlEncodeToBytes(string str, Encoding e)", kernel(urlEncodeIn), `$H.UrlEncodeToBytes("é", Encoding.GetEncoding(1252)).Length`, "3"),
		total("static byte[] $T.UrlEncodeToBytes(byte[] bytes)", encode, "$H.UrlEncodeToBytes(new byte[] { 32 })", "new byte[] { 43 }"),
		partial("static byte[] $T.UrlEncodeToBytes($r)", encode, "$H.UrlEncodeToBytes(new byte[] { 65, 32 }, 1, 1)", "new byte[] { 43 }"),
		total("static byte[] $T.UrlDecodeToBytes(string str)", decode, `$H.UrlDecodeToBytes("%ff+")`, "new byte[] { 255, 32 }"),
		total("static byte[] $T.UrlDecodeToBytes(byte[] bytes)", decode, "$H.UrlDecodeToBytes(new byte[] { 43 })", "new byte[] { 32 }"),
		partial("static byte[] $T.UrlDecodeToBytes($r)", decode, "$H.UrlDecodeToBytes(new byte[] { 65, 43 }, 1, 1)", "new byte[] { 32 }"),
	}, "$r", "byte[] bytes, int offset, int count", "$H", "System.Web.$T", "$T", "HttpUtility")
}

// recodeBytes is recodeOrNull for bytes, of which an offset and a count may select a part.
func recodeBytes(f func(dst []byte, s string) []byte) Prepare {
	return kernel(func(c *call) error {
		data := read[nullable[[]byte]](c, 0)
		start, count := readRange(c, 1)
		return eachText(c, func(dst []byte, row int32) ([]byte, error) {
			if data[row].Null {
				c.out.SetNull(row)
			}
			part, err := subrange(data[row].Value, start, count, row)
			return f(dst, wtf8.View(part)), err
		})
	})
}

// recode makes the kernel of a member that rewrites a string, which must not be null.
func recode(f func(dst []byte, s string) []byte) Prepare {
	return kernel(func(c *call) error {
		c.require(0)
		return eachRecoded(c, func(dst []byte, s string, _ int32) []byte { return f(dst, s) })
	})
}

// recodeOrNull is recode for a member that gives null for null.
func recodeOrNull(f func(dst []byte, s string) []byte) Prepare {
	return kernel(func(c *call) error {
		return eachRecoded(c, func(dst []byte, s string, _ int32) []byte { return f(dst, s) })
	})
}

func eachRecoded(c *call, f func(dst []byte, s string, row int32) []byte) error {
	s := c.args[0]
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		if s.IsNull(row) {
			c.out.SetNull(row)
			return dst, nil
		}
		return f(dst, s.Str(row), row), nil
	})
}

func urlEncodeIn(c *call) error {
	encodings, scratch := read[*value.Encoding](c, 1), state[[]byte](c)
	return eachRecoded(c, func(dst []byte, s string, row int32) []byte {
		*scratch = encodings[row].Encode((*scratch)[:0], s)
		return web.HTTPUtilityURLEncode.AppendBytes(dst, wtf8.View(*scratch))
	})
}

func urlDecode(readsUnits bool) Prepare {
	return kernel(func(c *call) error {
		encodings, decoder := readOptional[*value.Encoding](c, types.KindClass, 1), state[web.FormDecoder](c)
		decoder.ReadsUnits = readsUnits
		return eachRecoded(c, func(dst []byte, s string, row int32) []byte {
			return decoder.Append(dst, s, encodings.or(row, value.UTF8))
		})
	})
}

func appendPathEncoded(dst []byte, s string) []byte {
	path, _, _ := strings.Cut(s, "?")
	return append(web.URLPathEncode.Append(dst, path), s[len(path):]...)
}

func javaScriptEncode(c *call) error {
	s, quoted := read[nullable[string]](c, 0), readOptional[bool](c, types.KindBool, 1)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		quote := `"`[:Bit(quoted.or(row, false))]
		return append(web.AppendJavaScriptEncoded(append(dst, quote...), s[row].Value), quote...), nil
	})
}

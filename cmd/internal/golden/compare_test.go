package golden

import (
	"strings"
	"testing"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/engine"
)

func TestDifference(t *testing.T) {
	utf16, err := value.EncodingByName("utf-16")
	if err != nil {
		t.Fatal(err)
	}
	with := func(name string, arg any) engine.Output { return engine.Output{Arguments: map[string]any{name: arg}} }
	bag, ordered := engine.Output{}, engine.Output{Ordered: true}
	for name, c := range map[string]struct {
		output           engine.Output
		want, got, shown string
	}{
		"any order":       {bag, "1\r\n2\r\n", "2\r\n1\r\n", ""},
		"counts":          {bag, "1\n1\n2\n", "1\n2\n2\n", "\n- 1\\n\n+ 2\\n"},
		"empty rows":      {bag, "\n\n", "\n", "\n- \\n"},
		"order":           {ordered, "0\n1\n2\n", "0\n2\n1\n", "from row 2;"},
		"changed row":     {ordered, "0\n1\n2\n", "0\n7\n2\n", "\n  0\\n\n- 1\\n\n+ 7\\n\n  2\\n"},
		"nothing written": {ordered, "1\n", "", "expected 1 rows, got 0"},
		"line ends":       {bag, "1\n", "1\r\n", "only in its line ends\n- 1\\n\n+ 1\\r\\n"},
		"quoted newlines": {bag, "\"a\nb\"\n\"c\nd\"\n", "\"a\nd\"\n\"c\nb\"\n", `- "a\nb"\n`},
		"stray quote":     {with("quoting", false), "5\"\n6\n", "6\n5\"\n", ""},
		"header first":    {with("outputHeader", true), "h\n1\n", "1\nh\n", "- h\\n"},
		"under a header":  {with("outputHeader", true), "h\n1\n2\n", "h\n2\n1\n", ""},
		"row delimiter":   {with("rowDelimiter", "||"), "a||b||", "b||a||", ""},
		"UTF-16":          {with("encoding", utf16), "a\x00\n\x00b\x00\n\x00", "b\x00\n\x00a\x00\n\x00", ""},
		"binary":          {bag, "\xff\n1\n", "\xff\n2\n", "at byte 2"},
		"many rows":       {bag, strings.Repeat("a\n", 99), "b\n", "- a\\n\n+ b\\n\n(and more)"},
	} {
		if got := difference([]byte(c.want), []byte(c.got), c.output); !strings.Contains(got, c.shown) || c.shown == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.shown)
		}
	}
}

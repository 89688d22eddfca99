package builtin

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// randomArgument returns a small value of a type, or false if it knows none.
func randomArgument(random *rand.Rand, t *types.Type, alphabet []uint16) (any, bool) {
	switch t.Kind {
	case types.KindBool:
		return random.IntN(2) == 0, true
	case types.KindInt, types.KindEnum:
		return random.Int32N(1 + random.Int32N(7)), true
	case types.KindChar:
		return alphabet[random.IntN(len(alphabet))], true
	case types.KindString:
		units := make([]uint16, random.IntN([]int{3, 3, 12, 150}[random.IntN(4)]))
		for i := range units {
			units[i] = alphabet[random.IntN(len(alphabet))]
		}
		return wtf8.FromUnits(units), true
	case types.KindArray:
		first, ok := randomArgument(random, t.Element(), alphabet)
		second, _ := randomArgument(random, t.Element(), alphabet)
		return []any{first, second}[:random.IntN(3)], ok
	}
	return nil, false
}

func argumentTypes(m *types.Member) (args []*types.Type) {
	if m.HasReceiver() {
		args = append(args, m.Owner)
	}
	for _, p := range m.Params {
		args = append(args, p.Type)
	}
	return args
}

// runMember returns the results of the rows before the first that fails.
func runMember(t *testing.T, m *types.Member, args []*vector.Vector, rows []int32) (results []any) {
	out := renew(nil, m.Result, args[0].Len())
	k := Library().Entry(m).Kernel(&Site{Run: &Run{Context: t.Context()}, Args: argumentTypes(m), Result: m.Result})
	err := k(out, args, rows)
	if failure, ok := errors.AsType[*Exception](err); ok {
		if before := rows[:slices.Index(rows, failure.Row)]; len(before) > 0 {
			return runMember(t, m, args, before)
		}
		return nil
	}
	for _, row := range rows {
		results = append(results, out.Get(row))
		if out.ASCII && !out.IsNull(row) && !wtf8.IsASCII(out.Str(row)) {
			t.Errorf("%s marks %q as ASCII", m.Signature, out.Str(row))
		}
	}
	return results
}

// checkFastPaths compares a batch that has its ASCII and Constant flags with
// its rows run one by one without them.
func checkFastPaths(t *testing.T, random *rand.Rand, m *types.Member) {
	alphabet := []uint16{'a', 'a', 'B', ' ', ',', '/', 's', 'ß', 'É', 0x301, 0xD83D, 0xDE00}[:7+5*random.IntN(2)]
	rows := []int32{0, 2, 3, 5}
	var flagged, plain []*vector.Vector
	for i, argType := range argumentTypes(m) {
		v, constant := renew(nil, argType, 6), i > 0 && random.IntN(3) > 0
		var x any
		for row := range int32(v.Len()) {
			if row == 0 || !constant {
				var ok bool
				if x, ok = randomArgument(random, argType, alphabet); !ok {
					return
				}
			}
			v.Set(row, x)
		}
		withFlags := *v
		withFlags.Constant, withFlags.ASCII = constant, argType == types.String && wtf8.IsASCII(v.Bytes)
		flagged, plain = append(flagged, &withFlags), append(plain, v)
	}
	var want []any
	for i := 0; i < len(rows) && len(want) == i; i++ {
		want = append(want, runMember(t, m, plain, rows[i:i+1])...)
	}
	if got := runMember(t, m, flagged, rows); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s gives %q in a batch, but %q row by row", m.Signature, got, want)
	}
}

func TestTextBatchesEqualTheirRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, owner := range []string{
		"System.String", "System.Char", "System.Text.RegularExpressions.Regex", "System.IO.Path", "System.Uri",
		"System.Net.WebUtility", "System.Web.HttpUtility", "Microsoft.Analytics.Operators.Patterns",
	} {
		for _, name := range Library().MemberNames(owner) {
			for _, m := range Library().Members(owner, name) {
				if m.Result.Kind == types.KindClass || len(argumentTypes(m)) == 0 {
					continue
				}
				for range 60 {
					checkFastPaths(t, random, m)
				}
			}
		}
	}
}

func TestTextFailuresNameTheirCause(t *testing.T) {
	const regex = "System.Text.RegularExpressions.Regex"
	for _, c := range []struct {
		owner, signature string
		args             []any
		want             string
	}{
		{"System.String", "PadLeft(int totalWidth)", []any{"a", int32(2e9)}, "longer than 256 MiB"},
		{"System.String", "PadLeft(int totalWidth)", []any{"éé", int32(256 << 20)}, "longer than 256 MiB"},
		{"System.String", "Substring(int startIndex)", []any{"é", int32(2)}, `index 2 is outside "é", whose length is 1`},
		{"System.String", "Remove(int startIndex)", []any{"ab", int32(2)}, `index 2 is outside "ab"`},
		{"System.String", "Replace(string oldValue, string newValue)", []any{"a", "", "b"}, `cannot replace ""`},
		{"System.String", "Format(string format, params object[] args)", []any{"{1}", []any{nil}}, `"{1}" uses {1}`},
		{"System.BitConverter", "ToString(byte[] value, int startIndex)", []any{[]byte{1}, int32(1)}, "index 1 is outside"},
		{regex, "IsMatch(string input, string pattern)", []any{"a", "(a"}, `"(a" is not a valid regular expression`},
		{regex, "IsMatch(string input, string pattern, RegexOptions options, TimeSpan matchTimeout)",
			[]any{strings.Repeat("a", 60) + "!", "^(a+a+)+$", int32(0), value.TimeSpan(1)}, `pattern "^(a+a+)+$" on "aaa`},
	} {
		m := overload(c.owner, c.signature)
		site := &Site{Run: &Run{Context: t.Context()}, Args: argumentTypes(m), Result: m.Result}
		var args []*vector.Vector
		for i, arg := range c.args {
			args = append(args, renew(nil, site.Args[i], 1))
			args[i].Set(0, arg)
		}
		err := Library().Entry(m).Kernel(site)(renew(nil, m.Result, 1), args, vector.All(1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want %s", c.signature, err, c.want)
		}
	}
}

// BenchmarkTextKernels times members of the text types, per row.
func BenchmarkTextKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	sentence := func(words ...string) func() any {
		return func() any {
			s := ""
			for len(s) < 60 {
				s += words[random.IntN(len(words))] + " "
			}
			return s
		}
	}
	words := strings.Fields("The quick brown fox, of 2021, sent a refund to ann@example.com and then to Bob")
	ascii, accented := sentence(words...), sentence(append(words, "Größe", "café", "привет")...)
	const regex = "Text.RegularExpressions.Regex"
	for _, c := range []struct {
		owner, signature string
		args             []any
	}{
		{"String", "Length", nil},
		{"String", "ToLower()", nil},
		{"String", "Trim()", nil},
		{"String", "Contains(string value)", []any{"refund"}},
		{"String", "StartsWith(string value)", []any{"The"}},
		{"String", "IndexOf(string value)", []any{"refund"}},
		{"String", "IndexOf(string value, StringComparison comparisonType)", []any{"REFUND", int32(5)}},
		{"String", "Substring(int startIndex, int length)", []any{int32(10), int32(20)}},
		{"String", "Replace(string oldValue, string newValue)", []any{"fox", "wolf"}},
		{"String", "Replace(char oldChar, char newChar)", []any{uint16(' '), uint16('_')}},
		{"String", "PadLeft(int totalWidth)", []any{int32(80)}},
		{"String", "Split(params char[] separator)", []any{[]any{uint16(' ')}}},
		{"String", "Split(char[] separator, StringSplitOptions options)", []any{[]any{uint16(' '), uint16(',')}, int32(1)}},
		{"String", "CompareTo(string strB)", []any{accented}},
		{regex, "IsMatch(string input, string pattern)", []any{`\w+@\w+\.com`}},
		{regex, "Match(string input, string pattern)", []any{`(\d+), (\w+)`}},
		{regex, "Replace(string input, string pattern, string replacement)", []any{`\s+`, "_"}},
		{"Uri", "EscapeDataString(string stringToEscape)", nil},
		{"IO.Path", "GetExtension(string path)", nil},
		{"Net.WebUtility", "HtmlEncode(string value)", nil},
		{"Net.WebUtility", "UrlDecode(string encodedValue)", nil},
	} {
		m := overload("System."+c.owner, c.signature)
		b.Run(m.Name+"/ascii", func(b *testing.B) { timeMember(b, m, append([]any{ascii}, c.args...)) })
		b.Run(m.Name+"/accented", func(b *testing.B) { timeMember(b, m, append([]any{accented}, c.args...)) })
	}
}

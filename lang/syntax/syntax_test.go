package syntax

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

func source(text string) *diag.Source { return &diag.Source{Name: "test.usql", Text: text} }

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// cases returns each paragraph of a file but the first, cut before its last line.
func cases(t testing.TB, name string) (all [][2]string) {
	t.Helper()
	for _, paragraph := range strings.Split(strings.TrimSpace(read(t, name)), "\n\n")[1:] {
		last := strings.LastIndexByte(paragraph, '\n')
		all = append(all, [2]string{paragraph[:last], paragraph[last+1:]})
	}
	return all
}

// spell lists the parts of a tree that are set.
func spell(v reflect.Value) (parts []string) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		return spell(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, spell(v.Index(i))...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Type.Kind() == reflect.Bool && value.Bool() {
				parts = append(parts, field.Name)
			} else if !field.Anonymous && field.IsExported() {
				parts = append(parts, spell(value)...)
			}
		}
		name := v.Type().Name()
		if len(parts) != 1 || name != "Name" && name != "Ident" && name != "Integer" {
			parts = []string{"(" + strings.Join(append([]string{name}, parts...), " ") + ")"}
		}
	case reflect.Invalid, reflect.Bool:
	default:
		if text := fmt.Sprint(v.Interface()); text != "" {
			parts = []string{text}
		}
	}
	return parts
}

func TestExpressions(t *testing.T) {
	for _, c := range cases(t, "expressions.txt") {
		var x Expr
		if err := parse(source(c[0]), func(p *parser) { x = p.expression() }); err != nil {
			t.Error(err)
		} else if got := spell(reflect.ValueOf(x))[0]; got != c[1] || x.Span().Text() != c[0] {
			t.Errorf("%s\nspans %s\n  got %s\n want %s", c[0], x.Span().Text(), got, c[1])
		}
	}
}

func TestStatements(t *testing.T) {
	script, err := Parse(source(read(t, "statements.usql")))
	if err != nil {
		t.Fatal(err)
	}
	kinds := script.Comments[1:]
	if len(kinds) != len(script.Statements) {
		t.Fatalf("%d statements under %d comments", len(script.Statements), len(kinds))
	}
	for i, statement := range script.Statements {
		if got := "// " + reflect.TypeOf(statement).Elem().Name(); got != kinds[i].Text() || statement.Span().Start != kinds[i].End+1 {
			t.Errorf("%s: got %s, want %s", statement.Span().Text(), got, kinds[i].Text())
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range cases(t, "errors.txt") {
		_, err := Parse(source(c[0]))
		want := strings.Split(strings.TrimPrefix(c[1], "! "), " | ")
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || !strings.HasPrefix(d.Error(), "test.usql:"+want[0]+":") ||
			!strings.Contains(d.Message, want[1]) || !strings.Contains(d.Fix, want[2]) {
			t.Errorf("%s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestEncodings(t *testing.T) {
	for data, want := range map[string]string{
		"\xEF\xBB\xBFé": "é", "\xFF\xFE\xE9\x00": "é", "\xFE\xFF\x00\xE9": "é", "a": "a",
	} {
		if got, err := Decode("test.usql", []byte(data)); err != nil || got.Text != want {
			t.Errorf("%q gives %v, %v", data, got, err)
		}
	}
	if _, err := Parse(source("// \x83\x65\nUSE a;")); err != nil {
		t.Errorf("a comment in another encoding: %v", err)
	}
	if _, err := Parse(source("DECLARE @a = \"caf\xE9\";")); err == nil || !strings.Contains(err.Error(), "0xE9") {
		t.Errorf("a string in another encoding: %v", err)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		start, open, middle, close string
		fits, tooMany              int
	}{
		{"DECLARE @a = ", "(", "1", ")", MaxNesting, MaxNesting + 1},
		{"DECLARE @a = ", "(int)F(x => ", "1", ")", MaxNesting - 1, MaxNesting + 1},
		{"DECLARE @a = ", `$"{`, "1", `}"`, MaxNesting, MaxNesting + 1},
		{"", "IF true THEN ", "USE a;", "END;", MaxNesting, MaxNesting + 1},
		{"@a = ", "SELECT * FROM (", "@b", ") AS t", MaxNesting, MaxNesting + 1},
		{"DECLARE @a = ", "t.a.Length == 1 OR ", "true", "", 5000, MaxHeight},
		{"DECLARE @a = ", "!", "true", "", 5000, MaxHeight},
		{"DECLARE @a = ", "a ?? ", "b", "", 5000, MaxHeight},
		{"DECLARE @a = ", "a ? b : ", "c", "", 5000, MaxHeight},
		{"DECLARE @a = ", "a < ", "b", "", 5000, MaxHeight},
		{"DECLARE @a = ", "a?.", "b", "", 2500, MaxHeight},
		{"DECLARE @a = ", "", "a", ".b()", 2500, MaxHeight},
		{"DECLARE @a = ", "(", "1", strings.Repeat("+1", 1000) + ")", 5, 10},
		{"DECLARE @a = () => {", "if (a) b(); else ", "c(); }", "", 5000, MaxHeight},
		{"DECLARE @a ", "", "int", "[]", 5000, MaxHeight + 1},
		{"@a = ", "@b UNION ALL ", "@c", "", 5000, MaxHeight},
		{"@a = SELECT * FROM ", "@b CROSS JOIN ", "@c", "", 5000, MaxHeight},
	} {
		script := func(n int) *diag.Source {
			text := c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n)
			if !strings.Contains(text, "=") && c.start != "" {
				text += " = null"
			}
			return source(text)
		}
		if _, err := Parse(script(c.fits)); err != nil {
			t.Errorf("%d of %q: %v", c.fits, c.open, err)
		}
		if _, err := Parse(script(c.tooMany)); err == nil || !strings.Contains(err.Error(), "more than") {
			t.Errorf("%d of %q: %v", c.tooMany, c.open, err)
		}
	}
}

func seed(f *testing.F) {
	for _, c := range cases(f, "errors.txt") {
		f.Add(c[0])
	}
	for _, c := range cases(f, "expressions.txt") {
		f.Add("DECLARE @a = " + c[0])
	}
	for statement := range strings.SplitSeq(read(f, "statements.usql"), "\n//") {
		f.Add("//" + statement)
	}
}

// checkMistake requires any error to have a place in the script and a fix.
func checkMistake(t *testing.T, err error) {
	t.Helper()
	d, ok := errors.AsType[*diag.Diagnostic](err)
	if err != nil && (!ok || d.Fix == "" || !strings.HasPrefix(d.Error(), "test.usql:")) {
		t.Fatal(err)
	}
}

func FuzzLexer(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := lexer.ConsumeAll(&scanner{source: source(text)})
		checkMistake(t, err)
		offset := 0
		for _, token := range tokens {
			if token.Pos.Offset < offset || text[token.Pos.Offset:end(&token)] != token.Value || token.Value == "" && !token.EOF() {
				t.Fatalf("token %q at %d", token.Value, token.Pos.Offset)
			}
			offset = end(&token)
		}
	})
}

func FuzzParser(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse(source(text))
		checkMistake(t, err)
	})
}

// BenchmarkFirstScript includes building the grammar, as each run of the program does.
func BenchmarkFirstScript(b *testing.B) {
	script := source(`@a = EXTRACT s string, n int FROM "/a.csv" USING Extractors.Csv(skipFirstNRows: 1);
		@b = SELECT s, AVG(n) AS n FROM @a WHERE n > 0 GROUP BY s;
		OUTPUT @b TO "/b.csv" ORDER BY s USING Outputters.Csv();`)
	for b.Loop() {
		parsers.Get() // takes away the parser that has a grammar
		if _, err := Parse(script); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMillionCells(b *testing.B) {
	script := source("@a = SELECT * FROM (VALUES " + strings.Repeat(`(1, "a"), `, 500_000) + `(1, "a")) AS t(a, b);`)
	for b.Loop() {
		if _, err := Parse(script); err != nil {
			b.Fatal(err)
		}
	}
}

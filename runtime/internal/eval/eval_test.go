package eval_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/vector"
)

var update = flag.Bool("update", false, "rewrite testdata/results.txt with what Mono prints")

var (
	columns = []*plan.Column{{Name: "s", Type: types.String}, {Name: "n", Type: types.Int}, {Name: "m", Type: types.Int.OrNull()}}
	samples = [][]any{
		{"a b a", int32(1), int32(1)}, {"", int32(0), nil}, {"4 0 x", int32(2), int32(-5)}, {nil, int32(3), nil},
		{"10 2 33 6", int32(7), int32(2)}, {"wasp é B ant", int32(-4), int32(9)}, {"5 7", int32(0), int32(0)},
	}
)

// compile binds code as the body of a lambda, and applies that to the columns.
func compile(t testing.TB, result, code string) *eval.Expr {
	t.Helper()
	return compileFor(t, &builtin.Run{Context: t.Context()}, result, code)
}

func compileFor(t testing.TB, run *builtin.Run, result, code string) *eval.Expr {
	t.Helper()
	script, err := syntax.Parse(&diag.Source{Name: "test", Text: "DECLARE @f = new Func<string, int, int?, " + result + ">[] { (s, n, m) => " + code + " }.Length;"})
	if err != nil {
		t.Fatal(err)
	}
	call := &plan.Invoke{}
	_, err = bind.Bind(script, &bind.Environment{Library: builtin.Library(), Warn: func(*diag.Diagnostic) {}, Evaluate: func(e plan.Expr) (any, error) {
		plan.Walk(e, func(e plan.Expr) bool {
			lambda, ok := e.(*plan.Lambda)
			if ok && len(lambda.Params) == len(columns) {
				call.Func = lambda
				_, call.Of = lambda.Of.Signature()
			}
			return !ok
		})
		return eval.Constant(e, run)
	}})
	if err != nil {
		t.Fatal(err)
	}
	for _, column := range columns {
		call.Args = append(call.Args, column.Ref(diag.Span{}))
	}
	compiled, err := eval.New(run).Compile(call, plan.PlacesIn(columns))
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func batchOf(rows [][]any) *vector.Batch {
	b := vector.NewBatch([]*types.Type{columns[0].Type, columns[1].Type, columns[2].Type})
	b.Reset(len(rows))
	for row, values := range rows {
		for i, x := range values {
			b.Columns[i].Set(int32(row), x)
		}
	}
	return b
}

func lines(t *testing.T, path string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// asText makes a case give its value as a string.
func asText(code string) string {
	return `"" + ((Func<object>)(() => ` + code + "))()"
}

// TestAgainstMono runs each row alone, then together all those that do not fail.
func TestAgainstMono(t *testing.T) {
	cases := lines(t, "testdata/expressions.txt")[1:]
	if *update {
		recordMono(t, cases)
	}
	results := lines(t, "testdata/results.txt")
	for i, code := range cases {
		compiled, b, want := compile(t, "string", asText(code)), batchOf(samples), strings.Split(results[i], "\t")
		var selections [][]int32
		var sound []int32
		for _, row := range b.Rows {
			if selections = append(selections, []int32{row}); !strings.HasSuffix(want[row], "Exception!") {
				sound = append(sound, row)
			}
		}
		for _, b.Rows = range append(selections, sound) {
			v, err := compiled.Eval(b)
			for _, row := range b.Rows {
				got := fmt.Sprint(err)
				if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
					got = strings.Split(d.Message, ":")[0] + "!"
				} else if err == nil {
					got = v.Str(row)
				}
				if got != want[row] {
					t.Errorf("%s\nrow %d of %v: got %s, want %s", code, row, b.Rows, got, want[row])
				}
			}
		}
	}
}

func recordMono(t *testing.T, cases []string) {
	program := `using System; using System.Linq; using System.Collections.Generic;
class P { static void Run(Func<string, int, int?, string> f) { Console.WriteLine(String.Join("\t", new Func<string>[] {`
	for _, row := range samples {
		program += strings.NewReplacer("<nil>", "null").Replace(fmt.Sprintf("() => f(%#v, %v, %v),", row...))
	}
	program += `}.Select(g => { try { return g(); } catch (Exception e) { return e.GetType().Name + "!"; } }))); }
static void Main() { Console.OutputEncoding = new System.Text.UTF8Encoding(false);
System.Threading.Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("en-US");`
	for _, code := range cases {
		program += "Run((s, n, m) => " + asText(code) + ");\n"
	}
	source := filepath.Join(t.TempDir(), "p.cs")
	if err := os.WriteFile(source, []byte(program+"}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "mcs", source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := exec.CommandContext(t.Context(), "mono", strings.TrimSuffix(source, "cs")+"exe").Output()
	if err = errors.Join(err, os.WriteFile("testdata/results.txt", out, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestLimits(t *testing.T) {
	for code, want := range map[string]string{
		"{ Func<int, int> f = null; f = k => f(k + 1); return f(n); }":                                           "more than 1000 deep",
		"{ object a = new[] { n }, b = new[] { n }; return a.Equals(b) ? 1 : 0; }":                               "would compare references",
		"{ IEnumerable<int> q = null; q = new[] { n }.SelectMany(k => q); return q.Count(); }":                   "more than 10000 deep",
		"{ IEnumerable<int> q = new[] { n }; for (var i = 0; i < 10001; i++) q = q.Reverse(); return q.Sum(); }": "more than 10000 deep",
		"{ var q = s.OrderBy(c => c); for (var i = 0; i < 1001; i++) q = q.ThenBy(c => c); return q.Count(); }":  "more than 1000 deep",
		"new StringBuilder { Length = 210000000 + n }.Length":                                                    "384 MiB",
		"new int[2000000000 + n].Length":                                                                         "elements at once",
		"Enumerable.Range(0, 2000000000 + n).ToArray().Length":                                                   "elements at once",
	} {
		if _, err := compile(t, "int", code).Eval(batchOf(samples)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", code, err, want)
		}
	}
}

func TestEndlessLambdasCanBeCancelled(t *testing.T) {
	for _, code := range []string{
		"{ while (n < 100) { try { n = n * 1; } catch { } } return n; }",
		"new[] { n, 2 }.Sum(k => { for (;;) if (k > 100) return k; })",
		"Enumerable.Range(n, 2000000000).Count(k => Enumerable.Range(n, 2000000000).Any(j => j < -k - 9))",
		`{ for (;;) { try { Regex.IsMatch("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!" + n, @"^(a+)+\1$"); } catch { } } }`,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		compiled := compileFor(t, &builtin.Run{Context: ctx}, "int", code)
		cancel()
		if _, err := compiled.Eval(batchOf(samples)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", code, err)
		}
	}
}

func TestABatchThatIsTooLargeRunsInParts(t *testing.T) {
	b := batchOf(slices.Repeat(samples, 10))
	v, err := compile(t, "int", "new byte[1000000 + n].Length").Eval(b)
	if err != nil {
		t.Fatal(err)
	}
	for row, got := range vector.Values[int32](v) {
		if want := 1000000 + vector.Values[int32](b.Columns[1])[row]; got != want {
			t.Errorf("row %d: got %d, want %d", row, got, want)
		}
	}
}

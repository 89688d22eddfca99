package csharptest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// sampleRow is the one row that the expressions in testdata see.
func sampleRow() table {
	t := table{rows: make([][]any, 1)}
	add := func(name string, of *types.Type, v any) {
		t.columns, t.rows[0] = append(t.columns, format.Column{Name: name, Type: of}), append(t.rows[0], v)
	}
	add("i", types.Int, int32(7))
	add("b", types.Byte, uint8(200))
	add("u", types.UInt, uint32(3))
	add("l", types.Long, int64(-5))
	add("ul", types.ULong, uint64(9))
	add("d", types.Double, 2.5)
	add("m", types.Decimal, value.NewDecimal(150, 2))
	add("s", types.String, "a,bb,ccc")
	add("date", types.DateTime, value.DateTime(637_185_312_000_000_000)) // 29 February 2020
	add("ni", types.Int.OrNull(), nil)
	add("nb", types.Bool.OrNull(), nil)
	add("ns", types.String, nil)
	add("ndate", types.DateTime.OrNull(), nil)
	return t
}

// readCases reads lines of "expression ==> expectation", between comments.
func readCases(t *testing.T, name string) (codes, expectations []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		code, expectation, ok := strings.Cut(line, " ==> ")
		if !ok {
			t.Fatalf("%s: no ==> in %s", name, line)
		}
		codes, expectations = append(codes, code), append(expectations, expectation)
	}
	return codes, expectations
}

func TestRecordedResults(t *testing.T) {
	r := newRunner(t)
	for _, name := range []string{"csharp.txt", "usql.txt"} {
		codes, results := readCases(t, name)
		for i, code := range codes {
			if fault := r.compare(code, sampleRow(), results[i:i+1]); fault != "" {
				t.Errorf("%s\n%s", code, fault)
			}
		}
	}
}

func TestRecordedResultsAreMonos(t *testing.T) {
	requireMono(t)
	codes, results := readCases(t, "csharp.txt")
	for i, answer := range askMono(t, codes, sampleRow()) {
		if len(answer) != 1 || answer[0] != results[i] {
			t.Errorf("%s\nis recorded as %s, but Mono gives %v", codes[i], results[i], answer)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	r := newRunner(t)
	codes, expectations := readCases(t, "errors.txt")
	for i, code := range codes {
		_, err := r.compile(code, sampleRow(), &results{})
		failure, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok {
			t.Errorf("%s\ngives %v, want a diagnostic", code, err)
			continue
		}
		message, fix, _ := strings.Cut(expectations[i], " ==> ")
		if !strings.HasPrefix(err.Error(), "test.usql:2:") || !strings.Contains(failure.Message, message) ||
			fix == "" || !strings.Contains(failure.Fix, fix) {
			t.Errorf("%s\ngives %v\nwant %q with the fix %q", code, err, message, fix)
		}
	}
}

// largeExpressions would take hours if binding were exponential in their size.
func largeExpressions(n int) map[string]string {
	nested := "i"
	for level := range n / 50 {
		nested = fmt.Sprintf("new[] { 1 }.Sum(v%d => v%[1]d * %s)", level, nested)
	}
	return map[string]string{
		"lambdas":   nested,
		"overloads": strings.Repeat("Math.Max(1, ", n/10) + "i" + strings.Repeat(")", n/10),
		"sum":       "i" + strings.Repeat(" + 0", n),
		"text":      "(s" + strings.Repeat(" + ns", n) + ").Length - 1",
		"methods":   "s" + strings.Repeat(".Trim()", n/2) + ".Length - 1",
		"or":        "i == 0" + strings.Repeat(" OR i == 7", n) + " ? 7 : 0",
		"in":        "l IN (" + strings.Repeat("-1, ", 10*n-1) + "-5) ? 7 : 0",
	}
}

func TestLargeExpressions(t *testing.T) {
	r := newRunner(t)
	for name, code := range largeExpressions(2000) {
		if fault := r.compare(code, sampleRow(), []string{"int 7"}); fault != "" {
			t.Errorf("%s %.300s", name, fault)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	r := newRunner(b)
	for _, n := range []int{2000, 8000} {
		for name, code := range largeExpressions(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := r.compile(code, sampleRow(), &results{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

package builtin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/eval"
)

// evaluate returns the type and the value of a C# expression, as text.
func evaluate(t *testing.T, code string) (result string, err error) {
	// The wrapper is no constant, so the binder's last request is for all of it.
	source, err := syntax.Decode("example", []byte("DECLARE @x = new { Value = ("+code+") };"))
	if err != nil {
		return "", err
	}
	script, err := syntax.Parse(source)
	if err != nil {
		return "", err
	}
	run := &builtin.Run{Context: t.Context(), Now: value.DateTime(value.UnixEpochTicks).WithKind(value.UTC)}
	_, err = bind.Bind(script, &bind.Environment{
		Library: builtin.Library(),
		Warn:    func(*diag.Diagnostic) {},
		Evaluate: func(e plan.Expr) (any, error) {
			v, err := eval.Constant(e, run)
			result = fmt.Sprintf("%v %q", e.Type().Args, fmt.Sprint(v))
			return v, err
		},
	})
	return result, err
}

func checkExample(t *testing.T, code, result string) {
	t.Helper()
	got, err := evaluate(t, code)
	if err != nil {
		t.Errorf("%s: %v", code, err)
		return
	}
	if want, err := evaluate(t, result); err != nil {
		t.Errorf("%s: %v", result, err)
	} else if got != want {
		t.Errorf("%s gives %s, want %s", code, got, want)
	}
}

func TestEveryExample(t *testing.T) {
	library := builtin.Library()
	for _, name := range library.TypeNames() {
		for _, entry := range library.Entries(name) {
			checkExample(t, entry.Example.Code, entry.Example.Result)
		}
	}
}

// TestEdgeCases runs the lines of testdata/*.edges: "code ==> result", or
// "code !! part of the error".
func TestEdgeCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.edges")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(string(data), "\n") {
			if code, result, ok := strings.Cut(line, " ==> "); ok {
				checkExample(t, code, result)
			} else if code, message, ok := strings.Cut(line, " !! "); ok {
				if got, err := evaluate(t, code); err == nil || !strings.Contains(err.Error(), message) {
					t.Errorf("%s gives %s, %v; want the error %s", code, got, err, message)
				}
			} else if line != "" && !strings.HasPrefix(line, "//") {
				t.Errorf("%s: %q is not a case", path, line)
			}
		}
	}
}

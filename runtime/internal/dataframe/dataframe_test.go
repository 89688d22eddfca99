package dataframe_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/lang/diag"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
	"github.com/usql/usql/runtime/internal/scripttest"
)

func options() engine.Options {
	return engine.Options{Extractors: textextractors.Factories(), Outputters: textoutputters.Factories(), Threads: 2, UserOutput: io.Discard}
}

func needInterpreter(t testing.TB, command ...string) {
	if testing.Short() {
		t.Skip("starts an interpreter for each case")
	}
	need.Command(t, command[0], command[1:]...)
}

func needPython(t testing.TB) { needInterpreter(t, "python3", "-c", "import pandas") }

func needR(t testing.TB) { needInterpreter(t, "Rscript", "--version") }

func TestPython(t *testing.T) {
	needPython(t)
	scripttest.Run(t, "testdata/python.txt", options())
}

func TestR(t *testing.T) {
	needR(t)
	scripttest.Run(t, "testdata/r.txt", options())
}

func reduce(using string) string {
	return `@r = REDUCE (VALUES (1)) AS v(n) ALL PRODUCE n USING new ` + using + `; OUTPUT @r TO "r.csv" USING Outputters.Csv();`
}

func TestAMissingInterpreterIsNamed(t *testing.T) {
	lake := catalogtest.New(t, options(), "")
	t.Setenv("PATH", t.TempDir())
	t.Setenv("USQL_PYTHON", "")
	t.Setenv("USQL_RSCRIPT", filepath.Join(lake.Root, "none"))
	for using, want := range map[string]string{
		`Extension.Python.Reducer(pyScript: "x")`: "python3 is not on PATH\n  fix: install Python 3 with pandas",
		`Extension.R.Reducer(command: "x")`:       "which is not a program\n  fix: install R",
	} {
		_, err := lake.Compile(lake.Open(), reduce(using))
		if _, blamesScript := errors.AsType[*diag.Diagnostic](err); err == nil || blamesScript || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", using, err)
		}
	}
}

func TestMissingPandasIsNamed(t *testing.T) {
	needPython(t)
	lake := catalogtest.New(t, options(), "")
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "numpy.py"), []byte("raise ImportError('it is not installed')"), 0o600))
	t.Setenv("PYTHONPATH", lake.Root)
	if _, err := lake.TryIn(lake.Open(), reduce(`Extension.Python.Reducer(pyScript: "x")`)); err == nil || !strings.Contains(err.Error(), "-m pip install pandas") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatIsNotUTF8IsNamed(t *testing.T) {
	needPython(t)
	lake := catalogtest.New(t, options(), "")
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "old.py"), []byte("name = 'caf\xe9'"), 0o600))
	_, err := lake.TryIn(lake.Open(), `DEPLOY RESOURCE "/old.py";`+reduce(`Extension.Python.Reducer(scriptFile: "old.py")`))
	if err == nil || !strings.Contains(err.Error(), "old.py is not valid UTF-8") {
		t.Errorf("got %v", err)
	}
}

// cancelling ends a run once its code has printed.
type cancelling context.CancelFunc

func (c cancelling) Write(text []byte) (int, error) {
	c()
	return len(text), nil
}

func TestCancellingStopsCodeThatNeverEnds(t *testing.T) {
	for using, require := range map[string]func(testing.TB){
		`Extension.Python.Reducer(pyScript: "print('started')\nwhile True: pass")`: needPython,
		`Extension.R.Reducer(command: "print('started'); repeat {}")`:              needR,
	} {
		t.Run(using[:11], func(t *testing.T) {
			require(t)
			ctx, cancel := context.WithCancel(t.Context())
			lake := catalogtest.New(t, options(), "")
			lake.Options.UserOutput = cancelling(cancel)
			job, err := lake.Compile(lake.Open(), reduce(using))
			lake.Check(err)
			if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// Benchmark measures what a group and a row cost, with code that does little.
func Benchmark(b *testing.B) {
	for _, c := range []struct {
		name, using string
		need        func(testing.TB)
	}{
		{"Python", `Python.Reducer(pyScript: "def usqlml_main(df): return df")`, needPython},
		{"R", `R.Reducer(command: "outputToUSQL <- inputFromUSQL")`, needR},
	} {
		for _, size := range [][2]int{{20_000, 20_000}, {1_000_000, 100}} {
			b.Run(fmt.Sprintf("%s/%d rows in %d groups", c.name, size[0], size[1]), func(b *testing.B) {
				c.need(b)
				lake := catalogtest.New(b, options(), "")
				var text []byte
				for i := range size[0] {
					text = fmt.Appendf(text, "k%d,%d,%d.5\n", i%size[1], i, i)
				}
				lake.Check(os.WriteFile(filepath.Join(lake.Root, "in.csv"), text, 0o600))
				for b.Loop() {
					lake.Run(`@in = EXTRACT k string, n int, x double FROM "in.csv" USING Extractors.Csv();
						@r = REDUCE @in ON k PRODUCE k, n, x USING new Extension.` + c.using + `; OUTPUT @r TO "r.csv" USING Outputters.Csv();`)
				}
			})
		}
	}
}

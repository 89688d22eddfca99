// Package scripttest runs files of small scripts, for tests that give the engine
// operators or need other programs.
//
// A line "== name" starts a case, and what comes before the first one goes
// before every script. A case is a script and then sections:
//
//	-- file NAME   a file of the data root
//	-- code        its code-behind
//	-- before      a script that runs first
//	-- rows        the rowset @r, as CSV with no quotes and NULL for null, in any order
//	-- error       lines that the error must hold
//	-- plan        lines that the plan must hold, in order, unless the optimizer is off
package scripttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
)

const output = `OUTPUT @r TO "/r.csv" USING Outputters.Csv(quoting: false, nullEscape: "NULL");`

// Run runs each case of a file in a data root of its own.
func Run(t *testing.T, path string, options engine.Options) { RunWithCode(t, path, "", options) }

// RunWithCode is Run, with a code-behind for the cases that have none of their own.
func RunWithCode(t *testing.T, path, codeBehind string, options engine.Options) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split("\n"+strings.ReplaceAll(string(text), "\r\n", "\n"), "\n== ")
	prelude := strings.Join(lines(cases[0]), " ") // so that a case's first line is line 1
	for _, c := range cases[1:] {
		name, body, _ := strings.Cut(c, "\n")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(catalogtest.Lake{TB: t, Root: t.TempDir(), Options: options, CodeBehind: codeBehind}, prelude+body)
		})
	}
}

func lines(text string) []string {
	return slices.DeleteFunc(strings.Split(strings.ReplaceAll(text, "\r", ""), "\n"), func(line string) bool { return line == "" })
}

func run(lake catalogtest.Lake, body string) {
	sections, want := strings.Split(body, "\n-- "), map[string][]string{}
	for _, section := range sections[1:] {
		head, content, _ := strings.Cut(section, "\n")
		if name, isFile := strings.CutPrefix(head, "file "); isFile {
			lake.Check(os.MkdirAll(filepath.Dir(filepath.Join(lake.Root, name)), 0o700))
			lake.Check(os.WriteFile(filepath.Join(lake.Root, name), []byte(content+"\n"), 0o600))
		} else if head == "code" {
			lake.CodeBehind = content
		} else if head == "before" {
			lake.Run(content)
		} else {
			want[head] = append([]string{}, lines(content)...)
		}
	}
	job, err := lake.Compile(lake.Open(), sections[0]+"\n"+output)
	if err == nil {
		checkPlan(lake, job, want["plan"])
		_, err = job.Run(lake.Context())
	}
	if want["error"] != nil {
		checkError(lake, err, want["error"])
		return
	}
	lake.Check(err)
	text, err := os.ReadFile(filepath.Join(lake.Root, "r.csv"))
	lake.Check(err)
	if got := lines(string(text)); want["rows"] == nil || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want["rows"]))) {
		lake.Errorf("got the rows\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want["rows"], "\n"))
	}
}

func checkError(lake catalogtest.Lake, err error, parts []string) {
	if err == nil {
		lake.Fatal("the script did not fail")
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			lake.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
	if _, err := os.Stat(filepath.Join(lake.Root, "r.csv")); err == nil {
		lake.Error("the script failed, but wrote its output")
	}
}

func checkPlan(lake catalogtest.Lake, job *engine.Job, parts []string) {
	whole, err := job.Explain(engine.Text)
	lake.Check(err)
	for rest := whole; len(parts) > 0 && !lake.Options.Stress.NoOptimizer; parts = parts[1:] {
		var found bool
		if _, rest, found = strings.Cut(rest, parts[0]); !found {
			lake.Fatalf("the plan lacks %q at its place:\n%s", parts[0], whole)
		}
	}
}

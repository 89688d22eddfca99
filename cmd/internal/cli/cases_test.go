package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/runtime/engine"
)

const repository = "../../.."

// settings are the ways in which every case runs. None may change a result.
var settings = map[string]func(*engine.Options){
	"default":      func(*engine.Options) {},
	"2-row":        func(o *engine.Options) { o.Stress.BatchRows = 2 },
	"no-optimizer": func(o *engine.Options) { o.Stress.NoOptimizer = true },
	"spill":        func(o *engine.Options) { o.Stress.ForceSpill = true },
	"1-thread":     func(o *engine.Options) { o.Threads = 1 },
	"4-threads":    func(o *engine.Options) { o.Threads = 4 },
	"all-at-once": func(o *engine.Options) {
		o.Threads, o.Profile, o.Stress = 4, true, engine.Stress{BatchRows: 2, ForceSpill: true}
	},
}

func runCases(t *testing.T, cases []golden.Case) {
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	for name, set := range settings {
		t.Run(name, func(t *testing.T) {
			job := newJob()
			set(&job.options)
			job.options.Stress.CheckPlans = true
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					needDotNet(t, c)
					for _, problem := range job.runner(false).Test(t.Context(), c).Problems {
						t.Error(problem)
					}
				})
			}
		})
	}
}

// needDotNet skips the cases that run C#, unless the .NET SDK is there or must be.
func needDotNet(t *testing.T, c golden.Case) {
	if strings.HasPrefix(c.Name, "code-behind/") {
		needSDK(t)
	}
}

func TestCases(t *testing.T) {
	runCases(t, must(golden.Find(repository+"/testdata/cases")))
}

func TestExampleScripts(t *testing.T) {
	var cases []golden.Case
	for _, script := range must(filepath.Glob(repository + "/scripts/*.usql")) {
		name, folder := strings.TrimSuffix(filepath.Base(script), ".usql"), t.TempDir()
		check(os.CopyFS(folder, os.DirFS(repository+"/testdata/examples/"+name)))
		check(os.CopyFS(folder+"/input", os.DirFS(repository+"/testdata/lake")))
		check(os.RemoveAll(folder + "/input/OutputFiles")) // from trying the examples
		cases = append(cases, golden.Case{Name: name, Folder: folder, Scripts: []string{script}})
	}
	runCases(t, cases)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

//go:build unix

package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
	"github.com/usql/usql/internal/need"
)

// desk is a home folder that is also a data root, with usql on the PATH.
type desk struct {
	t    *testing.T
	home string
}

func newDesk(t *testing.T, programs ...string) desk {
	t.Parallel()
	for _, program := range programs {
		if testing.Short() {
			t.Skip("it starts", program)
		}
		need.Programs(t, program)
	}
	d := desk{t, t.TempDir()}
	check(os.Symlink(must(os.Executable()), filepath.Join(d.home, "usql")))
	check(os.CopyFS(filepath.Join(d.home, "InputFiles"), os.DirFS("../../testdata/lake/InputFiles")))
	writeFile(d.home, "salaries.ipynb", string(must(os.ReadFile("../../scripts/salaries.ipynb"))))
	return d
}

// run checks a command's exit code, and returns all that it prints.
func (d desk) run(code int, input, program string, args ...string) string {
	d.t.Helper()
	ctx, stop := context.WithTimeout(context.Background(), 8*time.Minute)
	defer stop()
	if program == "usql" {
		program = filepath.Join(d.home, program)
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stdin, command.WaitDelay = d.home, strings.NewReader(input), time.Minute
	command.Env = append(os.Environ(), "HOME="+d.home, "XDG_CONFIG_HOME="+d.home+"/.config", "JUPYTER_DATA_DIR="+d.home, "SHELL=/bin/sh")
	out, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		d.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (d desk) read(name string) string { return string(must(os.ReadFile(filepath.Join(d.home, name)))) }

func (d desk) expect(text string, parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// installKernel also corrects the program's path, since the test binary is usql only by the name of its link.
func (d desk) installKernel() {
	d.run(0, "", "usql", "kernel", "install")
	const spec = "kernels/usql/kernel.json"
	program := parse[struct{ Argv []string }](d.read(spec)).Argv[0]
	writeFile(d.home, spec, strings.Replace(d.read(spec), program, filepath.Join(d.home, "usql"), 1))
}

func TestNbconvertExecutesTheSampleNotebook(t *testing.T) {
	d := newDesk(t, "jupyter-nbconvert")
	d.installKernel()
	d.run(0, "", "jupyter-nbconvert", "--to", "notebook", "--execute", "--ExecutePreprocessor.startup_timeout=240", "--output", "done.ipynb", "salaries.ipynb")
	d.expect(d.read("done.ipynb"), ">Manager, Analytics</td>", ">decimal</th>", `"image/svg+xml"`, ">Average salary by state</text>")
	d.expect(d.read("OutputFiles/Salaries.csv"), `"New York",94500,2`)
	d.run(0, "", "usql", "run", "done.ipynb")
}

func TestTheKernelWithJupytersClient(t *testing.T) {
	d := newDesk(t, "jupyter-nbconvert", "python3")
	d.installKernel()
	d.run(0, string(must(os.ReadFile("testdata/jupyter.py"))), "python3", "-")
}

func notebookOf(cells ...string) string {
	list := []any{map[string]any{"cell_type": "markdown", "source": "private notes"}}
	for _, cell := range cells {
		list = append(list, map[string]any{"cell_type": "code", "source": cell, "outputs": []string{"private rows"}})
	}
	return string(must(json.Marshal(map[string]any{"nbformat": 4, "cells": list})))
}

func TestNotebooksAsJobs(t *testing.T) {
	d := newDesk(t)
	d.run(0, "", "usql", "check", "salaries.ipynb")
	d.run(0, "", "usql", "run", "salaries.ipynb", "--param", "since=2021")
	d.expect(d.read("OutputFiles/Salaries.csv"), `"New York",79000,1`)
	d.expect(d.run(1, "", "usql", "run", "salaries.ipynb", "--param", "sinc=1"), "did you mean since?")

	const one, write = "@a = SELECT * FROM (VALUES (1)) AS t(n);", `OUTPUT @a TO "/a.csv" USING Outputters.Csv();`
	const read = `@b = EXTRACT n int FROM "/{*}.csv" USING Extractors.Csv();`
	run := func(code int, cells ...string) string {
		writeFile(d.home, "n.ipynb", notebookOf(cells...))
		return d.run(code, "", "usql", "run", "n.ipynb")
	}
	d.expect(run(1, one, "\n@b = SELECT m FROM @a;"), "n.ipynb (cell 3):2:13: error:")
	d.expect(run(1, "@a = ;", one, "@c = ;"), "(cell 2):1:", "(cell 4):1:")
	d.expect(run(1, one, write, read, `OUTPUT @b TO "/x/b.csv" USING Outputters.Csv();`), "(cell 4):1:25: error: n.ipynb (cell 3) writes")
	d.expect(run(1, read, one+write, `OUTPUT @b TO "/x/b.csv" USING Outputters.Csv();`), "only at its end")
	d.expect(run(1, "dbo.Missing(1);"), "(cell 2):1:1: error:")
	run(0, one, "SELECT n / 0 AS q FROM @a", write, read+"@b")
	run(0, "CREATE TABLE T(n int, INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n)); DECLARE @x = 1; @a = SELECT n + @x AS n FROM T;",
		"DECLARE @x = 40; INSERT INTO T VALUES (@x);", write)
	d.expect(d.read("a.csv"), "41\r\n")
	run(0, "CREATE TABLE G(g Guid, INDEX i CLUSTERED (g) DISTRIBUTED BY HASH (g)); @g = SELECT Guid.NewGuid() AS g FROM T;", "INSERT INTO G SELECT * FROM @g;",
		`OUTPUT (SELECT COUNT(*) AS n FROM G JOIN @g AS r ON G.g == r.g) TO "/same.csv" USING Outputters.Csv();`)
	d.expect(d.read("same.csv"), "1\r\n")
	writeFile(d.home, "python.ipynb", `{"nbformat": 4, "metadata": {"language_info": {"name": "python"}}}`)
	d.expect(d.run(1, "", "usql", "run", "python.ipynb"), `language is "python"`)
	d.expect(d.run(0, "", "usql", "check", "."), "ok       salaries.ipynb\n", "1 script\n")
	writeFile(d.home, "n.ipynb", `{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}`)
	d.expect(d.run(1, "", "usql", "check", "--syntax-only", "n.ipynb"), `language is "python"`)
}

func TestSubmittingANotebook(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.home, "n.ipynb", notebookOf("DECLARE EXTERNAL @d = 1;\n@a = SELECT n / @d AS q FROM (VALUES (8)) AS t(n); @a", `OUTPUT @a TO "/a.csv" USING Outputters.Csv();`))
	id := s.run(0, "/a.csv (1 row)", "submit", "n.ipynb", "--param", "d=2", "--wait")
	if got := string(must(os.ReadFile(filepath.Join(s.root, "a.csv")))); got != "4\r\n" {
		t.Errorf("got %q", got)
	}
	if sent := must(client.Call[api.Submission](t.Context(), s.client, http.MethodGet, "/jobs/"+id+"/script", nil)); strings.Contains(sent.Script, "private") {
		t.Errorf("the server got %s", sent.Script)
	}
	s.run(0, "", "schedule", "create", "nightly", "n.ipynb", "--cron", "0 0 29 2 *", "--param", "d={time:yyyy}")
	s.run(0, "/a.csv (1 row)", "schedule", "run", "nightly", "--time", "2020-01-01T00:00:00Z", "--wait")
	if got := string(must(os.ReadFile(filepath.Join(s.root, "a.csv")))); got != "0\r\n" {
		t.Errorf("the schedule wrote %q", got)
	}
	s.run(1, "n.ipynb (cell 2):2:13: error:", "submit", "n.ipynb", "--param", "d=0", "--wait")
}

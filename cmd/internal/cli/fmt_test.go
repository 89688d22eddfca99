package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFmt(t *testing.T) {
	const untidy, tidy = "DECLARE  @a=1 ;", "DECLARE @a = 1;\n"
	enter(t, map[string]string{
		"a.usql": untidy, "in/b.USQL": untidy, "in/tidy.usql": tidy, "in/other.sql": untidy, ".git/c.usql": untidy, "bad.usql": "@a = ;",
	})
	check(os.Chmod("a.usql", 0o640))
	if out := usql(t, "fmt --check .", exitScript, "bad.usql:1:6: error"); out != "a.usql\n"+filepath.Join("in", "b.USQL")+"\n" {
		t.Errorf("listed %q", out)
	}
	wantFile(t, "a.usql", untidy)
	usql(t, "fmt .", exitScript, "a.usql", "bad.usql:1:6: error")
	for name, want := range map[string]string{"a.usql": tidy, "in/b.USQL": tidy, "in/other.sql": untidy, ".git/c.usql": untidy, "bad.usql": "@a = ;"} {
		wantFile(t, name, want)
	}
	if out := usql(t, "fmt --check a.usql in", exitSuccess); out != "" {
		t.Errorf("listed %q", out)
	}
	usql(t, "fmt none.usql", exitUsage, "does not exist")
	if runtime.GOOS == "windows" {
		return
	}
	if info, err := os.Stat("a.usql"); err != nil || info.Mode() != 0o640 {
		t.Errorf("the mode is not kept: %v, %v", info, err)
	}
	check(os.Symlink("in/other.sql", "link.usql"))
	usql(t, "fmt link.usql", exitSuccess)
	wantFile(t, "in/other.sql", tidy)
	check(os.Chmod(".git/c.usql", 0o444))
	usql(t, "fmt .git/c.usql", exitEnvironment, "read-only")
}

func TestFmtStandardInput(t *testing.T) {
	enter(t, nil)
	for args, want := range map[string]string{"": "USE a;\n", "-": "USE a;\n", "--check": "<stdin>\n"} {
		command, out := fmtCommand(), &strings.Builder{}
		command.SilenceErrors, command.SilenceUsage = true, true
		command.SetArgs(append([]string{}, strings.Fields(args)...))
		command.SetIn(strings.NewReader("USE  a ;"))
		command.SetOut(out)
		if err := command.Execute(); out.String() != want || (err == exit(exitScript)) != (args == "--check") {
			t.Errorf("fmt %s: %q, %v", args, out, err)
		}
	}
}

func TestInit(t *testing.T) {
	enter(t, map[string]string{"taken/report.usql": "mine"})
	usql(t, "init taken", exitUsage, "report.usql already exists")
	wantFile(t, "taken/report.usql", "mine")
	if entries, _ := os.ReadDir("taken"); len(entries) != 1 {
		t.Errorf("it wrote %v", entries)
	}
	usql(t, "init new/sales", exitSuccess, "usql.toml")
	t.Chdir("new/sales")
	usql(t, "test tests", exitSuccess, "1 passed")
	usql(t, "fmt --check .", exitSuccess)
	usql(t, "run report.usql --param since=2024-03-01", exitSuccess)
	wantFile(t, "data/Out/report.csv", "\"Region\",\"Orders\",\"Revenue\"\r\n\"South\",1,17.50\r\n")
	usql(t, "init", exitUsage, "already exists")
}

func TestCheckGivesEachStatementsError(t *testing.T) {
	enter(t, map[string]string{"a.usql": `@a = EXTRACT n int FROM "/none.csv" USING Extractors.Csv();
@b = SELECT m FROM @a;
@c = SELECT FROM @a;
@d = SELECT m FROM @b;
@e = ;`})
	var out strings.Builder
	for line, want := range map[string]string{"check a.usql": "1 2 3 5", "check --syntax-only a.usql": "3 5", "run a.usql": "3"} {
		out.Reset()
		code := execute(t.Context(), strings.Fields(line), &out, &out)
		var lines []string
		for _, rest := range strings.Split(out.String(), "a.usql:")[1:] {
			lines = append(lines, rest[:1])
		}
		if code != exitScript || strings.Join(lines, " ") != want {
			t.Errorf("usql %s: exit %d, want errors on lines %s\n%s", line, code, want, &out)
		}
	}
}

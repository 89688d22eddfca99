//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheShellFromAPipe(t *testing.T) {
	d := newDesk(t)
	writeFile(d.home, "usql.toml", `data-root = "InputFiles"`)
	const read = "\ufeff@e\r\n = EXTRACT id int, a string, b string, c string, d string, e string\r\nFROM \"/EmployeeInput.csv\" USING Extractors.Csv(skipFirstNRows: 1);\r\n"
	if got := d.run(0, read+"SELECT id FROM @e", "usql", "shell", "--rows", "2"); got != " id\nint\n---\n  1\n  2\n...\n\n" {
		t.Errorf("got %q", got)
	}
	if got := d.run(1, read+"\nSELECT x FROM @e;\n6 * 7;", "usql", "shell"); !strings.HasPrefix(got, "stdin:5:8: error:") || strings.Contains(got, "42") {
		t.Errorf("got %q", got)
	}
}

func TestTheShellWithCodeBehind(t *testing.T) {
	d := newDesk(t, "dotnet")
	writeFile(d.home, "code.cs", "public static class Code { public static int Twice(int n) { return 2 * n; } }")
	const cells = "DECLARE @x = Code.Twice(4);\n@a = SELECT Code.Twice(n + @x) AS n FROM (VALUES (100)) AS t(n);\n@a;\n"
	d.expect(d.run(0, cells, "usql", "shell", "--code-behind", "code.cs"), "216")
}

func TestTheShellInATerminal(t *testing.T) {
	d := newDesk(t, "tmux")
	writeFile(d.home, ".inputrc", "set history-size 10\n")                                // which replaces the system's settings
	writeFile(d.home, ".config/usql/history", strings.Repeat(`{"block": "1;"}`+"\n", 10)) // the latest input must still be recalled
	tmux := func(args ...string) string {
		return d.run(0, "", "tmux", append([]string{"-S", "tmux.sock", "-f", os.DevNull}, args...)...)
	}
	// await waits for a screen that has a text, and ends in another.
	await := func(text, last string) {
		t.Helper()
		var screen string
		for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if screen = tmux("capture-pane", "-p"); strings.Contains(screen, text) && strings.HasSuffix(strings.TrimSpace(screen), last) {
				return
			}
		}
		t.Fatalf("the screen lacks %q, or does not end in %q:\n%s", text, last, screen)
	}
	keys := func(keys ...string) { tmux(append([]string{"send-keys"}, keys...)...) }
	line := func(text string) { keys(text+" ", "Enter") } // tmux takes a last ; for itself
	tmux("new-session", "-d", "-x", "160", "-y", "200", "trap : INT; export INPUTRC=.inputrc; ./usql shell; echo left $?; ./usql shell")
	defer tmux("kill-server")
	await("Ctrl-D", "usql>")
	line("@numbers = SELECT n + 5000 AS Number FROM (VALUES (1)) AS t(x)")
	line("CROSS APPLY EXPLODE(new SQL.ARRAY<int>(Enumerable.Range(0, 1000))) AS e(n);")
	await("e(n);", "usql>")
	keys("SELECT (@num", "Tab")
	await("", "(@numbers")
	keys("C-c")
	await("(@numbers", "usql>")
	line("@numbers")
	await("5019\n...", "usql>")
	line("SELECT COUNT(*) AS c FROM @numbers AS a CROSS JOIN @numbers AS b CROSS JOIN @numbers AS c CROSS JOIN @numbers AS d WHERE a.Number + b.Number + c.Number > d.Number;")
	await("stage", "s")
	keys("C-c")
	await("interrupted", "usql>")
	line("SELECT MAX(Number) AS most FROM @numbers;")
	await("5999", "usql>")
	keys(`?"ab".IndexOf('b'`, "Home", "DC", "Right", "Right", "東e\u0301x", "End", ") + 800", "Enter")
	await("805", "usql>")
	line(`"é東".Length + 700`)
	await("702", "usql>")
	keys("C-d")
	await("left 0", "usql>")
	keys("Up")
	await("left 0", ".Length + 700")
	if info := must(os.Stat(filepath.Join(d.home, ".config", "usql", "history"))); info.Mode().Perm() != 0o600 {
		t.Errorf("the history's mode is %v", info.Mode())
	}
}

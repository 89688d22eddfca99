//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/internal/need"
)

// TestNeovim edits a new project with the settings that docs/editors.md gives.
func TestNeovim(t *testing.T) {
	need.Programs(t, "nvim")
	home, project := t.TempDir(), t.TempDir()
	_, settings, _ := strings.Cut(string(must(os.ReadFile("../../docs/editors.md"))), "```lua\n")
	settings, _, _ = strings.Cut(settings, "```")
	check(os.WriteFile(filepath.Join(home, "init.lua"), []byte(settings), 0o666))
	check(os.Symlink(must(os.Executable()), filepath.Join(home, "usql")))

	ctx, stop := context.WithTimeout(t.Context(), 8*time.Minute)
	defer stop()
	run := func(program string, args ...string) string {
		command, stderr := exec.CommandContext(ctx, program, args...), &strings.Builder{}
		command.Dir, command.Stderr = project, stderr
		command.Env = append(os.Environ(), "PATH="+home+":"+os.Getenv("PATH"), "HOME="+home,
			"XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home, "XDG_STATE_HOME="+home, "XDG_CACHE_HOME="+home)
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s\n%s", program, err, out, stderr)
		}
		return string(out)
	}
	run(filepath.Join(home, "usql"), "init")
	got := run("nvim", "--headless", "-u", filepath.Join(home, "init.lua"), "-l", must(filepath.Abs("testdata/neovim.lua")))
	if want := string(must(os.ReadFile("testdata/neovim.txt"))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	run(filepath.Join(home, "usql"), "fmt", "--check", "report.usql")
}

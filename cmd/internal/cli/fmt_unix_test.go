//go:build unix

package cli

import (
	"os"
	"syscall"
	"testing"
)

func TestFmtKeepsTheOwner(t *testing.T) {
	enter(t, map[string]string{"a.usql": "USE  a;"})
	if err := os.Chown("a.usql", 1234, 5678); err != nil {
		t.Skip("only root can give a file away:", err)
	}
	usql(t, "fmt a.usql", exitSuccess, "a.usql")
	info, err := os.Stat("a.usql")
	check(err)
	if system := info.Sys().(*syscall.Stat_t); system.Uid != 1234 || system.Gid != 5678 {
		t.Errorf("it belongs to %d:%d", system.Uid, system.Gid)
	}
}

//go:build unix

package worker

import (
	"os"
	"syscall"
)

// ownGroup makes a worker lead a session and a process group, which also keeps a terminal's Ctrl-C from it.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails if all have gone already
}

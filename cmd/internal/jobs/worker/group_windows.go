package worker

import (
	"os"
	"syscall"
)

// ownGroup keeps a console's Ctrl-C from a worker.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup kills the leader. What it started ends with the pipes to it.
func killGroup(leader *os.Process) { _ = leader.Kill() }

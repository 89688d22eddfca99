package storagetest

import (
	"os/exec"
	"runtime"
	"syscall"
)

// tie kills a process when the calling thread ends, as it does when a test panics or times out.
func tie(process *exec.Cmd) (release func()) {
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}

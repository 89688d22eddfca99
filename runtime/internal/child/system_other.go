//go:build !linux

package child

import (
	"os"
	"os/exec"
)

func confine(*exec.Cmd) {}
func sweep(*exec.Cmd)   {}
func widen(*os.File)    {}

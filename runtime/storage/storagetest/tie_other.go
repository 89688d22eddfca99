//go:build !linux

package storagetest

import "os/exec"

// tie has no means here to end a process with its parent.
func tie(*exec.Cmd) (release func()) { return func() {} }

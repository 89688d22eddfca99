//go:build !unix

package databasetest

import (
	"fmt"
	"os/exec"
)

func dropRoot(*exec.Cmd) {}

func handOver(string) error {
	return fmt.Errorf("%w: test servers need a Unix system", errNotInstalled)
}

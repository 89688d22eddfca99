package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func notAFile(name string) error {
	return refuse(name, "is a pipe, a device or a broken link").WithFix("name an ordinary file")
}

func readError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case missing(err):
		return absent{name}
	}
	return fmt.Errorf("cannot read %s: %w%s", name, cause(err), advice(err))
}

func writeError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w%s", name, cause(err), advice(err))
}

// cause strips the system call and the inner path from an error.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// advice is a line that says what to do about a common failure, or "".
func advice(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "\n  fix: free some space; an output needs room beside the file that it replaces"
	case errors.Is(err, syscall.ENOLCK):
		return "\n  fix: use a file system that has locks; for NFS, run its lock service"
	case errors.Is(err, syscall.EROFS):
		return "\n  fix: use a data root that can be written"
	case errors.Is(err, fs.ErrPermission):
		return "\n  fix: change the permissions of the file or its folder, or run as a user who has them"
	}
	return ""
}

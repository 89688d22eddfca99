package spread_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/usql/usql/runtime/storage"
)

// A part cannot be renamed to another file system. The test runs itself again, with mounts of its own.
func TestOutputsUnderANestedMountPoint(t *testing.T) {
	t.Parallel()
	const variable = "USQL_TEST_MOUNT_IN"
	if folder := os.Getenv(variable); folder != "" {
		nested := filepath.Join(folder, "nested")
		check(os.Mkdir(nested, 0o777))
		if err := syscall.Mount("none", nested, "tmpfs", 0, ""); err != nil {
			t.Skip("this user may mount nothing:", err)
		}
		sameFiles(t, folder, storage.Config{DataRoot: folder}, "/nested")
		return
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"="+t.TempDir())
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	said, err := again.CombinedOutput()
	if again.ProcessState == nil {
		t.Skip("this user can have no mounts of its own:", err)
	}
	if t.Logf("%s", said); err != nil {
		t.Error(err)
	}
}

package kernel

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
)

// Install tells Jupyter of a kernel that starts with a command line, to which
// the connection file is added. Without a prefix, it is for this user. It returns the kernel's folder.
func Install(prefix, name, title string, command []string) (string, error) {
	data := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		var err error
		if data, err = userFolder(); err != nil {
			return "", err
		}
	}
	spec, err := json.MarshalIndent(object{
		"argv": append(command, "{connection_file}"), "display_name": title, "language": "usql", "interrupt_mode": "message",
	}, "", "  ")
	if err != nil {
		return "", err
	}
	folder := filepath.Join(data, "kernels", name)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, "kernel.json"), append(spec, '\n'), 0o666)
}

// userFolder is what `jupyter --data-dir` prints.
func userFolder() (string, error) {
	if folder := os.Getenv("JUPYTER_DATA_DIR"); folder != "" {
		return folder, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}

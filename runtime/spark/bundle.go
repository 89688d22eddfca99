package spark

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

//go:embed driver.py
var driverSource []byte

// DriverName is the file of a bundle that is submitted.
const DriverName = "driver.py"

// binary returns the absolute path of the executors' program.
func binary(path string) (string, error) {
	if path == "" {
		return os.Executable()
	}
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// WriteBundle fills a folder with the driver, the executors' program ("" is this
// one), and copies of some files. It returns the names of all but the driver.
func WriteBundle(folder, program string, files []string) (names []string, err error) {
	if program, err = binary(program); err != nil {
		return nil, err
	}
	names = []string{"usql"}
	for _, file := range files {
		name := filepath.Base(file)
		if name == DriverName || slices.Contains(names, name) {
			return nil, fmt.Errorf("a bundle is one folder, so it cannot have two files named %s", name)
		}
		names = append(names, name)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for i, file := range slices.Concat([]string{program}, files) {
		if err := copyFile(file, filepath.Join(folder, names[i])); err != nil {
			return nil, err
		}
	}
	return names, os.WriteFile(filepath.Join(folder, DriverName), driverSource, 0o666)
}

// copyFile keeps the permissions, and leaves a file alone that is its own copy.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if old, err := os.Stat(to); err == nil && os.SameFile(info, old) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm()|0o200)
}

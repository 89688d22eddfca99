//go:build linux

package sparktest

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/runtime/spark"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/storage/storagetest"
)

const cases = "../../../testdata/cases/"

// usql runs the program, and returns its exit code and its errors and warnings.
func usql(t *testing.T, arguments ...string) string {
	command := exec.CommandContext(t.Context(), must(os.Executable()), arguments...)
	command.Env = append(os.Environ(), spark.AddressVariable+"="+shared.address)
	var said strings.Builder
	command.Stderr = &said
	_ = command.Run() // the state says it all
	return fmt.Sprintln(command.ProcessState, said.String())
}

// contents returns the files of a root, unpacked.
func contents(t *testing.T, location string) map[string]string {
	root, files := must(storage.Open(t.Context(), location)), map[string]string{}
	defer root.Close()
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		for _, entry := range must(root.List(t.Context(), folders[0])) {
			name := path.Join(folders[0], entry.Name)
			if entry.Folder {
				folders = append(folders, name)
				continue
			}
			file := must(root.Open(t.Context(), name))
			files[name] = string(must(io.ReadAll(io.NewSectionReader(file, 0, entry.Size))))
			check(file.Close())
		}
	}
	return files
}

func fill(t *testing.T, location string, files map[string]string) {
	root := must(storage.Open(t.Context(), location))
	defer root.Close()
	transaction := must(root.Begin(t.Context()))
	for name, text := range files {
		file := must(transaction.Create(t.Context(), name))
		must(io.WriteString(file, text))
		check(file.Close())
	}
	check(transaction.Commit(t.Context()))
}

func sameFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		t.Fatalf("Spark left %v, and one machine %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s on Spark:\n%.500s\non one machine:\n%.500s", name, got[name], want[name])
		}
	}
}

// compare runs a case on one machine, and on Spark with its data at a location.
func compare(t *testing.T, c golden.Case, location string) {
	local := t.TempDir()
	if input := filepath.Join(c.Folder, "input"); os.CopyFS(local, os.DirFS(input)) == nil {
		fill(t, location, contents(t, local))
	}
	flags, _ := os.ReadFile(filepath.Join(c.Folder, "args")) // most have none
	for _, script := range c.Scripts {
		arguments := append([]string{"run", script}, strings.FieldsFunc(string(flags), func(r rune) bool { return r == '\n' })...)
		want := usql(t, append(arguments, "--data-root", local)...)
		if got := usql(t, append(arguments, "--data-root", location, "--spark", "attached")...); got != want {
			t.Fatalf("%s on Spark: %s\non one machine: %s", script, got, want)
		}
	}
	sameFiles(t, contents(t, location), contents(t, local))
}

// every returns each nth case of some families.
func every(n int, families ...string) (chosen []golden.Case) {
	for _, family := range families {
		for i, c := range must(golden.Find(cases + family)) {
			if c.Name = family + "/" + c.Name; i%n == 0 {
				chosen = append(chosen, c)
			}
		}
	}
	return chosen
}

func TestCases(t *testing.T) {
	useSpark(t)
	for _, c := range every(1, "basics", "relational", "catalog", "code-behind") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			compare(t, c, t.TempDir())
		})
	}
}

// The executors started without the keys, so they have them from the job.
func TestCasesOnS3(t *testing.T) {
	useSpark(t)
	for _, c := range every(5, "basics", "relational", "catalog") {
		t.Run(c.Name, func(t *testing.T) {
			compare(t, c, storagetest.S3(t))
			for _, secret := range []string{os.Getenv("AWS_SECRET_ACCESS_KEY"), confSecret} {
				if strings.Contains(sparkLog(), secret) || strings.Contains(eventLog(), secret) {
					t.Errorf("a log of Spark's has the secret %q", secret)
				}
			}
		})
	}
}

func TestBundle(t *testing.T) {
	needSpark(t)
	c, bundle, local, location := must(golden.Find(cases + "basics/employee-average-salary"))[0], t.TempDir(), t.TempDir(), t.TempDir()
	for _, root := range []string{local, location} {
		check(os.CopyFS(root, os.DirFS(filepath.Join(c.Folder, "input"))))
	}
	usql(t, "run", c.Scripts[0], "--data-root", local)
	usql(t, "spark", "bundle", c.Scripts[0], "--out", bundle)
	arguments := []string{"--master", "local[2]"}
	for key, value := range loopback() {
		arguments = append(arguments, "--conf", key+"="+value)
	}
	arguments = append(arguments, filepath.Join(bundle, spark.DriverName), filepath.Base(c.Scripts[0]), "--data-root", location)
	if said, err := exec.CommandContext(t.Context(), "spark-submit", arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	sameFiles(t, contents(t, location), contents(t, local))
}

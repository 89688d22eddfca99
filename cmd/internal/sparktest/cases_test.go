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

// contents returns the files of a root.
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

// outcome is what each script of a case has said, and the files that they have left.
type outcome struct {
	said  []string
	files map[string]string
}

// play runs a case with its data at a location.
func play(t *testing.T, c golden.Case, location string, more ...string) (o outcome) {
	if input := t.TempDir(); os.CopyFS(input, os.DirFS(filepath.Join(c.Folder, "input"))) == nil {
		fill(t, location, contents(t, input))
	}
	args, _ := os.ReadFile(filepath.Join(c.Folder, "args")) // most have none
	flags := strings.FieldsFunc(string(args), func(r rune) bool { return r == '\n' })
	for _, script := range c.Scripts {
		o.said = append(o.said, usql(t, slices.Concat([]string{"run", script}, flags, []string{"--data-root", location}, more)...))
	}
	o.files = contents(t, location)
	return o
}

// compare runs a case on one machine, and on Spark with its data in a folder and on S3.
// The executors started without the keys, so they have them from the job.
func compare(t *testing.T, c golden.Case) outcome {
	want := play(t, c, t.TempDir())
	for name, location := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "s3": storagetest.S3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := play(t, c, location(t), "--spark", "attached")
			if !slices.Equal(got.said, want.said) {
				t.Fatalf("on Spark: %s\non one machine: %s", got.said, want.said)
			}
			sameFiles(t, got.files, want.files)
		})
	}
	return want
}

func TestCases(t *testing.T) {
	useSpark(t)
	t.Cleanup(func() {
		logs := sparkLog() + eventLog()
		for _, secret := range []string{os.Getenv("AWS_SECRET_ACCESS_KEY"), confSecret} {
			if strings.Contains(logs, secret) {
				t.Errorf("a log of Spark's has the secret %q", secret)
			}
		}
	})
	t.Run("large", func(t *testing.T) {
		t.Parallel()
		local := compare(t, golden.Case{Folder: "testdata/large", Scripts: must(filepath.Glob("testdata/large/*.usql"))})
		if strings.Count(local.files["predicted.csv"], ",True,") != 2400 || local.files["rows.json.gz"] == "" || !strings.Contains(local.said[3], "rows.csv:4322") {
			t.Errorf("the scripts said %s, and predicted %.200q", local.said, local.files["predicted.csv"])
		}
	})
	for _, family := range []string{"basics", "relational", "catalog", "code-behind"} {
		for _, c := range must(golden.Find(cases + family)) {
			t.Run(family+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				compare(t, c)
			})
		}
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

package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var errBroken = errors.New("broken on purpose")

// faulty fails the calls numbered from first to last. To fail every call from
// some point on is what a killed process looks like to the disk.
type faulty struct {
	changer
	calls       atomic.Int32
	first, last int32
	strike      func()  // if not nil, comes before each failure
	shared      *faulty // if not nil, counts and fails in its place
}

func (f *faulty) do(call func() error) error {
	if f.shared != nil {
		return f.shared.do(call)
	}
	if n := f.calls.Add(1); n >= f.first && n <= f.last {
		if f.strike != nil {
			f.strike()
		}
		return errBroken
	}
	return call()
}

func (f *faulty) OpenFile(name string, flag int, perm fs.FileMode) (file *os.File, err error) {
	err = f.do(func() error { file, err = f.changer.OpenFile(name, flag, perm); return err })
	return file, err
}

func (f *faulty) Mkdir(name string, perm fs.FileMode) error {
	return f.do(func() error { return f.changer.Mkdir(name, perm) })
}
func (f *faulty) Link(a, b string) error { return f.do(func() error { return f.changer.Link(a, b) }) }
func (f *faulty) Rename(a, b string) error {
	return f.do(func() error { return f.changer.Rename(a, b) })
}
func (f *faulty) Remove(a string) error { return f.do(func() error { return f.changer.Remove(a) }) }
func (f *faulty) RemoveAll(a string) error {
	return f.do(func() error { return f.changer.RemoveAll(a) })
}

func broken(root *Root, first, last int32) *faulty {
	disk := root.store.(*disk)
	f := &faulty{changer: disk.change, first: first, last: last}
	disk.change = f
	return f
}

const forever = 1 << 30

var before = tree{"a": "old", "z/": "", "z/b": "old"}

var commits = map[string]struct{ files, folders tree }{
	"replace":     {files: tree{"a": "new"}},
	"new folders": {tree{"n/m/c": "new"}, tree{"n/": "", "n/m/": ""}},
	"several":     {tree{"a": "new", "n/m/c": "new", "z/b": "new"}, tree{"n/": "", "n/m/": ""}},
}

func merge(trees ...tree) tree {
	all := tree{}
	for _, t := range trees {
		maps.Copy(all, t)
	}
	return all
}

// outputs surveys a root without its state.
func outputs(dir string) tree {
	found := survey(dir)
	maps.DeleteFunc(found, func(name, _ string) bool { return strings.HasPrefix(name, StateFolder) })
	return found
}

func TestFailureAtEveryCall(t *testing.T) {
	for name, commit := range commits {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for n, reached := int32(1), true; reached; n++ {
				dir := plant(t, before)
				root := open(t, dir)
				fault := broken(root, n, n)
				want, err := before, write(t, root, commit.files)
				if err == nil {
					want = merge(before, commit.files, commit.folders)
				}
				if got := outputs(dir); !maps.Equal(got, want) {
					t.Fatalf("call %d: error %v left %q", n, err, got)
				}
				check(write(t, open(t, dir), nil))
				wantTree(t, dir, want)
				reached = fault.calls.Load() >= n
			}
		})
	}
}

func TestDeathAtEveryCall(t *testing.T) {
	for name, commit := range commits {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			after, rolled := merge(before, commit.files, commit.folders), 0
			for n, reached := int32(1), true; reached; n++ {
				dir := plant(t, before)
				root := open(t, dir)
				fault := broken(root, n, forever)
				_ = write(t, root, commit.files)
				atDeath := outputs(dir)
				for name, text := range merge(before, atDeath) {
					if got, ok := atDeath[name]; !ok || got != after[name] && got != before[name] {
						t.Fatalf("call %d: %s is not whole: %q", n, name, text)
					}
				}
				dieWhileRecovering(t, dir)
				check(write(t, open(t, dir), nil))
				if got := survey(dir); !maps.Equal(got, after) && (!maps.Equal(got, before) || !maps.Equal(atDeath, before)) {
					t.Fatalf("call %d: died with %q and recovered to %q", n, atDeath, got)
				}
				if !maps.Equal(atDeath, survey(dir)) {
					rolled++
				}
				reached = fault.calls.Load() >= n
			}
			if rolled == 0 && name != "replace" {
				t.Error("no death needed rolling forward")
			}
		})
	}
}

// dieWhileRecovering gets one call further each time.
func dieWhileRecovering(t *testing.T, dir string) {
	for n, reached := int32(1), true; reached; n++ {
		disk := must(newDisk(dir))
		fault := broken(&Root{store: disk}, n, forever)
		_ = disk.tidy(t.Context())
		check(disk.close())
		reached = fault.calls.Load() >= n
	}
}

// abandon leaves a commit of "dead" to a and z/b, of which only a is moved.
func abandon(t *testing.T, dir string) run {
	tx := must(open(t, dir).Begin(t.Context()))
	check(stage(t, tx, tree{"a": "dead", "z/b": "dead"}))
	s := tx.branches[0].staging.(*diskStaging)
	check(s.promise(must(s.plan())))
	check(s.replace(s.files[0]))
	check(s.alive.Close())
	return s.run
}

func TestDeadCommitDoesNotReplaceALaterOne(t *testing.T) {
	dir := plant(t, before)
	root := open(t, dir)
	abandon(t, dir)
	check(write(t, root, tree{"z/b": "later"}))
	open(t, dir)
	wantTree(t, dir, tree{"a": "dead", "z/": "", "z/b": "later"})
}

func TestIntentOfAnotherVersionIsLeftAlone(t *testing.T) {
	dir := plant(t, before)
	check(os.WriteFile(filepath.Join(dir, abandon(t, dir).intent()), []byte(`{"version":2}`), 0o666))
	want := survey(dir)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("got %v", err)
	}
	wantTree(t, dir, want)
}

func TestReadOnlyRootWithLeftovers(t *testing.T) {
	disk := must(newDisk(plant(t, tree{"a": "old", ".usql/run-X.lock": "", ".usql/run-X/0": "half"})))
	root := &Root{store: disk}
	defer root.Close()
	broken(root, 1, forever)
	check(disk.tidy(t.Context()))
	check(must(root.Open(t.Context(), "a")).Close())
}

func TestRunsShareARoot(t *testing.T) {
	dir := plant(t, nil)
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Go(func() {
			for range 4 {
				if err := write(t, open(t, dir), tree{"a": strconv.Itoa(i), "b": strconv.Itoa(i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	runs.Wait()
	last := survey(dir)["a"]
	wantTree(t, dir, tree{"a": last, "b": last})
}

func TestBadTargetsChangeNothing(t *testing.T) {
	dir := plant(t, before)
	root := open(t, dir)
	for phrase, files := range map[string]tree{
		"is a folder":  {"a": "new", "z": ""},
		"not a folder": {"n/a": "new", "z/b/c/d": ""},
		"both as a":    {"n": "", "n/m/c": ""},
		"twice":        {"n": "", "/n": ""},
		"Unicode":      {"\xff": ""},
	} {
		wantDiagnostic(t, write(t, root, files), phrase)
		wantTree(t, dir, before)
	}
	tx := must(root.Begin(t.Context()))
	check(stage(t, tx, tree{"a": "new", "late": ""}))
	check(os.Mkdir(filepath.Join(dir, "late"), 0o777))
	wantDiagnostic(t, tx.Commit(t.Context()), "is a folder")
	wantTree(t, dir, merge(before, tree{"late/": ""}))
}

func TestCancelledCommitChangesNothing(t *testing.T) {
	dir := plant(t, before)
	ctx, cancel := context.WithCancel(t.Context())
	tx := must(open(t, dir).Begin(ctx))
	check(stage(t, tx, commits["several"].files))
	cancel()
	if err := tx.Commit(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantTree(t, dir, before)
}

func TestReplacedFileKeepsItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := plant(t, before)
	check(os.Chmod(filepath.Join(dir, "a"), 0o440))
	check(write(t, open(t, dir), tree{"a": "new"}))
	if mode := must(os.Stat(filepath.Join(dir, "a"))).Mode(); mode != 0o440 {
		t.Errorf("the mode is %v", mode)
	}
}

func TestManyWritersAtOnce(t *testing.T) {
	dir, want := plant(t, nil), tree{}
	tx := must(open(t, dir).Begin(t.Context()))
	var writers []io.WriteCloser
	for i := range 3 * mostOpen {
		writers = append(writers, must(tx.Create(t.Context(), strconv.Itoa(i))))
	}
	for round := range 3 {
		for i, w := range writers {
			text := strings.Repeat(strconv.Itoa(round), i)
			if i == 1 {
				text = strings.Repeat(text, syncEvery-1)
			}
			must(io.WriteString(w, text))
			want[strconv.Itoa(i)] += text
		}
	}
	if open := tx.branches[0].staging.(*diskStaging).open.Load(); open > mostOpen {
		t.Errorf("%d files are open", open)
	}
	for _, w := range writers {
		check(w.Close())
	}
	check(tx.Commit(t.Context()))
	if !maps.Equal(survey(dir), want) {
		t.Error("the files differ from what was written")
	}
}

func manyFiles(count int) tree {
	files := tree{}
	for i := range count {
		files[fmt.Sprintf("out/%d/%d.csv", i%100, i)] = "1,2,3\n"
	}
	return files
}

func BenchmarkCommit(b *testing.B) {
	for _, count := range []int{1, 2, 10_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			files, root := manyFiles(count), open(b, b.TempDir())
			for b.Loop() {
				check(write(b, root, files))
			}
		})
	}
}

func BenchmarkListAndOpen(b *testing.B) {
	root := open(b, plant(b, manyFiles(10_000)))
	for b.Loop() {
		for _, folder := range must(root.List(b.Context(), "out")) {
			for _, file := range must(root.List(b.Context(), "out/"+folder.Name)) {
				check(must(root.Open(b.Context(), "out/"+folder.Name+"/"+file.Name)).Close())
			}
		}
	}
}

package storage

import (
	"errors"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/storage/storagetest"
)

func mounted(t *testing.T, dataRoot string, mounts map[string]string) *Root {
	root := must(Config{DataRoot: dataRoot, Mounts: mounts}.Open(t.Context()))
	t.Cleanup(func() { check(root.Close()) })
	return root
}

func TestMountedPaths(t *testing.T) {
	dir, outside := plant(t, tree{"in/a": "root"}), plant(t, tree{"a": "outer", "x/a": "inner", "host/a": "any host"})
	root := mounted(t, dir, map[string]string{
		"adl://Store.net/": outside, "adl://store.net/Deep": filepath.Join(outside, "x"), "swebhdfs://": outside,
		`D:\Data`: filepath.Join(dir, "in"), "wasb://c@account": "s3://never/opened",
	})
	for path, want := range map[string]string{
		"ADL://store.NET/a": "outer", "adl://store.net//x/../a": "outer", "adl://store.net/Deep/a": "inner",
		"swebhdfs://host/a": "any host", `d:\DATA\a`: "root", "D:/Data/%61": "root",
	} {
		if got := string(must(readAll(root.Open(t.Context(), must(root.Clean(path)))))); got != want {
			t.Errorf("%s has %q", path, got)
		}
	}
	for path, phrase := range map[string]string{
		"adl://store.network/a": `"adl://store.network" = "."`, "adl://store.net/../../in/a": "no mount", `D:\Database\a`: `'D:\' = "."`,
		"s3://lake/a": `"s3://lake" = "s3://lake"`, "adl://store.net/.usql/lock": "reserved", "adl://store.net/a?sig=secret": "with a query",
	} {
		if _, err := root.Clean(path); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", path, err)
		}
	}
	_, err := root.Open(t.Context(), "adl:/store.net/deep/a")
	wantDiagnostic(t, err, `"adl://store.net/deep/a" does not exist`)
	wantDiagnostic(t, write(t, root, tree{"in/b": "", "D:/Data/b": ""}), "twice")
	if uri := root.URI("adl:/store.net/a b"); uri != "adl://store.net/a%20b" {
		t.Errorf("the URI is %s", uri)
	}
}

func TestWrongLocations(t *testing.T) {
	for phrase, config := range map[string]Config{
		"cannot be mounted":      {Mounts: map[string]string{"/In": "."}},
		"mounted twice":          {Mounts: map[string]string{"D:": ".", `d:\`: "."}},
		"store that usql knows":  {Mounts: map[string]string{"D:": "adl://store"}},
		"does not name a bucket": {DataRoot: "abfss://container/a"},
		"port or a password":     {DataRoot: "s3://key:secret@lake/a"},
		"option that usql":       {DataRoot: "s3://lake?secret"},
		"wrong endpoint":         {DataRoot: "az://lake?endpoint=localhost"},
	} {
		_, err := config.Attach(t.Context())
		if _, ok := errors.AsType[*LocationError](err); !ok || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v: got %v", config, err)
		}
	}
}

func across(n int) tree { return tree{"a": strconv.Itoa(n), "D:/new/b": strconv.Itoa(n)} }

// wantTogether opens the root, and checks that a commit has reached both stores or neither.
func wantTogether(t *testing.T, config Config, n int, last tree, err error) tree {
	root := mounted(t, config.DataRoot, config.Mounts)
	done := marked(t, root, mark+strconv.Itoa(n))
	if done {
		last = across(n)
	}
	if done != (err == nil) && !errors.Is(err, ErrUnfinished) {
		t.Errorf("call %d: committed is %v, with the error %v", n, done, err)
	}
	// The mount is read as another program would, which finishes nothing.
	got := contents(t, root, ".")
	mount := must(Config{DataRoot: config.Mounts["D:"]}.Attach(t.Context()))
	defer mount.Close()
	if got["D:/new/b"] = contents(t, mount, ".")["new/b"]; !maps.Equal(got, last) {
		t.Fatalf("call %d: got %q, want %q", n, got, last)
	}
	must(root.List(t.Context(), "D:"))
	return last
}

func TestCommitAcrossMountsIsKilledAtEveryCall(t *testing.T) {
	t.Parallel()
	dir, outside, last := t.TempDir(), t.TempDir(), across(0)
	config := Config{DataRoot: dir, Mounts: map[string]string{"D:": outside}}
	check(write(t, mounted(t, dir, config.Mounts), last))
	for n, more := 1, true; more; n++ {
		root := mounted(t, dir, config.Mounts)
		mount := must(root.locate(t.Context(), "D:")).store.(*disk)
		fault := broken(root, int32(n), forever)
		mount.change = &faulty{changer: mount.change, shared: fault}
		err := conclude(t, root, across(n), mark+strconv.Itoa(n))
		more = fault.calls.Load() >= int32(n)
		open(t, outside) // one who does not know the data root must not take a pledge away
		last = wantTogether(t, config, n, last, err)
		for name := range merge(survey(dir), survey(outside)) {
			if strings.Contains(name, runPrefix) || strings.HasPrefix(name, decidedFolder+"/") && name != decidedFolder+"/" {
				t.Fatalf("call %d left %s", n, name)
			}
		}
	}
}

func TestCloudMountIsCutOffAtEachRequest(t *testing.T) {
	t.Parallel()
	store, dir, last := storagetest.NewS3(t), t.TempDir(), across(0)
	proxy := store.Proxy()
	config := Config{DataRoot: dir, Mounts: map[string]string{"D:": proxy.URL() + "&retries=0"}}
	check(write(t, mounted(t, dir, config.Mounts), last))
	for n, more := 1, true; more; n++ {
		root := mounted(t, dir, config.Mounts)
		must(root.locate(t.Context(), "D:"))
		reached := faultAt(proxy, n, forever, storagetest.Fail)
		err := conclude(t, root, across(n), mark+strconv.Itoa(n))
		more = reached()
		proxy.Inject(nil)
		last = wantTogether(t, config, n, last, err)
		wantNoLitter(t, store)
	}
}

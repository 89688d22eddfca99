package storage

import (
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestMain(m *testing.M) { os.Exit(storagetest.Main(m)) }

// noise is bytes that depend only on the seed.
func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func readAll(file File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, file.Info().Size))
}

// contents reads all the files under a folder of any store.
func contents(t *testing.T, root *Root, folder string) tree {
	found := tree{}
	for _, entry := range must(root.List(t.Context(), folder)) {
		if name := path.Join(folder, entry.Name); entry.Folder {
			maps.Copy(found, contents(t, root, name))
		} else {
			found[name] = string(must(readAll(root.Open(t.Context(), name))))
		}
	}
	return found
}

func wantContents(t *testing.T, root *Root, want tree) {
	t.Helper()
	if got := contents(t, root, "."); !maps.Equal(got, want) {
		t.Fatalf("got %.40q, want %.40q", got, want)
	}
}

// wantNoLitter checks that no run has left anything.
func wantNoLitter(t *testing.T, store storagetest.Store) {
	t.Helper()
	litter := slices.DeleteFunc(store.Keys(), func(key string) bool {
		return strings.HasSuffix(key, "/") || !slices.Contains([]string{runsFolder, stagedFolder, decidedFolder}, path.Dir(key))
	})
	if uploads := store.OpenUploads(); len(litter)+len(uploads) > 0 {
		t.Fatalf("left objects %q and uploads %q", litter, uploads)
	}
}

func TestCloudRoundTrip(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		root := open(t, store.URL())
		files := tree{"empty": "", "a b/100% +é#?&=.csv": "odd", "big": string(noise(1, 20<<20+5)), "z/y/x": "deep"}
		check(write(t, root, files))
		wantContents(t, root, files)
		files["z/y/x"], files["empty"] = "", "full"
		check(write(t, root, tree{"z/y/x": "", "empty": "full"}))
		files["lone"] = "one request"
		check(write(t, root, tree{"lone": "one request"}))
		wantContents(t, root, files)
		wantNoLitter(t, store)

		listed, opened := must(root.ListPrefix(t.Context(), ".", "lo"))[0], must(root.Open(t.Context(), "lone"))
		defer opened.Close()
		if listed != opened.Info() || listed != must(root.Stat(t.Context(), "lone")) {
			t.Errorf("a listing has %v, and the file %v", listed, opened.Info())
		}
	})
}

package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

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
		if store.IsS3() { // Azurite cannot list these
			files["not\x01/in\x02XML"] = "control characters"
		}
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

func TestCloudFolders(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		store.Put("in/a", []byte("1"), nil)
		store.Put("slash/", nil, nil)
		if store.IsS3() {
			store.Put("marked_$folder$", nil, nil)
		} else {
			store.Put("marked", nil, map[string]string{"hdi_isfolder": "true"})
			store.Put("in", nil, nil)
		}
		root, ctx := open(t, store.URL()), t.Context()
		var names []string
		for _, entry := range must(root.List(ctx, "")) {
			names = append(names, fmt.Sprint(entry.Name, " ", entry.Folder))
		}
		if want := []string{"in true", "marked true", "slash true"}; !slices.Equal(names, want) {
			t.Errorf("got %q", names)
		}
		wantContents(t, root, tree{"in/a": "1"})
		_, err := root.Open(ctx, "in")
		wantDiagnostic(t, err, "is a folder")
		wantDiagnostic(t, write(t, root, tree{"in": "x"}), "is a folder")
		wantDiagnostic(t, write(t, root, tree{"in/a/b": "x"}), "not a folder")
		wantDiagnostic(t, write(t, root, tree{"0": "", "1": "", "2": "", "3": "", "4": "", "in": "x"}), "is a folder")
		_, statErr := root.Stat(ctx, "i")
		_, openErr := root.Open(ctx, "none")
		_, listErr := root.List(ctx, "none")
		for _, err := range []error{statErr, openErr, listErr} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("got %v", err)
			}
		}
		wantNoLitter(t, store)
		if _, err := Open(ctx, strings.Replace(store.URL(), "://lake", "://none", 1)); err == nil || !strings.Contains(err.Error(), "none does not exist") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCloudListsManyPages(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		names := []string{"other"}
		for i := range 1010 {
			names = append(names, fmt.Sprintf("day-%04d", i))
		}
		check(each(t.Context(), names, func(name string) error { store.Put(name, nil, nil); return nil }))
		proxy := store.Proxy()
		root := must(Config{DataRoot: proxy.URL()}.Attach(t.Context()))
		if n := len(must(root.ListPrefix(t.Context(), "", "day-100"))); n != 10 || proxy.Requests.Load() != 1 {
			t.Errorf("a prefix gave %d files in %d requests", n, proxy.Requests.Load())
		}
		if n := len(must(root.List(t.Context(), ""))); n != len(names) {
			t.Errorf("got %d files", n)
		}
	})
}

func TestCloudReadIsPinnedToOneVersion(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		store.Put("a", noise(1, 2<<20), nil)
		file := must(open(t, store.URL()).Open(t.Context(), "a"))
		store.Put("a", noise(2, 2<<20), nil)
		if _, err := readAll(file, nil); err == nil || !strings.Contains(err.Error(), "changed it while it was being read") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCloudOpensFilesAhead(t *testing.T) {
	t.Parallel()
	store, paths := storagetest.NewS3(t), []string{"a", "b", "missing", "c"}
	for _, name := range []string{"a", "b", "c"} {
		store.Put(name, []byte(name), nil)
	}
	root := open(t, store.URL())
	var opening sync.WaitGroup
	opening.Add(len(paths))
	var calls atomic.Int32
	opener := root.NewOpener(paths, func(ctx context.Context, name string) (File, error) {
		if calls.Add(1) <= int32(len(paths)) {
			opening.Done()
			opening.Wait() // for ever, unless all are opened at once
		}
		return root.Open(ctx, name)
	})
	defer opener.Close()
	for _, name := range paths {
		text, err := readAll(opener.Open(t.Context(), name))
		if string(text) != name && (name != "missing" || !errors.Is(err, fs.ErrNotExist)) {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	if calls.Load() != 5 { // only a failure is repeated
		t.Errorf("opened %d times", calls.Load())
	}
}

func TestCloudTakesASignature(t *testing.T) {
	t.Parallel()
	store := storagetest.NewAzure(t)
	signature := must(sas.BlobSignatureValues{
		ContainerName: "lake", Permissions: "racwdl", ExpiryTime: time.Now().Add(time.Hour),
	}.SignWithSharedKey(must(container.NewSharedKeyCredential(storagetest.Account, storagetest.AzureKey))))
	// The environment has no key for this account's name.
	location := strings.Replace(store.URL(), "az://lake", "abfss://lake@other.dfs.core.windows.net", 1) + "&" + signature.Encode()
	root := open(t, location)
	check(write(t, root, tree{"a": "1", "b": "2"}))
	wantContents(t, root, tree{"a": "1", "b": "2"})
	if uri := root.URI("a"); strings.Contains(uri, "?") || !strings.HasPrefix(uri, "abfss://lake@other.") {
		t.Errorf("the URI is %s", uri)
	}
}

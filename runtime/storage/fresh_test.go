package storage

import (
	"errors"
	"io"
	"io/fs"
	"testing"

	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestNewFilesAndFoldersReplaceNothing(t *testing.T) {
	t.Parallel()
	t.Run("disk", func(t *testing.T) { replaceNothing(t, open(t, t.TempDir())) })
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) { replaceNothing(t, open(t, store.URL())) })
}

func replaceNothing(t *testing.T, root *Root) {
	ctx := t.Context()
	begin := func(text string) *Transaction {
		tx := must(root.Begin(ctx))
		file := must(tx.CreateNew(ctx, "a/b"))
		must(io.WriteString(file, text))
		check(file.Close())
		return tx
	}
	first, second := begin("first"), begin("second")
	check(first.Commit(ctx))
	if err := second.Commit(ctx); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the second commit: %v", err)
	}
	wantContents(t, root, tree{"a/b": "first"})

	check(root.MakeFolder(ctx, "a/new"))
	if !must(root.Stat(ctx, "a/new")).Folder || len(must(root.List(ctx, "a/new"))) != 0 || len(must(root.List(ctx, "a"))) != 2 {
		t.Errorf("the folder holds %v", must(root.List(ctx, "a")))
	}
	for _, taken := range []string{"a/new", "a/b"} {
		if err := root.MakeFolder(ctx, taken); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: %v", taken, err)
		}
	}
}

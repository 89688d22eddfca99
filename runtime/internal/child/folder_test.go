package child

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"
)

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	old := func() *Folder {
		f, err := NewFolder()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Remove() })
		if err := os.Chtimes(f.lock.Path(), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		return f
	}
	live, abandoned := old(), old()
	if err := abandoned.lock.Close(); err != nil { // as the end of its process does
		t.Fatal(err)
	}
	old()
	if _, err := os.Stat(live.Path); err != nil {
		t.Errorf("the folder in use: %v", err)
	}
	if _, err := os.Stat(abandoned.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the abandoned folder: %v", err)
	}
}

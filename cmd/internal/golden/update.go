package golden

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/usql/usql/runtime/storage"
)

// record copies files from the data root to the expected folder, all or none.
func (t *trial) record(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	folder, err := storage.Open(ctx, t.Case.Folder)
	if err != nil {
		return err
	}
	defer folder.Close()
	transaction, err := folder.Begin(ctx)
	if err != nil {
		return err
	}
	var updates []string
	for _, name := range names {
		target := path.Join(expectedFolder, name)
		file, err := transaction.Create(ctx, target)
		if err == nil {
			err = errors.Join(copyFile(file, filepath.Join(t.root, name)), file.Close())
		}
		if err != nil {
			return errors.Join(err, transaction.Abort())
		}
		updates = append(updates, "wrote "+target)
	}
	if err := transaction.Commit(ctx); err != nil {
		return err
	}
	t.Updates = append(t.Updates, updates...)
	return nil
}

// retire moves expected files that are no longer written out of the way. It
// deletes none, since one may be a person's own work.
func (t *trial) retire(names []string) error {
	if len(names) == 0 {
		return nil
	}
	folder, err := os.OpenRoot(t.Case.Folder)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, name := range names {
		from, to := path.Join(expectedFolder, name), path.Join(obsoleteFolder, name)
		for n := 2; exists(t.Case.path(to)); n++ {
			to = fmt.Sprintf("%s/%s.%d", obsoleteFolder, name, n)
		}
		if err := errors.Join(folder.MkdirAll(path.Dir(to), 0o777), folder.Rename(from, to)); err != nil {
			return err
		}
		t.Updates = append(t.Updates, "moved "+from+" to "+to)
	}
	return nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

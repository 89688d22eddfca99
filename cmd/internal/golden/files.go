package golden

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/usql/usql/runtime/storage"
)

// ignored names are not data: the product's state, and what git and file managers leave about.
var ignored = []string{storage.StateFolder, ".gitkeep", ".gitattributes", ".DS_Store", "Thumbs.db"}

// listFiles names the files under a folder, which may be absent. It follows
// links, so that cases can share their inputs.
func listFiles(top string) ([]string, error) {
	if _, err := os.Lstat(top); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return appendFiles(nil, top, ".")
}

func appendFiles(names []string, top, folder string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(top, folder))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if slices.Contains(ignored, entry.Name()) {
			continue
		}
		name := path.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(top, name))
		if err == nil && info.IsDir() {
			names, err = appendFiles(names, top, name)
		} else if err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func copyFolder(from, to string) error {
	names, err := listFiles(from)
	for _, name := range names {
		target := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		file, err := os.Create(target)
		if err != nil {
			return err
		}
		if err := errors.Join(copyFile(file, filepath.Join(from, name)), file.Close()); err != nil {
			return err
		}
	}
	return err
}

func copyFile(to io.Writer, from string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// snapshot has a digest of each file under a folder.
type snapshot map[string]string

func takeSnapshot(top string) (snapshot, error) {
	names, err := listFiles(top)
	files := snapshot{}
	for _, name := range names {
		digest := sha256.New()
		if err := copyFile(digest, filepath.Join(top, name)); err != nil {
			return nil, err
		}
		files[name] = string(digest.Sum(nil))
	}
	return files, err
}

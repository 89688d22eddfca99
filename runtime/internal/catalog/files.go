package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/runtime/storage"
)

// formatVersion changes whenever an older program would misread a catalog, or lose a part of it.
const formatVersion = 1

// The paths that the catalog's files hold are relative to folder.
const (
	folder   = storage.StateFolder + "/catalog/"
	versions = "versions/"
	pages    = "pages/"
	data     = "data/"
)

// header is the first line of a version or a page. The second is its body.
type header struct {
	Format int    `json:"format"`
	CRC32  uint32 `json:"crc32"`
}

// version is the whole catalog after one commit. Number 0 is empty, and has no file.
type version struct {
	Number    int64     `json:"version"`
	Committed time.Time `json:"committed"`
	Root      node      `json:"root"`
	// Dropped are the files that no version from this one on needs.
	Dropped []string `json:"dropped,omitempty"`
}

func versionPath(number int64) string { return fmt.Sprintf("%s%020d.json", versions, number) }

// marshal is json.Marshal, but leaves < and > readable, and ends the line.
func marshal(body any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(body)
	return text.Bytes(), err
}

func seal(path string, body any) (storage.StateFile, error) {
	text, bodyErr := marshal(body)
	first, err := marshal(header{formatVersion, crc32.ChecksumIEEE(text)})
	return storage.StateFile{Path: folder + path, Data: append(first, text...)}, errors.Join(bodyErr, err)
}

// files reads the catalog's folder. It lives no longer than its context.
type files struct {
	ctx   context.Context
	state storage.State
}

// read decodes a version or a page. If there is none, the error is fs.ErrNotExist.
func (f files) read(path string, body any) error {
	file, err := f.state.Open(f.ctx, folder+path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := readTail(file, folder+path, file.Info().Size)
	if err != nil {
		return err
	}
	var head header
	first, text, _ := bytes.Cut(text, []byte("\n"))
	err = json.Unmarshal(first, &head)
	switch {
	case head.Format > formatVersion:
		return fmt.Errorf("the catalog has format %d (in %s), but this usql knows formats up to %d\n  fix: use a newer usql",
			head.Format, folder+path, formatVersion)
	case err != nil || head.Format < 1:
		return damaged(folder+path, "does not start with the catalog's header")
	case head.CRC32 != crc32.ChecksumIEEE(text):
		return damaged(folder+path, "does not match its checksum")
	}
	if err := json.Unmarshal(text, body); err != nil {
		return damaged(folder+path, "cannot be decoded: "+err.Error())
	}
	return nil
}

func damaged(what, why string) error {
	return fmt.Errorf("the catalog is damaged: %s %s\n  fix: restore the folder %s from a backup", what, why, strings.TrimSuffix(folder, "/"))
}

// numbers lists the versions that are kept, oldest first.
func (f files) numbers() (numbers []int64, err error) {
	names, err := f.state.List(f.ctx, strings.TrimSuffix(folder+versions, "/"))
	for _, name := range names {
		number, _ := strconv.ParseInt(strings.TrimSuffix(name, ".json"), 10, 64)
		if number > 0 && versions+name == versionPath(number) {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

func (f files) version(number int64) (*version, error) {
	v := &version{}
	if number == 0 {
		return v, nil
	}
	if err := f.read(versionPath(number), v); err != nil {
		return nil, err
	}
	foreign := func(path string) bool { return !within(path, pages) && !within(path, data) }
	if v.Number != number || !v.Root.valid() || slices.ContainsFunc(v.Dropped, foreign) {
		return nil, damaged(folder+versionPath(number), "is not that version of a catalog")
	}
	return v, nil
}

func within(path, top string) bool { return strings.HasPrefix(path, top) && fs.ValidPath(path) }

// newest reads the version that was the newest at some moment during the call.
func (f files) newest() (*version, error) {
	for missed := int64(-1); ; {
		number, err := f.newestNumber()
		if err != nil {
			return nil, err
		}
		// Versions go oldest first, so if this one is still there, the next had not come and gone.
		v, err := f.version(number)
		if !errors.Is(err, fs.ErrNotExist) {
			return v, err
		}
		if number == missed {
			return nil, damaged(folder+versionPath(number), "is listed, but cannot be opened")
		}
		missed = number
	}
}

// newestNumber does not trust a listing alone, which may miss what changes meanwhile.
func (f files) newestNumber() (int64, error) {
	numbers, err := f.numbers()
	if len(numbers) == 0 && err == nil {
		numbers, err = f.numbers()
	}
	if len(numbers) == 0 {
		return 0, err
	}
	for number := numbers[len(numbers)-1]; ; number++ {
		next, err := f.state.Open(f.ctx, folder+versionPath(number+1))
		if errors.Is(err, fs.ErrNotExist) {
			return number, nil
		}
		if err != nil {
			return 0, err
		}
		_ = next.Close()
	}
}

// Reclaim removes the files that neither the newest version nor one that a
// transaction holds needs. If it is cut short, the next call does the rest.
func Reclaim(ctx context.Context, state storage.State) error {
	f := files{ctx, state}
	// The versions are listed first: whoever takes hold after that reads one at least as new.
	numbers, err := f.numbers()
	if len(numbers) < 2 {
		return err
	}
	held, err := state.Held(ctx)
	if err != nil {
		return err
	}
	oldestNeeded := slices.Min(append(held, numbers[len(numbers)-1]))
	for number := numbers[0]; number < oldestNeeded; number++ {
		if err := f.retire(number); err != nil {
			return err
		}
	}
	return nil
}

// retire removes what only the oldest version needs, and then that version.
func (f files) retire(number int64) error {
	next, err := f.version(number + 1)
	if err != nil {
		return err // if it is gone, another process is ahead
	}
	paths := make([]string, len(next.Dropped))
	for i, path := range next.Dropped {
		paths[i] = folder + path
	}
	if err := f.state.Remove(f.ctx, paths...); err != nil {
		return err
	}
	return f.state.Remove(f.ctx, folder+versionPath(number))
}

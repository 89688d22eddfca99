package stream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// formatVersion covers the manifest, the states' files, the bytes of each aggregate's state, and the fingerprint.
const formatVersion = 1

const startOver = "use --start-over to read all files again, or another --checkpoint"

// ErrOvertaken is the error of a stream whose checkpoint another process has moved on.
var ErrOvertaken = errors.New("another process is running this stream, so this one has stopped; no row was written twice")

// manifest is what one batch commits.
type manifest struct {
	Version     int    `json:"version"`
	Fingerprint string `json:"fingerprint"`
	Batch       Batch  `json:"batch"`
	// Base is the latest manifest that lists all files. Each after it lists those that changed.
	Base   int64       `json:"base"`
	Files  []seenFile  `json:"files"`
	Pins   []pin       `json:"pins,omitempty"`
	Clocks []clockTime `json:"clocks"`
	States []stateFile `json:"states,omitempty"`
}

// store is a checkpoint's folder.
type store struct {
	state        storage.State
	name, folder string
}

func newStore(root *storage.Root, name string) store {
	return store{root.State(), name, storage.StateFolder + "/streams/" + name}
}

func (s store) path(number int64, suffix string) string {
	return fmt.Sprintf("%s/%012d.%s", s.folder, number, suffix)
}

// numberOf returns the batch that a file of the folder belongs to, or 0.
func numberOf(name string) (number int64, isManifest bool) {
	digits, suffix, _ := strings.Cut(name, ".")
	number, _ = strconv.ParseInt(digits, 10, 64)
	return number, suffix == "json"
}

func (s store) newest(ctx context.Context) (newest int64, err error) {
	names, err := s.state.List(ctx, s.folder)
	for _, name := range names {
		if number, isManifest := numberOf(name); isManifest {
			newest = max(newest, number)
		}
	}
	return newest, err
}

// expect fails if the newest batch is another than the given one.
func (s store) expect(ctx context.Context, number int64) error {
	newest, err := s.newest(ctx)
	if err == nil && newest != number {
		return fmt.Errorf("checkpoint %s: %w", s.name, ErrOvertaken)
	}
	return err
}

// latest returns the newest manifest, or an empty one.
func (s store) latest(ctx context.Context) (manifest, error) {
	number, err := s.newest(ctx)
	if number == 0 || err != nil {
		return manifest{}, err
	}
	return s.read(ctx, number)
}

// load returns the newest manifest, and enters all files that the stream has seen.
func (s store) load(ctx context.Context, files *ledger) (manifest, error) {
	last, err := s.latest(ctx)
	for number := last.Base; err == nil && number < last.Batch.Number; number++ {
		var earlier manifest
		if earlier, err = s.read(ctx, number); errors.Is(s.expect(ctx, last.Batch.Number), ErrOvertaken) {
			err = fmt.Errorf("checkpoint %s: %w", s.name, ErrOvertaken)
		}
		files.enter(earlier.Files)
	}
	files.enter(last.Files)
	last.Files = nil
	return last, err
}

func (s store) read(ctx context.Context, number int64) (m manifest, err error) {
	path := s.path(number, "json")
	file, err := s.open(ctx, path)
	if err != nil {
		return m, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Info().Size))
	if err != nil {
		return m, err
	}
	return s.parse(text, number)
}

func (s store) parse(text []byte, number int64) (m manifest, err error) {
	switch err := json.Unmarshal(text, &m); {
	case m.Version > formatVersion:
		return m, diag.Errorf(diag.Span{}, "the checkpoint %s has format %d, and this usql knows only format %d", s.name, m.Version, formatVersion).
			WithFix("run the newer usql that wrote it, or %s", startOver)
	case err != nil || m.Version != formatVersion || m.Batch.Number != number || m.Base < 1 || m.Base > number || slices.ContainsFunc(m.Files, seenFile.impossible):
		return m, damaged(s.path(number, "json"), "is not valid")
	}
	return m, nil
}

func (s store) open(ctx context.Context, path string) (storage.File, error) {
	file, err := s.state.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(path, "is missing")
	}
	return file, err
}

func damaged(path, how string) error {
	return fmt.Errorf("the checkpoint is damaged: %s %s\n  fix: restore it from a backup, or %s", path, how, startOver)
}

// sweep removes what no batch after last needs. What it fails to remove goes with the next batch.
func (s store) sweep(ctx context.Context, last manifest) {
	// Where commits cannot take turns, a rival learns that it lost because its manifest's name is still taken.
	const recent = 10
	names, _ := s.state.List(ctx, s.folder)
	names = slices.DeleteFunc(names, func(name string) bool {
		number, isManifest := numberOf(name)
		return number == 0 || number >= last.Batch.Number || isManifest && number >= min(last.Base, last.Batch.Number-recent)
	})
	for i, name := range names {
		names[i] = s.folder + "/" + name
	}
	_ = s.state.Remove(ctx, names...)
}

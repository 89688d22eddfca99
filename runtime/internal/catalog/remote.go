package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/usql/usql/runtime/storage"
)

// Pin returns what lets another process see the same version, or nil if the snapshot was not used.
func (s *Snapshot) Pin() ([]byte, error) {
	if s.at == nil {
		return nil, nil
	}
	return json.Marshal(version{Number: s.at.Number, Committed: s.at.Committed, Root: s.at.Root})
}

// OpenPinned returns the snapshot that Pin was called on, whose version some transaction holds.
func OpenPinned(ctx context.Context, state storage.State, pin []byte) (*Snapshot, error) {
	s := Open(ctx, state)
	if pin == nil {
		return s, nil
	}
	return s, json.Unmarshal(pin, &s.at)
}

// Written describes a table's file to a process other than the one that wrote it.
type Written struct {
	Partition int
	File      dataFile
}

// Describe describes a file that Track has seen, and that is closed.
func (w *Write) Describe(path string, rows int64) Written {
	written := Written{w.partitionOf(path), w.files[path].dataFile}
	written.File.Rows, written.File.Bounds = rows, w.Watcher.bounds(written.Partition)
	return written
}

// Adopt takes on a file that another process has written, and returns the path
// that the caller must give it. Scans read a partition's files in the order of adoption.
func (w *Write) Adopt(written Written) (path string) {
	path = fmt.Sprintf("%s.%09d%s", w.prefix, len(w.files), dataSuffix)
	file := &newFile{dataFile: written.File}
	if file.Path = strings.TrimPrefix(path, folder); w.partitioned {
		file.partition = id(w.Table.Table.Partitions[written.Partition].ID)
	}
	w.files[path] = file
	return path
}

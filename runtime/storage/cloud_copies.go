package storage

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// copyNotes is a local list of the uploads that a copy has begun. A copy has no
// lease in the store, so this is how the next one can abort what a killed one left.
// The list is a courtesy: a copy goes on even if it cannot be kept.
type copyNotes struct {
	pulse *flock.Flock // locked while the copy lives
}

const notesSuffix = ".uploads"

// copiesPrefix starts the names of the local files of all copies to this store.
func (c *cloud) copiesPrefix() string {
	digest := sha256.Sum256([]byte(c.where()))
	return fmt.Sprintf("usql-copy-%x-", digest[:8])
}

func (c *cloud) newCopyNotes(r cloudRun) *copyNotes {
	return &copyNotes{flock.New(filepath.Join(os.TempDir(), c.copiesPrefix()+string(r)))}
}

func (n *copyNotes) add(upload object.Upload) {
	if locked, _ := n.pulse.TryLock(); !locked {
		return
	}
	if file, err := os.OpenFile(n.pulse.Path()+notesSuffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(upload)
		_ = file.Close()
	}
}

// close keeps the list for the next copy, unless no upload is open.
func (n *copyNotes) close(aborted bool) {
	locked := n.pulse.Locked()
	if _ = n.pulse.Close(); locked && aborted {
		_ = os.Remove(n.pulse.Path() + notesSuffix)
		_ = os.Remove(n.pulse.Path())
	}
}

// abortDeadCopies aborts the uploads of this machine's copies that were killed.
func (c *cloud) abortDeadCopies(ctx context.Context) {
	entries, _ := os.ReadDir(os.TempDir())
	prefix := c.copiesPrefix()
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), notesSuffix); ok && strings.HasPrefix(name, prefix) {
			notes := copyNotes{flock.New(filepath.Join(os.TempDir(), name), flock.SetFlag(os.O_RDWR))}
			dead, _ := notes.pulse.TryLock()
			notes.close(dead && c.abortListed(ctx, notes.pulse.Path()+notesSuffix) == nil)
		}
	}
}

func (c *cloud) abortListed(ctx context.Context, list string) error {
	file, err := os.Open(list)
	if err != nil {
		return err
	}
	defer file.Close()
	var upload object.Upload
	for notes := json.NewDecoder(file); notes.Decode(&upload) == nil; {
		err = errors.Join(err, c.bucket.AbortUpload(ctx, upload))
	}
	return err
}

package transfer

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/runtime/storage"
)

// Wanted is the input that a job needs.
type Wanted struct {
	Files    int
	Size     int64 // of each
	Interval time.Duration
}

// Wait looks at a place until it has the files, and returns them. If ctx ends
// first, it returns those that it last saw, with the error.
func (p Place) Wait(ctx context.Context, wanted Wanted) (seen []storage.Info, err error) {
	for {
		found, err := p.Find(ctx, true)
		if err != nil {
			return seen, err
		}
		seen = slices.DeleteFunc(found.Entries, func(file storage.Info) bool {
			return file.Size < wanted.Size || found.Kind == Folder && hidden(file.Name)
		})
		if len(seen) >= wanted.Files {
			return seen, nil
		}
		select {
		case <-time.After(wanted.Interval):
		case <-ctx.Done():
			return seen, ctx.Err()
		}
	}
}

// hidden reports whether a path is one under which tools keep a file until it is whole.
func hidden(name string) bool {
	return strings.Contains(path.Join("/", name), "/.") || strings.Contains("/"+name, "/_temporary/")
}

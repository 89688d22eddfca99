package stream

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/usql/usql/runtime/storage"
)

// presumption takes a new, small file that has long been quiet to be readable to
// its end. The look then waits until the scan has the file open, which halves the
// system calls, or the requests, for a backlog of many.
type presumption struct {
	once  sync.Once
	right bool
	found seenFile
}

// presume reports whether the look can wait. It goes by the size and time of the listing, which are in after.
func (v *visit) presume() bool {
	const small = 256 << 10
	size, modified, key := v.after.Size, v.after.Modified, v.before.fileKey
	_, hasFailed := v.files.failures[key]
	if v.before.Offset > 0 || size == 0 || size > small || hasFailed || v.files.waiting[key] != nil ||
		time.Since(time.Unix(0, modified)) < cmp.Or(v.Settle, DefaultSettle) {
		return false
	}
	v.after, v.presumed = seenFile{fileKey: key, Size: size, Modified: modified, Offset: size}, &presumption{}
	return true
}

// confirm makes the look that was put off. Many threads may call it.
func (v *visit) confirm(file storage.File) {
	v.presumed.once.Do(func() {
		look, pieces := &visit{stream: v.stream, resumer: v.resumer, before: v.before, after: v.before}, piecesOf(file)
		defer pieces.release()
		err := look.inspect(pieces)
		v.presumed.right, v.presumed.found = err == nil && v.after.describes(file.Info()) && look.after.Offset == v.after.Offset, look.after
	})
}

// confirmAll ends the presumptions once the reading is over, and fails if any was wrong.
func (b *batch) confirmAll(ctx context.Context) error {
	visits := slices.DeleteFunc(slices.Clone(b.visited), func(v *visit) bool { return v.presumed == nil })
	return inParallel(ctx, visits, func(v *visit, ctx context.Context) error {
		if !v.presumed.right { // no scan may have needed it
			if file, err := b.root.Open(ctx, v.after.Path); err == nil {
				v.confirm(file)
				_ = file.Close() // it was only read
			}
		}
		if !v.presumed.right {
			return errChanged
		}
		v.after = v.presumed.found
		return nil
	})
}

package golden

import (
	"context"
	"errors"
	"os"

	"github.com/usql/usql/cmd/internal/transfer"
	"github.com/usql/usql/runtime/storage"
)

// runInStore runs the case with its data root in the Runner's Store. The local root is then only a mirror.
func (t *trial) runInStore(ctx context.Context) (err error) {
	var remove func() error
	if t.remote, remove, err = storage.Temporary(ctx, t.Store); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	return t.run(ctx)
}

func (t *trial) upload(ctx context.Context) error {
	if t.remote == "" {
		return nil
	}
	return transfer.CopyFolder(ctx, t.root, t.remote)
}

// snapshot describes the data root, and leaves its files in the local one.
func (t *trial) snapshot(ctx context.Context) (snapshot, error) {
	if t.remote != "" {
		if err := errors.Join(os.RemoveAll(t.root), os.Mkdir(t.root, 0o700), transfer.CopyFolder(ctx, t.remote, t.root)); err != nil {
			return nil, err
		}
	}
	return takeSnapshot(t.root)
}

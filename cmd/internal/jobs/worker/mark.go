package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/storage"
)

// Mark is the path of a file, among the data root's own, that is part of a
// job's commit. Such a file can be made only once, so of all the attempts at a
// job at most one commits, and whoever finds the file knows that one has.
type Mark string

// Find returns the report of the attempt that has committed, or nil. Opening
// the root has finished any commit that was cut short.
func (m Mark) Find(ctx context.Context, root *storage.Root) (*api.Report, error) {
	file, err := root.State().Open(ctx, string(m))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	report := &api.Report{}
	return report, json.NewDecoder(io.NewSectionReader(file, 0, file.Info().Size)).Decode(report)
}

func (m Mark) add(ctx context.Context, transaction *storage.Transaction, report api.Report) error {
	file, err := transaction.CreateState(ctx, string(m))
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(report), file.Close())
}

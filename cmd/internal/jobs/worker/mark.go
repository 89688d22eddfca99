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
//
// A SQL database commits apart from the data root, and before it. So an attempt
// that writes to one first commits a second file, its claim, which no other
// attempt can then make.
type Mark string

// ClaimSuffix follows a mark's path in that of its claim.
const ClaimSuffix = ".claim"

// ErrInDoubt says that a job has a claim but no mark.
var ErrInDoubt = errors.New("it had begun to commit to a database, so it is not tried again; see whether its rows are there before you rerun it")

// Find returns the report of the attempt that has committed, or nil. Opening
// the root has finished any commit that was cut short.
func (m Mark) Find(ctx context.Context, root *storage.Root) (*api.Report, error) {
	claim, err := read(ctx, root, string(m)+ClaimSuffix)
	if err != nil {
		return nil, err
	}
	report, err := read(ctx, root, string(m))
	if report == nil && err == nil && claim != nil {
		err = ErrInDoubt
	}
	return report, err
}

func (m Mark) claim(ctx context.Context, root *storage.Root) error {
	transaction, err := root.Begin(ctx)
	if err != nil {
		return err
	}
	if err := write(ctx, transaction, string(m)+ClaimSuffix, api.Report{}); err != nil {
		return errors.Join(err, transaction.Abort())
	}
	return transaction.Commit(ctx)
}

func read(ctx context.Context, root *storage.Root, path string) (*api.Report, error) {
	file, err := root.State().Open(ctx, path)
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

func write(ctx context.Context, transaction *storage.Transaction, path string, report api.Report) error {
	file, err := transaction.CreateState(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(report), file.Close())
}

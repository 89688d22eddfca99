package format

import (
	"context"
	"errors"
	"io"

	"github.com/usql/usql/runtime/vector"
)

// ReadParts does a Splitter's Open: it reads a file's parts one after another.
func ReadParts(ctx context.Context, splitter Splitter, in *Input) (Reader, error) {
	parts, err := splitter.Split(ctx, in)
	if err != nil {
		return nil, err
	}
	return &partsInTurn{parts: parts}, nil
}

type partsInTurn struct {
	parts   Parts
	current Reader
}

func (r *partsInTurn) Next(ctx context.Context) (batch *vector.Batch, err error) {
	for {
		if r.current == nil {
			if r.current, err = r.parts.Next(ctx); err != nil {
				return nil, err
			}
		}
		if batch, err = r.current.Next(ctx); err != io.EOF {
			return batch, err
		}
		if err = r.closeCurrent(); err != nil {
			return nil, err
		}
	}
}

func (r *partsInTurn) closeCurrent() (err error) {
	if r.current != nil {
		err, r.current = r.current.Close(), nil
	}
	return err
}

func (r *partsInTurn) Close() error { return errors.Join(r.closeCurrent(), r.parts.Close()) }

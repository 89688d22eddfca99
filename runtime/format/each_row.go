package format

import (
	"context"
	"io"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// EachRow reads every column of a file outside a job, and gives each row to visit until that returns false.
func EachRow(ctx context.Context, factory Factory[Extractor], columns []Column, options Options, in *Input, visit func(columns []*vector.Vector, row int32) bool) error {
	extractor, err := factory.New(columns, options)
	if err != nil {
		return err
	}
	in.Used = slices.Repeat([]bool{true}, len(columns))
	reader, err := extractor.Open(ctx, in)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		batch, err := reader.Next(ctx)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for _, row := range batch.Rows {
			if !visit(batch.Columns, row) {
				return nil
			}
		}
	}
}

package exec

import (
	"bytes"
	"context"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/key"
	"github.com/usql/usql/runtime/vector"
)

// orderedReader fails at the first row of a file that breaks its SORTED BY.
type orderedReader struct {
	format.Reader
	path    string
	columns picker
	keys    *key.SortKeys
	encoded vector.Encoded
	last    []byte
}

// inOrder makes a reader check that its rows have an order, if there are keys.
func inOrder(reader format.Reader, fields []*plan.Column, keys []plan.SortKey, path string) format.Reader {
	if len(keys) == 0 {
		return reader
	}
	columns, parts := sortColumns(keys)
	return &orderedReader{Reader: reader, path: path, columns: pick(fields, columns), keys: key.NewSortKeys(parts)}
}

func sortColumns(keys []plan.SortKey) (columns []*plan.Column, parts []key.SortColumn) {
	for _, k := range keys {
		columns, parts = append(columns, k.Column), append(parts, key.SortColumn{Type: k.Column.Type, Descending: k.Descending})
	}
	return columns, parts
}

func (r *orderedReader) Next(ctx context.Context) (*vector.Batch, error) {
	batch, err := r.Reader.Next(ctx)
	if err != nil {
		return nil, err
	}
	r.encoded.Reset()
	r.keys.Append(&r.encoded, r.columns.of(batch.Columns), batch.Rows)
	for i, row := range batch.Rows {
		if bytes.Compare(r.encoded.Row(i), r.last) < 0 {
			place := diag.Place{File: r.path}
			if batch.Origin != nil {
				place = batch.Origin.Locate(row)
			}
			return nil, diag.DataErrorf(place, "this row belongs before the one above it, so the file is not in the order of SORTED BY").
				WithFix("remove SORTED BY, or sort the file: strings by their UTF-8 bytes, and nulls last")
		}
		r.last = append(r.last[:0], r.encoded.Row(i)...)
	}
	return batch, nil
}

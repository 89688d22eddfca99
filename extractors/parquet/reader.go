package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// reader reads some row groups of a file.
type reader struct {
	file     *file
	ownsFile bool
	groups   []rowGroup // those not yet begun
	row      int64      // the number of the next row
	left     int64      // rows in this group
	*workspace
}

// workspace has the buffers that pass from one reader to the next.
type workspace struct {
	columns []*column // nil if unused
	batch   vector.Batch
	memory  format.Reservation
}

func (r *reader) Next(ctx context.Context) (*vector.Batch, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.left == 0 {
		if err := r.nextGroup(); err != nil {
			return nil, err
		}
	}
	rows := int(min(r.left, vector.MaxRows))
	if err := r.each(func(_ int, c *column) (err error) {
		rows, err = c.rows(rows)
		return err
	}); err != nil {
		return nil, err
	}
	var held int64
	if err := r.each(func(i int, c *column) error {
		held += c.memory()
		return c.read(r.batch.Columns[i], rows)
	}); err != nil {
		return nil, err
	}
	r.memory.Resize(held)
	r.row, r.left = r.row+int64(rows), r.left-int64(rows)
	r.batch.SelectAll(rows)
	r.batch.Origin = r
	return &r.batch, nil
}

// Locate names the file alone, since it has no lines.
func (r *reader) Locate(int32) diag.Place { return diag.Place{File: r.file.path} }

func (r *reader) nextGroup() error {
	if len(r.groups) == 0 {
		return io.EOF
	}
	if r.workspace == nil {
		r.borrowWorkspace()
	}
	group := r.groups[0]
	r.groups, r.row, r.left = r.groups[1:], group.firstRow, group.NumRows
	return r.each(func(i int, c *column) error { return c.start(r.file, r.file.shapes[i], group) })
}

func (r *reader) borrowWorkspace() {
	f := r.file
	if r.workspace, _ = f.workspaces.Get().(*workspace); r.workspace == nil {
		r.workspace = &workspace{columns: make([]*column, len(f.columns)), memory: f.memory.Reserve()}
		r.batch.Columns = make([]*vector.Vector, len(f.columns))
	}
	for i, s := range f.shapes {
		switch {
		case s == nil:
			r.columns[i], r.batch.Columns[i] = nil, nil
		case r.columns[i] == nil:
			r.columns[i], r.batch.Columns[i] = newColumn(s), vector.New(s.declared)
		}
	}
}

// each visits the used columns, and says where a visit failed.
func (r *reader) each(visit func(i int, c *column) error) error {
	for i, c := range r.columns {
		if c == nil {
			continue
		}
		if err := visit(i, c); err != nil {
			where := fmt.Sprintf("at or after row %d", r.row)
			if misfit, ok := errors.AsType[*parquetfile.Misfit](err); ok {
				where = fmt.Sprintf("row %d", r.row+int64(misfit.Index))
			}
			return r.file.blame(fmt.Sprintf("%s, column %s: ", where, r.file.columns[i].Name), err)
		}
	}
	return nil
}

func (r *reader) Close() error {
	if r.workspace != nil {
		r.memory.Resize(0)
		r.batch.Origin = nil
		r.file.workspaces.Put(r.workspace)
		r.workspace = nil
	}
	if r.ownsFile {
		return r.file.Close()
	}
	return nil
}

package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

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
	// tested are the used columns that are read ahead for the predicates, and others the rest.
	tested, others  []int
	scouted, served int // the rows that tested hold, and those of them that are done with
	*workspace
}

// workspace has the buffers that pass from one reader to the next.
type workspace struct {
	columns []*column // nil if unused
	batch   vector.Batch
	held    int64
	memory  format.Reservation
}

func (r *reader) Next(ctx context.Context) (*vector.Batch, error) {
	for wanted := false; !wanted; {
		err := ctx.Err()
		if err == nil && r.left == 0 {
			err = r.nextGroup()
		}
		if err == nil {
			wanted, err = r.read()
		}
		if err != nil {
			return nil, err
		}
	}
	r.batch.Origin = r
	return &r.batch, nil
}

// read takes some rows. It first reads the columns that predicates test, and leaves the others if no row can pass.
func (r *reader) read() (wanted bool, err error) {
	if r.served == r.scouted || len(r.tested) == 0 {
		if r.scouted, err = r.fill(r.tested, int(min(r.left, vector.MaxRows))); err != nil {
			return false, err
		}
		if r.served = 0; len(r.tested) > 0 && !r.mayPass() {
			for _, i := range r.others {
				r.columns[i].chunk.Skip(int64(r.scouted))
			}
			r.advance(r.scouted)
			return false, nil
		}
	}
	rows, err := r.fill(r.others, r.scouted-r.served)
	if err != nil {
		return false, err
	}
	for _, i := range r.tested {
		r.batch.Columns[i] = r.columns[i].some(r.served, rows)
	}
	r.advance(rows)
	r.batch.SelectAll(rows)
	return true, nil
}

func (r *reader) mayPass() bool {
	return !slices.ContainsFunc(r.file.sieves, func(s sieve) bool { return !s.mayPass(r.columns[s.Column].values) })
}

func (r *reader) advance(rows int) {
	r.served, r.row, r.left = r.served+rows, r.row+int64(rows), r.left-int64(rows)
}

// fill reads as many rows as some columns can all give at once, up to a number.
func (r *reader) fill(columns []int, rows int) (int, error) {
	err := r.each(columns, func(_ int, c *column) (err error) {
		if rows, err = c.rows(rows); err != nil {
			return err
		}
		return r.count(c)
	})
	if err == nil {
		err = r.each(columns, func(_ int, c *column) error { return cmp.Or(c.read(rows), r.count(c)) })
	}
	r.memory.Resize(r.held)
	return rows, err
}

// count notes what a column holds now. A small file can have huge pages in each of many columns, which ends here.
func (r *reader) count(c *column) error {
	const alwaysAllowed = 1 << 30
	size := c.memory() + c.values.Memory()
	if r.held, c.held = r.held+size-c.held, size; r.held > alwaysAllowed && !r.memory.TryResize(r.held) {
		return &parquetfile.Problem{
			Message: fmt.Sprintf("a page of each column takes %d MiB in all, which is more than the memory that is left", r.held>>20),
			Fix:     "raise --memory-limit, use fewer columns, or write the file again with smaller pages",
		}
	}
	return nil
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
	r.groups, r.row, r.left = r.groups[1:], group.firstRow, group.rows
	return r.each(slices.Concat(r.tested, r.others), func(i int, c *column) error { return c.start(r.file, r.file.shapes[i], group) })
}

func (r *reader) borrowWorkspace() {
	f := r.file
	if r.workspace, _ = f.workspaces.Get().(*workspace); r.workspace == nil {
		r.workspace = &workspace{columns: make([]*column, len(f.columns)), memory: f.memory.Reserve()}
		r.batch.Columns = make([]*vector.Vector, len(f.columns))
	}
	for i, s := range f.shapes {
		if s == nil {
			r.batch.Columns[i] = nil
			continue
		}
		if r.columns[i] == nil {
			r.columns[i] = newColumn(s)
			r.columns[i].values = vector.New(s.declared)
		}
		r.batch.Columns[i] = r.columns[i].values
		if f.skipsRows && slices.ContainsFunc(f.sieves, func(s sieve) bool { return s.Column == i }) {
			r.tested = append(r.tested, i)
		} else {
			r.others = append(r.others, i)
		}
	}
}

// each visits some columns, and says where a visit failed.
func (r *reader) each(columns []int, visit func(i int, c *column) error) error {
	for _, i := range columns {
		if err := visit(i, r.columns[i]); err != nil {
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

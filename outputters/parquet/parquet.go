// Package parquet writes Parquet files, on all threads.
//
// Each thread copies its batches into blocks. Blocks are gathered in order
// into row groups, and each column of a full group is a task for any thread.
// A file's bytes depend on its rows and the options alone.
package parquet

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// Factories returns Outputters.Parquet.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{
		Name: "Outputters.Parquet",
		Params: []types.Param{
			{Name: "rowGroupSize", Type: types.Int},
			{Name: "rowGroupRows", Type: types.Int},
			{Name: "columnOptions", Type: types.String},
			{Name: "exact", Type: types.Bool},
		},
		New: newOutputter,
	}}
}

// limit bounds a row group or a page. Its bytes are counted before encoding.
type limit struct{ rows, bytes int64 }

type outputter struct {
	columns []format.Column
	leaves  []*leaf
	group   limit
	exact   bool
	memory  format.Memory
	// foreseen, if not nil, is the needs of more rows than its file gets, and of all that it does.
	foreseen []needs

	blocks, encoders sync.Pool
}

func newOutputter(columns []format.Column, options format.Options) (_ format.Outputter, err error) {
	o := &outputter{columns: columns, exact: format.Arg(options, "exact", false), memory: options.Memory}
	if o.group, err = groupLimit(options); err != nil {
		return nil, err
	}
	settings, err := parseColumnOptions(format.Arg(options, "columnOptions", ""), len(columns))
	if err != nil {
		return nil, err
	}
	for i := range columns {
		if err := o.addColumn(i, settings[i]); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func groupLimit(options format.Options) (limit, error) {
	l := limit{math.MaxInt64, math.MaxInt64}
	for _, option := range []struct {
		name  string
		field *int64
		unit  int64
	}{{"rowGroupSize", &l.bytes, 1 << 20}, {"rowGroupRows", &l.rows, 1}} {
		if n, given := options.Args[option.name].(int32); given {
			if *option.field = int64(n) * option.unit; n <= 0 {
				return l, errorf("%s is %d", option.name, n).WithFix("give 1 or more")
			}
		}
	}
	if l.rows == math.MaxInt64 && l.bytes == math.MaxInt64 {
		return limit{rows: 128 << 10, bytes: 32 << 20}, nil
	}
	return l, nil
}

// errorf makes a diagnostic that the engine places at the outputter's call.
func errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, format, args...)
}

func (o *outputter) Create(ctx context.Context, path string, to io.Writer) (format.Writer, error) {
	return format.CreateSerial(ctx, o, path, to)
}

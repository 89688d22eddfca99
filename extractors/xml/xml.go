// Package xml reads XML: the sample formats library's XmlExtractor and XmlDomExtractor.
package xml

import (
	"errors"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
	"github.com/usql/usql/runtime/vector"
)

// Factories returns the XML extractors.
func Factories() []format.Factory[format.Extractor] {
	const samples = "Microsoft.Analytics.Samples.Formats.Xml."
	names := types.SqlMap(types.String, types.String)
	params := []types.Param{{Name: "rowPath", Type: types.String}, {Name: "columnPaths", Type: names}, {Name: "namespaceDecls", Type: names}}
	return []format.Factory[format.Extractor]{
		{Name: samples + "XmlExtractor", Params: params[:2], New: newStreaming},
		{Name: samples + "XmlDomExtractor", Params: params, New: newDOM},
	}
}

// pathsOf lists, for each column, the paths that columnPaths maps to it, or else its own name.
func pathsOf(columns []format.Column, options format.Options) [][]string {
	paths := make([][]string, len(columns))
	for path, name := range xmldoc.Pairs(options, "columnPaths") {
		if c := slices.IndexFunc(columns, func(column format.Column) bool { return column.Name == name }); c >= 0 {
			paths[c] = append(paths[c], path)
		}
	}
	for c, column := range columns {
		if paths[c] == nil {
			paths[c] = []string{column.Name}
		}
	}
	return paths
}

// rows is a batch that is filled a row at a time.
type rows struct {
	in    *format.Input
	batch *vector.Batch
	lines []int64
}

func newRows(in *format.Input, columns int) rows {
	return rows{in: in, batch: vector.NewBatch(slices.Repeat([]*types.Type{types.String}, columns))}
}

func (r *rows) reset() {
	r.batch.Reset(0)
	r.batch.Origin, r.lines = r, r.lines[:0]
}

// add adds a row of nulls.
func (r *rows) add(line int64) (row int32) {
	row, r.lines = int32(len(r.lines)), append(r.lines, line)
	for _, v := range r.batch.Columns {
		v.SetNull(int32(v.Grow(1)))
	}
	r.batch.SelectAll(len(r.lines))
	return row
}

func (r *rows) full() bool {
	size := 0
	for _, v := range r.batch.Columns {
		size += len(v.Bytes)
	}
	return len(r.lines) == vector.MaxRows || size >= vector.MaxBytes
}

func (r *rows) used(column int) bool { return r.in.Used == nil || r.in.Used[column] }

// Locate returns the line on which a row of the batch starts.
func (r *rows) Locate(row int32) diag.Place { return diag.Place{File: r.in.Path, Line: r.lines[row]} }

func (r *rows) Close() error { return nil }

// blame turns a problem in a file, which may be "", into a diagnostic. What starts its message.
func blame(file, what string, err error) error {
	if problem, ok := errors.AsType[*xmldoc.Problem](err); ok {
		return diag.DataErrorf(diag.Place{File: file, Line: problem.Line}, "%s%s", what, problem.Message).WithFix("%s", problem.Fix)
	}
	return err
}

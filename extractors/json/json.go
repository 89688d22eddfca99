// Package json reads JSON: Extractors.Json, and the sample formats library's
// JsonExtractor and MultiLevelJsonExtractor.
//
// A file is cut into parts of one size, and a part's records, its outermost
// objects, are those that end in it. Its thread guesses where the first one
// starts and parses from there. The part before then hands over its unfinished
// record, and the guess counts only if finishing that leads to the same place.
// So lines, arrays and indented objects are all parsed on every thread, and a
// wrong guess costs only time.
package json

import (
	"cmp"
	"context"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/jsondoc"
)

// Factories returns the JSON extractors.
func Factories() []format.Factory[format.Extractor] {
	const samples = "Microsoft.Analytics.Samples.Formats.Json."
	rowPath := types.Param{Name: "rowpath", Type: types.String}
	return []format.Factory[format.Extractor]{
		{Name: "Extractors.Json", New: newStandard, Params: []types.Param{{Name: "encoding", Type: types.Encoding}}},
		{Name: samples + "JsonExtractor", New: newSample, Params: []types.Param{rowPath}},
		{Name: samples + "MultiLevelJsonExtractor", New: newSample, Params: []types.Param{
			rowPath,
			{Name: "bypassWarning", Type: types.Bool},
			{Name: "jsonPaths", Type: types.Array(types.String), Params: true},
		}},
	}
}

type extractor struct {
	columns  []format.Column
	encoding *value.Encoding
	levels   int // as in jsondoc.Document

	// What the sample library adds.
	jsonNet     bool
	rowPath     *jsondoc.Path
	columnPaths []columnPath
	bypass      bool
	// The names in rowPath that lead to an array, and the rest of it, if the array can be read in pieces.
	wrappers    []string
	elementPath *jsondoc.Path

	partSize, recordLimit int // in bytes; tests shrink them
	workspaces            sync.Pool
}

type columnPath struct {
	*jsondoc.Path
	text string
}

func newExtractor(columns []format.Column) (*extractor, error) {
	for _, column := range columns {
		if jsondoc.NewConverter(column.Type) == nil {
			return nil, diag.Errorf(diag.Span{}, "column %s: JSON cannot be read as %s", column.Name, column.Type).
				WithFix("extract it as a string, and convert it in a SELECT")
		}
	}
	return &extractor{columns: columns, encoding: value.UTF8, partSize: 256 << 10, recordLimit: 256 << 20}, nil
}

func newStandard(columns []format.Column, options format.Options) (format.Extractor, error) {
	e, err := newExtractor(columns)
	if err != nil {
		return nil, err
	}
	e.encoding = format.Arg(options, "encoding", value.UTF8)
	for _, column := range columns {
		e.levels = max(e.levels, levelsOf(column.Type))
	}
	return e, nil
}

// levelsOf returns how far below its row the parts of a column's value lie.
func levelsOf(t *types.Type) int {
	if t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap {
		return 1 + levelsOf(t.Args[len(t.Args)-1])
	}
	return 1
}

func newSample(columns []format.Column, options format.Options) (format.Extractor, error) {
	e, err := newExtractor(columns)
	if err != nil {
		return nil, err
	}
	e.jsonNet, e.bypass = true, format.Arg(options, "bypassWarning", false)
	if e.rowPath, err = compilePath(format.Arg(options, "rowpath", "")); err != nil {
		return nil, err
	} else if e.rowPath != nil {
		// Scripts for the library's first version, whose paths started at the file's array, have such paths.
		e.rowPath = e.rowPath.OfElements()
	}
	paths := format.Arg[[]any](options, "jsonPaths", nil)
	if len(paths) > len(columns) {
		return nil, diag.Errorf(diag.Span{}, "there are %d paths for %d columns", len(paths), len(columns)).WithFix("give one path for each column")
	}
	if e.rowPath != nil && len(paths) == 0 { // a column's path may look at anything above its row
		e.wrappers, e.elementPath = e.rowPath.IntoArray()
	}
	for _, given := range paths {
		text, _ := given.(string)
		path, err := compilePath(cmp.Or(text, "$"))
		if err != nil {
			return nil, err
		}
		e.columnPaths = append(e.columnPaths, columnPath{path, text})
	}
	return e, nil
}

func compilePath(text string) (*jsondoc.Path, error) {
	path, problem := jsondoc.CompilePath(text)
	if problem != nil {
		return nil, diag.Errorf(diag.Span{}, "%s", problem.Message).WithFix("%s", problem.Fix)
	}
	return path, nil
}

// Open reads a file's parts one after another.
func (e *extractor) Open(ctx context.Context, in *format.Input) (format.Reader, error) {
	return format.ReadParts(ctx, e, in)
}

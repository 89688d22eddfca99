// Package avro reads Avro container files: Extractors.Avro, and AvroExtractor
// of the sample formats library.
//
// The library parses schemas. Its decoder makes a Go value of
// each record, so ours goes from a block's bytes straight to the vectors.
package avro

import (
	"context"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// Factories returns Extractors.Avro, and AvroExtractor in both of its namespaces.
func Factories() []format.Factory[format.Extractor] {
	const samples = "Microsoft.Analytics.Samples.Formats."
	schema := []types.Param{{Name: "avroSchema", Type: types.String}}
	return []format.Factory[format.Extractor]{
		{Name: "Extractors.Avro", New: func(columns []format.Column, _ format.Options) (format.Extractor, error) {
			return &extractor{columns: columns}, nil
		}},
		{Name: samples + "ApacheAvro.AvroExtractor", Params: schema, New: newSampleExtractor},
		{Name: samples + "Avro.AvroExtractor", Params: schema, New: newSampleExtractor},
	}
}

type extractor struct {
	columns []format.Column
	wanted  []field // each column's field in the reader's schema, if the script gives one
}

func newSampleExtractor(columns []format.Column, options format.Options) (format.Extractor, error) {
	record, err := parseSchema(format.Arg(options, "avroSchema", ""))
	if err != nil {
		return nil, diag.Errorf(diag.Span{}, "avroSchema is not valid: %v", err).
			WithFix("give the schema of a record as JSON, or use Extractors.Avro(), which needs none")
	}
	e, names := &extractor{columns: columns}, record.names()
	for _, column := range columns {
		i := slices.Index(names, column.Name)
		if i < 0 {
			return nil, diag.Errorf(diag.Span{}, "column %s is missing from avroSchema, which has %s", column.Name, format.ListNames(names)).
				WithFix("name each column as a field of the record").Suggest(column.Name, names)
		}
		e.wanted = append(e.wanted, record.fields[i])
	}
	return e, nil
}

// Open reads a file's blocks one after another.
func (e *extractor) Open(ctx context.Context, in *format.Input) (format.Reader, error) {
	return format.ReadParts(ctx, e, in)
}

// Split reads the header, and plans how to read the records that it describes.
func (e *extractor) Split(_ context.Context, in *format.Input) (format.Parts, error) {
	c, err := openContainer(in)
	if err != nil {
		return nil, err
	}
	f := &file{container: c, columns: e.columns, steps: make([]step, len(c.record.fields))}
	for i, field := range c.record.fields {
		f.steps[i].field = field
	}
	for i := range e.columns {
		if err := e.bind(f, i); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// bind finds the source of a column in a file.
func (e *extractor) bind(f *file, c int) error {
	column, at := e.columns[c], diag.Place{File: f.in.Path}
	var source *step
	switch i := e.find(f.record, c); {
	case i >= 0:
		source = &f.steps[i]
	case e.wanted != nil && e.wanted[c].HasDefault:
		constant, err := e.wanted[c].encodedDefault()
		if err != nil {
			return diag.DataErrorf(at, "column %s: the default in avroSchema is not valid: %v", column.Name, err)
		}
		f.defaults = append(f.defaults, defaulted{step{field: e.wanted[c]}, constant})
		source = &f.defaults[len(f.defaults)-1].step
	default:
		names := f.record.names()
		return diag.DataErrorf(at, "column %s matches no single field of the file, which has %s", column.Name, format.ListNames(names)).
			WithFix("name the column as the file does; usql preview shows the fields").Suggest(column.Name, names)
	}
	read := readerFor(source.shape, column.Type)
	if read == nil {
		return diag.DataErrorf(at, "column %s: an Avro %s cannot be read as %s", column.Name, source.shape, column.Type).
			WithFix("declare it as %s, and convert it in a SELECT", source.shape.columnType(0))
	}
	if f.in.Used == nil || f.in.Used[c] {
		source.targets = append(source.targets, target{c, read})
	}
	return nil
}

// find returns the index of a column's field in a file's record, or -1.
func (e *extractor) find(record *shape, c int) int {
	name, names := e.columns[c].Name, record.names()
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	matches := func(other string) bool { return strings.EqualFold(other, name) }
	if e.wanted != nil {
		matches = func(other string) bool { return slices.Contains(e.wanted[c].Aliases, other) }
	}
	if i := slices.IndexFunc(names, matches); !slices.ContainsFunc(names[i+1:], matches) {
		return i
	}
	return -1
}

// Columns returns columns that can hold the fields of a file.
func Columns(in *format.Input) ([]format.Column, error) {
	c, err := openContainer(in)
	if err != nil {
		return nil, err
	}
	columns := make([]format.Column, len(c.record.fields))
	for i, field := range c.record.fields {
		columns[i] = format.Column{Name: field.Name, Type: field.shape.columnType(0)}
	}
	return columns, nil
}

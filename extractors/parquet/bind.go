package parquet

import (
	"cmp"
	"strings"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// shape says how to read a value of a declared type from a part of the schema.
type shape struct {
	declared *types.Type
	// present is the least definition level at which the value is not null.
	present int32

	// An array has the shape of its elements, and a map those of its keys and values.
	parts    []*shape
	repeated *parquetfile.Field

	// Any other value has a leaf.
	leaf    *parquetfile.Field
	convert parquetfile.Converter
	// main is set if leaf is a side column, and the main column's statistics are true of it.
	main *shape
}

// bind finds each declared column in the schema, whether or not it is used.
func (f *file) bind(root *parquetfile.Field, in *format.Input) error {
	fields := named(root, "", nil)
	exact := make(map[string][]namedField, len(fields)) // so that thousands of columns need no search
	for _, field := range fields {
		exact[field.name] = append(exact[field.name], field)
	}
	f.shapes = make([]*shape, len(f.columns))
	for i, column := range f.columns {
		field, err := f.find(fields, exact[column.Name], column.Name)
		if err != nil {
			return err
		}
		truncated := sync.OnceFunc(func() {
			in.Warn(f.errorf("column %s has times finer than a DateTime's 100 nanoseconds, and the rest is dropped", column.Name).AsWarning())
		})
		s := shapeOf(field, column.Type, field.Repeated(), truncated)
		if s == nil {
			return f.errMismatch(column, field)
		}
		if in.Used[i] {
			f.shapes[i] = s
		}
	}
	return nil
}

type namedField struct {
	name  string
	field *parquetfile.Field
}

// named lists what a script can name: columns, and the fields of structs, as a.b.
func named(group *parquetfile.Field, prefix string, fields []namedField) []namedField {
	const longest = 1024
	for _, field := range group.Children {
		if field.Exact {
			continue
		}
		fields = append(fields, namedField{prefix + field.Name, field})
		if !field.Repeated() && repeatedChild(field) == nil && len(prefix)+len(field.Name) < longest {
			fields = named(field, prefix+field.Name+".", fields)
		}
	}
	return fields
}

// find prefers the fields that match exactly, and otherwise ignores letter case.
func (f *file) find(fields, matches []namedField, name string) (*parquetfile.Field, error) {
	if len(matches) == 0 {
		for _, field := range fields {
			if strings.EqualFold(field.name, name) {
				matches = append(matches, field)
			}
		}
	}
	if len(matches) == 1 {
		return matches[0].field, nil
	} else if len(matches) > 1 {
		return nil, f.errorf("the file has several columns that could be %s", name).
			WithFix("spell the name exactly as the file does, or give its columns different names")
	}
	var names []string
	for _, field := range fields {
		names = append(names, field.name)
	}
	const shown = 20
	listed := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		listed += ", ..."
	}
	return nil, f.errorf("the file has no column %s", name).WithFix("use one of its columns: %s", listed).Suggest(name, names)
}

// repeatedChild returns the field that repeats in a LIST or MAP, or nil if the field is neither.
func repeatedChild(field *parquetfile.Field) *parquetfile.Field {
	switch field.Logical().(type) {
	case *pq.ListType, *pq.MapType:
		if len(field.Children) == 1 && field.Children[0].Repeated() {
			return field.Children[0]
		}
	}
	return nil
}

// collection describes a field as an array or a map. If repeats, the field's own repetition is meant.
// The rules for lists that older writers made are those of Parquet's LogicalTypes.md.
func collection(field *parquetfile.Field, repeats bool) (repeated *parquetfile.Field, parts []*parquetfile.Field) {
	if repeats {
		return field, []*parquetfile.Field{field}
	}
	if repeated = repeatedChild(field); repeated == nil {
		return nil, nil
	}
	_, isMap := field.Logical().(*pq.MapType)
	oldStyle := len(repeated.Children) != 1 || repeated.Children[0].Repeated() || repeated.Name == "array" || repeated.Name == field.Name+"_tuple"
	if oldStyle && !isMap {
		return repeated, []*parquetfile.Field{repeated}
	}
	return repeated, repeated.Children
}

// shapeOf returns nil if the field cannot be read as t.
func shapeOf(field *parquetfile.Field, t *types.Type, repeats bool, truncated func()) *shape {
	repeated, parts := collection(field, repeats)
	if t.Kind != types.KindSqlArray && t.Kind != types.KindSqlMap {
		if repeated != nil || field.Leaf < 0 {
			return nil
		}
		return leafShape(field, t, truncated)
	}
	if repeated == nil || len(parts) != len(t.Args) {
		return nil
	}
	s := &shape{declared: t, present: repeated.Definition - 1, repeated: repeated}
	for i, part := range parts {
		if s.parts = append(s.parts, shapeOf(part, t.Args[i], part != repeated && part.Repeated(), truncated)); s.parts[i] == nil {
			return nil
		}
	}
	return s
}

func leafShape(leaf *parquetfile.Field, t *types.Type, truncated func()) *shape {
	convert := parquetfile.NewConverter(leaf, t, truncated)
	if convert == nil {
		return nil
	}
	main := &shape{declared: t, present: leaf.Definition, leaf: leaf, convert: convert}
	if leaf.Twin == nil {
		return main
	}
	side := leafShape(leaf.Twin, t, truncated)
	if side != nil && holdsSameValues(leaf) {
		side.main = main
	}
	return cmp.Or(side, main)
}

func (f *file) errMismatch(column format.Column, field *parquetfile.Field) error {
	d := f.errorf("column %s is %s in the file, which cannot be read as %s", column.Name, field.Describe(), column.Type)
	switch natural := naturalType(field, field.Repeated()); {
	case natural != nil:
		return d.WithFix("declare it %s", natural)
	case len(field.Children) > 0 && !field.Repeated() && repeatedChild(field) == nil:
		return d.WithFix("name each field that you need, as in [%s.%s]", column.Name, field.Children[0].Name)
	}
	return d.WithFix("leave it out: U-SQL has no type for it")
}

package parquetfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"
)

// Field is a node of a file's schema.
type Field struct {
	*pq.SchemaElement
	Children []*Field
	// Definition and Repetition count the fields down to this one that are not required, and that are repeated.
	Definition, Repetition int32
	// Leaf numbers the fields that hold values. It is -1 for a group.
	Leaf int
	// Exact marks a side column of the exact mode, and Twin leads to it from the main column.
	Exact bool
	Twin  *Field
}

// ExactKey is the key in a file's metadata that says that it was written in the exact mode.
// It is followed by the padding of the side columns' names.
const ExactKey = "usql.exact"

// TwinName names the side column for one of a column's leaves, counted from 0.
func TwinName(column, padding string, leaf int) string {
	return column + padding + twinMark + strconv.Itoa(leaf)
}

const twinMark = "$exact"

// TwinPadding lengthens some padding until a column of this name cannot be taken for a side column.
func TwinPadding(column, padding string) string {
	for strings.Contains(column, padding+twinMark) {
		padding += "$"
	}
	return padding
}

// ReadSchema returns a file's root field.
func ReadSchema(footer *Footer) (root *Field, err error) {
	s := schemaReader{rest: footer.Schema}
	if root, err = s.field(nil, 0); err != nil {
		return nil, err
	}
	for _, group := range footer.RowGroups {
		if len(group.Columns) != s.leaves || group.NumRows < 0 {
			return nil, Corrupt("a row group does not match the schema")
		}
	}
	for _, key := range footer.Keys {
		if padding, ok := strings.CutPrefix(key.Name, ExactKey); ok {
			root.pairTwins(padding)
			break
		}
	}
	return root, nil
}

type schemaReader struct {
	rest   []pq.SchemaElement
	leaves int
}

func (s *schemaReader) field(parent *Field, depth int) (*Field, error) {
	if len(s.rest) == 0 {
		return nil, Corrupt("its schema ends early")
	}
	if depth > maxDepth {
		return nil, &Problem{fmt.Sprintf("the file's schema is nested more than %d deep", maxDepth), "write it with flatter columns"}
	}
	f := &Field{SchemaElement: &s.rest[0], Leaf: -1}
	if s.rest = s.rest[1:]; parent != nil {
		f.Definition, f.Repetition = parent.Definition, parent.Repetition
		if f.RepetitionType.V != pq.Required {
			f.Definition++
		}
		if f.Repeated() {
			f.Repetition++
		}
		if f.NumChildren.V == 0 && f.Type.Valid {
			f.Leaf, s.leaves = s.leaves, s.leaves+1
		}
	}
	for range f.NumChildren.V {
		child, err := s.field(f, depth+1)
		if err != nil {
			return nil, err
		}
		f.Children = append(f.Children, child)
	}
	return f, nil
}

// pairTwins links the side columns among a root's children to their main columns.
func (f *Field) pairTwins(padding string) {
	byName := map[string]*Field{}
	for _, column := range f.Children {
		byName[column.Name] = column
	}
	for _, column := range f.Children {
		for i, leaf := range column.leaves() {
			side := byName[TwinName(column.Name, padding, i)]
			if side == nil {
				continue
			}
			if twins := side.leaves(); len(twins) == 1 && twins[0].Definition == leaf.Definition && twins[0].Repetition == leaf.Repetition {
				leaf.Twin, twins[0].Exact, side.Exact = twins[0], true, true
			}
		}
	}
}

func (f *Field) leaves() (leaves []*Field) {
	if f.Leaf >= 0 {
		return []*Field{f}
	}
	for _, child := range f.Children {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

// Repeated reports whether the field occurs any number of times.
func (f *Field) Repeated() bool { return f.RepetitionType.V == pq.Repeated }

// Width returns the bytes of one of a leaf's Values, or 0 if they vary.
func (f *Field) Width() int {
	switch f.Type.V {
	case pq.Boolean:
		return 1
	case pq.Int32, pq.Float:
		return 4
	case pq.Int64, pq.Double:
		return 8
	case pq.Int96:
		return 12
	case pq.FixedLenByteArray:
		return max(int(f.TypeLength.V), 0)
	}
	return 0
}

// Logical returns what the field means, whether the file says so in the old way or the new, or nil.
func (f *Field) Logical() pq.LogicalTypeValue {
	if f.LogicalType.Value != nil || !f.ConvertedType.Valid {
		return f.LogicalType.Value
	}
	switch old := f.ConvertedType.V; old {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &pq.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &pq.MapType{}
	case deprecated.List:
		return &pq.ListType{}
	case deprecated.Decimal:
		return &pq.DecimalType{Scale: f.Scale.V, Precision: f.Precision.V}
	case deprecated.Date:
		return &pq.DateType{}
	case deprecated.TimestampMillis:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: pq.TimeUnit{Value: &pq.MilliSeconds{}}}
	case deprecated.TimestampMicros:
		return &pq.TimestampType{IsAdjustedToUTC: true, Unit: pq.TimeUnit{Value: &pq.MicroSeconds{}}}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &pq.IntType{BitWidth: 8 << (old - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &pq.IntType{BitWidth: 8 << (old - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// Describe names the field's Parquet type.
func (f *Field) Describe() string {
	switch logical := f.Logical(); {
	case logical != nil:
		return logical.String()
	case f.Leaf < 0:
		return "a group of fields"
	}
	return f.Type.V.String()
}

package spread

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// Portable reports whether a type's values can be packed.
func Portable(t *types.Type) bool {
	switch layout, _ := vector.LayoutOf(t); layout {
	case vector.List:
		return Portable(t.Element())
	case vector.Record:
		return !slices.ContainsFunc(t.Args, func(field *types.Type) bool { return !Portable(field) })
	default:
		return layout != vector.Boxed
	}
}

// PackRow turns values, as a plan.Const holds them, into bytes.
func PackRow(columns []*types.Type, values []any) []byte {
	b := vector.NewBatch(columns)
	b.Reset(1)
	for i, column := range b.Columns {
		column.Set(0, values[i])
	}
	return new(packer).pack(nil, b.Columns, b.Rows)
}

// UnpackRow undoes PackRow.
func UnpackRow(columns []*types.Type, packed []byte) []any {
	b, values := vector.NewBatch(columns), make([]any, len(columns))
	new(packer).unpack(b, slices.Concat(packed, make([]byte, wordSlack)))
	for i, column := range b.Columns {
		values[i] = column.Get(0)
	}
	return values
}

func virtualTypes(node *plan.Extract) (list []*types.Type) {
	for _, virtual := range node.Virtuals {
		list = append(list, virtual.Column.Type)
	}
	return list
}

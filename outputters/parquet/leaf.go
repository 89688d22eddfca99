package parquet

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// leaf is a column of scalars, or the elements, keys or values within a column.
type leaf struct {
	setting
	column  int
	name    string // of the column
	ordinal int    // among the column's leaves
	// path says, for each array or map above the leaf, which of its type's Args leads there.
	path     []int
	scalar   *types.Type
	optional bool
	exact    bool
}

// deepest keeps a schema within what the extractor reads.
const deepest = 30

func (o *outputter) addColumn(index int, s setting) error {
	column, first := o.columns[index], len(o.leaves)
	var add func(t *types.Type, path []int, key bool)
	add = func(t *types.Type, path []int, key bool) {
		if t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap {
			for i, arg := range t.Args {
				add(arg, append(slices.Clip(path), i), i < len(t.Args)-1)
			}
			return
		}
		o.leaves = append(o.leaves, &leaf{
			setting: s, column: index, name: column.Name, ordinal: len(o.leaves) - first,
			path: path, scalar: t, optional: t.CanBeNull() && !key, exact: o.exact,
		})
	}
	add(column.Type, nil, false)
	has := func(kinds ...types.Kind) bool {
		return slices.ContainsFunc(o.leaves[first:], func(l *leaf) bool { return slices.Contains(kinds, l.scalar.Kind) })
	}
	switch digits := s.precision > 0 || s.scale >= 0; {
	case slices.ContainsFunc(o.leaves[first:], func(l *leaf) bool { return l.form(needs{}).element() == nil }):
		return errorf("column %s is %s, which Parquet cannot hold", column.Name, column.Type).WithFix("convert it to a string or a number")
	case slices.ContainsFunc(o.leaves[first:], func(l *leaf) bool { return len(l.path) > deepest }):
		return errorf("column %s has arrays and maps nested more than %d deep", column.Name, deepest).WithFix("flatten it")
	case digits && !has(types.KindDecimal), s.unit != noUnit && !has(types.KindDateTime):
		return errOption(s.text, "column %s is %s", column.Name, column.Type).
			WithFix("give digits only to a decimal and a unit only to a DateTime; columns count from 0")
	case o.exact && (digits || s.unit != noUnit):
		return errOption(s.text, "exact: true rounds nothing").WithFix("give only codecs, or leave exact out")
	}
	return nil
}

func (l *leaf) maxRepetition() uint8 { return uint8(len(l.path)) }

// maxDefinition counts two levels for each array or map, which may be null or empty.
func (l *leaf) maxDefinition() uint8 {
	if l.optional {
		return 2*l.maxRepetition() + 1
	}
	return 2 * l.maxRepetition()
}

// settled reports whether the leaf's form is known before its values are.
// Its segments then hold Parquet's values, and otherwise U-SQL's.
func (l *leaf) settled() bool {
	switch l.scalar.Kind {
	case types.KindDecimal:
		return l.precision > 0 && l.scale >= 0
	case types.KindDateTime:
		return l.unit == days
	case types.KindString:
		return !l.exact
	}
	return true
}

// width returns the bytes of a value in a segment, or 0 if each has its length before it.
func (l *leaf) width() int {
	if l.settled() {
		return l.form(needs{}).width()
	}
	if layout, width := vector.LayoutOf(l.scalar); layout == vector.Fixed {
		return width
	}
	return 0
}

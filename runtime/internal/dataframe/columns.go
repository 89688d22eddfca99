package dataframe

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// wireType returns the type in which a column travels, or nil if it cannot. What
// has a layout of .NET's own goes as text, so that the hosts need not know it.
func wireType(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.KindDecimal || t.Kind == types.KindDateTime || t.Kind == types.KindGuid || t.Kind == types.KindChar:
		return types.String
	case t.Kind < types.KindGuid || t == types.String || t == types.Bytes:
		return t
	}
	return nil
}

// appendRows appends a batch's rows in the form that a host reads.
func appendRows(dst []byte, batch *vector.Batch) []byte {
	columns := make([]*vector.Vector, len(batch.Columns))
	for i, column := range batch.Columns {
		if columns[i] = column; wireType(column.Type) != column.Type {
			columns[i] = spelled(column, batch.Rows)
		}
	}
	return vector.AppendColumns(dst, columns, batch.Rows)
}

func spelled(column *vector.Vector, rows []int32) *vector.Vector {
	const microseconds = len("2006-01-02T15:04:05.000000") // all that pandas holds of every year
	texts := vector.New(types.String)
	texts.Reset(column.Len())
	for _, row := range rows {
		switch v := column.Get(row).(type) {
		case nil:
			texts.SetNull(row)
		case value.DateTime:
			texts.SetStr(row, v.String()[:microseconds])
		default:
			texts.SetStr(row, value.TextOf(column.Type.Kind, v))
		}
	}
	return texts
}

// parsed undoes spelled, if a column that a host has sent needs that.
func parsed(sent *vector.Vector, column format.Column) (*vector.Vector, error) {
	if sent.Type == column.Type {
		return sent, nil
	}
	values := vector.New(column.Type)
	values.Reset(sent.Len())
	for _, row := range vector.All(sent.Len()) {
		if sent.IsNull(row) {
			values.SetNull(row)
			continue
		}
		v, ok := value.ReadAs(column.Type.Kind, sent.Str(row), 0)
		if !ok {
			return nil, refuse("the column %s has %s, which is not a %s", column.Name, diag.Quote(sent.Str(row)), column.Type.Plain()).
				WithFix("convert it in the code, or change its type in PRODUCE")
		}
		values.Set(row, v)
	}
	return values, nil
}

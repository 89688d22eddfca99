package parquet

import (
	"context"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// Magic starts a Parquet file.
const Magic = parquetfile.Magic

// Columns returns the columns of a file that a script can read, each with the type that holds all its values.
func Columns(ctx context.Context, in *format.Input) ([]format.Column, error) {
	f := &file{extractor: &extractor{}, path: in.Path, at: in.At, size: in.Size}
	defer f.Close()
	_, root, err := f.describe(ctx, in)
	if err != nil {
		return nil, f.blame("", err)
	}
	var columns []format.Column
	for _, column := range named(root, "", nil) {
		if t := naturalType(column.field, column.field.Repeated()); t != nil {
			columns = append(columns, format.Column{Name: column.name, Type: t})
		}
	}
	return columns, nil
}

// naturalType returns the type that suits a field, or nil if U-SQL has none.
func naturalType(field *parquetfile.Field, repeats bool) *types.Type {
	repeated, parts := collection(field, repeats)
	var args []*types.Type
	for _, part := range parts {
		t := naturalType(part, part != repeated && part.Repeated())
		if t == nil {
			return nil
		}
		args = append(args, t)
	}
	switch {
	case len(args) == 1:
		return types.SqlArray(args[0])
	case len(args) == 2 && parts[0].Leaf >= 0:
		return types.SqlMap(args[0].Plain(), args[1].OrNull())
	case repeated != nil || field.Leaf < 0:
		return nil
	case field.Definition > 0:
		return scalarType(field).OrNull()
	}
	return scalarType(field)
}

func scalarType(leaf *parquetfile.Field) *types.Type {
	switch logical := leaf.Logical().(type) {
	case *pq.StringType, *pq.EnumType, *pq.JsonType, *pq.NullType:
		return types.String
	case *pq.DecimalType:
		return types.Decimal
	case *pq.DateType, *pq.TimestampType:
		return types.DateTime
	case *pq.UUIDType:
		return types.Guid
	case *pq.Float16Type:
		return types.Float
	case *pq.IntType:
		integers := map[pq.IntType]*types.Type{
			{BitWidth: 8, IsSigned: true}: types.SByte, {BitWidth: 16, IsSigned: true}: types.Short,
			{BitWidth: 8}: types.Byte, {BitWidth: 16}: types.UShort, {BitWidth: 32}: types.UInt, {BitWidth: 64}: types.ULong,
		}
		if t := integers[*logical]; t != nil {
			return t
		}
	}
	physical := map[pq.Type]*types.Type{
		pq.Boolean: types.Bool, pq.Int32: types.Int, pq.Int64: types.Long, pq.Int96: types.DateTime, pq.Float: types.Float, pq.Double: types.Double,
	}
	if t := physical[leaf.Type.V]; t != nil {
		return t
	}
	return types.Bytes
}

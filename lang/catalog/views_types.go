package catalog

import (
	"cmp"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

const typeColumns = "type_id_guid Guid, name string, type_family string, qualified_name string, schema_id_guid Guid, " +
	"is_explicit_nullable bool?, is_user_defined bool, is_assembly_type bool, is_table_type bool, is_complex bool, " +
	"precision int?, scale int?, is_nullable bool?, is_precise int?, is_foldable bool?, is_comparable bool?, is_real_number bool?"

// describeTypes gives the scalar types, as part of the default schema, then
// each table type, and each array or map type that a column has.
func describeTypes(o described, emit func(...any)) {
	add := func(t *types.Type, schema value.Guid) {
		if !o.types[t] {
			o.types[t] = true
			emit(builtInType(t, schema)...)
		}
	}
	switch {
	case o.Kind == KindSchema && o.Name.Implied():
		for _, t := range []*types.Type{
			types.Bool, types.SByte, types.Byte, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong,
			types.Float, types.Double, types.Decimal, types.Char, types.DateTime, types.Guid, types.String, types.Bytes,
		} {
			add(t, o.ID)
			add(t.OrNull(), o.ID)
		}
	case o.Kind == KindType:
		emit(o.ID, o.Name.Object, "U-SQL", o.Name.String(), o.parent, nil, true, false, true, true, nil, nil, nil, nil, nil, nil, nil)
	}
	for _, column := range o.Columns {
		if isComplex(column.Type) {
			add(column.Type, o.parent)
		}
	}
}

func builtInType(t *types.Type, schema value.Guid) []any {
	precision := map[*types.Type]int32{
		types.SByte: 3, types.Byte: 3, types.Short: 5, types.UShort: 5, types.Int: 10, types.UInt: 10,
		types.Long: 19, types.ULong: 20, types.Float: 7, types.Double: 15, types.Decimal: 29,
	}[t.Plain()]
	var scale, precise int32
	switch {
	case isComplex(t):
		precise = 2
	case t.Kind == types.KindDecimal:
		scale, precise = 28, 1
	case t.Kind != types.KindFloat && t.Kind != types.KindDouble:
		precise = 1
	}
	return []any{
		typeID(t), t.String(), "C#", qualifiedName(t), schema,
		t.IsNullable() || !t.CanBeNull(), false, true, false, isComplex(t),
		precision, scale, t.CanBeNull(), precise, !isComplex(t), !isComplex(t), t.IsNumeric() && !t.IsIntegral(),
	}
}

func isComplex(t *types.Type) bool { return t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap }

func typeID(t *types.Type) value.Guid { return DeriveID(value.Guid{}, qualifiedName(t)) }

func qualifiedName(t *types.Type) string {
	switch {
	case t == types.Bytes:
		return "System.Byte[]"
	case t.IsNullable():
		return t.Name + "?"
	case len(t.Args) == 0:
		return t.Name
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = qualifiedName(arg)
	}
	return t.Name + "<" + strings.Join(args, ",") + ">"
}

// sizeOf gives the bytes of a value, or -1 if that varies.
func sizeOf(t *types.Type) int32 {
	fixed := map[*types.Type]int{types.Bool: 1, types.Float: 4, types.Double: 8, types.DateTime: 8, types.Decimal: 16, types.Guid: 16}
	return int32(cmp.Or(fixed[t.Plain()], t.Bits()/8, -1))
}

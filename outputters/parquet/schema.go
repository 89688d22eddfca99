package parquet

import (
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// element returns a form's Parquet type, or nil if it has none.
func (f form) element() *pq.SchemaElement {
	switch f.kind {
	case types.KindBool:
		return physical(pq.Boolean)
	case types.KindSByte:
		return integer(8, true, deprecated.Int8)
	case types.KindByte:
		return integer(8, false, deprecated.Uint8)
	case types.KindShort:
		return integer(16, true, deprecated.Int16)
	case types.KindUShort, types.KindChar:
		return integer(16, false, deprecated.Uint16)
	case types.KindInt:
		return integer(32, true, deprecated.Int32)
	case types.KindUInt:
		return integer(32, false, deprecated.Uint32)
	case types.KindLong:
		return integer(64, true, deprecated.Int64)
	case types.KindULong:
		return integer(64, false, deprecated.Uint64)
	case types.KindFloat:
		return physical(pq.Float)
	case types.KindDouble:
		return physical(pq.Double)
	case types.KindGuid:
		e := fixed(16)
		e.LogicalType.Value = &pq.UUIDType{}
		return e
	case types.KindString, types.KindBytes:
		if f.side || f.kind == types.KindBytes {
			return physical(pq.ByteArray)
		}
		return annotated(physical(pq.ByteArray), &pq.StringType{}, deprecated.UTF8)
	case types.KindDecimal:
		return f.decimalElement()
	case types.KindDateTime:
		return f.timeElement()
	}
	return nil
}

func (f form) width() int { return (&parquetfile.Field{SchemaElement: f.element()}).Width() }

func physical(t pq.Type) *pq.SchemaElement { return &pq.SchemaElement{Type: thrift.New(t)} }

func fixed(width int) *pq.SchemaElement {
	e := physical(pq.FixedLenByteArray)
	e.TypeLength.Set(int32(width))
	return e
}

// annotated says what an element means in both the new way and the old.
func annotated(e *pq.SchemaElement, logical pq.LogicalTypeValue, converted deprecated.ConvertedType) *pq.SchemaElement {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
	return e
}

func integer(bits int8, signed bool, converted deprecated.ConvertedType) *pq.SchemaElement {
	e := physical(pq.Int32)
	if bits == 64 {
		e = physical(pq.Int64)
	}
	return annotated(e, &pq.IntType{BitWidth: bits, IsSigned: signed}, converted)
}

func (f form) decimalElement() (e *pq.SchemaElement) {
	switch {
	case f.side:
		return fixed(parquetfile.ExactDecimalSize)
	case f.precision <= 9:
		e = physical(pq.Int32)
	case f.precision <= 18:
		e = physical(pq.Int64)
	default:
		e = fixed(int(math.Ceil((float64(f.precision)*math.Log2(10) + 1) / 8)))
	}
	e.Precision.Set(int32(f.precision))
	e.Scale.Set(int32(f.scale))
	return annotated(e, &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
}

func (f form) timeElement() *pq.SchemaElement {
	timestamp := func(unit pq.TimeUnitValue) *pq.TimestampType {
		return &pq.TimestampType{IsAdjustedToUTC: f.utc, Unit: pq.TimeUnit{Value: unit}}
	}
	e := physical(pq.Int64)
	switch f.unit {
	case days:
		return annotated(physical(pq.Int32), &pq.DateType{}, deprecated.Date)
	case millis:
		return annotated(e, timestamp(&pq.MilliSeconds{}), deprecated.TimestampMillis)
	case micros:
		return annotated(e, timestamp(&pq.MicroSeconds{}), deprecated.TimestampMicros)
	case nanos:
		e.LogicalType.Value = timestamp(&pq.NanoSeconds{})
	}
	return e
}

// schema is a file's fields, depth first, and the path of each leaf.
type schema struct {
	elements []pq.SchemaElement
	paths    [][]string
	padding  string // in the names of side columns
}

// newSchema lists the columns, and then a side column for each leaf that has one.
func (o *outputter) newSchema(forms []form) *schema {
	s := &schema{elements: []pq.SchemaElement{{Name: "schema"}}}
	columns := len(o.columns)
	for _, column := range o.columns {
		s.padding = parquetfile.TwinPadding(column.Name, s.padding)
		s.add([]string{column.Name}, column.Type, func() *pq.SchemaElement { return o.leaves[len(s.paths)].element(forms[len(s.paths)]) })
	}
	for i, l := range o.leaves {
		if forms[i].hasSide {
			t := l.scalar
			for range l.path { // a LIST has the same levels as a MAP
				t = types.SqlArray(t)
			}
			s.add([]string{parquetfile.TwinName(l.name, s.padding, l.ordinal)}, t, func() *pq.SchemaElement { return l.element(forms[i].twin()) })
			columns++
		}
	}
	s.elements[0].NumChildren.Set(int32(columns))
	return s
}

func (l *leaf) element(f form) *pq.SchemaElement {
	e := f.element()
	if e.RepetitionType.Set(pq.Required); l.optional {
		e.RepetitionType.Set(pq.Optional)
	}
	return e
}

func (s *schema) add(path []string, t *types.Type, nextLeaf func() *pq.SchemaElement) {
	group := &pq.SchemaElement{Name: path[len(path)-1], RepetitionType: thrift.New(pq.Optional), NumChildren: thrift.New[int32](1)}
	repeated := pq.SchemaElement{RepetitionType: thrift.New(pq.Repeated), NumChildren: thrift.New(int32(len(t.Args)))}
	var parts []string
	switch t.Kind {
	case types.KindSqlArray:
		group, repeated.Name, parts = annotated(group, &pq.ListType{}, deprecated.List), "list", []string{"element"}
	case types.KindSqlMap:
		group, repeated.Name, parts = annotated(group, &pq.MapType{}, deprecated.Map), "key_value", []string{"key", "value"}
	default:
		e := nextLeaf()
		e.Name = group.Name
		s.elements, s.paths = append(s.elements, *e), append(s.paths, path)
		return
	}
	s.elements = append(s.elements, *group, repeated)
	for i, part := range parts {
		s.add(append(path[:len(path):len(path)], repeated.Name, part), t.Args[i], nextLeaf)
	}
}

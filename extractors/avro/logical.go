package avro

import (
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// timeUnit returns what a date or a timestamp counts since 1970, or else 0.
func (s *shape) timeUnit() time.Duration {
	switch strings.TrimPrefix(s.logical, "local-") {
	case "date":
		return 24 * time.Hour
	case "timestamp-millis":
		return time.Millisecond
	case "timestamp-micros":
		return time.Microsecond
	case "timestamp-nanos":
		return time.Nanosecond
	}
	return 0
}

func (s *shape) dateTimeReader() func(*cursor) value.DateTime {
	const tick, useLong = 100 * time.Nanosecond, "declare it as long"
	ticksEach, kind := int64(s.timeUnit()/tick), value.Unspecified
	if strings.HasPrefix(s.logical, "timestamp") {
		kind = value.UTC
	}
	nanos, ticksEach := ticksEach == 0, max(ticksEach, 1)
	least, most := -value.UnixEpochTicks/ticksEach, (value.MaxTicks-value.UnixEpochTicks)/ticksEach
	return func(c *cursor) value.DateTime {
		n := c.long()
		switch {
		case nanos && n%int64(tick) != 0:
			c.refuse(useLong, "the timestamp %d is finer than the 100 ns of a DateTime", n)
		case nanos:
			n /= int64(tick)
		case n < least || n > most:
			c.refuse(useLong, "the %s %d is outside the years 1 to 9999", s.logical, n)
			n = 0
		}
		return value.DateTime(value.UnixEpochTicks + n*ticksEach).WithKind(kind)
	}
}

func wholeDecimal(c *cursor) value.Decimal { return value.NewDecimal(c.long(), 0) }

// smallUnscaled reads a big-endian integer of up to 8 bytes, not counting those that only repeat its sign.
func smallUnscaled(b []byte) (n int64, ok bool) {
	if len(b) > 0 && b[0] >= 0x80 {
		n = -1
	}
	for _, next := range b {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(next)
	}
	return n, true
}

// wideDecimal reads a decimal of any size that is worth spelling.
func (s *shape) wideDecimal(c *cursor, b []byte) decimal.Decimal {
	const most = 1000
	if len(b) > most || s.Scale > most {
		c.refuse("declare it as byte[]", "the decimal has more than %d digits", most)
		return decimal.Zero
	}
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return decimal.NewFromBigInt(n, int32(-s.Scale))
}

func (s *shape) decimal(c *cursor) value.Decimal {
	b := c.bytes(s)
	if n, ok := smallUnscaled(b); ok && s.Scale <= value.MaxDecimalScale {
		return value.NewDecimal(n, s.Scale)
	}
	wide := s.wideDecimal(c, b)
	d, err := value.DecimalFromWide(wide)
	if err != nil || !d.Wide().Equal(wide) {
		c.refuse(useString, "%s has more digits than decimal holds", diag.Quote(wide.String()))
	}
	return d
}

func decimalReader(s *shape, t *types.Type) reader {
	switch {
	case t.Kind == types.KindDecimal:
		return fixedReader(s.decimal)
	case s.Scale != 0:
		return nil
	case t.Kind == types.KindULong:
		return fixedReader(func(c *cursor) uint64 { return wholeOf(c, s.decimal(c), t, value.Decimal.Uint64) })
	}
	return wholeReader(t, func(c *cursor) int64 { return wholeOf(c, s.decimal(c), t, value.Decimal.Int64) })
}

func wholeOf[T any](c *cursor, d value.Decimal, t *types.Type, convert func(value.Decimal) (T, bool)) T {
	n, ok := convert(d)
	if !ok {
		c.refuse(useWider, "%s is outside the range of %s", d, t.Plain())
	}
	return n
}

// bytesReader reads a string, bytes or a fixed as another type than string.
func bytesReader(s *shape, t *types.Type) reader {
	switch {
	case t.Kind == types.KindBytes:
		return func(c *cursor, v *vector.Vector, row int32) { v.SetStr(row, wtf8.View(c.bytes(s))) }
	case t.Kind == types.KindGuid && (s.kind == kindString || s.logical == "uuid"):
		return fixedReader(s.guid)
	case t.Kind == types.KindChar && s.kind == kindString:
		return fixedReader(func(c *cursor) uint16 {
			text := wtf8.View(c.validText(c.bytes(s)))
			r, size := wtf8.Decode(text)
			if text == "" || size != len(text) || r > math.MaxUint16 {
				c.refuse(useString, "%s is not one char", diag.Quote(text))
			}
			return uint16(r)
		})
	}
	return nil
}

func (s *shape) guid(c *cursor) (g value.Guid) {
	b := c.bytes(s)
	if s.kind == kindFixed {
		copy(g[:], b)
		return g
	}
	g, ok := value.ReadGuid(wtf8.View(b))
	if !ok {
		c.refuse(useString, "%s is not a valid Guid", diag.Quote(string(b)))
	}
	return g
}

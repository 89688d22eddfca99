package parquet

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// needs is what some values ask of their column's Parquet type.
type needs struct {
	scales    uint32 // a bit for each scale that a decimal has
	fraction  int    // the most digits after the point, without trailing zeros
	whole     int    // the most digits before it
	kinds     uint8  // a bit for each DateTimeKind
	fine, far bool   // some DateTime is too fine for MICROS, or too far from 1970 for NANOS
	halves    bool   // some string has half of a surrogate pair
}

func (n *needs) merge(m needs) {
	n.scales, n.fraction, n.whole = n.scales|m.scales, max(n.fraction, m.fraction), max(n.whole, m.whole)
	n.kinds, n.fine, n.far, n.halves = n.kinds|m.kinds, n.fine || m.fine, n.far || m.far, n.halves || m.halves
}

func (n *needs) addDecimals(decimals []value.Decimal) {
	var largest [value.MaxDecimalScale + 1]uint64 // coefficient, for each scale
	for _, d := range decimals {
		coefficient, scale, small := d.Small()
		if n.scales |= 1 << scale; scale > n.fraction {
			n.fraction = max(n.fraction, d.Normalize().Scale())
		}
		if small {
			largest[scale] = max(largest[scale], uint64(max(coefficient, -coefficient)))
		} else {
			var digits [32]byte
			n.whole = max(n.whole, len(bytes.TrimLeft(d.Abs().Truncate().Append(digits[:0]), "0")))
		}
	}
	for scale, coefficient := range largest {
		digits := 0
		for ; coefficient > 0; coefficient /= 10 {
			digits++
		}
		n.whole = max(n.whole, digits-scale)
	}
}

func (n *needs) addTimes(times []value.DateTime) {
	const reach = math.MaxInt64 / parquetfile.NanosPerTick
	for _, t := range times {
		ticks := t.Ticks() - value.UnixEpochTicks
		n.kinds |= 1 << t.Kind()
		n.fine = n.fine || ticks%int64(micros) != 0
		n.far = n.far || ticks < -reach || ticks > reach
	}
}

// form is how a leaf's values are stored.
type form struct {
	kind             types.Kind
	precision, scale int
	unit             unit
	utc              bool
	// side marks the form of a side column, and hasSide that of a main column that needs one.
	side, hasSide bool
}

func (f form) twin() form { return form{kind: f.kind, side: true} }

// sameBytes reports whether a chunk in one form is also one in the other.
func (f form) sameBytes(g form) bool {
	return f.width() == g.width() && f.scale == g.scale && f.unit == g.unit
}

// form returns the form that loses least of values with these needs.
func (l *leaf) form(n needs) form {
	f := form{kind: l.scalar.Kind, hasSide: n.halves}
	switch f.kind {
	case types.KindDecimal:
		const word, usual = 18, 28
		f.precision, f.scale = l.precision, l.scale
		if f.scale < 0 {
			f.scale = max(min(bits.Len32(n.scales)-1, l.mostDigits()-n.whole), 0)
		}
		if f.precision < 0 {
			if f.precision = usual; n.whole+f.scale > usual {
				f.precision = parquetfile.MaxPrecision
			} else if l.exact && n.whole+f.scale <= word {
				f.precision = word // an INT64 is the quickest to read
			}
		}
		f.hasSide = n.scales&^(1<<f.scale) != 0
	case types.KindDateTime:
		if f.unit = cmp.Or(l.unit, micros); l.unit == noUnit && n.fine && !n.far {
			f.unit = nanos
		}
		f.utc = n.kinds == 1<<value.UTC
		f.hasSide = n.fine && n.far || !f.utc && n.kinds&^(1<<value.Unspecified) != 0
	}
	f.hasSide = f.hasSide && l.exact
	return f
}

func (l *leaf) mostDigits() int {
	if l.precision > 0 {
		return l.precision
	}
	return parquetfile.MaxPrecision
}

// check refuses values that no form holds, unless a side column will.
func (l *leaf) check(n needs) error {
	switch digits := n.whole + max(n.fraction, l.scale); {
	case l.exact:
	case l.scalar.Kind == types.KindDecimal && digits > l.mostDigits():
		return errorf("column %s needs %d digits before the point and %d after, but has %d in all", l.name, n.whole, digits-n.whole, l.mostDigits()).
			WithFix(`say how to round it, as in columnOptions: "%d:38.%d"`, l.column, min(parquetfile.MaxPrecision-n.whole, digits-n.whole))
	case n.fine && n.far && l.unit == noUnit:
		return errorf("column %s has times finer than a microsecond and times outside the years 1678 to 2261, and no Parquet timestamp holds both", l.name).
			WithFix(`cut them to microseconds with columnOptions: "%d:micro"`, l.column)
	}
	return nil
}

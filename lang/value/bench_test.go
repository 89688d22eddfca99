package value_test

import (
	"strconv"
	"testing"

	"github.com/usql/usql/lang/value"
)

// over times f on values that vary enough to defeat the branch predictor.
func over[T, R any](b *testing.B, name string, next func(generator) T, f func(T) R) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		g := newGenerator(1)
		values, results := new([1 << 14]T), new([2]R)
		for i := range values {
			values[i] = next(g)
		}
		b.ResetTimer()
		for i := range b.N {
			results[i&1] = f(values[i%len(values)])
		}
	})
}

func price(g generator) value.Decimal { return value.NewDecimal(g.Int64N(20_000_000), 2) }
func count(g generator) int64         { return g.Int64N(2_000_000) }
func longDouble(g generator) float64  { return g.NormFloat64() * 1000 }
func shortDouble(g generator) float64 { return price(g).Float64() }

func textOf[T any](next func(generator) T, write func([]byte, T) []byte) func(generator) string {
	return func(g generator) string { return string(write(nil, next(g))) }
}

func first[T, R, E any](f func(T) (R, E)) func(T) R {
	return func(v T) R { r, _ := f(v); return r }
}

func dateFormat(pattern string) *value.DateFormat {
	f, _ := value.CompileDateFormat(pattern, value.EnUS)
	return f
}

func BenchmarkRead(b *testing.B) {
	strconvFloat := func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }
	compact := dateFormat("yyyyMMdd HH:mm:ss")
	over(b, "int", textOf(count, value.AppendInt), first(value.ReadInt))
	over(b, "decimal", func(g generator) string { return price(g).String() }, first(value.ReadDecimal))
	over(b, "short double", textOf(shortDouble, value.AppendFloat64), first(value.ReadFloat64))
	over(b, "long double", textOf(longDouble, value.AppendFloat64), first(value.ReadFloat64))
	over(b, "long double by strconv", textOf(longDouble, value.AppendFloat64), first(strconvFloat))
	over(b, "ISO date", textOf(generator.date, dateFormat("yyyy-MM-dd").Append), readsDate)
	over(b, "ISO time", textOf(generator.date, dateFormat("s").Append), readsDate)
	over(b, "US time", textOf(generator.date, dateFormat("G").Append), readsDate)
	precise := dateFormat("yyyy-MM-ddTHH:mm:ss.fff")
	over(b, "exact milliseconds", textOf(generator.date, precise.Append), func(s string) bool { _, ok := precise.Parse(s, 0, 0); return ok })
	over(b, "exact time", textOf(generator.date, compact.Append), func(s string) bool { _, ok := compact.Parse(s, 0, 0); return ok })
}

func BenchmarkAppend(b *testing.B) {
	dst := make([]byte, 0, 64)
	iso, usual := dateFormat("yyyy-MM-dd HH:mm:ss"), dateFormat("G")
	grouped, _ := value.CompileNumberFormat("N2", value.EnUS, value.Floats)
	over(b, "int", count, func(v int64) int { return len(value.AppendInt(dst, v)) })
	over(b, "decimal", price, func(d value.Decimal) int { return len(d.Append(dst)) })
	over(b, "short double", shortDouble, func(f float64) int { return len(value.AppendFloat64(dst, f)) })
	over(b, "long double", longDouble, func(f float64) int { return len(value.AppendFloat64(dst, f)) })
	over(b, "long double by strconv", longDouble, func(f float64) int { return len(strconv.AppendFloat(dst, f, 'g', -1, 64)) })
	over(b, "double N2", longDouble, func(f float64) int { return len(grouped.AppendFloat64(dst, f)) })
	over(b, "round-trip time", generator.date, func(t value.DateTime) int { return len(t.AppendRoundTrip(dst)) })
	over(b, "round-trip date", func(g generator) value.DateTime { return g.date().Date().WithKind(value.Unspecified) },
		func(t value.DateTime) int { return len(t.AppendRoundTrip(dst)) })
	over(b, "ISO time", generator.date, func(t value.DateTime) int { return len(iso.Append(dst, t)) })
	over(b, "US time", generator.date, func(t value.DateTime) int { return len(usual.Append(dst, t)) })
}

func BenchmarkDecimal(b *testing.B) {
	dst := make([]byte, 0, 64)
	var sum value.DecimalSum
	over(b, "add", price, first(value.NewDecimal(1, 0).Add))
	over(b, "multiply", price, first(value.NewDecimal(107, 2).Mul))
	over(b, "divide", price, first(value.NewDecimal(123456789, 2).Div))
	over(b, "compare", price, value.NewDecimal(100_000, 0).Cmp)
	over(b, "normalize", price, value.Decimal.Normalize)
	over(b, "sum", price, sum.Add)
	over(b, "sort key", price, func(d value.Decimal) int { return len(d.AppendSortKey(dst)) })
}

func readsDate(s string) bool {
	_, ok := value.ReadDateTime(s, 0)
	return ok
}

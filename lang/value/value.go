// Package value implements the .NET values that Go lacks, and .NET's parsing
// and formatting, for literals, kernels and file formats alike.
//
// Its scalar types hold no pointers, so a column of them is one flat slice.
// Parsers take a string that may be a view of a reused buffer, and keep none
// of it. Formatters append to a slice, and may overwrite its spare capacity.
package value

// Decimal is .NET's decimal: a 96-bit integer and a scale from 0 to 28. Equal
// numbers may differ in scale, so == compares spellings and Cmp numbers.
type Decimal struct {
	// A two's-complement coefficient, with the scale in the low byte of hi.
	lo uint64
	hi int64
}

// DateTime is .NET's DateTime: 100 ns ticks since year 1, and a kind in the
// top two bits. Only Ticks takes part in comparisons.
type DateTime uint64

// Ticks returns t without its kind.
func (t DateTime) Ticks() int64 { return int64(t & (1<<62 - 1)) }

// TimeSpan is a signed number of ticks.
type TimeSpan int64

// DateTimeOffset is an instant, and the offset from UTC at which it is shown.
type DateTimeOffset struct {
	UTC     int64 // ticks
	Minutes int64
}

// Guid holds its bytes in the order of its text, which is also its sort order.
type Guid [16]byte

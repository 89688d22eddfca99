package database

import (
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// class is a family of a database's types.
type class uint8

const (
	classOther class = iota // such as json or interval: it travels as text, which the database parses
	classBool
	classInteger
	classFloat
	classDecimal
	classText
	classBytes
	classTime
	classGuid
	classNumber // SQLite's: an integer or else a double
	classAny    // SQLite's: whatever it is given
)

// form is what a column's type can hold.
type form struct {
	class class
	// natural is the type that a script sees when it declares none.
	natural *types.Type

	least, greatest int64 // of an integer
	bits            int   // of an integer or a float
	// digits and scale limit a decimal or a float, unless digits is 0.
	digits, scale     int
	noNaN, noInfinity bool
	keepsText         bool // for a decimal that it cannot hold as a number

	length int  // of text in characters, or of bytes; 0 has no limit
	padded bool // to its length
	trims  bool // spaces from its end
	utf16  bool // the length counts UTF-16 units
	ascii  bool // it takes no other text
	noNUL  bool

	unit      int64 // the ticks of which a time is a multiple
	zoned     bool  // it is an instant
	timeOfDay bool  // it has no date
	// holds, if not nil, says more about which times fit.
	holds func(value.DateTime) bool

	// opaque says that the database does not compare values as a script compares what it reads.
	opaque   bool
	readOnly bool
}

func integerForm(bits int, unsigned bool) form {
	f := form{class: classInteger, bits: bits, least: -1 << (bits - 1), greatest: 1<<(bits-1) - 1}
	signed, plain := [...]*types.Type{types.SByte, types.Short, types.Int, types.Int, 7: types.Long}, [...]*types.Type{types.Byte, types.UShort, types.UInt, types.UInt}
	if f.natural = signed[bits/8-1]; unsigned {
		f.least, f.greatest, f.natural = 0, 1<<bits-1, plain[bits/8-1]
	}
	return f
}

func floatForm(bits int, finite bool) form {
	f := form{class: classFloat, natural: types.Double, bits: bits, noNaN: finite, noInfinity: finite}
	if bits == 32 {
		f.natural = types.Float
	}
	return f
}

func decimalForm(digits, scale int) form {
	return form{class: classDecimal, natural: types.Decimal, digits: digits, scale: scale}
}

// timeForm is a time with some digits after the seconds.
func timeForm(digits int, zoned bool) form {
	f := form{class: classTime, natural: types.DateTime, unit: value.TicksPerSecond, zoned: zoned}
	for range digits {
		f.unit /= 10
	}
	return f
}

func dateForm() form { return form{class: classTime, natural: types.DateTime, unit: value.TicksPerDay} }

// argument returns one of the numbers in a type, or fallback if it has too few.
func argument(args []int, i, fallback int) int {
	if i < len(args) {
		return args[i]
	}
	return fallback
}

// column is a column of a table or of a query.
type column struct {
	name, declared     string
	notNull, generated bool
	form
}

// classify sets a column's form from its type, such as "timestamp(3) with time zone".
func (c *column) classify(d dialect) {
	base, rest, _ := strings.Cut(strings.ToLower(c.declared), "(")
	list, after, _ := strings.Cut(rest, ")")
	var args []int
	for arg := range strings.SplitSeq(list, ",") {
		if n, err := strconv.Atoi(strings.TrimSpace(arg)); err == nil {
			args = append(args, n)
		}
	}
	if c.form = d.formOf(strings.Join(strings.Fields(base+after), " "), args); c.natural == nil {
		c.natural = types.String
	}
}

// match finds the column for each of a script's: the one with its name, or else
// the only one that differs from it in case. Owner names them all in messages.
func match(wanted []format.Column, columns []column, owner string) ([]column, error) {
	names := mapped(columns, func(c column) string { return c.name })
	matched := make([]column, len(wanted))
	for i, w := range wanted {
		found := nearest(columns, func(c column) bool { return c.name == w.Name }, func(c column) bool { return strings.EqualFold(c.name, w.Name) })
		switch len(found) {
		case 0:
			return nil, blame("%s has no column %s", owner, diag.Quote(w.Name)).WithFix("its columns are %s", format.ListNames(names)).Suggest(w.Name, names)
		case 1:
			matched[i] = found[0]
		default:
			return nil, blame("%s has several columns that %s could mean", owner, diag.Quote(w.Name)).WithFix("write the name in the case that the column has")
		}
	}
	return matched, nil
}

// nearest returns the items that pass the first test which any passes.
func nearest[T any](items []T, tests ...func(T) bool) (found []T) {
	for _, test := range tests {
		for _, item := range items {
			if test(item) {
				found = append(found, item)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

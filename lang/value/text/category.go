package text

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

// Category is .NET's UnicodeCategory.
type Category int32

// categoryNames has Unicode's names for the categories, in .NET's order.
const categoryNames = "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Zs Zl Zp Cc Cf Cs Co Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Cn"

func categoryNamed(name string) uint8 { return uint8(strings.Index(categoryNames, name) / len("Lu ")) }

var categories = sync.OnceValue(func() *[1 << 16]uint8 {
	var table [1 << 16]uint8
	unassigned := categoryNamed("Cn")
	for unit := range table {
		table[unit] = unassigned
	}
	for category, name := range strings.Fields(categoryNames)[:unassigned] {
		for _, run := range unicode.Categories[name].R16 {
			for unit := int(run.Lo); unit <= int(run.Hi); unit += int(run.Stride) {
				table[unit] = uint8(category)
			}
		}
	}
	// The Framework's Char keeps what an early Unicode said of these.
	for unit, name := range map[rune]string{'§': "So", '¶': "So", 'ª': "Ll", 'º': "Ll", 0xAD: "Pd"} {
		table[unit] = categoryNamed(name)
	}
	return &table
})

// CategoryOf returns the category of a char.
func CategoryOf(unit uint16) Category { return Category(categories()[unit]) }

// OfSameCategory returns a char whose category is that of a character beyond U+FFFF.
func OfSameCategory(r rune) uint16 {
	for name := range strings.FieldsSeq(categoryNames) {
		if table := unicode.Categories[name]; table != nil && unicode.Is(table, r) {
			return table.R16[len(table.R16)-1].Hi
		}
	}
	return 0xFFFF // unassigned
}

// InCategories returns a test for the categories whose names start with one of
// the given ones, such as "L" or "Nd".
func InCategories(names ...string) func(unit uint16) bool {
	var members uint32
	for category := 0; 3*category < len(categoryNames); category++ {
		for _, name := range names {
			if strings.HasPrefix(categoryNames[3*category:], name) {
				members |= 1 << category
			}
		}
	}
	var known atomic.Pointer[[1 << 16]uint8] // a load costs far less than the call of a sync.OnceValue
	return func(unit uint16) bool {
		table := known.Load()
		if table == nil {
			table = categories()
			known.Store(table)
		}
		return members>>(table[unit]&31)&1 != 0
	}
}

// numeralRuns has Unicode's numeric values, which Go's tables lack, as lines
// of "first last value". Each char of a run is worth one more than the last.
//
//go:embed numerals.txt
var numeralRuns string

var numerals = sync.OnceValue(func() map[uint16]float64 {
	values := map[uint16]float64{}
	for lines := strings.NewReader(numeralRuns); ; {
		var first, last uint16
		var value float64
		if _, err := fmt.Fscanf(lines, "%X %X %g\n", &first, &last, &value); err != nil {
			return values
		}
		for unit := first; unit <= last; unit++ {
			values[unit] = value + float64(unit-first)
		}
	}
})

// NumericValue returns the number that a char stands for, or -1.
func NumericValue(unit uint16) float64 {
	if unit-'0' <= 9 {
		return float64(unit - '0')
	}
	if value, ok := numerals()[unit]; ok {
		return value
	}
	return -1
}

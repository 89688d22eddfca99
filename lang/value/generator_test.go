package value_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/value"
)

// generator makes seeded values, formats and texts, leaning toward edges.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

// one picks from choices separated by |.
func (g generator) one(choices string) string {
	list := strings.Split(choices, "|")
	return list[g.IntN(len(list))]
}

// some joins up to limit picks.
func (g generator) some(limit int, choices string) string {
	var s strings.Builder
	for range 1 + g.IntN(limit) {
		s.WriteString(g.one(choices))
	}
	return s.String()
}

func (g generator) below(n int) string { return strconv.Itoa(g.IntN(n)) }
func (g generator) culture() string    { return g.one("en-US|") }
func (g generator) long() int64        { return int64(g.Uint64()) >> g.IntN(64) }

func (g generator) digits(limit int) string {
	return g.some(limit, g.one("0|1|2|3|4|5|6|7|8|9")+"|"+g.one("0|9|5")+"|"+g.below(10))
}

func (g generator) decimal() value.Decimal {
	scale := g.IntN(1 + []int{0, 4, 10, 28}[g.IntN(4)])
	switch g.IntN(5) {
	case 0:
		return value.DecimalFromBits(g.Uint32(), g.Uint32(), g.Uint32()>>g.IntN(32), g.IntN(2) == 0, scale)
	case 1:
		return value.DecimalFromBits(^uint32(g.IntN(9)), math.MaxUint32, math.MaxUint32>>g.IntN(2), g.IntN(2) == 0, scale)
	case 2:
		return dec(g.one("|-") + g.digits(1+g.IntN(28)) + "e-" + strconv.Itoa(scale))
	}
	return value.NewDecimal(g.long(), scale)
}

func (g generator) double() float64 {
	switch g.IntN(5) {
	case 0:
		return math.Float64frombits(g.Uint64() &^ (1 << 52)) // finite
	case 1:
		return g.NormFloat64() * math.Pow10(g.IntN(60)-30)
	case 2:
		return math.Ldexp(float64(g.long()), -g.IntN(12))
	}
	f, _ := strconv.ParseFloat(g.one("|-")+g.digits(17)+"e-"+g.below(12), 64)
	return f + 0
}

func (g generator) date() value.DateTime {
	ticks := g.Int64N(value.MaxTicks-4*value.TicksPerDay) + 2*value.TicksPerDay
	if g.IntN(2) == 0 {
		ticks = value.UnixEpochTicks + ticks/100
	}
	ticks -= ticks % []int64{1, 1e4, 1e6, 1e7, value.TicksPerHour, value.TicksPerDay}[g.IntN(6)]
	return value.DateTime(ticks).WithKind(value.DateTimeKind(g.IntN(3)))
}

func (g generator) numberFormat() string {
	switch g.IntN(5) {
	case 0:
		return g.one("F|F0|N2|0|0.00|0.0000|#,##0.00|0.0%|0,|0.##")
	case 1, 2:
		return g.one("C|D|E|F|G|N|P|R|X|c|d|e|f|g|n|p|r|x|Z") + g.one("||0|1|2|3|5|8|15|17|20|100")
	}
	return g.some(8, `0|0|00|#|#|##|.|.|,|#,##0|%|‰|;|E+0|e-00|E0|E| |-|'a#'|"%"|\0|é|x`)
}

func (g generator) numberText() string {
	return g.one("|||||| |-|+|(|$|-$|$ |- ") + g.digits(1+g.IntN(30)) + g.one("|||||,000|.|f|A0") +
		g.one("||."+g.digits(1+g.IntN(30))) + g.one("|||||e|e3|E-5|e+20|e-40|e400") + g.one("|||||||| |-|)|$| -")
}

func (g generator) dateFormat() string {
	switch g.IntN(4) {
	case 0:
		return g.one("|d|D|f|F|g|G|m|M|o|O|r|R|s|t|T|u|U|y|Y|h|%d|%h")
	case 1:
		return g.one("yyyy-MM-dd|yyyyMMdd|dd/MM/yyyy|M/d/yy|d MMM yyyy|ddd, MMMM dd yyyy") +
			g.one("|THH:mm:ss| h:mm tt|HHmmss| HH:mm:ss.fff| H:m:s.FFFFFFF") + g.one("|||Z|K| zzz|zz|'Z'| GMT")
	}
	return g.some(7, `y|yy|yyyy|M|MM|MMM|MMMM|d|dd|ddd|dddd|h|hh|H|HH|m|mm|s|ss|fff|.FF|t|tt|z|zz|zzz|K|:|/|-| | |.|T|'at'|\d|é`)
}

func (g generator) dateText() string {
	day := g.one("yyyy-MM-dd|yyyy/M/d|M/d/yyyy|MM.dd.yyyy|M-d-yy|d/M/yyyy|MMMM d, yyyy|d MMM yyyy|dd-MMM-yy|ddd, dd MMM yyyy|" +
		"dddd MMM d yy|yyyy MMM d|yyyy d MMMM|yyyy.MM.dd|yyyyMMdd|MMM-dd-yyyy|yyyy MM dd|MMM. d, yyyy")
	clock := g.one("HH:mm:ss|H:m|h:mm tt|h:mm:sstt|h tt|HH:mm:ss.fff|HH:mm:ss.fffffff5|HH:mm tt|HH:mm:ss,fff|HH")
	zone := g.one("||||Z| Z| 'GMT'|+02:00| -0530|-7|+15:00| UTC")
	pattern := g.one(day + "|" + day + zone + "|" + day + g.one(" | |T|, ") + clock + zone + "|" + clock + " " + day)
	if g.IntN(8) == 0 { // with a time too, .NET misreads these and we refuse them
		pattern = g.one("MMM yyyy|yyyy-MM|M/yyyy|M/d|MMM d|d MMM")
	}
	return g.damage(format("date", g.date().String(), pattern, value.EnUS))
}

// damage sometimes adds white space, changes case or alters a digit.
func (g generator) damage(s string) string {
	switch i := g.IntN(len(s) + 1); g.IntN(12) {
	case 0:
		return " " + s + " "
	case 1:
		return strings.ToLower(s)
	case 2:
		return strings.Replace(s, " ", "  ", 1)
	case 3, 4:
		if i < len(s) && s[i] >= '0' && s[i] <= '9' {
			return s[:i] + g.one("|0|3|9") + s[i+1:]
		}
	}
	return s
}

func (g generator) spanFormat() string {
	if g.IntN(2) == 0 {
		return g.one(`c|g|G|t|h|%h|hh\:mm|d\.hh\:mm\:ss\.fff`)
	}
	return g.some(5, `d|dd|h|hh|m|mm|s|ss|fff|\.FF|\:|\:|' '|:`)
}

func (g generator) question() []string {
	a, b, t := g.decimal().String(), g.decimal().String(), g.date().String()
	f, span := floatBits(g.double()), strconv.FormatInt(g.long(), 10)
	dateStyles := g.one("0|0|0|7|16|32|64|80|128")
	switch g.IntN(14) {
	case 0, 1:
		return []string{g.one("+|-|*|/|%|compare"), a, b}
	case 2:
		return []string{g.one("round|floor|ceiling|decimal to double"), a, g.below(29), g.below(2)}
	case 3:
		return []string{g.one("double to decimal|float to decimal|from OLE"), f}
	case 4:
		return append(strings.Split(g.one("format long\t"+span+"|format decimal\t"+a), "\t"), g.numberFormat(), g.culture())
	case 5:
		return []string{"format double", f, g.numberFormat(), g.culture()}
	case 6:
		return []string{"format float", floatBits(math.Mod(g.double(), 1e38)), g.numberFormat(), g.culture()}
	case 7:
		if g.IntN(8) == 0 {
			return []string{g.one("parse int|parse ulong"), g.numberText(), g.one("512|515")}
		}
		return []string{g.one("parse int|parse ulong|parse decimal|parse double"), g.numberText(), g.one("7|111|167|231|383|511|511|" + g.below(512))}
	case 8:
		if g.IntN(3) == 0 {
			return []string{"format offset", t[:27] + g.one("+00:00|-08:00|+05:30|-00:30"), g.dateFormat(), g.culture()}
		}
		return []string{"format date", t, g.dateFormat(), g.culture()}
	case 9:
		return []string{g.one("parse date|parse date|parse offset"), g.dateText(), dateStyles, g.culture()}
	case 10:
		pattern, name := g.dateFormat(), g.culture()
		return []string{"parse exact", g.damage(format("date", t, pattern, culture(name))), dateStyles, name, pattern}
	case 11:
		pattern := g.spanFormat()
		text := g.damage(format("span", span, pattern, value.EnUS))
		return []string{g.one("format span\t" + span + "|parse span\t" + text + "|parse exact span\t" + text), pattern}
	case 12:
		id := fmt.Sprintf("%016x%016X", g.Uint64(), g.Uint64())
		return []string{"format guid", format("guid", id, g.one("N|D|B|P|X"), value.EnUS), g.one("|N|d|B|p|X|Q")}
	}
	return []string{g.one("add days\t" + t + "\t" + f + "|add months\t" + t + "\t" + strconv.Itoa(g.IntN(9000)-4500) +
		"|week\t" + t + "\t" + g.below(3) + "\t" + g.below(7) + "|to OLE\t" + t)}
}

package fileset

import (
	"strings"

	"github.com/usql/usql/lang/value"
)

// unit is a part of a date, from year to second.
type unit int

const (
	year unit = iota
	month
	day
	hour
	minute
	second
	units
)

func unitOf(format string) unit { return unit(strings.IndexByte("yMdHms", format[0])) }

// limits returns the least and the greatest value of a unit.
func (u unit) limits() (least, greatest int) {
	return [units]int{1, 1, 1, 0, 0, 0}[u], [units]int{9999, 12, 31, 23, 59, 59}[u]
}

// datePattern matches a date part. Where its width is free, it takes only valid
// values, so that {d:M}{d:d} finds the one way to read 131.
func datePattern(format string) string {
	if len(format) > 1 {
		return strings.Repeat(`\d`, len(format))
	}
	const sixty = `[0-5]?\d`
	return [units]string{`\d{1,4}`, `1[0-2]|0?[1-9]`, `3[01]|[12]\d|0?[1-9]`, `2[0-3]|[01]?\d`, sixty, sixty}[unitOf(format)]
}

func partsOf(t value.DateTime) [units]int {
	return [units]int{t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second()}
}

// unitSet has a bit for each unit.
type unitSet uint8

func (s unitSet) has(u unit) bool { return s&(1<<u) != 0 }

// date is the parts of a date that a path has given so far.
type date struct {
	parts [units]int
	known unitSet
}

// set reports whether a part agrees with what is known.
func (d *date) set(u unit, part int) bool {
	agrees := !d.known.has(u) || d.parts[u] == part
	d.parts[u], d.known = part, d.known|1<<u
	return agrees
}

// value takes the absent parts at their least, and reports whether the date is valid.
func (d date) value() (value.DateTime, bool) {
	for u := range units {
		if !d.known.has(u) {
			d.parts[u], _ = u.limits()
		}
	}
	t, err := value.NewDateTime(d.parts[year], d.parts[month], d.parts[day], d.parts[hour], d.parts[minute], d.parts[second])
	return t, err == nil
}

// completions lists the dates that d can become once it has all the given
// units, unless they are too many to be worth trying.
func (d date) completions(all unitSet) (dates []any, ok bool) {
	const most = 10_000 // the hours of a year
	partial := []date{d}
	for u := range units {
		if !all.has(u) || d.known.has(u) {
			continue
		}
		least, greatest := u.limits()
		if len(partial)*(greatest-least+1) > most {
			return nil, false
		}
		var longer []date
		for _, start := range partial {
			for part := least; part <= greatest; part++ {
				next := start
				next.set(u, part)
				longer = append(longer, next)
			}
		}
		partial = longer
	}
	for _, whole := range partial {
		if t, valid := whole.value(); valid {
			dates = append(dates, t)
		}
	}
	return dates, true
}

package preview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// record is a row of a text file or a sheet, as text.
type record struct {
	before int // the rows that skipFirstNRows must pass to reach it
	fields []string
}

func blank(field string) bool { return strings.TrimSpace(field) == "" }

func (r record) filled() (n int) {
	for _, field := range r.fields {
		if !blank(field) {
			n++
		}
	}
	return n
}

// commonest returns the most frequent measure of some records, the greater of equals, and how many have it.
func commonest(records []record, measure func(record) int) (best, count int) {
	counts := map[int]int{}
	for _, r := range records {
		m := measure(r)
		if counts[m]++; counts[m] > count || counts[m] == count && m > best {
			best, count = m, counts[m]
		}
	}
	return best, count
}

// titleRows counts the records above a table of some width: those of another
// width, and those that a spreadsheet has padded with empty fields.
func titleRows(records []record, width int) int {
	const most = 30
	usual, _ := commonest(records, record.filled)
	for i, r := range records[:min(len(records), most)] {
		sparse := r.filled() == 0 || r.filled() == 1 && usual > 1 || 2*r.filled() < usual
		if len(r.fields) == width && (!sparse || hasValue(r)) {
			return i
		}
	}
	return 0
}

// hasValue reports whether a record has a number, a date or the like, as a header would not.
func hasValue(r record) bool {
	return slices.ContainsFunc(r.fields, func(field string) bool {
		one := []string{field}
		return typeOf(one, spelling{}) != types.String || typeOf(one, spelling{comma: true}) != types.String || dateFormatsOf(one) != nil
	})
}

func column(records []record, c int) []string {
	values := make([]string, len(records))
	for i, r := range records {
		values[i] = r.fields[c]
	}
	return values
}

// namesYears reports whether the values in a record are two or more years in a row, as over a pivot table.
func namesYears(r record) bool {
	values := slices.DeleteFunc(slices.Clone(r.fields), func(field string) bool { return !hasValue(record{fields: []string{field}}) })
	previous := 0
	return len(values) > 1 && every(values, func(field string) bool {
		year, _ := strconv.Atoi(strings.TrimSpace(field))
		follows := previous == 0 || year == previous+1 || year == previous-1
		previous = year
		return follows && year >= 1900 && year <= 2100
	})
}

// hasHeader judges the first of some records of one width.
func (p *Preview) hasHeader(records []record) bool {
	first, rest := records[0], records[1:]
	if slices.ContainsFunc(rest[:min(len(rest), 100)], hasValue) {
		if namesYears(first) && !slices.ContainsFunc(rest, namesYears) {
			p.note("The first row is taken to be a header, whose numbers are years.")
			return true
		}
		if hasValue(first) && !hasValue(record{fields: first.fields[:1]}) && hasValue(record{fields: rest[0].fields[:1]}) {
			p.note("The first row may be data: it has values, though it starts like a header.")
			return true
		}
		return !hasValue(first)
	}
	names := map[string]bool{}
	for _, name := range first.fields {
		names[name] = !blank(name)
	}
	recurs := func(r record) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool { return names[field] })
	}
	if hasValue(first) || 2*first.filled() <= len(first.fields) || slices.ContainsFunc(rest[:min(len(rest), 10)], recurs) {
		return false
	}
	p.note("Every field is text, so it is a guess that the first row is a header.")
	return true
}

// distinctNames reports whether header: true could find each field of a header.
func distinctNames(header record) bool {
	seen := map[string]bool{}
	return every(header.fields, func(name string) bool {
		name = strings.ToLower(strings.TrimSpace(name))
		defer func() { seen[name] = true }()
		return nameable(name) && !seen[name]
	})
}

// unnamed starts the name of a column that the file gives none.
const unnamed = "column"

// takeHeader names the columns, passes the arguments for a title and a header, and returns the records of data.
func (p *Preview) takeHeader(records []record, titled bool) []record {
	first, skip := records[0], 0
	if titled {
		skip = first.before
	}
	header := p.hasHeader(records)
	byName, seen := header && distinctNames(first), map[string]bool{}
	for c, name := range first.fields {
		if name = strings.TrimSpace(name); !header {
			name = ""
		} else if !byName {
			name = strings.Join(strings.Fields(name), " ")
		}
		for n := c + 1; !nameable(name) || seen[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(unnamed, n)
		}
		seen[strings.ToLower(name)] = true
		p.columns = append(p.columns, format.Column{Name: name})
	}
	if header && !byName {
		p.note("The header has a name that is empty, repeated or unusable, so columns go by position.")
		skip = first.before + 1
	}
	if skip > 0 {
		p.pass("skipFirstNRows", int32(skip))
	}
	if byName {
		p.pass("header", true)
	}
	if header {
		return records[1:]
	}
	return records
}

// settle gives a type room for what the sample may not show: if it is not the
// whole file, a later row may be empty or have a larger number.
func settle(t *types.Type, hasNull, whole bool) *types.Type {
	if !whole && t == types.Int {
		t = types.Long
	}
	if hasNull || !whole {
		return t.OrNull()
	}
	return t
}

func (p *Preview) noteSample(rows int, whole bool) {
	if !whole {
		p.note("The types are those of the first %d rows.", rows)
	}
}

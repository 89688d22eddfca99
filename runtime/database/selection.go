package database

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// selection returns the query for what a script needs of a table, and that query's columns.
//
// The script's own conditions still run, so a filter is safe if the database
// keeps at least the rows that they do.
func (s *session) selection(from string, matched []column, in *format.Input) (q statement, columns []column) {
	var names, conditions []string
	for i, c := range matched {
		if in.Used[i] {
			columns, names = append(columns, c), append(names, s.selectPrefix+s.quote(c.name))
		}
	}
	if columns == nil { // only the number of rows matters
		columns, names = []column{{}}, []string{"1"}
	}
	for _, p := range in.Predicates {
		if condition, ok := s.condition(&q, &matched[p.Column], p); ok {
			conditions = append(conditions, condition)
		}
	}
	if q.text = "SELECT " + strings.Join(names, ", ") + " FROM " + from; conditions != nil {
		q.text += " WHERE " + strings.Join(conditions, " AND ")
	}
	return q, columns
}

// condition spells a predicate, and adds its parameters to q.
func (s *session) condition(q *statement, c *column, p format.Predicate) (string, bool) {
	const mostValues = 1000 // SQL Server takes 2,100 parameters
	name := s.quote(c.name)
	if p.Op == format.NotNull {
		return name + " IS NOT NULL", true
	}
	if c.opaque || len(p.Values) == 0 || len(q.args)+len(p.Values) > mostValues ||
		slices.ContainsFunc(p.Values, func(x any) bool { return !c.comparesAlike(p.Op, x) }) {
		return "", false
	}
	values := strings.Join(mapped(p.Values, func(x any) string { return s.operand(q, c, x) }), ", ")
	if p.Op == format.Equal {
		return name + " IN (" + values + ")", true
	}
	return name + " " + string(p.Op) + " " + values, true
}

// comparesAlike reports whether the database finds all the rows that C# would, comparing the column with x.
func (c *column) comparesAlike(op format.Op, x any) bool {
	switch x := x.(type) {
	case int8, uint8, int16, int32, uint32, int64:
		return c.class == classInteger || c.class == classDecimal
	case uint16: // maybe a char
		return false
	case uint64:
		return c.class == classDecimal || c.class == classInteger && x <= math.MaxInt64
	case value.Decimal:
		return c.class == classDecimal && c.fitDigits(x) == fits
	case float64:
		return c.class == classFloat && c.natural == types.Double && c.digits == 0 && !math.IsInf(x, 0)
	case value.DateTime:
		return c.class == classTime && c.fitTime(x) == fits
	case value.Guid: // databases order them differently
		return c.class == classGuid && op == format.Equal
	case string:
		// Any collation takes equal strings to be equal, and every character set has ASCII.
		return c.class == classText && op == format.Equal && !c.padded && !strings.ContainsFunc(x, func(r rune) bool { return r == 0 || r > '~' })
	}
	return false
}

// operand spells a constant. Text is always a parameter.
func (s *session) operand(q *statement, c *column, x any) string {
	switch x := x.(type) {
	case string, float64:
		q.args = append(q.args, x)
		return strings.ReplaceAll(s.parameter, "%d", strconv.Itoa(len(q.args)))
	case value.DateTime:
		return "'" + string(appendTime(nil, x, c.unit == value.TicksPerDay)) + "'"
	case value.Guid:
		return "'" + x.String() + "'"
	}
	return fmt.Sprint(x)
}

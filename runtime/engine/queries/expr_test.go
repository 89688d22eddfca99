package queries

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// kind is a column's type, as U-SQL spells its nullable form.
type kind string

const (
	integer kind = "long?"
	float   kind = "double?"
	money   kind = "decimal?"
	text    kind = "string"
	date    kind = "DateTime?"
	// rounded is a double that the two engines may round apart, so nothing computes with it.
	rounded kind = "rounded"
)

var (
	kinds    = []kind{integer, integer, integer, text, text, float, money, date}
	numbers  = []kind{integer, integer, float, money}
	sqlTypes = map[kind]string{integer: "BIGINT", float: "DOUBLE", money: "DECIMAL(30,2)", text: "VARCHAR", date: "TIMESTAMP"}
	words    = []string{"", "a", "A", "ab", "b", "a b", "éa", "a rather longer piece of text", "a rather longer piece of text!"}
)

// code is one thing in both languages.
type code struct{ usql, sql string }

func both(text string) code { return code{text, text} }

// spell fills the %s of each language's pattern with the parts.
func spell(usql, sql string, parts ...code) code {
	var u, s []any
	for _, part := range parts {
		u, s = append(u, part.usql), append(s, part.sql)
	}
	return code{fmt.Sprintf(usql, u...), fmt.Sprintf(sql, s...)}
}

func alike(pattern string, parts ...code) code { return spell(pattern, pattern, parts...) }

func join(separator string, parts []code) code {
	return alike(strings.Join(slices.Repeat([]string{"%s"}, len(parts)), separator), parts...)
}

type column struct {
	name string
	kind kind
}

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// value returns a value as a file has it. Doubles are quarters, so that their sums are exact.
func (d dice) value(k kind, spread int) string {
	n := d.IntN(spread) - spread/4
	switch k {
	case float:
		return fmt.Sprintf("%.2f", float64(n)/4)
	case money:
		return fmt.Sprintf(oneOf(d, "%.1f", "%.2f"), float64(n)/2)
	case text:
		return oneOf(d, words[:min(spread, len(words))]...)
	case date:
		return fmt.Sprintf("%d-0%d-15", 2020+n/3, 4+n%3)
	default:
		return fmt.Sprint(n)
	}
}

func (d dice) literal(k kind) code {
	if d.chance(5) {
		return code{fmt.Sprintf("(%s)null", k), "NULL::" + sqlTypes[k]}
	}
	v := d.value(k, 9)
	usql := map[kind]string{integer: "(%sL)", float: "(%s)", money: "(%sm)", text: `"%s"`, date: `DateTime.Parse("%s")`}[k]
	return spell(usql, "'%s'::"+sqlTypes[k], both(v))
}

// scope makes expressions over some columns. Its SQL spells out U-SQL's two-valued logic.
type scope struct {
	dice
	columns []column
}

func (s scope) column(k kind) code {
	columns := slices.DeleteFunc(slices.Clone(s.columns), func(c column) bool { return c.kind != k })
	if len(columns) == 0 {
		return s.literal(k)
	}
	return both(oneOf(s.dice, columns...).name)
}

func (s scope) expr(k kind, depth int) code {
	switch {
	case depth == 0 && s.chance(20):
		return s.literal(k)
	case depth == 0 || s.chance(45):
		return s.column(k)
	}
	a, b, cast := s.expr(k, depth-1), s.expr(k, depth-1), "("+string(k)+")"
	switch choice := s.IntN(8); {
	case choice == 0:
		return spell("(%s ? "+cast+"%s : %s)", "(CASE WHEN %s THEN %s ELSE %s END)", s.condition(depth-1), a, b)
	case choice == 1:
		return alike("(CASE WHEN %s THEN %s END)", s.condition(depth-1), a)
	case choice == 2 || k == date:
		return spell("("+cast+"%s ?? %s)", "coalesce(%s, %s)", a, b)
	case k == text && choice < 6:
		return spell("(%s + %s)", "concat(%s, %s)", a, b)
	case k == text:
		return spell("(%s)?.ToUpper()", "upper(%s)", a)
	case k == integer && choice == 3:
		return spell("(%[2]s == 0 ? (long?)null : %[1]s / %[2]s)", "(%s // nullif(%s, 0))", a, s.guarded(b))
	case k == integer && choice == 4:
		return spell("(%s %% 3)", "(%s %% 3)", a)
	case k == integer && choice == 5:
		return spell("(long?)(%s)?.Length", "length(%s)", s.expr(text, depth-1))
	default:
		return alike("(%s "+oneOf(s.dice, "+", "-")+" %s)", a, b)
	}
}

// guarded hides a constant divisor from C#'s check for a literal zero.
func (s scope) guarded(divisor code) code { return spell("((long?)%s)", "%s", divisor) }

func equal(a, b code) code { return spell("%s == %s", "%s IS NOT DISTINCT FROM %s", a, b) }

func (s scope) condition(depth int) code {
	if depth > 0 && s.chance(45) {
		a, b := s.condition(depth-1), s.condition(depth-1)
		return oneOf(s.dice, alike("(%s AND %s)", a, b), spell("(%s && %s)", "(%s AND %s)", a, b), alike("(%s OR %s)", a, b), alike("(NOT %s)", a))
	}
	k := oneOf(s.dice, kinds...)
	a, b := s.expr(k, max(depth-1, 0)), s.expr(k, 0)
	switch s.IntN(12) {
	case 0:
		return alike("(%s IS "+oneOf(s.dice, "", "NOT ")+"NULL)", a)
	case 1:
		return spell("(%s IN (%s, %s))", "(%[1]s IS NOT DISTINCT FROM %[2]s OR %[1]s IS NOT DISTINCT FROM %[3]s)", a, s.literal(k), s.literal(k))
	case 2:
		return spell("(%s BETWEEN %s AND %s)", "coalesce(%s BETWEEN %s AND %s, false)", a, s.literal(k), b)
	case 3:
		return spell(`(%s LIKE "%s")`, "coalesce(%s LIKE '%s', false)", s.expr(text, 0), both(oneOf(s.dice, "a%", "%b", "_a", "% %")))
	case 4: // it fails on any row that the guard should have kept from it
		return spell("(%[1]s != null && %[1]s.Length > 1)", "coalesce(length(%s) > 1, false)", alike("(%s)", s.column(text)))
	case 5, 6:
		return spell("(%s != %s)", "(%s IS DISTINCT FROM %s)", a, b)
	case 7:
		return alike("(%s)", equal(a, b))
	default:
		operator := oneOf(s.dice, "<", "<=", ">", ">=")
		return spell("(%s "+operator+" %s)", "coalesce(%s "+operator+" %s, false)", a, b)
	}
}

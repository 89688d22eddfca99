package csharptest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/builtin"
)

// generator writes random C# expressions. It aims at a type, and leaves it to
// the C# compiler to refuse the few that are not valid.
type generator struct {
	dice
	*catalog
	variables []format.Column // the columns, then the parameters of the enclosing lambdas
	names     int
}

// question is an expression whose type a column can have.
func (g *generator) question() string {
	depth := 1 + g.IntN(3)
	switch g.IntN(10) {
	case 0, 1:
		return g.arithmetic(depth)
	case 2, 3:
		return g.expr(pick(g.dice, g.variables...).Type, depth)
	}
	for {
		m := pick(g.dice, pick(g.dice, g.families...)...)
		if observe := observer(m.Result); observe != "" {
			return fmt.Sprintf(observe, g.call(m, min(depth, 2)))
		}
	}
}

// observer is the format that turns an expression of a type into a column, or "".
func observer(t *types.Type) string {
	element := types.ElementOf(builtin.Library(), t)
	switch {
	case slices.Contains(columnTypes, t.Plain()) || t == types.Bytes:
		return "%s"
	case t == types.DateTimeOffset:
		return `%s.ToString("o")`
	case t == types.TimeSpan || t.Kind == types.KindEnum:
		return "%s.ToString()"
	case element != nil && isFloating(element):
		return "%s.LastOrDefault()"
	case slices.Contains(columnTypes, element):
		return `string.Join("|", %s)`
	case slices.Contains([]string{"StringBuilder", "Uri", "Match", "Group"}, t.String()):
		return "%s.ToString()"
	}
	return ""
}

// isFloating reports whether a value's plain text has more digits here than on the .NET Framework.
func isFloating(t *types.Type) bool { return t.Kind == types.KindFloat || t.Kind == types.KindDouble }

func (g *generator) anyNumber() *types.Type {
	t := pick(g.dice, pick(g.dice, numberTypes...), pick(g.dice, types.Int, types.Long, types.Double, types.Decimal))
	if g.oneIn(5) {
		return t.OrNull()
	}
	return t
}

// printable is a type whose plain text is the Framework's.
func (g *generator) printable() *types.Type {
	for {
		if t := pick(g.dice, g.variables...).Type; !isFloating(t) && slices.Contains(columnTypes, t.Plain()) {
			return t
		}
	}
}

// expr is a primary expression of a type.
func (g *generator) expr(t *types.Type, depth int) string {
	switch {
	case t.Kind == types.KindFunc:
		return g.lambda(t, depth)
	case t == types.Object:
		return "((object)" + g.expr(g.printable(), depth) + ")"
	case depth <= 0 || g.oneIn(4):
		return g.leaf(t)
	}
	depth--
	switch choice := g.IntN(10); {
	case choice == 0:
		return fmt.Sprintf("(%s ? %s : %s)", g.expr(types.Bool, depth), g.expr(t, depth), g.expr(t, depth))
	case choice == 1:
		return fmt.Sprintf("(%s ?? %s)", g.expr(t.OrNull(), depth), g.expr(t, depth))
	case choice < 6 && g.giving[t] != nil:
		return g.call(pick(g.dice, g.giving[t]...), depth+1)
	case t.IsNumeric():
		return g.conversion(t, depth)
	case t == types.Bool:
		return g.condition(depth)
	case t == types.String:
		return g.joined(depth)
	case t.IsNullable():
		return fmt.Sprintf("((%s)%s)", t, g.expr(t.Plain(), depth))
	}
	return g.leaf(t)
}

func (g *generator) leaf(t *types.Type) string {
	var names []string
	for _, variable := range g.variables {
		if variable.Type == t {
			names = append(names, variable.Name)
		}
	}
	switch {
	case names != nil && !g.oneIn(4):
		return pick(g.dice, names[len(names)-1], pick(g.dice, names...))
	case t.IsNullable():
		return fmt.Sprintf("((%s)%s)", t, pick(g.dice, "null", g.leaf(t.Plain()), g.leaf(t.Plain())))
	case slices.Contains(columnTypes, t):
		return literal(t, g.value(t))
	case t.String() == "CompareOptions": // IgnoreKanaType and StringSort are refused
		return "CompareOptions." + g.oneOf("None|IgnoreCase|IgnoreNonSpace|IgnoreSymbols|IgnoreWidth|Ordinal|OrdinalIgnoreCase")
	case t.Kind == types.KindEnum:
		return t.String() + "." + pick(g.dice, builtin.Library().Definition(t.Name).Values...).Name
	case samples[t.String()] != "":
		return pick(g.dice, strings.Split(samples[t.String()], " | ")...)
	}
	items := make([]string, g.IntN(5))
	for i := range items {
		items[i] = g.expr(t.Args[0], 0)
	}
	if t.Name == listName {
		return fmt.Sprintf("new %s { %s }", t, strings.Join(items, ", "))
	}
	return fmt.Sprintf("(new %s[] { %s })", t.Args[0], strings.Join(items, ", "))
}

// arithmetic applies an operator to numbers of any types, and has whichever type C# gives it.
func (g *generator) arithmetic(depth int) string {
	a, b := g.anyNumber(), g.anyNumber()
	for a.Kind == types.KindDecimal && isFloating(b) || b.Kind == types.KindDecimal && isFloating(a) {
		b = g.anyNumber()
	}
	left, right, operators := g.expr(a, depth-1), g.expr(b, depth-1), "+ - * / %"
	if a.Bits() > 0 && b.Bits() > 0 {
		operators += " & | ^"
	}
	code := fmt.Sprintf("(%s %s %s)", left, pick(g.dice, strings.Fields(operators)...), right)
	switch choice := g.IntN(12); {
	case choice == 0 && a.Bits() > 0:
		code = fmt.Sprintf("(%s %s %s)", left, pick(g.dice, "<<", ">>"), g.expr(types.Int, 0))
	case choice == 1:
		code = fmt.Sprintf("(%s%s)", pick(g.dice, "-", "-", "+", "~"), left)
	case choice == 2:
		code = fmt.Sprintf("(%s ? %s : %s)", g.expr(types.Bool, 0), left, right)
	}
	return pick(g.dice, "checked", "unchecked", "", "") + code
}

// conversion casts a number. A real that is out of an integer's range has no
// defined result, so that cast is checked.
func (g *generator) conversion(t *types.Type, depth int) string {
	from := g.anyNumber()
	switch {
	case t.Kind == types.KindULong && g.oneIn(2): // Mono's checked cast lets a negative int through, but not a long
		return fmt.Sprintf("checked((%s)(%s + 0L))", t, g.arithmetic(depth+1))
	case t.Kind != types.KindULong && g.oneIn(2):
		return fmt.Sprintf("checked((%s)%s)", t, g.arithmetic(depth+1))
	case isFloating(from):
		return fmt.Sprintf("checked((%s)%s)", t, g.expr(from, depth))
	}
	return fmt.Sprintf("unchecked((%s)%s)", t, g.expr(from, depth))
}

func (g *generator) condition(depth int) string {
	a, b := g.anyNumber(), g.anyNumber()
	operator := pick(g.dice, "==", "!=", "<", "<=", ">", ">=")
	switch g.IntN(8) {
	case 0:
		a, b, operator = types.Bool, types.Bool, pick(g.dice, "&&", "||", "^", "&& !")
	case 1:
		a = pick(g.dice, types.DateTime, types.TimeSpan, types.DateTimeOffset)
		b = pick(g.dice, a, a.OrNull())
	case 2:
		a, operator = pick(g.dice, columnTypes...), pick(g.dice, "==", "!=")
		b = a.OrNull()
	case 3:
		maybe := types.Bool.OrNull()
		return fmt.Sprintf("((%s %s %s) == %s)", g.expr(maybe, depth), pick(g.dice, "&", "|", "^"), g.expr(maybe, depth), g.oneOf("true|false|null"))
	case 4:
		b = a
	}
	return fmt.Sprintf("(%s %s %s)", g.expr(a, depth), operator, g.expr(b, depth))
}

// joined makes a string by concatenation, interpolation or formatting.
func (g *generator) joined(depth int) string {
	t := pick(g.dice, g.anyNumber(), g.anyNumber(), types.DateTime, types.TimeSpan, types.Guid)
	hole := g.oneOf("||,12|,-9") + ":" + strings.TrimLeft(g.format(t), ":") // :: is a token
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("(%s + %s)", g.expr(types.String, depth), g.expr(g.printable(), depth))
	case 1:
		return fmt.Sprintf(`$"<{%s}{(%s)%s}>"`, g.expr(g.printable(), 0), g.expr(t, 0), strings.ReplaceAll(hole, `\`, `\\`))
	case 2:
		return fmt.Sprintf("string.Format(%s, %s, %s)", quote("{1}|{0"+hole+"}"), g.expr(t, depth), g.expr(g.printable(), depth))
	case 3:
		return fmt.Sprintf("(%s?.Trim().ToUpper())", g.expr(types.String, depth))
	}
	return fmt.Sprintf("%s.ToString(%s)", g.expr(t.Plain(), depth), quote(g.format(t)))
}

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) lambda(t *types.Type, depth int) string {
	params, result := t.Signature()
	outer := g.variables
	defer func() { g.variables = outer }()
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = g.newName()
		g.variables = append(slices.Clip(g.variables), format.Column{Name: names[i], Type: param})
	}
	body := g.expr(result, depth+1)
	if g.oneIn(5) {
		body = fmt.Sprintf("{ if (%s) return %s; return %s; }", g.expr(types.Bool, 1), g.expr(result, 0), body)
	}
	return fmt.Sprintf("(%s) => %s", strings.Join(names, ", "), body)
}

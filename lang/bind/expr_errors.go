package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// The errors of types: each says what does not fit, and how to make it fit.

func (x *exprBinder) noConversion(o operand, to *types.Type, at diag.Span) error {
	from := o.Type()
	failure := diag.Errorf(at, "cannot convert %s to %s", from, to)
	switch literal := respelled(o, to); {
	case literal != "":
		return failure.WithFix("write %s", literal)
	case from == types.Null:
		return failure.WithFix("use the type %s?, which can be null", to)
	case from.IsNullable() && x.typeConverts(from.Plain(), to):
		return failure.WithFix("say what null becomes with ??, or use .Value if it is never null")
	case x.casts(from, to):
		return failure.WithFix("it may not fit, so cast it: (%s)(...)", to)
	case to.Kind == types.KindSqlArray || to.Kind == types.KindSqlMap:
		return failure.WithFix("make one with new %s(...)", to)
	case isArrayType(to) && types.ElementOf(x.env.Library, from) == to.Element():
		return failure.WithFix("add .ToArray()")
	}
	return failure.WithFix("%s", conversionFix(from, to))
}

func conversionFix(from, to *types.Type) string {
	switch {
	case to == types.String:
		return "turn it into text with .ToString()"
	case from == types.String && to.Kind < types.KindEnum:
		return fmt.Sprintf("read the text with %s.Parse(...)", to.Plain())
	case from.Kind == types.KindBool && to.IsNumeric():
		return "turn it into a number with ? 1 : 0"
	case from.IsNumeric() && to.Kind == types.KindBool:
		return "use true or false, or compare the number, as in n != 0"
	}
	return fmt.Sprintf("give a value of type %s", to)
}

// respelled is the way to write a literal so that it has another type, or "".
func respelled(o operand, to *types.Type) string {
	if !o.constant {
		return ""
	}
	text, from := o.Span().Text(), o.Type()
	s, _ := o.Expr.(*plan.Const).Value.(string)
	switch {
	case from == types.Char && to == types.String && strings.HasPrefix(text, "'"):
		return `"` + text[1:len(text)-1] + `", in double quotes`
	case from == types.String && to.Kind == types.KindChar && len([]rune(s)) == 1 && strings.HasPrefix(text, `"`):
		return "'" + text[1:len(text)-1] + "', in single quotes"
	case from != types.Double || strings.Trim(text, "-.0123456789") != "":
		return ""
	case to.Kind == types.KindDecimal:
		return text + "m, a decimal"
	case to.Kind == types.KindFloat:
		return text + "f, a float"
	}
	return ""
}

// mismatchFix says how to give two operands one type.
func mismatchFix(a, b operand) string {
	if literal := cmp.Or(respelled(b, a.Type()), respelled(a, b.Type())); literal != "" {
		return "write " + literal
	}
	s, t := a.Type().Plain(), b.Type().Plain()
	if t == types.String || t.Kind == types.KindBool {
		s, t = t, s
	}
	switch {
	case a.function != nil || b.function != nil:
		return "cast the lambda to a Func type"
	case s.IsNumeric() && t.IsNumeric():
		return fmt.Sprintf("cast one side to the other's type, with (%s) or (%s)", a.Type(), b.Type())
	case s == types.String && t.Kind < types.KindEnum:
		return fmt.Sprintf("read the text with %s.Parse(...), or turn the %s into text with .ToString()", t, t)
	case s == types.String:
		return fmt.Sprintf("turn the %s into text with .ToString()", t)
	case s.Kind == types.KindBool && t.IsNumeric():
		return "a bool is true or false, not 1 or 0"
	case s.Kind == types.KindEnum || t.Kind == types.KindEnum:
		return "cast the enum to a number with (int)"
	}
	return "convert one side to the other's type"
}

func noBinaryOperator(op plan.Op, left, right operand, at diag.Span) error {
	l, r := left.Type(), right.Type()
	failure := diag.Errorf(at, "the operator %s does not apply to %s and %s", op, l, r)
	switch {
	case op == plan.BitXor && l.IsNumeric() && r.IsNumeric():
		return failure.WithFix("^ is exclusive or; for a power, use Math.Pow(x, y)")
	case (isBitwise(op) || isShift(op)) && l.IsNumeric() && r.IsNumeric() && (isShift(op) || !l.IsIntegral() || !r.IsIntegral()):
		return failure.WithFix("it takes integers, and a shift's count is an int: cast with (int) or (long)")
	case l.Kind == types.KindDateTime && r.IsNumeric():
		return failure.WithFix("add days with .AddDays(n), or compare with a date such as new DateTime(2020, 1, 31)")
	case l.Plain() != r.Plain():
		return failure.WithFix("%s", mismatchFix(left, right))
	case isEquality(op) && l.Kind == types.KindRecord:
		return failure.WithFix("compare their contents with a.Equals(b)")
	case isEquality(op):
		return failure.WithFix("compare their elements with a.SequenceEqual(b)")
	case l == types.String:
		return failure.WithFix("join text with +, or read a number from it with int.Parse(...) or double.Parse(...)")
	}
	return failure.WithFix("convert both sides to numbers first")
}

func noUnaryOperator(op plan.Op, o operand, at diag.Span) error {
	failure := diag.Errorf(at, "the operator %s does not apply to %s", op, o.Type())
	if op == plan.Not {
		return failure.WithFix("it takes a bool: put a comparison in parentheses, as in !(a == b)")
	}
	return failure.WithFix("convert the value to an int or a long first")
}

func notACondition(o operand) error {
	failure := diag.Errorf(o.Span(), "a condition is a bool, but this is %s", o.Type())
	switch t := o.Type(); {
	case t.Kind == types.KindBool:
		return failure.WithFix("say what null means, with == true or ?? false")
	case t == types.String:
		return failure.WithFix(`compare it, as in s != ""; text is joined with +, not ||`)
	}
	return failure.WithFix("compare it with something, as in n != 0")
}

func describeArguments(args []argument) string {
	const most = 12
	var described []string
	for _, arg := range args[:min(len(args), most)] {
		text := arg.Type().String()
		if arg.out {
			text = "out " + text
		}
		if arg.name != nil {
			text = arg.name.Name + ": " + text
		}
		described = append(described, text)
	}
	if len(args) > most {
		described = append(described, "...")
	}
	return strings.Join(described, ", ")
}

func (s callSite) String() string {
	owner := s.owner.class
	if owner == nil {
		owner = s.owner.Type()
	}
	switch s.name.Name {
	case "new":
		return "new " + owner.String()
	case "this":
		return owner.String() + "[ ]"
	}
	return types.SimpleName(owner.Name) + "." + s.name.Name
}

func ambiguousCall(site callSite, tied []*overload) error {
	return diag.Errorf(site.at, "%s(%s) could be either of two overloads", site, describeArguments(site.args)).
		WithFix("cast an argument to choose:%s", listOverloads([]*types.Member{tied[0].declared, tied[1].declared}))
}

func listOverloads(members []*types.Member) string {
	var list strings.Builder
	for _, m := range members {
		list.WriteString("\n    " + strings.TrimPrefix(m.Signature, "static "))
	}
	return list.String()
}

// noOverload explains a call that none of the members can take.
func (x *exprBinder) noOverload(site callSite, members []*types.Member) error {
	switch {
	case len(members) == 0 && site.name.Name == "new":
		return diag.Errorf(site.at, "%s has no constructor", site.owner.class).WithFix("get one from a method or a property")
	case len(members) == 0:
		return x.lackingMember(site.name, x.unknownMember(site.owner, site.name))
	}
	for _, arg := range site.args {
		if err := cmp.Or(lambdaError(arg.function), unknownParameter(site, arg.name, members)); err != nil {
			return err
		}
	}
	return diag.Errorf(site.at, "%s does not take (%s)", site, describeArguments(site.args)).
		WithFix("%sit takes:%s", x.argumentAdvice(site, members), listOverloads(members))
}

// lambdaError is the error in a function's body, if no overload could bind it.
func lambdaError(f *lambdaSource) error {
	if f == nil || f.bodies == nil || slices.ContainsFunc(f.bodies, func(b *lambdaBody) bool { return b.err == nil }) {
		return nil
	}
	return f.bodies[0].err
}

func unknownParameter(site callSite, name *syntax.Ident, members []*types.Member) error {
	var names []string
	for _, m := range members {
		for _, param := range m.Params {
			names = append(names, param.Name)
		}
	}
	if name == nil || slices.Contains(names, name.Name) {
		return nil
	}
	return diag.Errorf(name.At, "%s has no parameter %s", site, name.Name).
		WithFix("it takes:%s", listOverloads(members)).Suggest(name.Name, names)
}

// argumentAdvice names a usual mistake with one argument, if there is one.
func (x *exprBinder) argumentAdvice(site callSite, members []*types.Member) string {
	for i, arg := range site.args {
		for _, m := range members {
			if m.Extension || len(m.Params) != len(site.args) && (i >= len(m.Params) || !m.Params[i].Params) {
				continue
			}
			want := m.Params[i].Type
			if m.Params[i].Params {
				want = want.Element()
			}
			if literal := respelled(arg.operand, want); literal != "" {
				return "write " + literal + "; "
			}
			if arg.Type().IsNullable() && !want.CanBeNull() && x.typeConverts(arg.Type().Plain(), want) {
				return fmt.Sprintf("argument %d can be null, so use ?? or .Value on it; ", i+1)
			}
		}
	}
	return ""
}

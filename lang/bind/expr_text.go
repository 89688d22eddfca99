package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// Strings are put together from each value's own ToString, so that no value is boxed.

func concatOf(at diag.Span, parts ...operand) operand {
	return operand{Expr: &plan.Concat{Typed: typedAt(types.String, at), Parts: exprsOf(parts)}}
}

// text is a value as a string, or null if it is null.
func (x *exprBinder) text(o operand) operand {
	if o.Type() == types.String || o.Type() == types.Null {
		return x.implicit(o, types.String)
	}
	return x.callUnlessNull(o, "ToString")
}

func (x *exprBinder) orEmpty(text operand) operand {
	return x.coalesce(text, constantOperand(types.String, "", text.Span()), text.Span())
}

// callUnlessNull is o?.name(args), for a method of the library and arguments that are not null.
func (x *exprBinder) callUnlessNull(o operand, name string, args ...operand) operand {
	result := x.callOn(localOperand(&plan.Local{Type: o.Type().Plain()}, o.Span()), name, o.Span(), args...)
	if call, ok := result.Expr.(*plan.Call); ok {
		call.Args[0] = x.receiverOf(call.Member, o).Expr
		if o.Type().CanBeNull() {
			call.Of, call.Lifted = call.Of.OrNull(), true
		}
	}
	return result
}

// formatted is the {0,width:format} of a composite format.
func (x *exprBinder) formatted(o operand, width int, format string) operand {
	at, t := o.Span(), o.Type()
	switch {
	case format != "" && (t.IsNumeric() || types.KindDateTime <= t.Kind && t.Kind <= types.KindEnum):
		o = x.callUnlessNull(o, "ToString", constantOperand(types.String, format, at))
	case format != "" && t == types.Object: // only its value tells whether it takes a format
		escaped := strings.NewReplacer("{", "{{", "}", "}}").Replace(format)
		o = x.callStatic(types.String.Name, "Format", at, constantOperand(types.String, "{0:"+escaped+"}", at), o)
	default:
		o = x.text(o)
	}
	switch {
	case width > 0:
		return x.callOn(x.orEmpty(o), "PadLeft", at, constantOperand(types.Int, int32(width), at))
	case width < 0:
		return x.callOn(x.orEmpty(o), "PadRight", at, constantOperand(types.Int, int32(-width), at))
	}
	return o
}

func appendLiteral(parts []operand, text string, at diag.Span) []operand {
	if text == "" && parts != nil {
		return parts
	}
	return append(parts, constantOperand(types.String, text, at))
}

func (x *exprBinder) interpolated(e *syntax.Interpolated) operand {
	var parts []operand
	for i, hole := range e.Holes {
		if e.Text[i] != "" {
			parts = appendLiteral(parts, e.Text[i], e.At)
		}
		parts = append(parts, x.formatted(x.value(hole.Value), x.alignment(hole.Alignment), hole.Format))
	}
	return concatOf(e.At, appendLiteral(parts, e.Text[len(e.Holes)], e.At)...)
}

func (x *exprBinder) alignment(e syntax.Expr) int {
	if e == nil {
		return 0
	}
	if o := x.valueAs(e, types.Int); o.constant {
		return int(o.Expr.(*plan.Const).Value.(int32))
	}
	x.fail(diag.Errorf(e.Span(), "the width in an interpolated string is a constant").WithFix("use .PadLeft(width) for one that varies"))
	return 0
}

// constantFormat is String.Format with a valid format that is known now.
func (x *exprBinder) constantFormat(args []argument, at diag.Span) (operand, bool) {
	items, values, ok := formatItems(args)
	if !ok {
		return operand{}, false
	}
	join := func(values []operand) operand {
		var parts []operand
		for _, item := range items {
			if item.Literal != "" {
				parts = appendLiteral(parts, item.Literal, at)
			}
			if item.Argument >= 0 {
				parts = append(parts, x.formatted(values[item.Argument], item.Width, item.Format))
			}
		}
		return concatOf(at, appendLiteral(parts, "", at)...)
	}
	if usesEachInOrder(items, len(values)) {
		return join(values), true
	}
	return x.onceEach(values, join), true
}

// formatItems splits String.Format's arguments into a parsed format and the values that it refers to.
func formatItems(args []argument) (items []value.CompositeItem, values []operand, ok bool) {
	const mostValues = 1000 // each may nest the plan one deeper
	if len(args) < 2 || len(args) > mostValues {
		return nil, nil, false
	}
	for _, arg := range args {
		spreads := len(args) == 2 && (arg.Type().Kind == types.KindArray || arg.Type() == types.Null)
		if spreads || arg.name != nil || arg.out || arg.Type().Kind == types.KindVoid {
			return nil, nil, false
		}
		values = append(values, arg.operand)
	}
	known, _ := args[0].Expr.(*plan.Const)
	if known == nil || known.Of != types.String || known.Value == nil {
		return nil, nil, false
	}
	items, err := value.ParseComposite(known.Value.(string))
	missing := slices.ContainsFunc(items, func(item value.CompositeItem) bool { return item.Argument >= len(args)-1 })
	return items, values[1:], err == nil && !missing
}

func usesEachInOrder(items []value.CompositeItem, values int) bool {
	next := 0
	for _, item := range items {
		if item.Argument >= 0 && item.Argument != next {
			return false
		}
		if item.Argument == next {
			next++
		}
	}
	return next == values
}

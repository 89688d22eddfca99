package plan

import (
	"fmt"
	"strings"

	"github.com/usql/usql/lang/types"
)

// Spell writes an expression as C#, for people to read.
func Spell(e Expr) string { return speller{plainName}.expr(e, loosest) }

// speller writes expressions and nodes, naming columns its own way.
type speller struct{ name func(*Column) string }

func plainName(c *Column) string {
	if c.Name == "" {
		return fmt.Sprintf("#%d", c.ID)
	}
	return c.Name
}

// precedence is how tightly an operator binds.
type precedence int

const (
	loosest precedence = iota
	conditional
	coalescing
	logicalOr
	logicalAnd
	bitOr
	bitXor
	bitAnd
	equality
	relational
	shift
	additive
	multiplicative
	unary
	primary
)

func (op Op) precedence() precedence {
	switch op {
	case Multiply, Divide, Remainder:
		return multiplicative
	case Add, Subtract:
		return additive
	case ShiftLeft, ShiftRight:
		return shift
	case Equal, NotEqual:
		return equality
	case BitAnd:
		return bitAnd
	case BitXor:
		return bitXor
	case BitOr:
		return bitOr
	default:
		return relational
	}
}

// expr spells e, in brackets if it binds more loosely than least.
func (s speller) expr(e Expr, least precedence) string {
	text, binds := s.bare(e)
	if binds < least {
		return "(" + text + ")"
	}
	return text
}

func (s speller) list(exprs []Expr, separator string, least precedence) string {
	return joined(exprs, separator, func(e Expr) string { return s.expr(e, least) })
}

func (s speller) bare(e Expr) (string, precedence) {
	switch e := e.(type) {
	case *Unary:
		return checkedIf(e.Checked, string(e.Op)+s.expr(e.Operand, primary), unary)
	case *Binary:
		text, binds := s.infix(e.Left, e.Op, e.Right)
		return checkedIf(e.Checked, text, binds)
	case *And:
		return s.list(e.Terms, " && ", logicalAnd), logicalAnd
	case *Or:
		return s.list(e.Terms, " || ", logicalOr), logicalOr
	case *Case:
		return joined(e.Branches, "", func(b Branch) string {
			return s.expr(b.When, coalescing) + " ? " + s.expr(b.Then, coalescing) + " : "
		}) + s.expr(e.Else, conditional), conditional
	case *Coalesce:
		return s.expr(e.Left, logicalOr) + " ?? " + s.expr(e.Right, coalescing), coalescing
	case *IsNull:
		return s.expr(e.Operand, relational) + " == null", equality
	case *In:
		values := abridged(e.Values, func(v any) string { return spellValue(v, e.Operand.Type()) })
		return s.expr(e.Operand, shift) + " IN (" + values + ")", relational
	case *Convert:
		return checkedIf(e.Checked, "("+e.Of.String()+")"+s.expr(e.Operand, unary), unary)
	case *Concat:
		return s.list(e.Parts, " + ", multiplicative), additive
	case *Call:
		return s.call(e)
	case *Assign:
		return localName(e.Local) + " = " + s.expr(e.Value, loosest), loosest
	case *Lambda:
		return s.lambda(e), loosest
	default:
		return s.atom(e), primary
	}
}

// atom spells the expressions that never need brackets.
func (s speller) atom(e Expr) string {
	switch e := e.(type) {
	case *Const:
		return spellValue(e.Value, e.Of)
	case *ColumnRef:
		return s.name(e.Column)
	case *LocalRef:
		return localName(e.Local)
	case *NewList:
		return "new " + e.Of.String() + " {" + abridged(e.Items, func(e Expr) string { return s.expr(e, loosest) }) + "}"
	case *NewRecord:
		return "new " + e.Of.String() + "(" + s.list(e.Fields, ", ", loosest) + ")"
	case *Field:
		return s.expr(e.Record, primary) + "." + fieldName(e)
	case *Let:
		return "{ var " + localName(e.Local) + " = " + s.expr(e.Value, loosest) + "; " + s.expr(e.Body, loosest) + " }"
	case *Sequence:
		return "{ " + s.list(e.Steps, "; ", loosest) + " }"
	case *Invoke:
		return s.expr(e.Func, primary) + "(" + s.list(e.Args, ", ", loosest) + ")"
	default:
		return fmt.Sprintf("%T", e)
	}
}

func (s speller) infix(left Expr, op Op, right Expr) (string, precedence) {
	binds := op.precedence()
	return s.expr(left, binds) + " " + string(op) + " " + s.expr(right, binds+1), binds
}

func checkedIf(checked bool, text string, binds precedence) (string, precedence) {
	if checked {
		return "checked(" + text + ")", primary
	}
	return text, binds
}

func (s speller) call(e *Call) (string, precedence) {
	member, args := e.Member, e.Args
	if member.Unit != "" {
		return s.hosted(e), primary
	}
	switch member.Kind {
	case types.Constructor:
		return "new " + e.Of.Plain().String() + "(" + s.list(args, ", ", loosest) + ")", primary
	case types.Operator:
		return s.operator(e)
	}
	target := member.Owner.String()
	if !member.Static {
		target, args = s.expr(args[0], primary), args[1:]
	}
	switch {
	case member.Kind == types.Indexer:
		return target + "[" + s.list(args, ", ", loosest) + "]", primary
	case member.Kind == types.Property && len(args) == 0:
		return target + "." + member.Name, primary
	default:
		return target + "." + member.Name + "(" + s.list(args, ", ", loosest) + ")", primary
	}
}

func (s speller) operator(e *Call) (string, precedence) {
	switch name := e.Member.Name; {
	case len(e.Args) == 2:
		return s.infix(e.Args[0], Op(name), e.Args[1])
	case name == "implicit" || name == "explicit":
		return "(" + e.Of.String() + ")" + s.expr(e.Args[0], unary), unary
	default:
		return name + s.expr(e.Args[0], primary), unary
	}
}

// lambda leaves out a body of statements, which would not fit on a line.
func (s speller) lambda(e *Lambda) string {
	head := "(" + joined(e.Params, ", ", localName) + ") => "
	if len(e.Body) == 1 {
		if only, ok := e.Body[0].(*Return); ok && only.Value != nil {
			return head + s.expr(only.Value, loosest)
		}
	}
	return head + "{ ... }"
}

func localName(local *Local) string {
	if local.Name == "" {
		return "it"
	}
	return local.Name
}

func fieldName(e *Field) string {
	if strings.HasSuffix(e.Record.Type().Name, "KeyValuePair") {
		return [...]string{"Key", "Value"}[e.Index]
	}
	return fmt.Sprintf("Item%d", e.Index+1)
}

func joined[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}

// abridged spells the start of a list that may have thousands of items.
func abridged[T any](items []T, spell func(T) string) string {
	const most = 8
	if len(items) <= most {
		return joined(items, ", ", spell)
	}
	return fmt.Sprintf("%s, ... %d more", joined(items[:most], ", ", spell), len(items)-most)
}

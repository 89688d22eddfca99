package plan

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
)

// Expr is a typed C# expression. It is immutable. Overloads are resolved and
// every conversion is a Convert, so operands have exactly the types needed.
type Expr interface {
	Type() *types.Type
	Span() diag.Span
}

// Typed is what every expression has.
type Typed struct {
	Of *types.Type
	At diag.Span
}

// Type returns the type of the expression's values.
func (t Typed) Type() *types.Type { return t.Of }

// Span returns where the script has the expression.
func (t Typed) Span() diag.Span { return t.At }

// Const is a value, in the Go type that its types.Kind names. Null is nil.
type Const struct {
	Typed
	Value any
}

// ColumnRef reads a column of the node's input.
type ColumnRef struct {
	Typed
	Column *Column
}

// Ref returns an expression that reads the column.
func (c *Column) Ref(at diag.Span) *ColumnRef { return &ColumnRef{Typed{c.Type, at}, c} }

// Op is an operator, as C# spells it.
type Op string

// The operators of Unary and Binary.
const (
	Add          Op = "+"
	Subtract     Op = "-" // in a Unary, negation
	Multiply     Op = "*"
	Divide       Op = "/"
	Remainder    Op = "%"
	BitAnd       Op = "&"
	BitOr        Op = "|"
	BitXor       Op = "^"
	ShiftLeft    Op = "<<"
	ShiftRight   Op = ">>"
	Equal        Op = "=="
	NotEqual     Op = "!="
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	Not          Op = "!"
	Complement   Op = "~"
)

// Mirrored returns the comparison that holds with the operands swapped, or "" if op is none.
func (op Op) Mirrored() Op {
	switch op {
	case Equal, NotEqual:
		return op
	case Less:
		return Greater
	case LessEqual:
		return GreaterEqual
	case Greater:
		return Less
	case GreaterEqual:
		return LessEqual
	}
	return ""
}

// Unary is -, ! or ~ on a number, bool or enum. Null gives null.
type Unary struct {
	Typed
	Op      Op
	Operand Expr
	Checked bool
}

// Binary is arithmetic on numbers, logic on bools and enums, or a comparison
// of any two values. Both sides have the same Plain type, but for a shift's
// int count, and either may be nullable, with C#'s lifted meaning. Arithmetic
// on dates is a Call of an operator.
type Binary struct {
	Typed
	Op          Op
	Left, Right Expr
	Checked     bool
}

// And is && or AND over bools: each term sees only the rows that passed those before it.
type And struct {
	Typed
	Terms []Expr
}

// Or is || or OR over bools: each term sees only the rows that failed those before it.
type Or struct {
	Typed
	Terms []Expr
}

// Case is ?: or CASE: the result of the first branch whose condition holds,
// else Else. Each part sees only the rows that reach it.
type Case struct {
	Typed
	Branches []Branch
	Else     Expr
}

// Branch is one WHEN of a Case.
type Branch struct{ When, Then Expr }

// Coalesce is ??. Left has the nullable form of the result's type.
type Coalesce struct {
	Typed
	Left, Right Expr
}

// IsNull tests a value of any type.
type IsNull struct {
	Typed
	Operand Expr
}

// IsType reports whether Operand, an object or an interface, holds a Test.
type IsType struct {
	Typed
	Operand Expr
	Test    *types.Type
}

// In reports whether Operand == one of the constants, which have its Plain type or are nil.
type In struct {
	Typed
	Operand Expr
	Values  []any
}

// Convert is a built-in conversion: numeric, enum, to or from nullable, to or
// from object, between a type and its base class or an interface that it
// implements, or between sequences of such references (string[] to object[]).
type Convert struct {
	Typed
	Operand Expr
	Checked bool
	// Present marks the reading of a column in an outer join's condition, where it is not yet null.
	Present bool
}

// Concat joins strings, taking null as "".
type Concat struct {
	Typed
	Parts []Expr
}

// Call uses a library member. Args has the receiver, if there is one, then one
// argument for each parameter; a params list is a NewList, and an out argument
// a LocalRef. A lifted call gives null, without calling, where an argument is null.
type Call struct {
	Typed
	Member *types.Member
	Args   []Expr
	Lifted bool
}

// NewList makes a T[], byte[] or SQL.ARRAY from its elements.
type NewList struct {
	Typed
	Items []Expr
}

// NewRecord makes a KeyValuePair, Tuple or anonymous object from its fields.
type NewRecord struct {
	Typed
	Fields []Expr
}

// Field reads a field of a record.
type Field struct {
	Typed
	Record Expr
	Index  int
}

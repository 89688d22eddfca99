package plan

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
)

// Local is a lambda's parameter, a C# variable, or a temporary of a Let.
type Local struct {
	Name string
	Type *types.Type
}

// LocalRef reads a local.
type LocalRef struct {
	Typed
	Local *Local
}

// Let evaluates Value once and gives Body, which reads it as Local. It is how
// ?., BETWEEN and initializers use a value twice.
type Let struct {
	Typed
	Local       *Local
	Value, Body Expr
}

// Assign sets a local, and gives the new value. Setting an element or a
// property is a Call.
type Assign struct {
	Typed
	Local *Local
	Value Expr
}

// Sequence evaluates its steps in order, and gives the last one's value.
type Sequence struct {
	Typed
	Steps []Expr
}

// Lambda is a function. An expression body is one Return.
type Lambda struct {
	Typed
	Params []*Local
	Locals []*Local // the variables that Body declares
	Body   []Stmt
}

// Invoke calls a value of a Func type.
type Invoke struct {
	Typed
	Func Expr
	Args []Expr
}

// Stmt is a statement of a lambda. A declaration is an Assign, of the default
// value if it has no initializer.
type Stmt interface{ stmt() }

// Do evaluates an expression for its effect.
type Do struct{ Expr Expr }

// If runs one of two blocks.
type If struct {
	Condition  Expr
	Then, Else []Stmt
}

// Loop runs Body and then Step until a Break. It serves while, do and for,
// whose condition is an If that breaks, and switch, which runs once.
type Loop struct {
	At         diag.Span
	Label      *Label
	Body, Step []Stmt
}

// ForEach runs Body with Item set to each element of an IEnumerable.
type ForEach struct {
	Label *Label
	Item  *Local
	Over  Expr
	Body  []Stmt
}

// Label identifies a Loop or ForEach.
type Label struct{ At diag.Span }

// Break leaves a loop.
type Break struct{ Label *Label }

// Continue goes on to a loop's Step or next element.
type Continue struct{ Label *Label }

// Return leaves the lambda. Value is nil if it returns nothing.
type Return struct{ Value Expr }

// Throw raises an exception object.
type Throw struct {
	At        diag.Span
	Exception Expr
	Fix       string // advice, where the binder makes the check
}

// Try runs Body, the first matching Catch on the rows that failed, then Finally.
type Try struct {
	Body    []Stmt
	Catches []Catch
	Finally []Stmt
}

// Catch handles exceptions of a type. Local may be nil.
type Catch struct {
	Type  *types.Type
	Local *Local
	Body  []Stmt
}

func (*Do) stmt()       {}
func (*If) stmt()       {}
func (*Loop) stmt()     {}
func (*ForEach) stmt()  {}
func (*Break) stmt()    {}
func (*Continue) stmt() {}
func (*Return) stmt()   {}
func (*Throw) stmt()    {}
func (*Try) stmt()      {}

package format

// Predicate is a condition on one column. It is never true of null.
type Predicate struct {
	// Column indexes the columns that the Factory was given.
	Column int
	Op     Op
	// Values are in the Go type that the column's types.Kind names, and never
	// nil or NaN. Equal has one or more, NotNull none, and the others one.
	Values []any
}

// Op is how a Predicate compares. Strings are in the order of their UTF-8 bytes.
type Op string

// The operators. Equal is true of any of its Values.
const (
	Equal        Op = "=="
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	NotNull      Op = "!= null"
)

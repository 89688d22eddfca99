package types

// MemberKind says how a script reaches a member.
type MemberKind uint8

// The kinds of member.
const (
	Method      MemberKind = iota
	Property               // also a field, a constant or an enum's value
	Constructor            // named "new"
	Indexer                // named "this"
	Operator               // named by its symbol, or "implicit" or "explicit"
)

// Member is one overload of a method, property, constructor, indexer or
// operator of the C# library.
type Member struct {
	// Signature is the declaration that it was read from, which identifies it.
	Signature string
	Owner     *Type
	Name      string
	Kind      MemberKind
	Static    bool
	Params    []Param
	Result    *Type
	// Throws is set if some arguments make it fail, a null receiver aside.
	Throws bool
	// Impure is set if it changes something, or gives different results for
	// the same arguments within one run. Such a call is never folded, moved,
	// dropped from a lambda or repeated.
	Impure bool
}

// Param is a member's parameter.
type Param struct {
	Name   string
	Type   *Type
	Out    bool
	Params bool // takes any number of arguments
}

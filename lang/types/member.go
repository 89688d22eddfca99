package types

import "slices"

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
	// Extension is set if the first parameter can be written as the receiver.
	Extension bool
	// Setter is set on the member that assigns to a property or an indexer.
	// Its last parameter is the value, and its result is void.
	Setter bool
	// TypeParams are a generic method's own, until Instantiate fills them in.
	TypeParams []*Type
	Params     []Param
	Result     *Type
	// Throws is set if some arguments make it fail, a null receiver aside.
	Throws bool
	// Impure is set if it changes something, or gives different results for
	// the same arguments within one run. Such a call is never folded, moved,
	// dropped from a lambda or repeated.
	Impure bool
	// Unit is set if the member is no part of the library, but a script's own C#
	// that runs in .NET. It says where the compiled code is, and Signature is its text.
	Unit string
	// Stateful is set on one with a Unit whose code may carry something from row
	// to row, so that one thread must give it all the rows, in order.
	Stateful bool
}

// Param is a member's parameter.
type Param struct {
	Name   string
	Type   *Type
	Out    bool
	Ref    bool // an Out parameter that is read first
	Params bool // takes any number of arguments
}

// HasReceiver reports whether a call's first argument is the object it is made on.
func (m *Member) HasReceiver() bool { return !m.Static && m.Kind != Constructor }

// Instantiate returns m with each of the type parameters replaced by its argument.
func (m *Member) Instantiate(params, args []*Type) *Member {
	if len(params) == 0 {
		return m
	}
	instance := *m
	instance.Owner = m.Owner.Substitute(params, args)
	instance.Result = m.Result.Substitute(params, args)
	instance.Params = slices.Clone(m.Params)
	for i, param := range m.Params {
		instance.Params[i].Type = param.Type.Substitute(params, args)
	}
	if slices.Equal(m.TypeParams, params) {
		instance.TypeParams = nil
	}
	return &instance
}

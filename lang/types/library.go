package types

import "slices"

// Library is the C# library, as the binder sees it.
type Library interface {
	// Definition describes the type with this full name, or gives nil.
	Definition(name string) *Definition
	// TypeNames lists the full names of all types.
	TypeNames() []string
	// Members lists the overloads of a member that the named type itself declares.
	Members(typeName, name string) []*Member
	// MemberNames lists the names that Members answers to.
	MemberNames(typeName string) []string
}

// Definition describes a class, struct, interface or enum.
type Definition struct {
	// Type has the type parameters, if there are any, as its Args.
	Type *Type
	// Bases are its base class and the interfaces that it adds, in terms of
	// the type parameters. Object is implied.
	Bases  []*Type
	Static bool // it has no values, as Math
	Flags  bool // its enum values combine
	Values []EnumValue
}

// EnumValue is a named value of an enum.
type EnumValue struct {
	Name  string
	Value int32
}

// Supertypes lists t, then its base classes and interfaces, nearest first, and
// last object.
func Supertypes(library Library, t *Type) []*Type {
	all := []*Type{t}
	for i := 0; i < len(all); i++ {
		definition := library.Definition(all[i].Name)
		if definition == nil {
			continue
		}
		for _, base := range definition.Bases {
			if base = base.Substitute(definition.Type.Args, all[i].Args); !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	if !slices.Contains(all, Object) {
		all = append(all, Object)
	}
	return all
}

// ElementOf returns T if t is an IEnumerable<T>, and else nil.
func ElementOf(library Library, t *Type) *Type {
	for _, super := range Supertypes(library, t) {
		if len(super.Args) == 1 && super == Enumerable(super.Args[0]) {
			return super.Args[0]
		}
	}
	return nil
}

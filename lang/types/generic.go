package types

import (
	"slices"
	"strings"
)

// Parameter returns the type parameter with this name.
func Parameter(name string) *Type { return ValueType(KindParameter, name, name) }

// Func returns Func<params..., result>. Every delegate type is one: an Action's
// result is Void, and Predicate<T> is Func<T,bool>.
func Func(paramsThenResult ...*Type) *Type {
	short := spell("Func", paramsThenResult)
	if last := len(paramsThenResult) - 1; paramsThenResult[last] == Void {
		short = spell("Action", paramsThenResult[:last])
	}
	return ReferenceType(KindFunc, "System.Func", short, paramsThenResult...)
}

// Signature returns a Func's parameters and result.
func (t *Type) Signature() (params []*Type, result *Type) {
	last := len(t.Args) - 1
	return t.Args[:last:last], t.Args[last]
}

// Enumerable returns IEnumerable<element>.
func Enumerable(element *Type) *Type {
	return Class("System.Collections.Generic.IEnumerable", element)
}

// Anonymous returns the type of new { names[0] = ..., names[1] = ... }.
func Anonymous(names []string, fields []*Type) *Type {
	list := strings.Join(names, ", ")
	short := "new { " + abridge(list) + " }"
	return intern(&Type{Kind: KindRecord, Name: "{" + list + "}", Args: fields, Fields: names, short: short})
}

// With returns the generic type that t is an instance of, with other arguments.
func (t *Type) With(args ...*Type) *Type {
	switch {
	case t.IsNullable():
		return t.plain.With(args...).OrNull()
	case t.Kind == KindArray || t.Kind == KindBytes:
		return Array(args[0])
	case t.Kind == KindFunc:
		return Func(args...)
	case t.Fields != nil:
		return Anonymous(t.Fields, args)
	}
	name, _, _ := strings.Cut(t.short, "<")
	if t.CanBeNull() {
		return ReferenceType(t.Kind, t.Name, spell(name, args), args...)
	}
	return ValueType(t.Kind, t.Name, spell(name, args), args...)
}

// Substitute returns t with each of the type parameters replaced by its argument.
func (t *Type) Substitute(params, args []*Type) *Type {
	if !t.IsOpen() {
		return t
	}
	if t.IsNullable() {
		return t.plain.Substitute(params, args).OrNull()
	}
	if t.Kind == KindParameter {
		if i := slices.Index(params, t); i >= 0 {
			return args[i]
		}
		return t
	}
	filled := make([]*Type, len(t.Args))
	for i, arg := range t.Args {
		filled[i] = arg.Substitute(params, args)
	}
	return t.With(filled...)
}

// IsOpen reports whether t is or has a type parameter.
func (t *Type) IsOpen() bool { return t.Plain().open }

// delegate returns the Func type that a named delegate stands for, or nil.
func delegate(name string, args []*Type) *Type {
	switch n := len(args); {
	case name == "Func" && n > 0, name == "Converter" && n == 2:
		return Func(args...)
	case name == "Action":
		return Func(append(args[:n:n], Void)...)
	case name == "Predicate" && n == 1:
		return Func(args[0], Bool)
	case name == "Comparison" && n == 1:
		return Func(args[0], args[0], Int)
	case name == "MatchEvaluator" && n == 0:
		return Func(Class("System.Text.RegularExpressions.Match"), String)
	}
	return nil
}

// Structural returns a type that needs no definition, by its simple name: a
// keyword, Nullable<T>, a Tuple or a delegate. It returns nil for any other.
func Structural(name string, args ...*Type) *Type {
	switch {
	case name == "Nullable" && len(args) == 1 && !args[0].CanBeNull():
		return args[0].OrNull()
	case name == "Tuple" && len(args) > 0:
		return Tuple(args...)
	case len(args) == 0:
		for _, t := range predefined() {
			if t.short == name {
				return t
			}
		}
	}
	return delegate(name, args)
}

// predefined lists the types that this package declares and a script can name.
func predefined() [21]*Type {
	return [...]*Type{
		String, Int, Long, Double, Bool, Decimal, Char, Float, Byte, SByte, Short, UShort, UInt, ULong,
		Object, DateTime, Guid, TimeSpan, DateTimeOffset, Encoding, Void,
	}
}

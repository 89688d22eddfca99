package types

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Resolver finds a library type by its simple name. A generic one has its type
// parameters as Args. It gives nil for an unknown name.
type Resolver func(name string) *Type

// ParseHeader reads the type that a definition declares, and leaves its bases
// alone, so that definitions can refer to each other.
func ParseHeader(declaration string) *Type {
	r := reader{rest: declaration}
	return r.header().Type
}

// ParseDefinition reads a type's declaration:
//
//	System.Collections.Generic.List<T> : IList<T>, IReadOnlyList<T>
//	static System.Math
//	enum System.DayOfWeek { Sunday, Monday }
//	flags enum System.StringSplitOptions { None = 0, RemoveEmptyEntries = 1 }
func ParseDefinition(declaration string, resolve Resolver) (*Definition, error) {
	r := reader{rest: declaration, resolve: resolve}
	definition := r.header()
	for more := r.accept(":"); more; more = r.accept(",") {
		definition.Bases = append(definition.Bases, r.typeName())
	}
	if r.accept("{") {
		definition.Values = r.enumValues()
	}
	return definition, r.finish(declaration)
}

// ParseMember reads the signature of a member of owner, which is written as in
// C#, with the owner's simple name before the member's.
func ParseMember(signature string, owner *Type, resolve Resolver) (*Member, error) {
	m := &Member{Signature: signature, Owner: owner, TypeParams: methodTypeParams(signature)}
	r := reader{rest: signature, resolve: resolve, params: slices.Concat(owner.Args, m.TypeParams)}
	if r.accept("new ") {
		m.Kind, m.Name, m.Result = Constructor, "new", owner
		r.ownerName(owner)
		r.expect("(")
		r.parameters(m, ")")
		return m, r.finish(signature)
	}
	m.Static = r.accept("static ")
	m.Result = r.typeName()
	r.ownerName(owner)
	r.expect(".")
	r.memberName(m)
	if r.accept("set") {
		r.setter(m)
	}
	return m, r.finish(signature)
}

// methodTypeParams looks ahead to "<T,R>(", since the result before it may use them.
func methodTypeParams(signature string) []*Type {
	head, _, _ := strings.Cut(signature, "(")
	if !strings.HasSuffix(head, ">") || strings.HasPrefix(head, "new ") || strings.Contains(head, ".operator ") {
		return nil
	}
	r := reader{rest: head[strings.LastIndexByte(head, '<'):]}
	return r.typeParams()
}

// reader reads declarations. It keeps its first error, and then reads no more.
type reader struct {
	rest    string
	resolve Resolver
	params  []*Type // the type parameters in scope
	err     error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	r.rest = ""
}

func (r *reader) finish(text string) error {
	if r.rest != "" {
		r.fail("unexpected %q", r.rest)
	}
	if r.err != nil {
		return fmt.Errorf("in %q: %w", text, r.err)
	}
	return nil
}

func (r *reader) accept(token string) bool {
	rest, found := strings.CutPrefix(r.rest, token)
	if found {
		r.rest = strings.TrimLeft(rest, " \n\t")
	}
	return found
}

func (r *reader) expect(token string) {
	if !r.accept(token) {
		r.fail("expected %s before %q", token, r.rest)
	}
}

// until reads up to the first of the delimiters.
func (r *reader) until(delimiters string) string {
	end := strings.IndexAny(r.rest, delimiters)
	if end < 0 {
		end = len(r.rest)
	}
	word := r.rest[:end]
	if r.accept(word); word == "" {
		r.fail("expected a name before %q", r.rest)
	}
	return word
}

func (r *reader) word() string { return r.until(" \n\t.,<>()[]{}?=") }

func (r *reader) typeParams() (params []*Type) {
	for more := r.accept("<"); more; more = r.accept(",") {
		params = append(params, Parameter(r.word()))
	}
	if params != nil {
		r.expect(">")
	}
	return params
}

func (r *reader) header() *Definition {
	d := &Definition{Static: r.accept("static "), Flags: r.accept("flags ")}
	isEnum := r.accept("enum ")
	name := r.until(" <")
	if r.params = r.typeParams(); isEnum {
		d.Type = Enum(name)
	} else {
		d.Type = declared(name, r.params)
	}
	return d
}

// declared returns the type with this full name, of the kind that holds it.
func declared(name string, params []*Type) *Type {
	for _, t := range predefined() {
		if t.Name == name {
			return t
		}
	}
	switch simple, n := SimpleName(name), len(params); {
	case simple == "Array" && n == 1:
		return Array(params[0])
	case simple == "SqlArray" && n == 1:
		return SqlArray(params[0])
	case simple == "SqlMap" && n == 2:
		return SqlMap(params[0], params[1])
	case simple == "KeyValuePair" && n == 2:
		return KeyValuePair(params[0], params[1])
	case simple == "Tuple":
		return Tuple()
	}
	return Class(name, params...)
}

// SimpleName returns a full name without its namespace.
func SimpleName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func (r *reader) enumValues() (values []EnumValue) {
	next := int64(0)
	for more := true; more; more = r.accept(",") {
		name := r.word()
		if r.accept("=") {
			var err error
			if next, err = strconv.ParseInt(r.word(), 0, 32); err != nil {
				r.fail("%w", err)
			}
		}
		values = append(values, EnumValue{name, int32(next)})
		next++
	}
	r.expect("}")
	return values
}

func (r *reader) typeName() *Type {
	name := r.word()
	var args []*Type
	for more := r.accept("<"); more; more = r.accept(",") {
		args = append(args, r.typeName())
	}
	if args != nil {
		r.expect(">")
	}
	for t := r.lookUp(name, args); ; {
		switch {
		case r.accept("?"):
			t = t.OrNull()
		case r.accept("[]"):
			t = Array(t)
		default:
			return t
		}
	}
}

func (r *reader) lookUp(name string, args []*Type) *Type {
	if i := slices.IndexFunc(r.params, func(p *Type) bool { return p.Name == name }); i >= 0 {
		return r.params[i]
	}
	if t := Structural(name, args...); t != nil {
		return t
	}
	t := r.resolve(name)
	switch {
	case t == nil || len(t.Args) != len(args):
		r.fail("the library has no type %s with %d type arguments", name, len(args))
		return Object
	case args == nil:
		return t
	}
	return t.With(args...)
}

// ownerName reads the owner, with or without its type parameters.
func (r *reader) ownerName(owner *Type) {
	if name := r.word(); name != SimpleName(owner.Name) {
		r.fail("it is listed under %s, not %s", owner.Name, name)
	}
	if params := r.typeParams(); params != nil && !slices.Equal(params, owner.Args) {
		r.fail("the type parameters are not those of %s", owner)
	}
}

// memberName reads what follows the owner: the name and the parameters.
func (r *reader) memberName(m *Member) {
	switch {
	case r.accept("this["):
		m.Kind, m.Name = Indexer, "this"
		r.parameters(m, "]")
		return
	case r.accept("operator "):
		m.Kind, m.Name = Operator, r.until(" (")
	default:
		m.Name = r.word()
		r.typeParams()
	}
	if r.accept("(") {
		r.parameters(m, ")")
	} else {
		m.Kind = Property
	}
}

func (r *reader) parameters(m *Member, closer string) {
	if r.accept(closer) {
		return
	}
	m.Extension = r.accept("this ")
	for more := true; more; more = r.accept(",") {
		param := Param{Ref: r.accept("ref "), Params: r.accept("params ")}
		param.Out = param.Ref || r.accept("out ")
		param.Type = r.typeName()
		param.Name = r.word()
		m.Params = append(m.Params, param)
	}
	r.expect(closer)
}

// setter turns the declared type into the last parameter. The setter of a
// collection's indexer may declare void: its value has the last type parameter.
func (r *reader) setter(m *Member) {
	value := m.Result
	if value == Void && len(m.Owner.Args) > 0 {
		value = m.Owner.Args[len(m.Owner.Args)-1]
	}
	if value == Void {
		r.fail("a setter starts with the type of its value")
	}
	m.Setter, m.Result = true, Void
	m.Params = append(m.Params, Param{Name: "value", Type: value})
}

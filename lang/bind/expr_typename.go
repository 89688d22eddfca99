package bind

import (
	"errors"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// defaultNamespaces lists the namespaces whose types need no qualifier.
func defaultNamespaces() []string {
	return []string{
		"System", "System.Data", "System.Text", "System.Text.RegularExpressions", "System.Linq",
		"System.Collections.Generic", "System.Globalization", "System.IO", "System.Threading", "System.Reflection", "System.Runtime.Serialization",
		"Microsoft.Analytics.Types", "Microsoft.Analytics.Types.Sql", "Microsoft.Analytics.Interfaces",
	}
}

// useNamespace is USING name. One that the library lacks is no error until a
// script needs a type from it.
func (x *exprBinder) useNamespace(name string) {
	if !slices.Contains(x.imports, name) {
		x.imports = append(x.imports, name)
	}
	if !slices.Contains(x.namespaces, name) && x.isNamespace(name) {
		x.namespaces = append(x.namespaces, name)
	}
}

// useAlias is USING name = target, where target is a type or a namespace.
func (x *exprBinder) useAlias(name string, target syntax.Type) error {
	named, ok := target.(*syntax.NamedType)
	if !ok {
		return diag.Errorf(target.Span(), "an alias stands for a class or a namespace").WithFix("remove the ? or []")
	}
	alias := exprEntity{namespace: named.Name}
	err := x.attempt(exprContext{}, func() {
		if t := x.findType(named.Name, x.typesOf(named.Args), named.Global); t != nil {
			alias = exprEntity{class: t}
		}
	})
	x.aliases[name], x.aliasTargets[name] = alias, target
	if _, lacking := errors.AsType[*foreign](err); lacking { // a type argument
		return nil
	}
	return err
}

func (x *exprBinder) isNamespace(name string) bool {
	return name == "SQL" || slices.ContainsFunc(x.env.Library.TypeNames(), func(full string) bool {
		return len(full) > len(name) && full[len(name)] == '.' && strings.HasPrefix(full, name)
	})
}

// typeOf resolves a type that has values.
func (x *exprBinder) typeOf(written syntax.Type) *types.Type {
	switch written := written.(type) {
	case *syntax.NullableType:
		t := x.typeOf(written.Elem)
		if t.CanBeNull() {
			x.fail(diag.Errorf(written.At, "%s can be null already", t).WithFix("write %s, without the ?", t))
		}
		return t.OrNull()
	case *syntax.ArrayType:
		x.requireOneDimension(written.Rank, written.At)
		return types.Array(x.typeOf(written.Elem))
	}
	named := written.(*syntax.NamedType)
	x.seeType(named)
	t := x.findType(named.Name, x.typesOf(named.Args), named.Global)
	switch {
	case t == nil:
		x.fail(x.lacking(named.Name, named.At, x.unknownType(named.Name, len(named.Args), named.At)))
	case t.IsOpen() || t == types.Tuple():
		x.fail(diag.Errorf(named.At, "%s needs type arguments", named.Name).WithFix("write them in < >, as in SQL.ARRAY<string>"))
	case t == types.Void || x.isStatic(t):
		x.fail(diag.Errorf(named.At, "the type %s has no values", named.Name).WithFix("name a type such as int or string"))
	default:
		return t
	}
	return types.Object
}

func (x *exprBinder) requireOneDimension(rank int, at diag.Span) {
	if rank > 1 {
		x.fail(diag.Errorf(at, "an array can have only one dimension").WithFix("use an array of arrays, as in int[][]"))
	}
}

func (x *exprBinder) isStatic(t *types.Type) bool {
	if t.Kind != types.KindClass {
		return false
	}
	definition := x.env.Library.Definition(t.Name)
	return definition != nil && definition.Static
}

func (x *exprBinder) typesOf(written []syntax.Type) []*types.Type {
	var resolved []*types.Type
	for _, t := range written {
		resolved = append(resolved, x.typeOf(t))
	}
	return resolved
}

// findType looks up a dotted name, or gives nil. A generic type that is given
// no arguments keeps its parameters, as in Array.IndexOf.
func (x *exprBinder) findType(name string, args []*types.Type, global bool) *types.Type {
	first, _, _ := strings.Cut(name, ".")
	if alias, ok := x.aliases[first]; ok && !global {
		if alias.class != nil && first == name && args == nil {
			return alias.class
		}
		name = alias.namespace + name[len(first):]
	}
	if x.isHidden(name, global) {
		return nil
	}
	switch name {
	case "SQL.ARRAY":
		name = "SqlArray"
	case "SQL.MAP":
		name = "SqlMap"
	}
	if t := types.Structural(name, args...); t != nil {
		return t
	}
	if t := x.typeNamed(name, args); t != nil {
		return t
	}
	for _, namespace := range x.namespaces {
		if t := x.typeNamed(namespace+"."+name, args); t != nil {
			return t
		}
	}
	return nil
}

// typeNamed looks up a full name.
func (x *exprBinder) typeNamed(name string, args []*types.Type) *types.Type {
	definition := x.env.Library.Definition(name)
	switch simple := types.SimpleName(name); {
	case definition != nil && args == nil:
		return definition.Type
	case definition != nil && len(args) == len(definition.Type.Args):
		return definition.Type.With(args...)
	case name == "System."+simple && args != nil, name == "System.Action", name == "System.Text.RegularExpressions.MatchEvaluator":
		return types.Structural(simple, args...)
	}
	return nil
}

package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

const (
	enumerableClass = "System.Linq.Enumerable"
	enumClass       = "System.Enum"
)

// declaredMembers lists the overloads that t itself declares, with its type arguments filled in.
func (x *exprBinder) declaredMembers(t *types.Type, name string) []*types.Member {
	members := x.env.Library.Members(t.Name, name)
	if len(members) == 0 || len(t.Args) == 0 || t.IsOpen() {
		return members
	}
	instances := make([]*types.Member, len(members))
	for i, m := range members {
		instances[i] = m.Instantiate(m.Owner.Args, t.Args)
	}
	return instances
}

// declaringTypes lists the types whose members an owner has, nearest first.
func (x *exprBinder) declaringTypes(owner exprEntity) []*types.Type {
	t := owner.class
	if t == nil {
		t = owner.Type()
	}
	switch {
	case t.IsNullable():
		return nil
	case t.Kind == types.KindEnum:
		return []*types.Type{types.Class(enumClass), types.Object}
	}
	return x.supertypesOf(t)
}

// memberLevels lists a value's instance members or a type's static ones, by the type that declares them.
func (x *exprBinder) memberLevels(owner exprEntity, name string, kind types.MemberKind) (levels [][]*types.Member) {
	for _, t := range x.declaringTypes(owner) {
		var level []*types.Member
		for _, m := range x.declaredMembers(t, name) {
			if m.Kind == kind && m.Static == (owner.class != nil) && !m.Setter {
				level = append(level, m)
			}
		}
		if level != nil {
			levels = append(levels, level)
		}
	}
	return levels
}

func (x *exprBinder) extensionMethods(owner exprEntity, name string) []*types.Member {
	if owner.class != nil || types.ElementOf(x.env.Library, owner.Type()) == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.env.Library.Members(enumerableClass, name)),
		func(m *types.Member) bool { return !m.Extension })
}

func (x *exprBinder) hasMethod(owner exprEntity, name string) bool {
	return x.memberLevels(owner, name, types.Method) != nil || len(x.extensionMethods(owner, name)) > 0
}

func (x *exprBinder) hasMember(owner exprEntity, name string) bool {
	return x.memberLevels(owner, name, types.Property) != nil || x.hasMethod(owner, name) ||
		slices.Contains(x.languageMembers(owner), name)
}

// member binds a property, or a method that is not called here.
func (x *exprBinder) member(owner exprEntity, e *syntax.Member) operand {
	name := e.Name.Name
	if o, ok := x.languageProperty(owner, name, e.At); ok {
		return o
	}
	if levels := x.memberLevels(owner, name, types.Property); levels != nil {
		return x.property(owner, levels[0][0], e.At)
	}
	if x.hasMethod(owner, name) {
		return x.methodGroup(owner, e)
	}
	return x.fail(x.lackingMember(e.Name, x.unknownMember(owner, e.Name)))
}

func (x *exprBinder) property(owner exprEntity, m *types.Member, at diag.Span) operand {
	if !m.Static {
		return callOf(m, at, x.receiverOf(m, owner.operand))
	}
	// These are constants of C#, as int.MaxValue, Math.PI and TimeSpan.TicksPerDay.
	return x.folded(callOf(m, at).Expr, m.Owner.Kind <= types.KindChar || m.Owner == types.TimeSpan || m.Owner.Name == "System.Math")
}

// receiverOf converts a value to the type that declares a member of it.
func (x *exprBinder) receiverOf(m *types.Member, o operand) operand {
	if m.Owner.Name == o.Type().Name || m.Owner.Name == enumClass {
		return o
	}
	return x.converted(o, m.Owner, o.Span())
}

func callOf(m *types.Member, at diag.Span, args ...operand) operand {
	return operand{Expr: &plan.Call{Typed: typedAt(m.Result, at), Member: m, Args: exprsOf(args)}}
}

func (x *exprBinder) index(o operand, args []argument, at diag.Span) operand {
	owner := exprEntity{operand: o}
	levels := x.memberLevels(owner, "this", types.Indexer)
	if levels == nil {
		failure := diag.Errorf(at, "%s cannot be indexed", o.Type()).WithFix("[ ] applies to strings, arrays, lists and maps")
		if types.ElementOf(x.env.Library, o.Type()) != nil {
			failure.Fix = "use .ElementAt(i), or call .ToArray() first"
		}
		return x.fail(failure)
	}
	if isArrayType(o.Type()) && len(args) == 1 {
		args[0].operand = x.arrayIndex(args[0].operand)
	}
	return x.callBest(callSite{owner: owner, name: identAt("this", at), args: args, at: at}, levels)
}

// arrayIndex converts an array's index or size, which can have any integer type.
func (x *exprBinder) arrayIndex(o operand) operand {
	if !o.Type().IsIntegral() || o.Type().IsNullable() {
		return x.implicit(o, types.Int)
	}
	defer x.checking(true)()
	return x.converted(o, types.Int, o.Span())
}

package bind

import (
	"slices"
	"strconv"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// The members here belong to the language rather than to the library, because
// the plan has nodes for them: those of Nullable, records and enums, and the
// sequence methods that are casts.

// languageMembers names the members that this file gives an owner.
func (x *exprBinder) languageMembers(owner exprEntity) (names []string) {
	switch {
	case owner.class == types.Tuple():
		return []string{"Create"}
	case owner.class != nil:
		for _, named := range x.enumValues(owner.class) {
			names = append(names, named.Name)
		}
		return names
	case owner.Type().IsNullable():
		return []string{"HasValue", "Value", "GetValueOrDefault", "ToString", "Equals", "GetHashCode"}
	case owner.Type().Kind == types.KindEnum:
		return []string{"HasFlag", "CompareTo"}
	}
	return fieldNames(owner.Type())
}

func (x *exprBinder) enumValues(t *types.Type) []types.EnumValue {
	if t.Kind != types.KindEnum {
		return nil
	}
	return x.env.Library.Definition(t.Name).Values
}

// fieldNames names a record's fields.
func fieldNames(t *types.Type) []string {
	switch {
	case t.Kind != types.KindRecord || t.Fields != nil:
		return t.Fields
	case !t.CanBeNull():
		return []string{"Key", "Value"}
	}
	names := make([]string, len(t.Args))
	for i := range names {
		names[i] = "Item" + strconv.Itoa(i+1)
	}
	return names
}

func fieldOf(record operand, i int, at diag.Span) operand {
	return operand{Expr: &plan.Field{Typed: typedAt(record.Type().Args[i], at), Record: record.Expr, Index: i}}
}

func recordOf(t *types.Type, fields []operand, at diag.Span) operand {
	return operand{Expr: &plan.NewRecord{Typed: typedAt(t, at), Fields: exprsOf(fields)}}
}

func (x *exprBinder) languageProperty(owner exprEntity, name string, at diag.Span) (operand, bool) {
	if owner.class != nil {
		for _, named := range x.enumValues(owner.class) {
			if named.Name == name {
				return constantOperand(owner.class, named.Value, at), true
			}
		}
		return operand{}, false
	}
	o, t := owner.operand, owner.Type()
	switch {
	case t.IsNullable() && name == "HasValue":
		return negatedIf(true, nullTest(o, at)), true
	case t.IsNullable() && name == "Value":
		return x.converted(o, t.Plain(), at), true
	}
	if i := slices.Index(fieldNames(t), name); i >= 0 && !t.IsNullable() {
		return fieldOf(o, i, at), true
	}
	return operand{}, false
}

func (x *exprBinder) languageMethod(site callSite) (operand, bool) {
	o, name, args := site.owner.operand, site.name.Name, site.args
	switch {
	case site.owner.class == types.Tuple() && name == "Create" && len(args) > 0:
		return x.createTuple(site), true
	case site.owner.class == types.String && name == "Format":
		return x.constantFormat(args, site.at)
	case site.owner.class != nil:
	case o.Type().IsNullable():
		return x.nullableMethod(site)
	case o.Type().Kind == types.KindEnum && len(args) == 1 && name == "HasFlag":
		return x.onceEach([]operand{o, x.implicit(args[0].operand, o.Type())}, func(pair []operand) operand {
			return x.binary(plan.Equal, x.binary(plan.BitAnd, pair[0], pair[1], site.at), pair[1], site.at)
		}), true
	case o.Type().Kind == types.KindEnum && len(args) == 1 && name == "CompareTo":
		other := x.explicit(x.implicit(args[0].operand, o.Type()), types.Int, site.at)
		return x.callOn(x.explicit(o, types.Int, site.at), name, site.at, other), true
	case (name == "Cast" || name == "OfType") && len(args) == 0 && len(site.typeArgs) == 1:
		return x.castElements(o, site.typeArgs[0], name == "OfType", site.at), true
	}
	return operand{}, false
}

func (x *exprBinder) nullableMethod(site callSite) (operand, bool) {
	o, plain, at := site.owner.operand, site.owner.Type().Plain(), site.at
	switch name, n := site.name.Name, len(site.args); {
	case name == "GetValueOrDefault" && n == 0:
		return x.coalesce(o, defaultOf(plain, at), at), true
	case name == "GetValueOrDefault" && n == 1:
		return x.onceEach([]operand{o, x.implicit(site.args[0].operand, plain)}, func(pair []operand) operand {
			return x.coalesce(pair[0], pair[1], at)
		}), true
	case name == "ToString" && n == 0:
		return x.orEmpty(x.text(o)), true
	case name == "GetHashCode" && n == 0:
		return x.coalesce(x.callUnlessNull(o, name), defaultOf(types.Int, at), at), true
	case name == "Equals" && n == 1:
		return x.callStatic(types.Object.Name, name, at, o, site.args[0].operand), true
	}
	return operand{}, false
}

func (x *exprBinder) createTuple(site callSite) operand {
	items := site.typeArgs
	if items == nil {
		for _, arg := range site.args {
			items = append(items, x.ownType(arg.operand))
		}
	}
	return x.newRecord(types.Tuple(items...), site.args, site.at)
}

// ownType is the type that var would give an operand.
func (x *exprBinder) ownType(o operand) *types.Type {
	if t := x.requireValue(o).Type(); t != types.Null {
		return t
	}
	x.fail(diag.Errorf(o.Span(), "null alone has no type").WithFix("give it one with a cast, as in (string)null or (int?)null"))
	return types.Object
}

// castElements is Cast<t>() or, if it skips, OfType<t>(). Both go by way of
// object, so that they convert no numbers.
func (x *exprBinder) castElements(source operand, t *types.Type, skips bool, at diag.Span) operand {
	element := types.ElementOf(x.env.Library, source.Type())
	if skips {
		source = x.callOn(source, "Where", at, x.function(at, 1, func(item []operand) operand { return x.typeTest(item[0], t, at) }))
	}
	if element == t {
		return x.implicit(source, types.Enumerable(t))
	}
	return x.callOn(source, "Select", at, x.function(at, 1, func(item []operand) operand {
		return x.explicit(x.implicit(item[0], types.Object), t, at)
	}))
}

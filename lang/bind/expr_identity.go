package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// Arrays, tuples and boxed values have no identity when they run. Where C#
// would compare their references, the script is refused.

func identityComparison(operation string, t *types.Type, at diag.Span) error {
	fix := "use Equals, or cast both sides to their own type"
	if t != types.Object {
		fix = `compare the elements with SequenceEqual, or use a text of them, such as string.Join(",", items)`
	}
	return diag.Errorf(at, "%s would compare references to %s, not contents", operation, t).WithFix("%s", fix)
}

// comparesIdentities reports whether == on the operands is one of those cases.
// U-SQL itself compares a byte[] column by its bytes.
func (x *exprBinder) comparesIdentities(left, right operand) bool {
	isColumn := func(o operand) bool { _, ok := o.Expr.(*plan.ColumnRef); return ok }
	if left.Type().Kind < types.KindBytes && right.Type().Kind < types.KindBytes {
		return false
	}
	switch t := x.bestType([]operand{left, right}); t {
	case nil:
		return false
	case types.Bytes:
		return !isColumn(left) && !isColumn(right)
	default:
		return t == types.Object || t.Kind == types.KindArray || len(t.Args) == 1 && x.isA(types.Array(t.Args[0]), t)
	}
}

// comparedArray returns the type of an array that a call tests for equality, or nil.
func comparedArray(m *types.Member, args []operand) *types.Type {
	var compared []*types.Type
	switch owner := types.SimpleName(m.Owner.Name); {
	case m.Kind == types.Constructor && (owner == "Dictionary" || owner == "HashSet"):
		compared = m.Owner.Args[:1]
	case owner == "Object" && (m.Name == "Equals" || m.Name == "GetHashCode"):
		for _, arg := range args {
			if boxing, ok := arg.Expr.(*plan.Convert); ok {
				compared = append(compared, boxing.Operand.Type())
			}
		}
	case slices.Contains([]string{"GroupBy", "ToDictionary", "ToLookup", "Join", "GroupJoin"}, m.Name):
		if i := slices.IndexFunc(m.Params, func(p types.Param) bool { return p.Type.Kind == types.KindFunc }); i >= 0 {
			_, key := m.Params[i].Type.Signature()
			compared = append(compared, key)
		}
	case slices.Contains([]string{"Contains", "IndexOf", "LastIndexOf", "Remove", "Distinct", "Union", "Intersect", "Except", "SequenceEqual", "ToHashSet"}, m.Name):
		if items := args[0].Type().Args; len(items) > 0 {
			compared = items[:1]
		}
	}
	return firstArray(compared)
}

// firstArray finds an array among the types and their fields.
func firstArray(list []*types.Type) *types.Type {
	for _, t := range list {
		if isArrayType(t) {
			return t
		}
		if field := firstArray(t.Args); field != nil && t.Kind == types.KindRecord {
			return field
		}
	}
	return nil
}

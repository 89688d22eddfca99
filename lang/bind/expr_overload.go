package bind

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/types"
)

// overload is a member that can take a call's arguments.
type overload struct {
	declared *types.Member
	member   *types.Member // with its type parameters filled in
	expanded bool          // its params array is written as separate arguments
	params   []int         // each argument's parameter
	targets  []*types.Type // the type that each argument converts to
}

// applicable lists the members that can take the arguments.
func (x *exprBinder) applicable(members []*types.Member, typeArgs []*types.Type, args []argument) (found []*overload) {
	for _, m := range members {
		o := x.tryOverload(m, false, typeArgs, args)
		if n := len(m.Params); o == nil && n > 0 && m.Params[n-1].Params {
			o = x.tryOverload(m, true, typeArgs, args)
		}
		if o != nil {
			found = append(found, o)
		}
	}
	return found
}

func (x *exprBinder) tryOverload(m *types.Member, expanded bool, typeArgs []*types.Type, args []argument) *overload {
	o := &overload{declared: m, member: m, expanded: expanded}
	if !o.place(args) {
		return nil
	}
	if typeArgs == nil && m.TypeParams != nil {
		typeArgs = x.infer(m.TypeParams, o.typesFor(m), args)
	}
	if len(typeArgs) != len(m.TypeParams) {
		return nil
	}
	o.member = m.Instantiate(m.TypeParams, typeArgs)
	o.targets = o.typesFor(o.member)
	for i, arg := range args {
		if !x.passes(arg, o.targets[i]) {
			return nil
		}
	}
	return o
}

func (x *exprBinder) passes(arg argument, target *types.Type) bool {
	if arg.out {
		return arg.declares != nil || arg.Type() == target
	}
	return x.converts(arg.operand, target)
}

// place gives each argument a parameter, by position or name, and reports whether each parameter has one.
func (o *overload) place(args []argument) bool {
	params := o.declared.Params
	fixed := len(params)
	if o.expanded {
		fixed--
	}
	if len(args) < fixed || len(args) > fixed && !o.expanded {
		return false
	}
	filled := make([]bool, len(params))
	for i, arg := range args {
		param := min(i, fixed)
		if arg.name != nil {
			param = slices.IndexFunc(params, func(p types.Param) bool { return p.Name == arg.name.Name })
		}
		if param < 0 || param < fixed && filled[param] || arg.out != params[param].Out {
			return false
		}
		filled[param] = true
		o.params = append(o.params, param)
	}
	return !slices.Contains(filled[:fixed], false)
}

// typesFor lists the type that m has for each argument.
func (o *overload) typesFor(m *types.Member) []*types.Type {
	targets := make([]*types.Type, len(o.params))
	for i, param := range o.params {
		if targets[i] = m.Params[param].Type; o.expanded && param == len(m.Params)-1 {
			targets[i] = targets[i].Element()
		}
	}
	return targets
}

// bestOverload finds the candidate that is better than all others, or else two that tie.
func (x *exprBinder) bestOverload(candidates []*overload, args []argument) (best *overload, tied []*overload) {
	for _, candidate := range candidates {
		if best == nil || x.isBetter(candidate, best, args) {
			best = candidate
		}
	}
	for _, candidate := range candidates {
		if candidate != best && !x.isBetter(best, candidate, args) {
			return nil, []*overload{best, candidate}
		}
	}
	return best, nil
}

// verdict gathers comparisons, each positive if the first of two things is the better.
type verdict struct{ better, worse bool }

func (v *verdict) add(comparison int) {
	v.better, v.worse = v.better || comparison > 0, v.worse || comparison < 0
}

// sum is positive if the first is better somewhere and nowhere worse.
func (v *verdict) sum() int { return preferring(v.better, v.worse) }

// preferring is positive if only the first has a merit, and negative if only the second has.
func preferring(first, second bool) int {
	switch {
	case first == second:
		return 0
	case first:
		return 1
	}
	return -1
}

func (x *exprBinder) isBetter(a, b *overload, args []argument) bool {
	var conversions verdict
	for i, arg := range args {
		conversions.add(x.compareConversions(arg.operand, a.targets[i], b.targets[i]))
	}
	if conversions.better || conversions.worse || !slices.Equal(a.targets, b.targets) {
		return conversions.sum() > 0
	}
	return cmp.Or(
		preferring(a.declared.TypeParams == nil, b.declared.TypeParams == nil),
		preferring(!a.expanded, !b.expanded),
		len(a.member.Params)-len(b.member.Params),
		compareSpecificity(a.typesFor(a.declared), b.typesFor(b.declared)),
	) > 0
}

// compareSpecificity prefers a type to a type parameter.
func compareSpecificity(a, b []*types.Type) int {
	var v verdict
	for i := range min(len(a), len(b)) {
		v.add(cmp.Or(
			preferring(a[i].Kind != types.KindParameter, b[i].Kind != types.KindParameter),
			compareSpecificity(a[i].Args, b[i].Args),
		))
	}
	return v.sum()
}

// compareConversions is positive if o converts better to a than to b.
func (x *exprBinder) compareConversions(o operand, a, b *types.Type) int {
	switch {
	case a == b:
		return 0
	case o.function != nil:
		return x.compareLambdaConversions(o.function, a, b)
	}
	return cmp.Or(
		preferring(o.Type() == a, o.Type() == b),
		preferring(x.typeConverts(a, b), x.typeConverts(b, a)),
		preferring(isSignedRival(a, b), isSignedRival(b, a)),
	)
}

// isSignedRival reports whether a is a signed integer type and b an unsigned one at least as wide.
func isSignedRival(a, b *types.Type) bool {
	return a.IsIntegral() && b.IsIntegral() && !a.IsUnsigned() && b.IsUnsigned() && a.Bits() <= b.Bits()
}

// compareLambdaConversions compares two Func types by how the lambda's results convert.
func (x *exprBinder) compareLambdaConversions(f *lambdaSource, a, b *types.Type) int {
	paramsA, resultA := a.Signature()
	paramsB, resultB := b.Signature()
	if !slices.Equal(paramsA, paramsB) {
		// Only a method group fits both. It is Select(Math.Log), not meant to get the index too.
		return len(paramsB) - len(paramsA)
	}
	var v verdict
	for _, result := range x.bodyFor(f, paramsA).results {
		v.add(cmp.Or(preferring(resultA != types.Void, resultB != types.Void), x.compareConversions(result.operand, resultA, resultB)))
	}
	return v.sum()
}

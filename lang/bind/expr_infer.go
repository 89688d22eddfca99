package bind

import (
	"slices"

	"github.com/usql/usql/lang/types"
)

// typeInference works out a generic method's type arguments from its arguments.
type typeInference struct {
	x      *exprBinder
	params []*types.Type
	bounds [][]*types.Type // the types that must convert to each parameter
}

// infer returns the type arguments, or nil. Values give their types first; then
// each lambda whose parameters are known gives its result.
func (x *exprBinder) infer(params, targets []*types.Type, args []argument) []*types.Type {
	in := typeInference{x, params, make([][]*types.Type, len(params))}
	var waiting []int
	for i, arg := range args {
		switch f := arg.function; {
		case f == nil:
			in.match(arg.Type(), targets[i])
		case !f.suits(targets[i]):
			return nil
		default:
			for j, declared := range f.declared {
				in.match(declared, targets[i].Args[j])
			}
			waiting = append(waiting, i)
		}
	}
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(i int) bool { return in.matchResult(args[i].function, targets[i]) })
	}
	if solved := in.solution(); !slices.ContainsFunc(solved, (*types.Type).IsOpen) {
		return solved
	}
	return nil
}

// match records what follows from passing a have where a want is declared.
func (in *typeInference) match(have, want *types.Type) {
	if !want.IsOpen() || have == types.Null || have.Kind == types.KindVoid {
		return
	}
	if want.IsNullable() {
		have, want = have.Plain(), want.Plain()
	}
	if i := slices.Index(in.params, want); i >= 0 {
		in.bounds[i] = append(in.bounds[i], have)
		return
	}
	for _, super := range in.x.supertypesOf(have) {
		if super.Name == want.Name && len(super.Args) == len(want.Args) {
			for i, arg := range super.Args {
				in.match(arg, want.Args[i])
			}
			return
		}
	}
}

// matchResult uses a lambda's result, and reports whether its parameters were known.
func (in *typeInference) matchResult(f *lambdaSource, want *types.Type) bool {
	_, result := want.Signature()
	params, _ := want.Substitute(in.params, in.solution()).Signature()
	if slices.ContainsFunc(params, (*types.Type).IsOpen) {
		return false
	}
	if t := in.x.resultType(in.x.bodyFor(f, params)); t != nil {
		in.match(t, result)
	}
	return true
}

// solution gives each parameter the bound that all its others convert to, or leaves it as it is.
func (in *typeInference) solution() []*types.Type {
	solved := slices.Clone(in.params)
	for i, bounds := range in.bounds {
		for _, candidate := range bounds {
			if !slices.ContainsFunc(bounds, func(other *types.Type) bool { return !in.x.typeConverts(other, candidate) }) {
				solved[i] = candidate
				break
			}
		}
	}
	return solved
}

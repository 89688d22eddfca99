package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// defaultFormats is the namespace of Extractors and Outputters.
const defaultFormats = "Microsoft.Analytics.Defaults"

// format binds the call after USING. Kind is "extractor", "outputter" or a plan.OperatorKind.
func (b *binder) format(using syntax.Expr, kind string, factories map[string][]types.Param) (plan.Format, error) {
	delete(factories, plan.Hosted)
	written, args, called := factoryCall(using)
	format := plan.Format{At: using.Span(), Name: b.factoryName(written, factories), Args: map[string]any{}, Flags: b.flags}
	format.Remote = b.isRemote(using, factories)
	names := slices.Sorted(maps.Keys(factories))
	if format.Name == "" && namesCognition(written) {
		return format, unsupportedCognition("the "+kind+" "+written, written, format.At)
	}
	if err := b.seeFormat(using, func() map[string][]types.Param { return factories }); err != nil {
		return format, err
	}
	if format.Name == "" {
		if hosted, found, err := b.hostedOperator(using, kind); found || err != nil {
			return hosted, firstError(b.env.permit(format.At, "the "+kind+" "+written), err)
		}
	}
	switch {
	case format.Name == "":
		err := diag.Errorf(format.At, "there is no such %s", kind).WithFix("use one of %s", listed(names))
		if _, isNew := using.(*syntax.New); isNew || len(names) == 0 {
			err.Message, err.Fix = "there is no "+kind+" "+written, bringCode
		}
		return format, err.Suggest(written, slices.DeleteFunc(names, func(name string) bool {
			return !strings.EqualFold(name[:min(len(name), len(written), 3)], written[:min(len(written), 3)])
		}))
	case !called:
		return format, diag.Errorf(format.At, "%s must be called", written).WithFix("write %s()", written)
	}
	bound, err := b.formatArguments(format.Name, args, factories[format.Name])
	if named := encodingFirst(args, factories[format.Name]); err != nil && named != nil {
		if other, otherErr := b.formatArguments(format.Name, named, factories[format.Name]); otherErr == nil {
			bound, err = other, nil
		}
	}
	if err != nil {
		return format, err
	}
	for _, name := range slices.Sorted(maps.Keys(bound)) {
		if format.Args[name], err = b.evaluate(bound[name]); err != nil {
			return format, err
		}
	}
	return format, nil
}

// encodingFirst reads arguments as U-SQL's other overload does, as in Outputters.Text(Encoding.Unicode).
// It gives nil if they cannot be meant so.
func encodingFirst(args []syntax.Arg, params []types.Param) []syntax.Arg {
	if len(args) == 0 || args[0].Name != nil || len(params) < 2 || params[1].Type != types.Encoding {
		return nil
	}
	args = slices.Clone(args)
	args[0].Name = &syntax.Ident{Name: params[1].Name}
	return args
}

func factoryCall(using syntax.Expr) (name string, args []syntax.Arg, called bool) {
	switch x := using.(type) {
	case *syntax.Call:
		return dottedName(x.Fun), x.Args, true
	case *syntax.New:
		if named, ok := x.Type.(*syntax.NamedType); ok && x.Init == nil {
			return named.Name, x.Args, true
		}
	}
	return dottedName(using), nil, false
}

// factoryName returns the full name that a script means, or "".
func (b *binder) factoryName(written string, factories map[string][]types.Param) string {
	first, _, _ := strings.Cut(written, ".")
	candidates := []string{written}
	if target, ok := b.typeAliases[first]; ok {
		candidates = []string{target + written[len(first):]}
	}
	for _, namespace := range b.namespaces {
		candidates = append(candidates, namespace+"."+written)
	}
	for _, name := range candidates {
		name = strings.TrimPrefix(name, defaultFormats+".")
		if _, ok := factories[name]; ok {
			return name
		}
	}
	return ""
}

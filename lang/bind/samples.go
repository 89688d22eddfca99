package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// sampleFormats is the assembly and the namespace of the sample formats library, which is built in.
const sampleFormats = "Microsoft.Analytics.Samples.Formats"

// isBuiltInAssembly reports whether a name, in any database, is the sample
// formats library or one of the assemblies that it needed.
func (b *binder) isBuiltInAssembly(name *syntax.ObjectName) bool {
	return name != nil && namesAssembly(name.Parts[len(name.Parts)-1], b.assemblies...)
}

func namesAssembly(name string, others ...string) bool {
	builtIn := []string{sampleFormats, "Newtonsoft.Json", "Avro", "Microsoft.Hadoop.Avro", "log4net", "System.Xml"}
	return slices.ContainsFunc(append(builtIn, others...), func(known string) bool { return strings.EqualFold(known, name) })
}

// createAssembly accepts what registers a built-in assembly, known by its name or its file's, and reads no file.
func (b *binder) createAssembly(s *syntax.CreateAssembly) error {
	name := s.Name.Name
	if b.isBuiltInAssembly(name) {
		return nil
	}
	if name != nil && s.From.Path != nil {
		file, err := constantOf[string](b, s.From.Path, types.String, "the assembly's path")
		if err == nil && namesAssembly(strings.TrimSuffix(file[strings.LastIndexAny(file, `/\`)+1:], ".dll")) {
			b.assemblies = append(b.assemblies, name.Parts[len(name.Parts)-1])
			return nil
		}
	}
	return needsUserCode(s.At, "the assembly "+s.Name.At.Text())
}

// formatArguments binds the arguments of an extractor or outputter by their
// parameters' names. The last parameter may be a params array.
func (b *binder) formatArguments(name string, args []syntax.Arg, params []types.Param) (map[string]plan.Expr, error) {
	scope, last := b.noRows("an argument of "+name), len(params)-1
	bound, err := b.x.bindArguments(scope, name, args, params)
	if err == nil || last < 0 || !params[last].Params {
		return bound, err
	}
	first := slices.IndexFunc(args, func(arg syntax.Arg) bool { return arg.Name != nil && arg.Name.Name == params[last].Name })
	end := first + 1
	if first < 0 {
		first, end = last, len(args)
		if first >= end || slices.ContainsFunc(args[first:], func(arg syntax.Arg) bool { return arg.Name != nil }) {
			return nil, err
		}
	}
	if bound, err = b.x.bindArguments(scope, name, slices.Concat(args[:first], args[end:]), params[:last]); err != nil {
		return nil, err
	}
	list := &plan.NewList{Typed: typedAt(params[last].Type, args[first].At.To(args[end-1].At))}
	bound[params[last].Name] = list
	list.Items, err = mapAll(args[first:end], func(arg syntax.Arg) (plan.Expr, error) {
		return b.x.bindAs(scope, arg.Value, params[last].Type.Element())
	})
	return bound, err
}

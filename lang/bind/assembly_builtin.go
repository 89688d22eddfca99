package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// sampleFormats is the assembly and the namespace of the sample formats library, which is built in.
const sampleFormats = "Microsoft.Analytics.Samples.Formats"

// builtInAssembly returns the library that the engine has in place of an assembly
// of this name, in any database, or "".
func builtInAssembly(name string) string {
	for _, known := range []string{sampleFormats, "Newtonsoft.Json", "Avro", "Microsoft.Hadoop.Avro", "log4net", "System.Xml", "ExtPython", "ExtR"} {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return ""
}

func isBuiltInAssembly(name *syntax.ObjectName) bool {
	return name != nil && builtInAssembly(name.Parts[len(name.Parts)-1]) != ""
}

// extensible reports whether users' C# may need more of a built-in library than
// the engine has, so that a real DLL is kept if there is one.
func extensible(builtIn string) bool {
	return !slices.Contains([]string{"Newtonsoft.Json", "System.Xml", "ExtPython", "ExtR"}, builtIn)
}

// registersBuiltIn returns the built-in library that a statement registers, known by its name or its file's, or "".
func (b *binder) registersBuiltIn(s *syntax.CreateAssembly) (string, error) {
	if name := s.Name.Name; isBuiltInAssembly(name) {
		return builtInAssembly(name.Parts[len(name.Parts)-1]), nil
	}
	if s.From.Path == nil {
		return "", nil
	}
	file, err := constantOf[string](b, s.From.Path, types.String, "the assembly's path")
	return builtInAssembly(strings.TrimSuffix(file[strings.LastIndexAny(file, `/\`)+1:], ".dll")), err
}

// hasDLL reports whether the registration of a built-in library comes with code that is worth keeping.
func (b *binder) hasDLL(s *syntax.CreateAssembly, builtIn string) bool {
	if !extensible(builtIn) {
		return false
	}
	tolerate := b.env.Tolerate // its absence is no lack
	b.env.Tolerate = nil
	defer func() { b.env.Tolerate = tolerate }()
	file, found, _ := b.assemblyFile(&s.From, maxAssemblyBytes)
	return found && isAssembly(file.Data)
}

// createBuiltIn needs no file or database, and may be repeated. It stores a real
// DLL, or a name that does not itself say which library it is.
func (b *binder) createBuiltIn(s *syntax.CreateAssembly, name catalog.Name, builtIn string) error {
	files, err := b.assemblyFiles(s, builtIn)
	if err != nil || files == nil && builtInAssembly(name.Object) != "" {
		return err
	}
	database, err := b.catalog.Get(catalog.Name{Database: name.Database})
	if database == nil {
		b.assemblies = append(b.assemblies, name.Object)
		return err
	}
	taken, err := b.catalog.Get(name)
	if taken == nil || taken.Kind == catalog.KindAssembly && !s.IfNotExists {
		b.putAssembly(name, files)
	}
	return err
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

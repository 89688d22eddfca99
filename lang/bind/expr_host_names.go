package bind

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// frameworkNames has the types and namespaces that .NET has in the default
// namespaces, so that a misspelling of ours starts no compiler.
//
//go:embed framework_names.txt
var frameworkNames string

func inFramework(namespace, name string) bool {
	for line := range strings.Lines(frameworkNames) {
		if names, ok := strings.CutPrefix(line, namespace+":"); ok && slices.Contains(strings.Fields(names), name) {
			return true
		}
	}
	return false
}

func inDefaultNamespace(name string) bool {
	return slices.ContainsFunc(defaultNamespaces(), func(namespace string) bool { return inFramework(namespace, name) })
}

// isSystemName reports whether a full name may be one of .NET's or of Json.NET's.
func isSystemName(name string) bool {
	known := ""
	for _, namespace := range defaultNamespaces() {
		if strings.HasPrefix(name, namespace+".") && len(namespace) > len(known) {
			known = namespace
		}
	}
	next, _, _ := strings.Cut(strings.TrimPrefix(name, known+"."), ".")
	return inFramework(known, next) || strings.HasPrefix(name, "Newtonsoft") || strings.HasPrefix(name, "Microsoft.VisualBasic")
}

func (x *exprBinder) hasUserCode() bool { return x.env.Host != nil && x.env.Host.HasCode() }

// isHidden reports whether a name starts with that of one of the script's own
// types. Then .NET chooses between that and ours, or finds it ambiguous.
func (x *exprBinder) isHidden(name string, global bool) bool {
	if !x.hasUserCode() {
		return false
	}
	first, _, _ := strings.Cut(name, ".")
	return x.env.Host.Declares(first) || !global && slices.ContainsFunc(x.imports, func(namespace string) bool {
		full := namespace + "." + first
		return x.env.Host.Declares(full) && x.env.Library.Definition(full) == nil // else it is the original of ours
	})
}

// mayBeHosted reports whether .NET may have a dotted name that the library lacks.
func (x *exprBinder) mayBeHosted(name string) bool {
	first, _, _ := strings.Cut(name, ".")
	switch alias, isAlias := x.aliases[first]; {
	case x.env.Host == nil:
		return false
	case x.hasUserCode():
		return true
	case x.findType(name, nil, false) != nil: // with other type arguments
		return false
	case isAlias:
		return isSystemName(alias.namespace + name[len(first):])
	case first == "System", first == "Microsoft", first == "Newtonsoft":
		return isSystemName(name)
	case first == strings.ToLower(first): // .NET's public names have a capital
		return false
	}
	return inDefaultNamespace(first) || slices.ContainsFunc(x.imports, func(namespace string) bool { return isSystemName(namespace + "." + name) })
}

// lacking wraps the error for a type or a namespace that the library lacks.
func (x *exprBinder) lacking(name string, at diag.Span, cause error) error {
	if !x.mayBeHosted(name) {
		return cause
	}
	return &foreign{cause: cause, unknown: at}
}

// lackingOwner is lacking for a name before a dot. Any such name may be a type
// of a namespace that only .NET knows, but one that is like a column's is more likely a slip.
func (x *exprBinder) lackingOwner(name *syntax.Name) error {
	cause := x.unknownName(name)
	if !cause.Suggests() || x.hasUserCode() || inDefaultNamespace(name.Name) || !x.mayBeHosted(name.Name) {
		return x.lacking(name.Name, name.At, cause)
	}
	return &foreign{cause: cause, unknown: name.At, slip: true}
}

// lackingMember wraps the error for an unknown member, which may be an extension method of the user's.
func (x *exprBinder) lackingMember(name syntax.Ident, cause error) error {
	if !x.hasUserCode() {
		return cause
	}
	return &foreign{cause: cause, unknown: name.At, misspelt: true}
}

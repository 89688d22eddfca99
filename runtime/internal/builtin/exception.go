package builtin

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
)

// classType returns the library's class for the exception, or Exception if it has none.
func (e *Exception) classType() *types.Type {
	if t := Library().resolve(e.Type); t != nil {
		return t
	}
	return Library().resolve("Exception")
}

// IsA reports whether a catch clause for a type takes the exception.
func (e *Exception) IsA(t *types.Type) bool {
	return types.SimpleName(t.Name) == e.Type || slices.Contains(types.Supertypes(Library(), e.classType()), t)
}

func (e *Exception) String() string { return e.classType().Name + ": " + e.Message }

func exceptionEntries() []Entry {
	return append(exceptionConstructors("Exception")(),
		Entry{Signature: "string Exception.Message", Kernel: map1(func(e *Exception) string { return e.Message }),
			Example: Example{`new FormatException("bad").Message`, `"bad"`}})
}

func exceptionConstructors(name string) func() []Entry {
	made := func(message nullable[string]) *Exception {
		if message.Null {
			message.Value = "Exception of type '" + Library().resolve(name).Name + "' was thrown."
		}
		return &Exception{Type: name, Message: strings.Clone(message.Value)}
	}
	return func() []Entry {
		return []Entry{
			{Signature: "new " + name + "()", Kernel: map0(func() *Exception { return made(nullable[string]{Null: true}) }),
				Example: Example{"new " + name + "() is Exception", "true"}},
			{Signature: "new " + name + "(string message)", Kernel: map1(made),
				Example: Example{"new " + name + `("bad").Message.Contains("bad")`, "true"}},
			{Signature: "new " + name + "(string message, Exception innerException)", Kernel: map1(made),
				Example: Example{"new " + name + `("outer", new Exception("inner")).Message`, `"outer"`}},
		}
	}
}

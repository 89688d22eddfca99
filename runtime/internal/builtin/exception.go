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
	const nested = `new Exception("outer", new FormatException("inner"))`
	return append(exceptionConstructors("Exception")(),
		total("string Exception.Message", map1(func(e *Exception) string { return e.Message }), `new FormatException("bad").Message`, `"bad"`),
		total("Exception Exception.InnerException", map1(func(e *Exception) nullable[*Exception] { return nullable[*Exception]{e.inner, e.inner == nil} }),
			nested+".InnerException.Message", `"inner"`),
		total("Exception Exception.GetBaseException()", map1(func(e *Exception) *Exception {
			for e.inner != nil {
				e = e.inner
			}
			return e
		}), nested+".GetBaseException() is FormatException", "true"))
}

// newException makes the kernel of a constructor from the positions of its arguments, or -1 for those that it lacks.
func newException(name, usual string, message, parameter int) Prepare {
	return kernel(func(c *call) error {
		text := func(i int, row int32, otherwise string) string {
			if i < 0 || c.args[i].IsNull(row) {
				return otherwise
			}
			return strings.Clone(c.args[i].Str(row))
		}
		inner := readOptional[nullable[*Exception]](c, types.KindClass, 0)
		return eachResult(c, func(row int32) (*Exception, error) {
			e := &Exception{Type: name, Message: text(message, row, usual), parameter: text(parameter, row, ""), inner: inner.or(row, nullable[*Exception]{}).Value}
			if e.parameter != "" {
				e.Message += "\r\nParameter name: " + e.parameter
			}
			return e, nil
		})
	})
}

func exceptionConstructors(name string) func() []Entry {
	return func() []Entry {
		return constructors(name, "Exception of type '"+Library().resolve(name).Name+"' was thrown.")
	}
}

// constructors lists those that take nothing, a message and an inner exception, and a message.
func constructors(name, usual string) []Entry {
	return expand([]Entry{
		total("new $T()", newException(name, usual, -1, -1), "new $T() is Exception", "true"),
		total("new $T(string message, Exception innerException)", newException(name, usual, 0, -1), `new $T("outer", new Exception("inner")).Message`, `"outer"`),
		total("new $T(string message)", newException(name, usual, 0, -1), `new $T("bad").Message`, `"bad"`),
	}, "$T", name)
}

func argumentExceptionEntries() []Entry {
	const name, usual = "ArgumentException", "Value does not fall within the expected range."
	return expand(append(constructors(name, usual),
		total("new $T(string message, string paramName)", newException(name, usual, 0, 1), `new $T("bad", "n").Message.EndsWith("Parameter name: n")`, "true"),
		total("new $T(string message, string paramName, Exception innerException)", newException(name, usual, 0, 1), `new $T("bad", "n", null).ParamName`, `"n"`),
		total("string $T.ParamName", map1(func(e *Exception) nullable[string] { return nullable[string]{e.parameter, e.parameter == ""} }),
			`new ArgumentNullException("n").ParamName`, `"n"`),
	), "$T", name)
}

// parameterExceptionConstructors is for the exceptions whose first argument names a parameter.
func parameterExceptionConstructors(name, usual string) func() []Entry {
	return func() []Entry {
		return expand(append(constructors(name, usual)[:2],
			total("new $T(string paramName)", newException(name, usual, -1, 0), `new $T("n").Message.StartsWith("`+usual+`")`, "true"),
			total("new $T(string paramName, string message)", newException(name, usual, 1, 0), `new $T("n", "bad").Message.StartsWith("bad")`, "true"),
		), "$T", name)
	}
}

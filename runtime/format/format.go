// Package format has the interfaces through which the engine reads and writes
// files. The built-in formats use nothing that a third party's cannot.
//
// An error that is a *diag.Diagnostic blames the script or its data; any other
// blames the environment.
package format

import (
	"context"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
)

// Column is a column as a script declares or writes it.
type Column struct {
	Name string
	Type *types.Type
}

// TypesOf gives the type of each column.
func TypesOf(columns []Column) []*types.Type {
	of := make([]*types.Type, len(columns))
	for c, column := range columns {
		of[c] = column.Type
	}
	return of
}

// Factory is what a script calls after USING. T is Extractor or Outputter.
type Factory[T any] struct {
	// Name is the full name, such as Extractors.Csv. A script may put new before it.
	Name string
	// Params are all optional. Unnamed arguments take them in order.
	Params []types.Param
	// New checks a call, and returns the format for files with these columns.
	// It runs while the script is compiled, and maybe again, so it is quick
	// and opens nothing.
	New func(columns []Column, options Options) (T, error)
	// CheckPath, if not nil, says while the script is compiled why an outputter cannot
	// write a path. It may hold patterns, and is not asked if they reach into its extension.
	CheckPath func(path string) error
	// Remote says that FROM or TO names something other than a file, such as a
	// database's table. The name is taken as it is, with no patterns. An
	// extractor gets it as Input.Path, with no bytes; an outputter must be a Destination.
	Remote bool
	// Describe, if not nil, asks a remote source for its columns while the script is compiled.
	Describe func(ctx context.Context, name string, options Options) ([]Column, error)
}

// Options are what a script tells a format.
type Options struct {
	// Args has the arguments given, by parameter name, each in the Go type
	// that its types.Kind names, or nil for null.
	Args map[string]any
	// Flags are the script's @@InternalDebug and @@FeaturePreviews flags that are on, in lower case.
	Flags []string
	// Memory is for a format that holds more than a few buffers.
	Memory Memory
	// Connections, which may be nil, is for a Remote format.
	Connections Connections
}

// Arg returns an argument, or fallback if it is absent or null.
func Arg[T any](options Options, name string, fallback T) T {
	if arg, ok := options.Args[name].(T); ok {
		return arg
	}
	return fallback
}

// Flag reports whether the script turned a flag on.
func (o Options) Flag(name string) bool { return slices.Contains(o.Flags, strings.ToLower(name)) }

package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/dataframe"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// functions is the C# library with the functions that the engine was given, as static methods.
type functions struct {
	types.Library
	members map[string][]*types.Member // by the full name of their class
	entries map[string]*builtin.Entry  // by signature
}

func newFunctions(given []operator.Function) (*functions, error) {
	f := &functions{Library: builtin.Library(), members: map[string][]*types.Member{}, entries: map[string]*builtin.Entry{}}
	for _, function := range slices.Concat(given, dataframe.Functions()) {
		dot := strings.LastIndexByte(function.Name, '.')
		if dot <= 0 || function.Result == nil || function.Call == nil {
			return nil, fmt.Errorf("the function %q needs a name like Class.Method, a Result and a Call", function.Name)
		}
		class, params := function.Name[:dot], make([]string, len(function.Params))
		for i, param := range function.Params {
			params[i] = fmt.Sprintf("%s %s", param.Type, param.Name)
		}
		member := &types.Member{
			Signature: fmt.Sprintf("static %s %s(%s)", function.Result, function.Name, strings.Join(params, ", ")),
			Owner:     types.Class(class), Name: function.Name[dot+1:], Static: true,
			Params: function.Params, Result: function.Result, Throws: true, Impure: function.Impure,
		}
		if f.entries[member.Signature] == nil { // of two alike, the first counts
			f.members[class], f.entries[member.Signature] = append(f.members[class], member), &builtin.Entry{Kernel: kernelOf(function)}
		}
	}
	return f, nil
}

// kernelOf turns a function's errors into exceptions, which scripts can catch.
func kernelOf(function operator.Function) builtin.Prepare {
	return func(site *builtin.Site) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			err := function.Call(site.Run.Context, out, args, rows)
			if err == nil || site.Run.Context.Err() != nil {
				return err
			}
			thrown := &builtin.Exception{Row: rows[0], Type: "InvalidOperationException", Message: function.Name + " failed: " + err.Error()}
			if failed, ok := errors.AsType[*operator.RowError](err); ok && slices.Contains(rows, failed.Row) {
				thrown.Row = failed.Row
			}
			return thrown
		}
	}
}

func (f *functions) entry(member *types.Member) *builtin.Entry { return f.entries[member.Signature] }

func (f *functions) Definition(name string) *types.Definition {
	if known := f.Library.Definition(name); known != nil || f.members[name] == nil {
		return known
	}
	return &types.Definition{Type: types.Class(name), Static: true}
}

func (f *functions) TypeNames() []string {
	names := slices.Clip(f.Library.TypeNames())
	for class := range f.members {
		if f.Library.Definition(class) == nil {
			names = append(names, class)
		}
	}
	return names
}

func (f *functions) Members(class, name string) []*types.Member {
	members := slices.Clip(f.Library.Members(class, name))
	for _, member := range f.members[class] {
		if member.Name == name {
			members = append(members, member)
		}
	}
	return members
}

func (f *functions) MemberNames(class string) []string {
	names := slices.Clip(f.Library.MemberNames(class))
	for _, member := range f.members[class] {
		names = append(names, member.Name)
	}
	return names
}

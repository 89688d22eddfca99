package dotnet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
)

// typeName is a type as the host's compiler describes it.
type typeName struct {
	Name                string
	Args                []typeName
	UserDefined, Struct bool
}

// native returns our form of a type whose values can leave the host, or nil.
func (n typeName) native() *types.Type {
	args := make([]*types.Type, len(n.Args))
	for i, arg := range n.Args {
		if args[i] = arg.native(); args[i] == nil {
			return nil
		}
	}
	var candidates []*types.Type
	switch {
	case n.UserDefined:
		return types.UserDefined(n.Name, n.Struct)
	case n.Name == "System.Nullable":
		return args[0].OrNull()
	case len(args) == 0:
		candidates = []*types.Type{
			types.Bool, types.SByte, types.Byte, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong, types.Float,
			types.Double, types.Decimal, types.Char, types.DateTime, types.Guid, types.TimeSpan, types.DateTimeOffset, types.String,
		}
	case len(args) == 1:
		candidates = []*types.Type{types.Array(args[0]), types.SqlArray(args[0])}
	case len(args) == 2:
		candidates = []*types.Type{types.SqlMap(args[0], args[1]), types.KeyValuePair(args[0], args[1])}
	}
	if i := slices.IndexFunc(candidates, func(t *types.Type) bool { return t.Name == n.Name }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// sourceName spells a type in C#.
func sourceName(t *types.Type) string {
	switch {
	case t.IsNullable():
		return sourceName(t.Plain()) + "?"
	case t.IsUserDefined():
		return "global::" + strings.ReplaceAll(t.String(), "+", ".")
	case t.Kind == types.KindArray || t == types.Bytes:
		return sourceName(t.Element()) + "[]"
	case len(t.Args) > 0:
		return fmt.Sprintf("global::%s<%s>", t.Name, spellAll(t.Args, sourceName))
	}
	return "global::" + t.Name
}

// runtimeName spells a column's type for Type.GetType.
func runtimeName(t *types.Type) string {
	switch {
	case t.IsNullable():
		return "System.Nullable`1[" + runtimeName(t.Plain()) + "]"
	case t.IsUserDefined():
		return t.String()
	case t == types.Bytes:
		return "System.Byte[]"
	case len(t.Args) > 0:
		return fmt.Sprintf("%s`%d[%s]", t.Name, len(t.Args), spellAll(t.Args, runtimeName))
	}
	return t.Name
}

func spellAll(list []*types.Type, spell func(*types.Type) string) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = spell(t)
	}
	return strings.Join(names, ",")
}

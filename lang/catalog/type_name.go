package catalog

import "github.com/usql/usql/lang/types"

// SpellType spells a column's type in full, as a script does.
func SpellType(t *types.Type) string {
	switch t.Kind {
	case types.KindSqlArray:
		return "SQL.ARRAY<" + SpellType(t.Args[0]) + ">"
	case types.KindSqlMap:
		return "SQL.MAP<" + SpellType(t.Args[0]) + "," + SpellType(t.Args[1]) + ">"
	}
	return t.String()
}

package plan

import (
	"fmt"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// spellValue writes the value of a Const as a literal, or as a cast of its
// text where C# has no literal.
func spellValue(v any, t *types.Type) string {
	t = t.Plain()
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return diag.Quote(v)
	case []byte:
		return "new byte[] {" + abridged(v, func(b byte) string { return fmt.Sprint(b) }) + "}"
	case []any:
		return spellComposite(v, t)
	case value.DateTime:
		return fmt.Sprintf("(DateTime)%q", strings.TrimSuffix(v.Time().Format("2006-01-02 15:04:05.9999999"), " 00:00:00"))
	}
	switch t.Kind {
	case types.KindChar:
		return fmt.Sprintf("%q", v)
	case types.KindDecimal:
		return fmt.Sprintf("%vm", v)
	case types.KindEnum:
		return fmt.Sprintf("(%s)%v", t, v)
	case types.KindGuid, types.KindTimeSpan, types.KindDateTimeOffset:
		return fmt.Sprintf(`(%s)"%v"`, t, v)
	case types.KindClass, types.KindFunc:
		return "<" + t.String() + ">"
	default:
		return fmt.Sprint(v)
	}
}

func spellComposite(items []any, t *types.Type) string {
	if t.Kind != types.KindRecord {
		return "new " + t.String() + " {" + abridged(items, func(v any) string { return spellValue(v, t.Element()) }) + "}"
	}
	fields := make([]string, len(items))
	for i, item := range items {
		fields[i] = spellValue(item, t.Args[i])
	}
	return "(" + strings.Join(fields, ", ") + ")"
}

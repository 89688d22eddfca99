package value

import (
	"fmt"

	"github.com/usql/usql/lang/types"
)

// TextOf spells a scalar that is not null, as it names a file or a partition.
func TextOf(kind types.Kind, v any) string {
	switch v := v.(type) {
	case bool:
		return string(AppendBool(nil, v))
	case float32:
		return string(AppendFloat32(nil, v))
	case float64:
		return string(AppendFloat64(nil, v))
	case []byte:
		return string(AppendHex(nil, v))
	}
	if kind == types.KindChar {
		return string(rune(v.(uint16)))
	}
	return fmt.Sprint(v)
}

package builtin

import (
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

func TestCollectorCountsTextBeforeItCopies(t *testing.T) {
	for of, element := range map[*types.Type]any{types.String: "abc", types.Object: NewObject(types.String, "abc")} {
		item, c := renew(nil, of, 1), Collector{joins: true}
		item.Set(0, element)
		for want, nearlyFill := range map[string]func(){
			"256 MiB": func() { c.sizes[0] = text.MaxBytes - 3 },
			"1 GiB":   func() { c.total = maxBatchText - 3 },
		} {
			c.begin(of, 1)
			nearlyFill()
			if err := c.add(vector.All(1), item); err != nil {
				t.Errorf("%s at %s: %v", of, want, err)
			}
			if err := c.add(vector.All(1), item); err == nil || !strings.Contains(err.Error(), want) || c.flat.Len() != 1 {
				t.Errorf("%s past %s: error %v, with %d elements", of, want, err, c.flat.Len())
			}
		}
	}
}

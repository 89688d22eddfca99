package builtin

import (
	"slices"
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
			"384 MiB": func() { c.total = maxBatchText - 3 },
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

// sharing returns strings that are all the same mebibyte.
func sharing(rows int) *vector.Vector {
	v := vector.New(types.String)
	v.SetConstant(rows, strings.Repeat("x", 1<<20))
	return v
}

func TestSharedTextIsWeighedBeforeItIsCopied(t *testing.T) {
	dst := renew(nil, types.String, 2000)
	if err := StoreRows(dst, sharing(2000), vector.All(2000)); err == nil || len(dst.Bytes) > 0 {
		t.Errorf("error %v, after copying %d bytes", err, len(dst.Bytes))
	}
}

func TestCollectionsAreBoundedInBytes(t *testing.T) {
	text := sharing(1).Str(0)
	inner := &itemList{items: slices.Repeat([]any{text}, maxHeld>>20-50)}
	outer := &itemList{items: []any{inner, inner}}
	outer.items = append(outer.items, outer)
	lists, more := renew(nil, types.Object, 60), sharing(60)
	fill(lists.Objects, any(outer))
	e := &enumeration{querySite: &querySite{Site: &Site{Boxed: new(int64)}}, rows: vector.All(60)}
	if err := e.hold(lists, vector.All(40), more); err != nil {
		t.Errorf("below the limit: %v", err)
	}
	if err := e.hold(lists, e.rows, more); err == nil || !strings.Contains(err.Error(), "512 MiB") {
		t.Errorf("past the limit: %v", err)
	}
}

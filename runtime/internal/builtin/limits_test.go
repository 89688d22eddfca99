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

func TestQueriesAreWeighedBeforeTheyAreKept(t *testing.T) {
	holding := func(args ...*vector.Vector) *vector.Vector {
		v := renew(nil, types.Object, args[0].Len())
		fill(v.Objects, any(&query{args: args, rows: vector.All(v.Len())}))
		return v
	}
	const rows = maxHeld >> 20 * 3 / 4
	light, dst := holding(sharing(rows)), renew(nil, types.Object, rows)
	if err := CheckCopy(dst, holding(light, light), vector.All(rows)); err != nil {
		t.Errorf("one query twice: %v", err)
	}
	err := StoreRows(dst, holding(light, holding(sharing(rows))), vector.All(rows))
	if err == nil || !strings.Contains(err.Error(), "512 MiB") || light.Objects[0].(*query).kept != nil {
		t.Errorf("past the limit: error %v, or it was copied", err)
	}
}

func TestQueriesInAnArrayAreBoundedTogether(t *testing.T) {
	arrays, e := vector.New(types.Array(types.Object)), &enumeration{rows: vector.All(1)}
	arrays.Children[0].Reset(3)
	shared := sharing(maxHeld >> 20 * 2 / 5)
	for slot := range int32(3) {
		held := renew(nil, types.Object, 1)
		held.Objects[0] = &weighty{shared}
		err := e.setElements(arrays, []int32{slot}, held, vector.All(1))
		if refused := err != nil && strings.Contains(err.Error(), "512 MiB"); refused != (slot == 2) {
			t.Errorf("slot %d: %v", slot, err)
		}
	}
}

// weighty weighs as much as a closure that captures a vector, but copies nothing when it is stored.
type weighty struct{ *vector.Vector }

func (w *weighty) Captured() int64 { return WeighCaptured(w.Captures()) }

func (w *weighty) Captures() ([]*vector.Vector, []int32) {
	return []*vector.Vector{w.Vector}, vector.All(w.Len())
}

func TestKeptQueriesCountWhatTheyShareOnce(t *testing.T) {
	kept := func(arg *vector.Vector) any { return (&query{args: []*vector.Vector{arg}, rows: vector.All(1)}).Keep() }
	inner := renew(nil, types.Object, 1)
	inner.Objects[0] = kept(sharing(1))
	list := &itemList{items: []any{kept(inner), kept(inner), kept(sharing(1))}}
	if size := (sizer{}).of(list); size>>20 != 2 {
		t.Errorf("%d bytes, want a little over 2 MiB", size)
	}
}

package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// forest keeps a tree's pages in memory, and counts the work on them.
type forest struct {
	tree
	pages         map[string]node
	read, written int
}

func newForest() *forest {
	f := &forest{pages: map[string]node{}}
	f.load = func(page string, level int) (node, error) {
		n, ok := f.pages[page]
		if f.read++; !ok || n.Level != level || !n.valid() || len(n.Entries) == 0 {
			return n, fmt.Errorf("%s is not a page of level %d", page, level)
		}
		return n, nil
	}
	return f
}

func (f *forest) set(values map[string]json.RawMessage) {
	next := must(f.revise(values))
	f.root, f.written = next.root, f.written+len(next.added)
	maps.Copy(f.pages, next.added)
	for _, page := range next.dropped {
		delete(f.pages, page)
	}
}

func TestTreeAgreesWithAMap(t *testing.T) {
	random, f, want := rand.New(rand.NewPCG(1, 2)), newForest(), map[string]json.RawMessage{}
	long, highest := strings.Repeat("k", 3000), 0 // long keys make a tall tree of few entries
	for round := range 300 {
		edits, shrinking := map[string]json.RawMessage{}, round/50%2 == 1
		for range random.IntN(60) {
			key := strconv.Itoa(random.IntN(400)) + "/" + long
			if delete(want, key); shrinking || random.IntN(5) == 0 {
				edits[key] = nil
				continue
			}
			edits[key] = json.RawMessage(strings.Repeat("1", 1+random.IntN(1<<random.IntN(17))))
			want[key] = edits[key]
		}
		f.set(edits)
		highest, f.read = max(highest, f.root.Level), 0
		if all := must(f.under("")); len(all) != len(want) || f.read != len(f.pages) {
			t.Fatalf("round %d: %d entries of %d, in %d pages of %d", round, len(all), len(want), f.read, len(f.pages))
		}
		prefix := strconv.Itoa(random.IntN(40))
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
		if !slices.Equal(mapped(must(f.under(prefix)), func(e entry) string { return e.Key }), keys) {
			t.Fatalf("round %d: wrong keys under %s", round, prefix)
		}
		for key := range edits {
			if !slices.Equal(must(f.get(key)), want[key]) {
				t.Fatalf("round %d: wrong value at %.4s", round, key)
			}
		}
	}
	for key := range want {
		want[key] = nil
	}
	if f.set(want); highest < 2 || len(f.pages) > 0 || len(f.root.Entries) > 0 {
		t.Errorf("the tree reached level %d, and left %d pages when emptied", highest, len(f.pages))
	}
}

func TestOneKeyCostsOnePageForEachLevel(t *testing.T) {
	f, values := newForest(), map[string]json.RawMessage{}
	for i := range 100_000 {
		values[fmt.Sprintf("file/%08d", i)] = json.RawMessage(strings.Repeat("1", 150))
	}
	f.set(values)
	f.read, f.written = 0, 0
	must(f.get("file/00050000"))
	f.set(map[string]json.RawMessage{"file/00100000": json.RawMessage("1")})
	if levels := f.root.Level; levels > 2 || f.read != 2*levels || f.written > levels+1 {
		t.Errorf("%d levels, %d pages read and %d written", levels, f.read, f.written)
	}
}

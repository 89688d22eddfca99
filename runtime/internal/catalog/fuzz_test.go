package catalog

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/format"
)

// FuzzPages takes the bodies of a root and of the page that its entries lead to, as if their checksums were right.
func FuzzPages(f *testing.F) {
	const small = 4096
	for _, path := range must(filepath.Glob("testdata/format-1/catalog/pages/*")) {
		if _, body, _ := bytes.Cut(must(os.ReadFile(path)), []byte("\n")); len(body) < small {
			f.Add(body, []byte(nil))
			f.Add([]byte(`{"level":1,"entries":[{"key":"a","page":"pages/a"}]}`), body)
		}
	}
	f.Add([]byte(`{"entries":[{"key":"file/E/000000000000","value":{"path":"data/a","bounds":{"column":1,"least":"1.5","greatest":"2"}}},
		{"key":"object/d/s/t","value":{"kind":"table","columns":[{"id":1,"name":"n","type":"decimal?"},{"id":2,"type":"SQL.MAP<int,byte[]>"}],
		"table":{"index":{"keys":[{"column":1}]}},"extents":[{"id":"E","files":1}]}}]}`), []byte(nil))
	f.Fuzz(func(t *testing.T, root, page []byte) {
		var top, below node
		if json.Unmarshal(root, &top) != nil || !top.valid() {
			return
		}
		pages := tree{top, func(path string, level int) (node, error) {
			if json.Unmarshal(page, &below) != nil || below.Level != level || !below.valid() {
				return node{}, damaged(path, "is not a page of its tree")
			}
			return below, nil
		}}
		entries, _ := pages.under("")
		for _, e := range entries {
			if name, err := nameOf(e.Key); err == nil {
				readObject(t, pages, name)
			}
		}
		if next, err := pages.revise(map[string]json.RawMessage{"database/new": []byte("{}")}); err == nil {
			must(next.files())
		}
	})
}

// readObject does all that a script would with a stored object, and checks that it is stored again as it was.
func readObject(t *testing.T, pages tree, name model.Name) {
	r, err := pages.record(name)
	if r == nil || err != nil {
		return
	}
	object, err := r.object(name)
	if err != nil {
		return
	}
	stored := recordOf(object)
	stored.Files, stored.Extents = r.Files, r.Extents
	if again, err := stored.object(name); err != nil || !reflect.DeepEqual(recordOf(again), recordOf(object)) {
		t.Errorf("%+v came back as %+v (%v)", object, again, err)
	}
	for _, e := range r.Extents {
		files, _ := pages.dataFiles(name, e)
		for _, file := range files {
			if span, err := file.Bounds.span(object.Columns); err == nil && span.order != nil {
				span.excludes(format.Predicate{Op: format.Equal, Values: []any{span.greatest}})
			}
		}
	}
}

func TestPagesThatAreNoTreeEndQuickly(t *testing.T) {
	branch := func(level int) node {
		page := pages + strconv.Itoa(level-1)
		return node{level, []entry{{Key: "a", Page: page}, {Key: "b", Page: page}}}
	}
	s := &Snapshot{pages: map[string]node{pages + "0": {Entries: []entry{{Key: "a", Value: []byte("1")}}}}}
	for level := 1; level < 60; level++ {
		s.pages[pages+strconv.Itoa(level)] = branch(level)
	}
	if found := must(tree{branch(60), s.page}.under("")); len(found) != 1 {
		t.Errorf("shared pages gave %d entries", len(found))
	}
	s.pages[pages+"0"] = branch(1)
	if _, err := (tree{branch(1), s.page}).get("a"); err == nil {
		t.Error("a page that is its own child was accepted")
	}
	if deep := 1 << 20; ParseType(strings.Repeat("SQL.ARRAY<", deep)+"int"+strings.Repeat(">", deep)) != nil {
		t.Error("an endless type was accepted")
	}
}

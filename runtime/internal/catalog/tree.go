package catalog

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sort"

	"github.com/usql/usql/runtime/storage"
)

// pageBytes is about the most that a node holds, unless one value is larger.
const pageBytes = 32 << 10

// node is part of a B+ tree that is never changed in place. A lookup reads one
// node on each level, and a commit writes as many.
type node struct {
	Level   int     `json:"level"`
	Entries []entry `json:"entries"`
}

// entry has a Value on level 0. Above, it has the Page whose first key is Key.
type entry struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
	Page  string          `json:"page,omitempty"`
}

func (n node) valid() bool {
	for i, e := range n.Entries {
		if i > 0 && e.Key <= n.Entries[i-1].Key || n.Level == 0 && e.Value == nil || n.Level > 0 && !within(e.Page, pages) {
			return false
		}
	}
	return n.Level == 0 || n.Level > 0 && len(n.Entries) > 0
}

// before counts the entries whose keys are less than key.
func before(entries []entry, key string) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].Key >= key })
}

// tree is the keys and values of one version.
type tree struct {
	root node
	load func(page string, level int) (node, error)
}

// between appends the entries under n whose keys are at least from, and less than to.
func (t tree) between(found []entry, n node, from, to string) ([]entry, error) {
	if n.Level == 0 {
		return append(found, n.Entries[before(n.Entries, from):before(n.Entries, to)]...), nil
	}
	branches := n.Entries[max(0, before(n.Entries, from+"\x00")-1):before(n.Entries, to)]
	for i, e := range branches {
		end := to // each child gets only its own keys, or pages that share children would take exponential time
		if i+1 < len(branches) {
			end = branches[i+1].Key
		}
		child, err := t.load(e.Page, n.Level-1)
		if err == nil {
			found, err = t.between(found, child, max(from, e.Key), end)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// get returns the value of a key, or nil.
func (t tree) get(key string) (json.RawMessage, error) {
	found, err := t.between(nil, t.root, key, key+"\x00")
	if len(found) == 0 {
		return nil, err
	}
	return found[0].Value, nil
}

// under returns the entries whose keys start with prefix, in order. Keys are ASCII.
func (t tree) under(prefix string) ([]entry, error) {
	return t.between(nil, t.root, prefix, prefix+"\xff")
}

// revision is a tree being changed into the next.
type revision struct {
	tree
	added   map[string]node
	dropped []string
}

// revise sets the values of some keys. A nil value removes its key.
func (t tree) revise(values map[string]json.RawMessage) (r *revision, err error) {
	edits := make([]entry, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		edits = append(edits, entry{Key: key, Value: values[key]})
	}
	r = &revision{tree: t, added: map[string]node{}}
	r.root, err = r.edit(t.root, edits)
	for err == nil && r.root.Level > 0 && len(r.root.Entries) == 1 {
		r.root, err = r.take(r.root.Entries[0].Page, r.root.Level-1)
	}
	if len(r.root.Entries) == 0 {
		r.root = node{Entries: []entry{}}
	}
	for r.root.overfull() {
		r.root = node{r.root.Level + 1, r.store(nil, r.root)}
	}
	return r, err
}

// edit returns a copy of n with the edits made, which may be empty or overfull.
func (r *revision) edit(n node, edits []entry) (node, error) {
	if n.Level == 0 {
		return node{Entries: merge(n.Entries, edits)}, nil
	}
	edited := node{Level: n.Level}
	for i, e := range n.Entries {
		own := len(edits)
		if i+1 < len(n.Entries) {
			own = before(edits, n.Entries[i+1].Key)
		}
		if own == 0 {
			edited.Entries = append(edited.Entries, e)
			continue
		}
		child, err := r.take(e.Page, n.Level-1)
		if err == nil {
			child, err = r.edit(child, edits[:own])
		}
		if err != nil {
			return node{}, err
		}
		edited.Entries, edits = r.store(edited.Entries, child), edits[own:]
	}
	return edited, nil
}

func merge(entries, edits []entry) (merged []entry) {
	for _, edit := range edits {
		n := before(entries, edit.Key)
		merged, entries = append(merged, entries[:n]...), entries[n:]
		if len(entries) > 0 && entries[0].Key == edit.Key {
			entries = entries[1:]
		}
		if edit.Value != nil {
			merged = append(merged, edit)
		}
	}
	return append(merged, entries...)
}

// take reads a page that the next tree will not have.
func (r *revision) take(page string, level int) (node, error) {
	if n, ok := r.added[page]; ok {
		delete(r.added, page)
		return n, nil
	}
	r.dropped = append(r.dropped, page)
	return r.load(page, level)
}

// store makes as many pages as n needs, and appends the entries that name them.
func (r *revision) store(entries []entry, n node) []entry {
	if len(n.Entries) == 0 {
		return entries
	}
	if half := len(n.Entries) / 2; n.overfull() {
		return r.store(r.store(entries, node{n.Level, n.Entries[:half]}), node{n.Level, n.Entries[half:]})
	}
	page := pages + rand.Text() + ".json"
	r.added[page] = n
	return append(entries, entry{Key: n.Entries[0].Key, Page: page})
}

// overfull leaves two entries in each half of a branch, so that long keys cannot make levels without end.
func (n node) overfull() bool {
	const punctuation = 20
	size := 0
	for _, e := range n.Entries {
		size += len(e.Key) + len(e.Value) + len(e.Page) + punctuation
	}
	return size > pageBytes && len(n.Entries) > 1 && (n.Level == 0 || len(n.Entries) >= 4)
}

// files returns the new pages.
func (r *revision) files() (files []storage.StateFile, err error) {
	for page, n := range r.added {
		file, err := seal(page, n)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

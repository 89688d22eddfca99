package catalog

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/storage"
)

// commit is an update being applied to the newest version.
type commit struct {
	tree
	// extents are those of the changed tables. One may go to another name, by RENAME.
	extents map[string]extent
	kept    map[string]bool
	values  map[string]any // by key; nil removes
	dropped []string
	added   []storage.StateFile
}

// apply returns the files of the next version, its own last.
func (u *Update) apply(newest tree, number int64) ([]storage.StateFile, error) {
	c := &commit{tree: newest, extents: map[string]extent{}, kept: map[string]bool{}, values: map[string]any{}}
	old := make([]record, len(u.effects.Changes))
	for i, change := range u.effects.Changes {
		r, err := newest.record(change.Name)
		if err != nil {
			return nil, err
		}
		if r != nil {
			old[i] = *r
		}
		for _, e := range old[i].Extents {
			c.extents[e.ID] = e
		}
	}
	for i, change := range u.effects.Changes {
		if c.values[keyOf(change.Name)] = nil; change.After == nil {
			continue
		}
		r := c.put(change, old[i])
		c.addAssembly(r, change.After)
		if change.Write != nil {
			c.addFiles(r, u.writes[change.Write.Output].files)
		}
	}
	for i, change := range u.effects.Changes {
		for _, file := range old[i].Files {
			c.dropped = append(c.dropped, file.Path)
		}
		if err := c.dropExtents(change.Name, old[i].Extents); err != nil {
			return nil, err
		}
	}
	return c.files(number)
}

// put stores an object. A plain INSERT keeps what others have inserted meanwhile.
func (c *commit) put(change model.Change, old record) *record {
	r := &old
	if !change.Appends() {
		if r = recordOf(change.After); r.Table != nil {
			r.Extents = mapped(change.After.Table.Files, func(file model.File) extent { return c.extents[file.Path] })
		}
	}
	for _, e := range r.Extents {
		c.kept[e.ID] = true
	}
	c.values[keyOf(change.Name)] = r
	return r
}

func (c *commit) addFiles(r *record, files map[string]*newFile) {
	open := map[id]int{} // the extent that takes each partition's new files
	for i, e := range r.Extents {
		if e.LastColumn == r.Table.LastColumn {
			open[e.Partition] = i
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		file := files[path]
		if _, ok := open[file.partition]; !ok {
			open[file.partition] = len(r.Extents)
			r.Extents = append(r.Extents, extent{ID: rand.Text(), Partition: file.partition, LastColumn: r.Table.LastColumn})
		}
		e := &r.Extents[open[file.partition]]
		c.values[fileKey(e, e.Files)] = file.dataFile
		e.Files, e.Rows, e.Bytes = e.Files+1, e.Rows+file.Rows, e.Bytes+file.Bytes
	}
}

// dropExtents forgets those of a table's old extents that no table has now.
func (c *commit) dropExtents(table model.Name, extents []extent) error {
	for _, e := range extents {
		if c.kept[e.ID] {
			continue
		}
		files, err := c.dataFiles(table, e)
		if err != nil {
			return err
		}
		for i, file := range files {
			c.values[fileKey(&e, int64(i))], c.dropped = nil, append(c.dropped, file.Path)
		}
	}
	return nil
}

func (c *commit) files(number int64) (files []storage.StateFile, err error) {
	values := make(map[string]json.RawMessage, len(c.values))
	for key, v := range c.values {
		if values[key] = nil; v != nil {
			if values[key], err = marshal(v); err != nil {
				return nil, err
			}
		}
	}
	next, err := c.revise(values)
	if err != nil {
		return nil, err
	}
	if files, err = next.files(); err != nil {
		return nil, err
	}
	last, err := seal(versionPath(number), version{number, time.Now().UTC(), next.root, append(c.dropped, next.dropped...)})
	return append(slices.Concat(c.added, files), last), err
}

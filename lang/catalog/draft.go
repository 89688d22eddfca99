package catalog

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
)

// Change is what a script does to one name.
type Change struct {
	Name Name
	// Before is what the Reader gave, and After what is to be there. Either may
	// be nil. A table's After lists the stored files that stay, and none of Write's.
	Before, After *Object
	// Write, if not nil, adds rows to the table.
	Write *Write
}

// Appends reports whether the change only adds rows. It can then be applied to
// a later version of the table, if that still has its columns and partitions.
func (c Change) Appends() bool { return c.Before == c.After }

// Write is the new rows of a table.
type Write struct {
	// Output is among the plan's. It has all the table's columns, sorted by the
	// index. Of its Path only At and Text are set: the store names the files.
	Output *plan.Output
	// Partition is nil if the table is not partitioned. Else it is an int column
	// of Output.Input: the index of each row's partition in After's Partitions.
	Partition *plan.Column
}

// Effects is what a script depends on in the catalog, and what it changes. Each list is sorted by name.
type Effects struct {
	// Read has the names that it looked up, found or not, and Scanned those of
	// them that are tables whose rows it used. Listed has the parents whose contents it listed.
	Read, Scanned, Listed []Name
	Changes               []Change
}

// Draft is the catalog as a script sees it: one stored version, under the
// changes of its statements so far.
type Draft struct {
	reader          Reader
	stored, changed map[Name]*Object
	writes          map[Name]*Write
	scanned         map[Name]bool
	listed          map[Name][]Name
}

// NewDraft starts from what reader shows, or from an empty catalog if it is nil.
func NewDraft(reader Reader) *Draft {
	return &Draft{
		reader: reader, stored: map[Name]*Object{}, changed: map[Name]*Object{},
		writes: map[Name]*Write{}, scanned: map[Name]bool{}, listed: map[Name][]Name{},
	}
}

// Get returns the object with this name, or nil.
func (d *Draft) Get(name Name) (*Object, error) {
	if object, ok := d.changed[name]; ok {
		return object, nil
	}
	return implied(name, d.Get, d.load)
}

// Original is Get as of before the script.
func (d *Draft) Original(name Name) (*Object, error) { return implied(name, d.Original, d.load) }

// implied makes up the objects that are not stored, and loads the others.
func implied(name Name, get, load func(Name) (*Object, error)) (*Object, error) {
	switch {
	case name == Name{Database: Master}:
		return &Object{Kind: KindDatabase, Name: name, ID: DeriveID(value.Guid{}, Master)}, nil
	case name.Schema == DefaultSchema && name.Object == "":
		database, err := get(name.Parent())
		if database == nil {
			return nil, err
		}
		return &Object{Kind: KindSchema, Name: name, ID: DeriveID(database.ID, DefaultSchema), Created: database.Created, Modified: database.Created}, nil
	}
	return load(name)
}

func (d *Draft) load(name Name) (object *Object, err error) {
	object, known := d.stored[name]
	if !known && d.reader != nil {
		if object, err = d.reader.Get(name); err != nil {
			return nil, err
		}
	}
	d.stored[name] = object
	return object, nil
}

// List returns the names directly within a parent that exists, in order.
func (d *Draft) List(parent Name) ([]Name, error) {
	names, err := d.ListOriginal(parent)
	names = slices.DeleteFunc(names, func(name Name) bool { _, ok := d.changed[name]; return ok })
	for name, object := range d.changed {
		if object != nil && name.Parent() == parent {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, Name.Compare)
	return names, err
}

// Contents is List, and for a database also what it keeps in SystemSchema, such as assemblies.
func (d *Draft) Contents(parent Name) ([]Name, error) { return contents(parent, d.List) }

func contents(parent Name, list func(Name) ([]Name, error)) ([]Name, error) {
	names, err := list(parent)
	if err != nil || parent.Database == "" || parent.Schema != "" {
		return names, err
	}
	own, err := list(Name{Database: parent.Database, Schema: SystemSchema})
	return append(names, own...), err
}

// ListOriginal is List as of before the script.
func (d *Draft) ListOriginal(parent Name) (names []Name, err error) {
	names, known := d.listed[parent]
	if !known && d.reader != nil {
		if names, err = d.reader.List(parent); err != nil {
			return nil, err
		}
	}
	d.listed[parent], names = names, slices.Clone(names)
	switch {
	case parent.Database == "":
		names = append(names, Name{Database: Master})
	case parent.Schema == "":
		names = append(names, Name{Database: parent.Database, Schema: DefaultSchema})
	}
	slices.SortFunc(names, Name.Compare)
	return names, nil
}

// Put creates or replaces an object, whose name must have been given to Get.
func (d *Draft) Put(object *Object) { d.changed[object.Name] = object }

// Changed reports whether Get gives an object that Put was given.
func (d *Draft) Changed(name Name) bool { return d.changed[name] != nil }

// Remove drops an object that Get has given, but not its contents.
func (d *Draft) Remove(name Name) { d.changed[name] = nil }

// Scan notes that the script uses a table's rows.
func (d *Draft) Scan(name Name) { d.scanned[name] = true }

// Write sets the new rows of a table that Get has given.
func (d *Draft) Write(table *Object, write *Write) {
	d.changed[table.Name], d.writes[table.Name] = table, write
}

// Effects tells what the script has done.
func (d *Draft) Effects() Effects {
	effects := Effects{Read: sorted(d.stored), Scanned: sorted(d.scanned), Listed: sorted(d.listed)}
	for _, name := range sorted(d.changed) {
		change := Change{Name: name, Before: d.stored[name], After: d.changed[name], Write: d.writes[name]}
		if change.Before != change.After || change.Write != nil {
			effects.Changes = append(effects.Changes, change)
		}
	}
	return effects
}

func sorted[T any](byName map[Name]T) []Name {
	return slices.SortedFunc(maps.Keys(byName), Name.Compare)
}

// DeriveID returns an id that depends only on another and a label.
func DeriveID(from value.Guid, label string) value.Guid {
	sum := sha256.Sum256(append(from[:], label...))
	return value.Guid(sum[:len(from)])
}

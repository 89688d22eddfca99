package catalog

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/value"
)

// These types are the stored form of the model's. They are apart from it so
// that the format changes only on purpose.

type record struct {
	Kind       model.Kind     `json:"kind"`
	ID         id             `json:"id"`
	Created    time.Time      `json:"created"`
	Modified   time.Time      `json:"modified"`
	Columns    []column       `json:"columns,omitempty"`
	Definition string         `json:"definition,omitempty"`
	Table      *table         `json:"table,omitempty"`
	Files      []assemblyFile `json:"files,omitempty"`
	External   *external      `json:"external,omitempty"`
	// Extents are all that an INSERT changes.
	Extents []extent `json:"extents,omitempty"`
}

type column struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
}

type table struct {
	LastColumn   int           `json:"lastColumn"`
	Index        *index        `json:"index,omitempty"`
	Distribution *distribution `json:"distribution,omitempty"`
	PartitionBy  []int         `json:"partitionBy,omitempty"`
	Partitions   []partition   `json:"partitions,omitempty"`
	Statistics   []statistics  `json:"statistics,omitempty"`
}

type sortKey struct {
	Column     int  `json:"column"`
	Descending bool `json:"descending,omitempty"`
}

type index struct {
	Name string    `json:"name"`
	Keys []sortKey `json:"keys"`
}

type distribution struct {
	Scheme string    `json:"scheme"`
	Keys   []sortKey `json:"keys,omitempty"`
	Count  int       `json:"count,omitempty"`
}

type partition struct {
	ID     id        `json:"id"`
	Values []*string `json:"values"`
}

type statistics struct {
	ID      id        `json:"id"`
	Name    string    `json:"name"`
	Columns []int     `json:"columns"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// extent is the files of a table that have one partition and the same columns.
// It only grows, until it goes as a whole. The binder sees it as one file, so
// that an INSERT need not read the list.
type extent struct {
	ID         string `json:"id"`
	Partition  id     `json:"partition,omitzero"`
	LastColumn int    `json:"lastColumn"`
	Files      int64  `json:"files"`
	Rows       int64  `json:"rows"`
	Bytes      int64  `json:"bytes"`
}

// dataFile is one file of an extent.
type dataFile struct {
	Path      string  `json:"path"`
	Rows      int64   `json:"rows"`
	Bytes     int64   `json:"bytes"`
	TailCRC32 uint32  `json:"tailCRC32"`
	Bounds    *bounds `json:"bounds,omitempty"`
}

// childKeys returns the start of the key of each name directly within a parent.
func childKeys(parent model.Name) string {
	switch {
	case parent.Database == "":
		return "database/"
	case parent.Schema == "":
		return "schema/" + url.PathEscape(parent.Database) + "/"
	}
	return "object/" + url.PathEscape(parent.Database) + "/" + url.PathEscape(parent.Schema) + "/"
}

func keyOf(name model.Name) string { return childKeys(name.Parent()) + url.PathEscape(name.Last()) }

// nameOf undoes keyOf.
func nameOf(key string) (model.Name, error) {
	var parts [3]string
	for i, part := range strings.SplitN(key, "/", 1+len(parts))[1:] {
		parts[i], _ = url.PathUnescape(part) // the check below covers it
	}
	name := model.Name{Database: parts[0], Schema: parts[1], Object: parts[2]}
	return name, expect(name.Last() != "" && keyOf(name) == key, key, "the key of an object")
}

func fileKeys(extentID string) string { return "file/" + extentID + "/" }

func fileKey(e *extent, number int64) string { return fmt.Sprintf("%s%012d", fileKeys(e.ID), number) }

func mapped[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// recordOf gives all of an object but its extents.
func recordOf(o *model.Object) *record {
	r := &record{
		Kind: o.Kind, ID: id(o.ID), Created: o.Created, Modified: o.Modified, Definition: o.Definition,
		Columns: mapped(o.Columns, func(c model.Column) column { return column{c.ID, c.Name, model.SpellType(c.Type)} }),
	}
	r.External = externalOf(o.External)
	t := o.Table
	if t == nil {
		return r
	}
	key := func(k model.Key) sortKey { return sortKey(k) }
	r.Table = &table{
		LastColumn: t.LastColumn, PartitionBy: t.PartitionBy,
		Partitions: mapped(t.Partitions, func(p model.Partition) partition { return partition{id(p.ID), mapped(p.Values, spellValue)} }),
		Statistics: mapped(t.Statistics, func(s model.Statistics) statistics {
			return statistics{id(s.ID), s.Name, s.Columns, s.Created, s.Updated}
		}),
	}
	if t.Index != nil {
		r.Table.Index = &index{t.Index.Name, mapped(t.Index.Keys, key)}
	}
	if d := t.Distribution; d != nil {
		r.Table.Distribution = &distribution{d.Scheme, mapped(d.Keys, key), d.Count}
	}
	return r
}

// object undoes recordOf, and checks what the binder relies on.
func (r *record) object(name model.Name) (o *model.Object, err error) {
	o = &model.Object{Kind: r.Kind, Name: name, ID: value.Guid(r.ID), Created: r.Created, Modified: r.Modified, Definition: r.Definition}
	for _, c := range r.Columns {
		t := ParseType(c.Type)
		if t == nil {
			return nil, expect(false, c.Type, "a type")
		}
		o.Columns = append(o.Columns, model.Column{ID: c.ID, Name: c.Name, Type: t})
	}
	if (r.Table != nil) != (r.Kind == model.KindTable) {
		return nil, expect(false, string(r.Kind), "its kind")
	}
	if o.External, err = r.external(); err != nil {
		return nil, err
	}
	if o.Files, err = r.assemblyFiles(); err == nil && r.Table != nil {
		o.Table, err = r.table(o.Columns)
	}
	return o, err
}

func (r *record) table(columns []model.Column) (*model.Table, error) {
	stored, used := r.Table, slices.Clone(r.Table.PartitionBy)
	key := func(k sortKey) model.Key {
		used = append(used, k.Column)
		return model.Key(k)
	}
	t := &model.Table{LastColumn: stored.LastColumn, PartitionBy: stored.PartitionBy}
	if stored.Index != nil {
		t.Index = &model.Index{Name: stored.Index.Name, Keys: mapped(stored.Index.Keys, key)}
	}
	if d := stored.Distribution; d != nil {
		t.Distribution = &model.Distribution{Scheme: d.Scheme, Keys: mapped(d.Keys, key), Count: d.Count}
	}
	t.Statistics = mapped(stored.Statistics, func(s statistics) model.Statistics {
		return model.Statistics{ID: value.Guid(s.ID), Name: s.Name, Columns: s.Columns, Created: s.Created, Updated: s.Updated}
	})
	if slices.ContainsFunc(used, func(id int) bool { return columnAt(columns, id) < 0 }) {
		return nil, errors.New("a key has a column that the table lacks")
	}
	known := map[id]bool{{}: len(t.PartitionBy) == 0}
	for _, p := range stored.Partitions {
		values, err := p.values(columns, t.PartitionBy)
		if err != nil {
			return nil, err
		}
		known[p.ID], t.Partitions = true, append(t.Partitions, model.Partition{ID: value.Guid(p.ID), Values: values})
	}
	for _, e := range r.Extents {
		if !known[e.Partition] {
			return nil, errors.New("it has files of a partition that it lacks")
		}
		t.Files = append(t.Files, model.File{Path: e.ID, Partition: value.Guid(e.Partition), LastColumn: e.LastColumn, Rows: e.Rows, Size: e.Bytes})
	}
	return t, nil
}

func (p partition) values(columns []model.Column, by []int) (values []any, err error) {
	if len(p.Values) != len(by) {
		return nil, errors.New("a partition has the wrong number of values")
	}
	values = make([]any, len(by))
	for i, id := range by {
		if values[i], err = parseValue(columns[columnAt(columns, id)].Type, p.Values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// columnAt returns the index of the column with an ID, or -1.
func columnAt(columns []model.Column, id int) int {
	return slices.IndexFunc(columns, func(c model.Column) bool { return c.ID == id })
}

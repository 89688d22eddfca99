// Package inventory lists and describes what a catalog holds, as the JSON that
// `usql catalog` prints and the job server sends.
package inventory

import (
	"fmt"
	"time"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/engine"
)

// Summary is an object as a list shows it. Only a table is Stored.
type Summary struct {
	Kind     catalog.Kind `json:"kind"`
	Name     string       `json:"name"` // in full, as a script spells it
	Database string       `json:"database"`
	Schema   string       `json:"schema,omitempty"`
	Object   string       `json:"object,omitempty"`
	ID       string       `json:"id"`
	Created  time.Time    `json:"created,omitzero"`
	Modified time.Time    `json:"modified,omitzero"`
	*Stored
}

// Stored is the size of a table, or of a part of one.
type Stored struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// Description is all that is known of an object.
type Description struct {
	Summary
	Columns      []Column       `json:"columns,omitempty"`
	Index        *Keys          `json:"index,omitempty"`
	Distribution *Keys          `json:"distribution,omitempty"`
	Statistics   []Keys         `json:"statistics,omitempty"`
	PartitionBy  []string       `json:"partitionBy,omitempty"`
	Partitions   []Partition    `json:"partitions,omitempty"`
	Files        []TableFile    `json:"files,omitzero"`
	Assembly     []AssemblyFile `json:"assemblyFiles,omitempty"`
	External     *External      `json:"external,omitempty"`
	Definition   string         `json:"definition,omitempty"`
}

// AssemblyFile is an assembly's DLL, or a file that goes with it.
type AssemblyFile struct {
	Name   string `json:"name,omitempty"`
	Path   string `json:"path,omitempty"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// External says where a data source or an external table leads.
type External struct {
	Credential string `json:"credential,omitempty"`
	Database   string `json:"database,omitempty"`
	Source     string `json:"source,omitempty"`
	Location   string `json:"location,omitempty"`
}

// Column is a column of a table, a view or a type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Keys is an index, a distribution or statistics.
type Keys struct {
	Name string `json:"name,omitempty"`
	Keys []Key  `json:"keys,omitempty"`
	// Scheme and Into are a distribution's.
	Scheme string `json:"scheme,omitempty"`
	Into   int    `json:"into,omitempty"`
}

// Key is a column of Keys.
type Key struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending,omitempty"`
}

// Partition is the rows that have some values.
type Partition struct {
	Values []*string `json:"values"`
	Stored
}

// TableFile is a Parquet file of a table.
type TableFile struct {
	Path      string    `json:"path"`
	Partition []*string `json:"partition,omitempty"`
	Stored
}

func (s *Stored) add(file catalog.File) { s.Rows, s.Bytes = s.Rows+file.Rows, s.Bytes+file.Size }

// Summarize tells what a list shows of an object.
func Summarize(o *catalog.Object) Summary {
	s := Summary{o.Kind, o.Spelled(), o.Name.Database, o.Name.Schema, o.OwnName(), o.ID.String(), o.Created, o.Modified, nil}
	if s.Schema == catalog.SystemSchema {
		s.Schema = ""
	}
	if o.Table != nil {
		s.Stored = &Stored{}
		for _, file := range o.Table.Files {
			s.add(file)
		}
	}
	return s
}

// Describe tells all about an object.
func Describe(c engine.Catalog, o *catalog.Object) (*Description, error) {
	d, byID := &Description{Summary: Summarize(o), Definition: o.Definition}, map[int]catalog.Column{}
	for _, column := range o.Columns {
		byID[column.ID], d.Columns = column, append(d.Columns, Column{column.Name, catalog.SpellType(column.Type)})
	}
	for _, file := range o.Files {
		d.Assembly = append(d.Assembly, AssemblyFile{file.Name, file.Path, file.Size, file.SHA256})
	}
	if e := o.External; e != nil {
		d.External = &External{e.Credential, e.Database, (&catalog.Object{Kind: catalog.KindDataSource, Name: e.Source}).Spelled(), e.Location}
	}
	if o.Table == nil {
		return d, nil
	}
	files, err := c.Files(o.Table)
	d.addKeys(o.Table, byID)
	d.addFiles(o.Table, byID, files)
	return d, err
}

func (d *Description) addKeys(t *catalog.Table, byID map[int]catalog.Column) {
	named := func(keys []catalog.Key) (shown []Key) {
		for _, key := range keys {
			shown = append(shown, Key{byID[key.Column].Name, key.Descending})
		}
		return shown
	}
	if t.Index != nil {
		d.Index = &Keys{Name: t.Index.Name, Keys: named(t.Index.Keys)}
	}
	if by := t.Distribution; by != nil {
		d.Distribution = &Keys{Scheme: by.Scheme, Keys: named(by.Keys), Into: by.Count}
	}
	for _, statistics := range t.Statistics {
		shown := Keys{Name: statistics.Name}
		for _, id := range statistics.Columns {
			shown.Keys = append(shown.Keys, Key{Column: byID[id].Name})
		}
		d.Statistics = append(d.Statistics, shown)
	}
}

func (d *Description) addFiles(t *catalog.Table, byID map[int]catalog.Column, files []catalog.File) {
	for _, id := range t.PartitionBy {
		d.PartitionBy = append(d.PartitionBy, byID[id].Name)
	}
	d.Partitions, d.Files = make([]Partition, len(t.Partitions)), make([]TableFile, len(files))
	partitions := map[value.Guid]*Partition{{}: {}}
	for i, partition := range t.Partitions {
		partitions[partition.ID] = &d.Partitions[i]
		for k, v := range partition.Values {
			d.Partitions[i].Values = append(d.Partitions[i].Values, valueText(v, byID[t.PartitionBy[k]].Type))
		}
	}
	for i, file := range files {
		partitions[file.Partition].add(file)
		d.Files[i] = TableFile{file.Path, partitions[file.Partition].Values, Stored{file.Rows, file.Size}}
	}
}

func valueText(v any, t *types.Type) *string {
	switch v := v.(type) {
	case nil:
		return nil
	case string:
		return new(wtf8.ToValid(v))
	case value.DateTime:
		return new(string(v.AppendRoundTrip(nil)))
	}
	if t.Kind == types.KindChar {
		return new(string(rune(v.(uint16))))
	}
	return new(fmt.Sprint(v))
}

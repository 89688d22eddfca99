package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/engine"
)

// These types are what `usql catalog --format json` prints.

type listing []summary

type summary struct {
	Kind     catalog.Kind `json:"kind"`
	Name     string       `json:"name"` // in full, as a script spells it
	Database string       `json:"database"`
	Schema   string       `json:"schema,omitempty"`
	Object   string       `json:"object,omitempty"`
	ID       string       `json:"id"`
	Created  time.Time    `json:"created,omitzero"`
	Modified time.Time    `json:"modified,omitzero"`
	*stored
}

// stored is the size of a table, or of a part of one.
type stored struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

type description struct {
	summary
	Columns      []columnShown       `json:"columns,omitempty"`
	Index        *keysShown          `json:"index,omitempty"`
	Distribution *keysShown          `json:"distribution,omitempty"`
	Statistics   []keysShown         `json:"statistics,omitempty"`
	PartitionBy  []string            `json:"partitionBy,omitempty"`
	Partitions   []partitionShown    `json:"partitions,omitempty"`
	Files        []fileShown         `json:"files,omitzero"`
	Assembly     []assemblyFileShown `json:"assemblyFiles,omitempty"`
	External     *externalShown      `json:"external,omitempty"`
	Definition   string              `json:"definition,omitempty"`
}

type assemblyFileShown struct {
	Name   string `json:"name,omitempty"`
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

type externalShown struct {
	Credential string `json:"credential,omitempty"`
	Database   string `json:"database,omitempty"`
	Source     string `json:"source,omitempty"`
	Location   string `json:"location,omitempty"`
}

func (e *externalShown) line() string {
	if e.Source != "" {
		return "  from\t" + e.Source + " LOCATION " + strconv.Quote(e.Location)
	}
	return "  credential\t" + catalog.Quote(e.Credential)
}

type columnShown struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type keysShown struct {
	Name string     `json:"name,omitempty"`
	Keys []keyShown `json:"keys,omitempty"`
	// Scheme and Into are a distribution's.
	Scheme string `json:"scheme,omitempty"`
	Into   int    `json:"into,omitempty"`
}

type keyShown struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending,omitempty"`
}

type partitionShown struct {
	Values []*string `json:"values"`
	stored
}

type fileShown struct {
	Path      string    `json:"path"`
	Partition []*string `json:"partition,omitempty"`
	stored
}

func (s *stored) add(file catalog.File) { s.Rows, s.Bytes = s.Rows+file.Rows, s.Bytes+file.Size }

func (s *stored) String() string { return count(s.Rows, "row") + ", " + size(s.Bytes) }

func summarizeObject(o *catalog.Object) summary {
	s := summary{o.Kind, o.Spelled(), o.Name.Database, o.Name.Schema, o.OwnName(), o.ID.String(), o.Created, o.Modified, nil}
	if s.Schema == catalog.SystemSchema {
		s.Schema = ""
	}
	if o.Table != nil {
		s.stored = &stored{}
		for _, file := range o.Table.Files {
			s.add(file)
		}
	}
	return s
}

func describe(c engine.Catalog, o *catalog.Object) (*description, error) {
	d, byID := &description{summary: summarizeObject(o), Definition: o.Definition}, map[int]catalog.Column{}
	for _, column := range o.Columns {
		byID[column.ID], d.Columns = column, append(d.Columns, columnShown{column.Name, catalog.SpellType(column.Type)})
	}
	for _, file := range o.Files {
		d.Assembly = append(d.Assembly, assemblyFileShown{file.Name, file.Path, file.Size, file.SHA256})
	}
	if e := o.External; e != nil {
		d.External = &externalShown{e.Credential, e.Database, (&catalog.Object{Kind: catalog.KindDataSource, Name: e.Source}).Spelled(), e.Location}
	}
	if o.Table == nil {
		return d, nil
	}
	files, err := c.Files(o.Table)
	d.addKeys(o.Table, byID)
	d.addFiles(o.Table, byID, files)
	return d, err
}

func (d *description) addKeys(t *catalog.Table, byID map[int]catalog.Column) {
	named := func(keys []catalog.Key) (shown []keyShown) {
		for _, key := range keys {
			shown = append(shown, keyShown{byID[key.Column].Name, key.Descending})
		}
		return shown
	}
	if t.Index != nil {
		d.Index = &keysShown{Name: t.Index.Name, Keys: named(t.Index.Keys)}
	}
	if by := t.Distribution; by != nil {
		d.Distribution = &keysShown{Scheme: by.Scheme, Keys: named(by.Keys), Into: by.Count}
	}
	for _, statistics := range t.Statistics {
		shown := keysShown{Name: statistics.Name}
		for _, id := range statistics.Columns {
			shown.Keys = append(shown.Keys, keyShown{Column: byID[id].Name})
		}
		d.Statistics = append(d.Statistics, shown)
	}
}

func (d *description) addFiles(t *catalog.Table, byID map[int]catalog.Column, files []catalog.File) {
	for _, id := range t.PartitionBy {
		d.PartitionBy = append(d.PartitionBy, byID[id].Name)
	}
	d.Partitions, d.Files = make([]partitionShown, len(t.Partitions)), make([]fileShown, len(files))
	partitions := map[value.Guid]*partitionShown{{}: {}}
	for i, partition := range t.Partitions {
		partitions[partition.ID] = &d.Partitions[i]
		for k, v := range partition.Values {
			d.Partitions[i].Values = append(d.Partitions[i].Values, valueText(v, byID[t.PartitionBy[k]].Type))
		}
	}
	for i, file := range files {
		partitions[file.Partition].add(file)
		d.Files[i] = fileShown{file.Path, partitions[file.Partition].Values, stored{file.Rows, file.Size}}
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

// aligned lines up the tab-separated cells of some lines.
func aligned(lines []string) string {
	var text strings.Builder
	to := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		fmt.Fprintln(to, line)
	}
	_ = to.Flush() // a Builder cannot fail
	return text.String()
}

func (l listing) text() string {
	var lines []string
	for _, s := range l {
		lines = append(lines, string(s.Kind)+"\t"+s.headline())
	}
	return aligned(lines)
}

func (s summary) headline() string {
	if s.stored == nil {
		return s.Name
	}
	return s.Name + " (" + s.String() + ")"
}

func (d *description) text() string {
	lines := []string{string(d.Kind) + " " + d.headline(), "  created\t" + d.Created.Format(time.RFC3339)}
	if !d.Modified.Equal(d.Created) {
		lines = append(lines, "  altered\t"+d.Modified.Format(time.RFC3339))
	}
	for _, column := range d.Columns {
		lines = append(lines, "  column\t"+catalog.Quote(column.Name)+" "+column.Type)
	}
	lines = slices.Concat(lines, d.Index.line("index"), d.Distribution.line("distributed by"))
	for _, statistics := range d.Statistics {
		lines = append(lines, statistics.line("statistics")...)
	}
	if d.PartitionBy != nil {
		lines = append(lines, "  partitioned by\t"+listed(d.PartitionBy, catalog.Quote))
	}
	for _, partition := range d.Partitions {
		lines = append(lines, "  partition\t"+listed(partition.Values, quoteValue)+": "+partition.String())
	}
	for _, file := range d.Assembly {
		lines = append(lines, "  file\t"+cmp.Or(file.Name, "the DLL")+" ("+size(file.Bytes)+")")
	}
	if d.Files != nil {
		lines = append(lines, "  stored in\t"+count(int64(len(d.Files)), "Parquet file")+", which --format json lists")
	}
	if d.External != nil {
		lines = append(lines, d.External.line())
	}
	if d.Definition == "" {
		return aligned(lines)
	}
	return aligned(lines) + "\n" + d.Definition + "\n"
}

func (k *keysShown) line(label string) []string {
	if k == nil {
		return nil
	}
	text := catalog.Quote(k.Name) + k.Scheme
	if k.Keys != nil {
		text += " " + listed(k.Keys, keyShown.text)
	}
	if k.Into > 0 {
		text += " INTO " + strconv.Itoa(k.Into)
	}
	return []string{"  " + label + "\t" + text}
}

func (k keyShown) text() string {
	if k.Descending {
		return catalog.Quote(k.Column) + " DESC"
	}
	return catalog.Quote(k.Column)
}

func quoteValue(text *string) string {
	if text == nil {
		return "null"
	}
	return strconv.Quote(*text)
}

func listed[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

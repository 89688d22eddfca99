package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/usql/usql/cmd/internal/inventory"
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
)

// These types add a text to what `usql catalog --format json` prints.
type (
	listing     []inventory.Summary
	description struct{ *inventory.Description }
)

func externalLine(e *inventory.External) string {
	if e.Source != "" {
		return "  from\t" + e.Source + " LOCATION " + strconv.Quote(e.Location)
	}
	return "  credential\t" + catalog.Quote(e.Credential)
}

func storedText(s inventory.Stored) string { return diag.Count(s.Rows, "row") + ", " + size(s.Bytes) }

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
		lines = append(lines, string(s.Kind)+"\t"+headline(s))
	}
	return aligned(lines)
}

func headline(s inventory.Summary) string {
	if s.Stored == nil {
		return s.Name
	}
	return s.Name + " (" + storedText(*s.Stored) + ")"
}

func (d description) text() string {
	lines := []string{string(d.Kind) + " " + headline(d.Summary), "  created\t" + d.Created.Format(time.RFC3339)}
	if !d.Modified.Equal(d.Created) {
		lines = append(lines, "  altered\t"+d.Modified.Format(time.RFC3339))
	}
	for _, column := range d.Columns {
		lines = append(lines, "  column\t"+catalog.Quote(column.Name)+" "+column.Type)
	}
	lines = slices.Concat(lines, keysLine(d.Index, "index"), keysLine(d.Distribution, "distributed by"))
	for _, statistics := range d.Statistics {
		lines = append(lines, keysLine(&statistics, "statistics")...)
	}
	if d.PartitionBy != nil {
		lines = append(lines, "  partitioned by\t"+listed(d.PartitionBy, catalog.Quote))
	}
	for _, partition := range d.Partitions {
		lines = append(lines, "  partition\t"+listed(partition.Values, quoteValue)+": "+storedText(partition.Stored))
	}
	for _, file := range d.Assembly {
		lines = append(lines, "  file\t"+cmp.Or(file.Name, "the DLL")+" ("+size(file.Bytes)+")")
	}
	if d.Files != nil {
		lines = append(lines, "  stored in\t"+diag.Count(len(d.Files), "Parquet file")+", which --format json lists")
	}
	if d.External != nil {
		lines = append(lines, externalLine(d.External))
	}
	if d.Definition == "" {
		return aligned(lines)
	}
	return aligned(lines) + "\n" + d.Definition + "\n"
}

func keysLine(k *inventory.Keys, label string) []string {
	if k == nil {
		return nil
	}
	text := catalog.Quote(k.Name) + k.Scheme
	if k.Keys != nil {
		text += " " + listed(k.Keys, keyText)
	}
	if k.Into > 0 {
		text += " INTO " + strconv.Itoa(k.Into)
	}
	return []string{"  " + label + "\t" + text}
}

func keyText(k inventory.Key) string {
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

package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// MatchHeader returns the index of each column's name in a header, whatever
// its letter case and the white space around it. A name that is missing or
// there twice is an error at the given place.
func MatchHeader(columns []Column, header []string, at diag.Place) ([]int, *diag.Diagnostic) {
	byName := map[string][]int{}
	for i, name := range header {
		byName[HeaderKey(name)] = append(byName[HeaderKey(name)], i)
	}
	declared := map[string]int{}
	for _, column := range columns {
		declared[HeaderKey(column.Name)]++
	}
	indexes := make([]int, len(columns))
	for c, column := range columns {
		found := byName[HeaderKey(column.Name)]
		if declared[HeaderKey(column.Name)] > 1 { // the script itself tells them apart by case
			found = slices.DeleteFunc(slices.Clone(found), func(i int) bool { return strings.TrimSpace(header[i]) != column.Name })
		}
		switch len(found) {
		case 0:
			err := diag.DataErrorf(at, "column %s is missing from the header: %s", column.Name, ListNames(header))
			if nearest := diag.Nearest(column.Name, header); nearest != "" {
				return nil, err.WithFix("did you mean [%s]?", strings.TrimSpace(nearest))
			}
			return nil, err.WithFix("name the column as the header does, in [brackets] if need be; if this row is a title, pass it with skipFirstNRows")
		case 1:
			indexes[c] = found[0]
		default:
			return nil, diag.DataErrorf(at, "column %s is ambiguous: it is both field %d and field %d of the header: %s", column.Name, found[0]+1, found[1]+1, ListNames(header)).
				WithFix("rename one in the file, or read by position, with skipFirstNRows in place of header: true")
		}
	}
	return indexes, nil
}

// HeaderKey is equal for names that differ only in letter case and padding.
func HeaderKey(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }

// ListNames shows names from a file in a message.
func ListNames(names []string) string {
	const most = 50
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, diag.Quote(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

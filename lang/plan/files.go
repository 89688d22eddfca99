package plan

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
)

// Path is a file's name, or a pattern for many. It is cleaned: relative to the
// data root, unescaped, and with / between folders.
type Path struct {
	At    diag.Span
	Text  string // as the script has it
	Parts []PathPart
}

// Pattern returns a regular expression for the files that an output may write at the path.
func (p Path) Pattern() string {
	var pattern strings.Builder
	for _, part := range p.Parts {
		if pattern.WriteString(regexp.QuoteMeta(strings.ToValidUTF8(part.Literal, "\uFFFD"))); part.IsPattern() {
			pattern.WriteString("[^/]*")
		}
	}
	return pattern.String()
}

// Columns returns the columns that the path names, each once.
func (p Path) Columns() (columns []*Column) {
	for _, part := range p.Parts {
		if part.Column != nil && !slices.Contains(columns, part.Column) {
			columns = append(columns, part.Column)
		}
	}
	return columns
}

// PathPart is literal text, {*} if Any, or else {Column} or {Column:Format}.
type PathPart struct {
	Literal string
	Any     bool
	Column  *Column
	Format  string // yyyy, MM, M, dd, d, HH, H, mm, m, ss or s
}

// IsPattern reports whether the part stands for other text than its own.
func (p PathPart) IsPattern() bool { return p.Any || p.Column != nil }

// FileProperty is what a file tells a virtual column.
type FileProperty uint8

// The sources of a virtual column.
const (
	FromPath FileProperty = iota // the text that a pattern matched
	FileURI
	FileLength
	FileCreated
	FileModified
	FromPartition // the value that a table's partition gives
)

// Virtual is a column that takes one value for each file.
type Virtual struct {
	Column *Column
	From   FileProperty
}

// File is one input file, as it was when the script was compiled.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	Changed  int64  // as in storage.Info
	Virtuals []any  // a value, as in Const, for each of the Extract's Virtuals
	Slice    *Slice // nil except in a stream
}

// RowFilter compares a field with constants of its type, none of them null or
// NaN. It is false of null. Equal is true of any of Values; NotEqual has none,
// and is true of all but null; the other comparisons have one.
type RowFilter struct {
	Column *Column
	Op     Op
	Values []any
}

// Extract reads files.
type Extract struct {
	Paths     []Path
	Extractor Format
	// Fields are the columns that the extractor reads, and Virtuals the others.
	Fields   []*Column
	Virtuals []Virtual
	// RejectsOf, if not nil, makes this the scan of the rows that the extractor
	// rejects when it reads these columns. Fields then describe such a row.
	RejectsOf []*Column
	// Columns are those of Fields and Virtuals that the plan uses.
	Columns []*Column
	// SortedBy are Fields by which each file is said to be sorted. The scan checks that.
	SortedBy []SortKey
	// FileFilters use only Virtuals. A file is skipped if one is false of it, but not if one throws.
	FileFilters []Expr
	// RowFilters are true of every row that the plan goes on to use. The extractor may skip the others.
	RowFilters []RowFilter
	// Stored, if not nil, makes this the scan of a table: the files are those of
	// Stored that FileFilters let through, and Paths only names the table.
	Stored []File
	// Files are the files to read, in order. The optimizer lists them.
	Files []File
	// Sampled says that a sample depends on how the files are cut. It is set when the plan is cut into stages.
	Sampled bool
}

// Schema implements Node.
func (n *Extract) Schema() []*Column { return n.Columns }

// Inputs implements Node.
func (n *Extract) Inputs() []*Node { return nil }

// Output writes rows to a file or, if Path has columns, to a file for each of
// their distinct values. Rows keep Input's order, so ORDER BY is a Sort there.
type Output struct {
	Input     Node
	Path      Path // {*} is already replaced
	Outputter Format
	// Columns are those of Input that go into the file, and Names their names there.
	Columns []*Column
	Names   []string
}

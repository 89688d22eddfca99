// Package text reads delimited text: Extractors.Csv, Tsv and Text.
//
// A file is cut into parts of one size, and a part's rows are those that end in
// it. Its thread reads it and marks the special bytes in bitmaps. It then waits
// for the unfinished row of the part before, applies the rules of the dialect to
// the bitmaps, and passes on its own unfinished row. Only that short step runs in
// turn, and it never guesses. Finding and converting the fields, a column at a
// time, is again the thread's own work.
package text

import (
	"context"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/delimited"
)

// Factories returns Extractors.Csv, Extractors.Tsv and Extractors.Text.
func Factories() []format.Factory[format.Extractor] {
	return delimited.Factories("Extractors", []types.Param{
		{Name: "skipFirstNRows", Type: types.Int},
		{Name: "silent", Type: types.Bool},
		{Name: "header", Type: types.Bool},
		{Name: "decimalSeparator", Type: types.Char},
		{Name: "dateTimeFormat", Type: types.String},
		{Name: "rejects", Type: types.String},
	}, newExtractor)
}

// sizes are in bytes. Tests shrink them.
type sizes struct {
	part     int // with its bitmaps and index, a part fits a core's cache
	headroom int // before a part, for the row that it finishes; whole blocks
	rowLimit int
}

type extractor struct {
	settings
	workspaces sync.Pool
}

type settings struct {
	delimited.Dialect
	sizes
	locale
	declared     []format.Column
	columns      []column
	skip         int
	silent       bool
	emptyIsNull  bool // an empty string without quotes
	laxUTF8      bool
	header       bool
	rejects      string // the path, or ""
	listsRejects bool   // it gives the bad rows in place of the good ones
}

func newExtractor(columns []format.Column, dialect delimited.Dialect, options format.Options) (format.Extractor, error) {
	locale, err := newLocale(options)
	if err != nil {
		return nil, err
	}
	e := &extractor{settings: settings{
		locale:      locale,
		declared:    columns,
		header:      format.Arg(options, "header", false),
		rejects:     format.Arg(options, "rejects", ""),
		Dialect:     dialect,
		sizes:       sizes{part: 256 << 10, headroom: 32 << 10, rowLimit: 256 << 20},
		skip:        int(format.Arg(options, "skipFirstNRows", int32(0))),
		silent:      format.Arg(options, "silent", false),
		emptyIsNull: dialect.Quoting && options.Flag("EmptyStringAsNullWhenQuoting"),
		laxUTF8:     options.Flag("USQLLaxUtf8Validation"),
	}}
	if e.silent && e.rejects != "" {
		return nil, diag.Errorf(diag.Span{}, "silent and rejects both say what to do with a bad row").WithFix("remove one of them")
	}
	if e.skip < 0 {
		return nil, diag.Errorf(diag.Span{}, "skipFirstNRows is %d", e.skip).WithFix("give 0 or more")
	}
	for _, c := range columns {
		e.columns = append(e.columns, column{c, locale.parserFor(c.Type, dialect.CharAsText)})
	}
	return e, nil
}

// Open reads a file's parts one after another.
func (e *extractor) Open(ctx context.Context, in *format.Input) (format.Reader, error) {
	return format.ReadParts(ctx, e, in)
}

// Package preview works out from the start of a file how a script can read it.
//
// The guesses stay here: an extractor does only what its arguments say. The
// rows that are shown come from that extractor, with the guessed arguments.
package preview

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/extractors/avro"
	"github.com/usql/usql/extractors/excel"
	"github.com/usql/usql/extractors/parquet"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/transcode"
	"github.com/usql/usql/runtime/ml"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// How much of a file the guesses rest on.
const (
	sampleBytes = 256 << 10
	sampleRows  = 1000 // of a sheet
)

// Options say what to show.
type Options struct {
	Extractors []format.Factory[format.Extractor]
	Rows       int
	Sheet      string // of a workbook; "" for the first
}

// Preview is a way to read a file, and its first rows.
type Preview struct {
	path      string
	extractor string
	args      []argument
	columns   []format.Column
	notes     []string
	rows      [][]*string // nil is null
	more      bool        // rows follow those
	// model is set, in place of the rest, for a model's file.
	model *ml.Model
}

// argument is a named argument of an extractor, as in format.Options.
type argument struct {
	name  string
	value any
}

func (p *Preview) pass(name string, value any) { p.args = append(p.args, argument{name, value}) }

func (p *Preview) note(message string, args ...any) {
	if note := fmt.Sprintf(message, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// source is a file that can be read from its start many times.
type source struct {
	storage.File
	path string
}

func (s source) read(use func(*format.Input) error) error {
	size := s.Info().Size
	in := &format.Input{Path: s.path, Stream: io.NewSectionReader(s, 0, size), At: s, Size: size, Warn: func(*diag.Diagnostic) {}}
	if unpacked, ok := storage.Decompress(s.path, in.Stream); ok {
		defer unpacked.Close()
		in.Stream, in.At = unpacked, nil
	}
	return use(in)
}

// head returns the first bytes of the file, and whether they are all.
func (s source) head(size int) (head []byte, whole bool, err error) {
	err = s.read(func(in *format.Input) error {
		head = make([]byte, size)
		n, err := transcode.Fill(in.Stream, head)
		if head, whole = head[:n], err == io.EOF; whole {
			return nil
		}
		return err
	})
	return head, whole, err
}

// Look previews a file of a data root. If its rows cannot be read as guessed,
// Look returns the guess along with the error.
func Look(ctx context.Context, root *storage.Root, path string, options Options) (*Preview, error) {
	file, err := root.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return look(ctx, source{file, path}, options)
}

func look(ctx context.Context, from source, options Options) (*Preview, error) {
	p := &Preview{path: from.path}
	if err := p.guess(ctx, from, options); err != nil {
		return nil, err
	}
	if p.model != nil {
		return p, nil
	}
	if p.dropUnnameable(); len(p.columns) == 0 {
		return nil, p.refuse("the file has no columns to show", "check that it is the file you mean")
	}
	return p, from.read(func(in *format.Input) error { return p.readRows(ctx, in, options) })
}

func (p *Preview) refuse(message, fix string) error {
	return diag.DataErrorf(diag.Place{File: p.path}, "%s", message).WithFix("%s", fix)
}

func (p *Preview) guess(ctx context.Context, from source, options Options) error {
	head, whole, err := from.head(sampleBytes)
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case err != nil:
		return err
	case ml.IsModel(head):
		return from.read(func(in *format.Input) (err error) {
			p.model, err = ml.Read(p.path, in.Stream)
			return err
		})
	case starts(avro.Magic):
		p.extractor = "Extractors.Avro"
		return from.read(func(in *format.Input) (err error) {
			p.columns, err = avro.Columns(in)
			return err
		})
	case starts("PAR1") && bytes.IndexByte(head, 0) >= 0:
		p.extractor = "Extractors.Parquet"
		return from.read(func(in *format.Input) (err error) {
			p.columns, err = parquet.Columns(ctx, in)
			return err
		})
	case starts(excel.Magic), starts(excel.OldMagic):
		return from.read(func(in *format.Input) error { return p.guessSheet(ctx, in, options.Sheet) })
	case starts("\x1f\x8b"), starts("\x28\xb5\x2f\xfd"), starts("BZh") && bytes.Index(head, []byte("1AY&SY")) == 4:
		return p.refuse("the file is compressed, but its name does not say so", "end the name in .gz, .zst or .bz2, as fits")
	}
	text, err := p.decode(head, whole)
	if err != nil {
		return err
	}
	switch first := strings.TrimSpace(text.text)[0]; {
	case (first == '{' || first == '[') && p.guessJSON(text):
	case (first == '{' || first == '[') && isJSON(text):
		return p.refuse("the JSON has no objects with keys, which rows are made of", "read it as text, and take it apart with JsonFunctions.JsonTuple")
	case first == '<' && p.guessXML(text):
	default:
		p.guessDelimited(text)
	}
	return nil
}

func (p *Preview) readRows(ctx context.Context, in *format.Input, options Options) error {
	given := format.Options{Args: map[string]any{}}
	for _, arg := range p.args {
		given.Args[arg.name] = arg.value
	}
	i := slices.IndexFunc(options.Extractors, func(factory format.Factory[format.Extractor]) bool { return factory.Name == p.extractor })
	return format.EachRow(ctx, options.Extractors[i], p.columns, given, in, func(columns []*vector.Vector, row int32) bool {
		if p.more = len(p.rows) == options.Rows; !p.more {
			p.rows = append(p.rows, spellRow(columns, row))
		}
		return !p.more
	})
}

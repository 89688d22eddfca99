// Package parquet reads Parquet files: columns by name, only those that the
// script uses, and a row group, or a piece of a large one, on each thread.
package parquet

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// Factories returns Extractors.Parquet.
func Factories() []format.Factory[format.Extractor] {
	return []format.Factory[format.Extractor]{{
		Name: "Extractors.Parquet",
		New: func(columns []format.Column, options format.Options) (format.Extractor, error) {
			return &extractor{columns: columns, memory: options.Memory}, nil
		},
	}}
}

type extractor struct {
	columns    []format.Column
	memory     format.Memory
	workspaces sync.Pool
}

func (e *extractor) Open(ctx context.Context, in *format.Input) (format.Reader, error) {
	f, err := e.open(ctx, in)
	if err != nil {
		return nil, err
	}
	return &reader{file: f, groups: f.groups, ownsFile: true}, nil
}

func (e *extractor) Split(ctx context.Context, in *format.Input) (format.Parts, error) {
	f, err := e.open(ctx, in)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// file is an open file, whose parts are its row groups.
type file struct {
	*extractor
	path     string
	at       io.ReaderAt
	size     int64
	unpacked *format.SpillFile // the copy of a file that was compressed whole
	shapes   []*shape          // one for each column; nil if unused
	sieves   []sieve
	// skipsRows says that a reader may jump within a row group: no column is an array or a map, and the file is near.
	skipsRows bool
	groups    []rowGroup // those that are wanted and not yet dealt
	passed    int64      // the parts that were skipped
}

func (e *extractor) open(ctx context.Context, in *format.Input) (*file, error) {
	f := &file{extractor: e, path: in.Path, at: in.At, size: in.Size}
	if err := f.prepare(ctx, in); err != nil {
		_ = f.Close() // it cannot fail
		return nil, f.blame("", err)
	}
	return f, nil
}

// describe returns the file's footer and its root field.
func (f *file) describe(ctx context.Context, in *format.Input) (*parquetfile.Footer, *parquetfile.Field, error) {
	if f.at == nil {
		if err := f.unpack(ctx, in.Stream); err != nil {
			return nil, nil, err
		}
	}
	footer, err := parquetfile.ReadFooter(f.at, f.size)
	if err != nil {
		return nil, nil, err
	}
	root, err := parquetfile.ReadSchema(footer)
	return footer, root, err
}

func (f *file) prepare(ctx context.Context, in *format.Input) error {
	footer, root, err := f.describe(ctx, in)
	if err != nil {
		return err
	}
	if err := f.bind(root, in); err != nil {
		return err
	}
	f.skipsRows = in.Expect == nil && !slices.ContainsFunc(f.shapes, func(s *shape) bool { return s != nil && s.leaf == nil })
	for _, p := range in.Predicates {
		if s := f.shapes[p.Column]; s != nil && s.leaf != nil {
			f.sieves = append(f.sieves, newSieve(p, f.columns[p.Column]))
		}
	}
	row := int64(1)
	for i := range footer.RowGroups {
		group := &footer.RowGroups[i]
		if err := checkRows(group); err != nil {
			return err
		}
		switch whole := (rowGroup{RowGroup: group, firstRow: row, rows: group.NumRows}); {
		case group.NumRows == 0 || !f.mayPass(footer, group):
		case in.Sampled:
			f.groups = append(f.groups, whole)
		default:
			f.groups = f.cut(f.groups, whole)
		}
		row += group.NumRows
	}
	if in.Expect != nil {
		for _, group := range f.groups {
			in.Expect(f.appendChunks(nil, group, f.shapes))
		}
	}
	return nil
}

// appendChunks adds the offset and length of each chunk that some columns need.
func (f *file) appendChunks(ranges [][2]int64, group rowGroup, shapes []*shape) [][2]int64 {
	for _, s := range shapes {
		switch {
		case s == nil:
		case s.leaf == nil:
			ranges = f.appendChunks(ranges, group, s.parts)
		case s.leaf.Leaf < len(group.Columns):
			chunk := &group.Columns[s.leaf.Leaf]
			ranges = append(ranges, [2]int64{parquetfile.ChunkStart(chunk, f.size), chunk.MetaData.TotalCompressedSize})
		}
	}
	return ranges
}

// checkRows keeps a damaged count of rows from being believed when no column is read.
func checkRows(group *parquetfile.RowGroup) error {
	if len(group.Columns) > 0 && group.Columns[0].CryptoMetadata.Value == nil && group.NumRows > group.Columns[0].MetaData.NumValues {
		return parquetfile.Corrupt("a row group claims more rows than its first column has values")
	}
	return nil
}

// unpack copies a stream to disk, since a Parquet file is read from its end.
func (f *file) unpack(ctx context.Context, stream io.Reader) (err error) {
	if f.unpacked, err = f.memory.NewSpillFile(); err != nil {
		return err
	}
	for buffer := make([]byte, 256<<10); ctx.Err() == nil; {
		n, readErr := stream.Read(buffer)
		if err := f.unpacked.Append(buffer[:n]); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			f.at, f.size = spilled{f.unpacked}, f.unpacked.Size()
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
	return ctx.Err()
}

type spilled struct{ *format.SpillFile }

func (s spilled) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.Read(p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *file) Close() error {
	if f.unpacked != nil {
		f.unpacked.Close()
	}
	return nil
}

// blame turns a fault in the file into a diagnostic, which starts with where.
func (f *file) blame(where string, err error) error {
	problem, _ := errors.AsType[*parquetfile.Problem](err)
	if misfit, ok := errors.AsType[*parquetfile.Misfit](err); ok {
		problem = &misfit.Problem
	}
	if problem == nil {
		return err
	}
	return f.errorf("%s%s", where, problem.Message).WithFix("%s", problem.Fix)
}

func (f *file) errorf(format string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: f.path}, format, args...)
}

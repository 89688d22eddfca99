package parquet

import (
	"context"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// rowGroup is some rows of a row group: all of them, unless it was cut.
type rowGroup struct {
	*parquetfile.RowGroup
	firstRow      int64 // in the file, counted from 1
	skipped, rows int64
}

// cut divides a large row group among threads. Each piece walks the headers
// of the pages before it, so there are not many.
func (f *file) cut(groups []rowGroup, g rowGroup) []rowGroup {
	const fewestRows, mostPieces = 192 << 10, 16
	pieces := min(g.rows/fewestRows, mostPieces)
	if pieces < 2 || !f.skipsRows || slices.ContainsFunc(f.shapes, func(s *shape) bool { return s != nil && !hasSmallPages(&g.Columns[s.leaf.Leaf].MetaData) }) {
		return append(groups, g)
	}
	for size := (g.rows + pieces - 1) / pieces; g.rows > 0; g.firstRow, g.skipped, g.rows = g.firstRow+size, g.skipped+size, g.rows-size {
		groups = append(groups, rowGroup{g.RowGroup, g.firstRow, g.skipped, min(size, g.rows)})
	}
	return groups
}

// hasSmallPages is false if every piece might have to unpack the same huge page, as DuckDB writes them.
func hasSmallPages(chunk *parquetfile.ChunkMetaData) bool {
	const small = 2 << 20
	pages := int64(0)
	for _, stats := range chunk.EncodingStats {
		if stats.PageType != pq.DictionaryPage {
			pages += int64(stats.Count)
		}
	}
	return chunk.TotalUncompressedSize/max(pages, 1) <= small
}

// Next gives a reader enough row groups to be worth a thread's turn.
func (f *file) Next(context.Context) (format.Reader, error) {
	if len(f.groups) == 0 {
		return nil, io.EOF
	}
	n := partLength(f.groups)
	r := &reader{file: f, groups: f.groups[:n]}
	f.groups = f.groups[n:]
	return r, nil
}

// partLength returns how many of some row groups make the next part.
func partLength(groups []rowGroup) int {
	const enough = 16 << 10
	n := 1
	for n < len(groups) && groups[n].firstRow-groups[0].firstRow < enough {
		n++
	}
	return n
}

// Count implements format.Seeker.
func (f *file) Count() (parts int64) {
	for groups := f.groups; len(groups) > 0; groups = groups[partLength(groups):] {
		parts++
	}
	return f.passed + parts
}

// Seek implements format.Seeker.
func (f *file) Seek(ctx context.Context, to format.Mark) error {
	_, err := f.Skip(ctx, to.Part)
	return err
}

// Guess implements format.Seeker. The footer leaves no doubt.
func (f *file) Guess(ctx context.Context, part int64) (format.Mark, error) { return f.Skip(ctx, part) }

// Skip implements format.Seeker.
func (f *file) Skip(_ context.Context, part int64) (format.Mark, error) {
	for ; f.passed < part && len(f.groups) > 0; f.passed++ {
		f.groups = f.groups[partLength(f.groups):]
	}
	return format.Mark{Part: part}, nil
}

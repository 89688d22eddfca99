package parquet

import (
	"cmp"
	"context"

	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// recode brings a staged leaf to its final form. It reads the side chunk or,
// if there is none, the main one, which then lost nothing.
func (w *writer) recode(ctx context.Context, g *group, i int, f form) error {
	e := w.newEncoder()
	defer w.encoders.Put(e)
	return w.encodeLeaf(ctx, e, g, i, f, g.decode(w.leaves[i], cmp.Or(g.sides[i], g.chunks[i])))
}

// decode returns the segments that a chunk was made from.
func (g *group) decode(l *leaf, c *chunk) source {
	field := &parquetfile.Field{
		SchemaElement: c.form.element(), Exact: c.form.side, Definition: int32(l.maxDefinition()), Repetition: int32(l.maxRepetition()),
	}
	meta := parquetfile.ChunkMetaData{Codec: c.meta.Codec, NumValues: c.meta.NumValues, TotalCompressedSize: c.meta.TotalCompressedSize}
	return func(add func(segment) error) error {
		var reader parquetfile.ChunkReader
		var s segment
		values, convert := vector.New(l.scalar), parquetfile.NewConverter(field, l.scalar, func() {})
		err := reader.Start(g.pages.join(c.pages), c.meta.TotalCompressedSize, &parquetfile.Chunk{MetaData: meta}, field, l.scalar, convert)
		for left := g.used.rows; err == nil && left > 0; left -= int64(s.rows) {
			if err = readSegment(&s, l, &reader, values, int(min(left, vector.MaxRows))); err == nil {
				err = add(s)
			}
		}
		return err
	}
}

func readSegment(s *segment, l *leaf, reader *parquetfile.ChunkReader, values *vector.Vector, most int) (err error) {
	s.reset()
	if s.rows, err = reader.Rows(most); err != nil {
		return err
	}
	if err := reader.Read(values, s.rows); err != nil {
		return err
	}
	s.repetitions, s.definitions = append(s.repetitions, reader.Repetitions...), append(s.definitions, reader.Definitions...)
	for l.optional && len(s.definitions) < s.rows {
		s.definitions = append(s.definitions, 1)
	}
	s.values = appendValues(s.values, values, vector.All(values.Len()))
	return nil
}

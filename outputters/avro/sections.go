package avro

import (
	"bytes"
	"encoding/json"
	"io"
	"math"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// SectionLimit is that of a block.
func (*outputter) SectionLimit() (rows, bytes int64) { return math.MaxInt64, blockSize }

func (o *outputter) NewGauge(path string) format.Gauge { return &gauge{writer: o.newWriter(path, nil)} }

// gauge has the fields of a writer that writes no rows.
type gauge struct {
	writer *writer
	rows   vector.Encoded
}

func (g *gauge) Measure(sizes []int64, batch *vector.Batch) ([]int64, error) {
	g.rows.Reset()
	g.rows.Encode(batch.Columns, batch.Rows)
	for row := range g.rows.Len() {
		sizes = append(sizes, int64(len(g.rows.Row(row))))
	}
	return sizes, g.writer.observe(batch)
}

// needs is what the values of a column, or its innermost elements, ask of the schema.
type needs struct {
	Scale, Whole           int
	Nanos, Beyond, Unzoned bool
}

func (f *field) innermost() *field {
	for f.element != nil {
		f = f.element
	}
	return f
}

func (f *field) meet(n needs) {
	f.scale, f.whole = max(f.scale, n.Scale), max(f.whole, n.Whole)
	f.nanos, f.beyond, f.unzoned = f.nanos || n.Nanos, f.beyond || n.Beyond, f.unzoned || n.Unzoned
}

func (g *gauge) needs() (all []needs) {
	for _, column := range g.writer.fields {
		f := column.innermost()
		all = append(all, needs{f.scale, f.wholeDigits(), f.nanos, f.beyond, f.unzoned})
	}
	return all
}

func (g *gauge) Needs() ([]byte, error) { return json.Marshal(g.needs()) }

func (g *gauge) Merge(encoded []byte) error {
	var all []needs
	if err := json.Unmarshal(encoded, &all); err != nil {
		return err
	}
	for c, n := range all {
		f := g.writer.fields[c].innermost()
		if f.meet(n); f.nanos && f.beyond {
			return g.writer.blame(c, errNoTimestamp)
		}
	}
	return nil
}

func (g *gauge) Outputter() format.Outputter {
	settled := *g.writer.outputter
	settled.foreseen = g.needs()
	return &settled
}

func (g *gauge) NewJoiner() format.Joiner { return &joiner{writer: g.writer} }

// joiner keeps the header of only the first file. All have the same, and so the same sync marker.
type joiner struct {
	writer *writer
	header bytes.Buffer
}

func (j *joiner) Add(_ io.ReaderAt, size int64) (from, to int64, err error) {
	from, j.writer.to = int64(j.header.Len()), &j.header
	return from, size, j.writer.writeHeader()
}

func (*joiner) End() ([]byte, error) { return nil, nil }

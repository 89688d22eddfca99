package parquet

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// SectionLimit is that of a row group.
func (o *outputter) SectionLimit() (rows, bytes int64) { return o.group.rows, o.group.bytes }

func (o *outputter) NewGauge(string) format.Gauge { return &gauge{o, make([]needs, len(o.leaves))} }

type gauge struct {
	of    *outputter
	needs []needs
}

func (g *gauge) Measure(sizes []int64, batch *vector.Batch) ([]int64, error) {
	prepared, err := g.of.Prepare(batch)
	if err != nil {
		return nil, err
	}
	b, first := prepared.(*block), len(sizes)
	defer g.of.blocks.Put(b)
	sizes = append(sizes, make([]int64, b.rows())...)
	for i, l := range g.of.leaves {
		l.addSizes(sizes[first:], &b.segments[i])
	}
	return sizes, g.of.mergeNeeds(g.needs, b.needs)
}

// addSizes adds to each row what it has of a segment's size.
func (l *leaf) addSizes(sizes []int64, s *segment) {
	width, present, row, values := l.width(), l.maxDefinition(), -1, s.values
	for entry := range s.entries() {
		if len(s.repetitions) == 0 || s.repetitions[entry] == 0 {
			row++
		}
		if present > 0 {
			if sizes[row]++; s.definitions[entry] != present {
				continue
			}
		}
		size := width
		if width == 0 {
			size = 4 + int(binary.LittleEndian.Uint32(values))
		}
		sizes[row], values = sizes[row]+int64(size), values[size:]
	}
}

// sentNeeds is needs, for another process.
type sentNeeds struct {
	Scales            uint32
	Fraction, Whole   int
	Kinds             uint8
	Fine, Far, Halves bool
}

func (g *gauge) Needs() ([]byte, error) {
	sent := make([]sentNeeds, len(g.needs))
	for i, n := range g.needs {
		sent[i] = sentNeeds{n.scales, n.fraction, n.whole, n.kinds, n.fine, n.far, n.halves}
	}
	return json.Marshal(sent)
}

func (g *gauge) Merge(encoded []byte) error {
	var sent []sentNeeds
	if err := json.Unmarshal(encoded, &sent); err != nil {
		return err
	}
	more := make([]needs, len(sent))
	for i, n := range sent {
		more[i] = needs{n.Scales, n.Fraction, n.Whole, n.Kinds, n.Fine, n.Far, n.Halves}
	}
	return g.of.mergeNeeds(g.needs, more)
}

func (g *gauge) Outputter() format.Outputter {
	o := g.of
	return &outputter{columns: o.columns, leaves: o.leaves, group: o.group, exact: o.exact, memory: o.memory, foreseen: slices.Clone(g.needs)}
}

func (g *gauge) NewJoiner() format.Joiner { return &joiner{} }

// joiner keeps the row groups of each file, and describes them all in the footer of the first.
type joiner struct {
	footer *pq.FileMetaData
	size   int64 // of what it has kept
}

func (j *joiner) Add(file io.ReaderAt, size int64) (from, to int64, err error) {
	footer, to, err := readFooter(file, size)
	if err != nil || j.footer == nil {
		j.footer, j.size = footer, to
		return 0, to, err
	}
	from = int64(len(parquetfile.Magic))
	shift := j.size - from
	for _, group := range footer.RowGroups {
		group.FileOffset, group.Ordinal = group.FileOffset+shift, int16(min(len(j.footer.RowGroups), math.MaxInt16))
		for i := range group.Columns {
			meta := &group.Columns[i].MetaData
			if meta.DataPageOffset += shift; meta.DictionaryPageOffset > 0 {
				meta.DictionaryPageOffset += shift
			}
		}
		j.footer.RowGroups = append(j.footer.RowGroups, group)
		if err := checkGroups(len(j.footer.RowGroups), len(group.Columns)); err != nil {
			return 0, 0, err
		}
	}
	j.footer.NumRows, j.size = j.footer.NumRows+footer.NumRows, to+shift
	return from, to, nil
}

func (j *joiner) End() ([]byte, error) { return ending(j.footer) }

// readFooter reads that of a file of ours, and says where it starts.
func readFooter(file io.ReaderAt, size int64) (footer *pq.FileMetaData, start int64, err error) {
	var length [4]byte
	end := size - int64(len(length)+len(parquetfile.Magic))
	if _, err := file.ReadAt(length[:], end); err != nil {
		return nil, 0, err
	}
	encoded := make([]byte, min(end, int64(binary.LittleEndian.Uint32(length[:]))))
	start, footer = end-int64(len(encoded)), &pq.FileMetaData{}
	if _, err := file.ReadAt(encoded, start); err != nil {
		return nil, 0, err
	}
	return footer, start, thrift.Unmarshal(new(thrift.CompactProtocol), encoded, footer)
}

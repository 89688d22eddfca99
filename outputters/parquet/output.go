package parquet

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/format/parquetfile"
)

// output lays row groups end to end, and then the footer.
type output struct {
	mutex  sync.Mutex
	to     *bufio.Writer // it keeps its first error, and returns it from then on
	offset int64
	footer pq.FileMetaData
	early  map[int]*group
	buffer []byte
}

func newOutput(to io.Writer) *output {
	out := &output{to: bufio.NewWriterSize(to, 64<<10), offset: int64(len(parquetfile.Magic)), early: map[int]*group{}}
	out.footer = pq.FileMetaData{Version: 1, CreatedBy: "usql", RowGroups: []pq.RowGroup{}}
	_, _ = out.to.WriteString(parquetfile.Magic)
	return out
}

// offer writes a group once those before it are written, and then frees its pages. It is safe for many threads.
func (o *output) offer(number int, g *group) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for o.early[number] = g; ; {
		next := len(o.footer.RowGroups)
		if g = o.early[next]; g == nil {
			return nil
		}
		delete(o.early, next)
		if err := o.write(g); err != nil {
			return err
		}
		g.pages.release()
	}
}

func (o *output) write(g *group) error {
	described := pq.RowGroup{NumRows: g.used.rows, FileOffset: o.offset, Ordinal: int16(min(len(o.footer.RowGroups), math.MaxInt16))}
	for _, c := range slices.Concat(g.chunks, g.sides) {
		if c == nil {
			continue
		}
		for _, page := range c.pages {
			bytes, err := g.pages.load(page, &o.buffer)
			if err != nil {
				return err
			}
			if _, err := o.to.Write(bytes); err != nil {
				return err
			}
		}
		described.Columns = append(described.Columns, pq.ColumnChunk{MetaData: c.placed(o.offset)})
		described.TotalByteSize += c.meta.TotalUncompressedSize
		o.offset += c.meta.TotalCompressedSize
	}
	g.chunks, g.sides = nil, nil
	described.TotalCompressedSize = o.offset - described.FileOffset
	o.footer.RowGroups, o.footer.NumRows = append(o.footer.RowGroups, described), o.footer.NumRows+described.NumRows
	return nil
}

// placed describes a chunk that starts at an offset.
func (c *chunk) placed(offset int64) pq.ColumnMetaData {
	meta := c.meta
	if meta.DataPageOffset > 0 {
		meta.DictionaryPageOffset = offset
	}
	meta.DataPageOffset += offset
	return meta
}

func (o *output) end(s *schema, exact bool) error {
	o.footer.Schema = s.elements
	for i, path := range s.paths {
		o.footer.ColumnOrders = append(o.footer.ColumnOrders, pq.ColumnOrder{Value: &pq.TypeDefinedOrder{}})
		for _, group := range o.footer.RowGroups {
			group.Columns[i].MetaData.PathInSchema = path
		}
	}
	if exact {
		o.footer.KeyValueMetadata = []pq.KeyValue{{Key: parquetfile.ExactKey + s.padding, Value: "1"}}
	}
	end, err := ending(&o.footer)
	if err != nil {
		return err
	}
	_, _ = o.to.Write(end)
	return o.to.Flush()
}

// ending returns what follows a file's row groups.
func ending(footer *pq.FileMetaData) ([]byte, error) {
	encoded, err := parquetfile.Marshal(footer)
	return append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), parquetfile.Magic...), err
}

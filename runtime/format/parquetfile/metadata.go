package parquetfile

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"
)

// Footer is the part of a file's metadata that reading needs. The library's own
// structure is several times as large, and refuses a key that has no value.
type Footer struct {
	Schema       thrift.Slice[pq.SchemaElement] `thrift:"2,required"`
	RowGroups    thrift.Slice[RowGroup]         `thrift:"4,required"`
	Keys         thrift.Slice[Key]              `thrift:"5,optional"`
	ColumnOrders thrift.Slice[ColumnOrder]      `thrift:"7,optional"`
}

// ColumnOrder says how a leaf's statistics were compared. With neither field, it is a way that we do not know.
type ColumnOrder struct {
	ByType *struct{} `thrift:"1,optional"`
	// Total differs from ByType only for NaN and the signs of zero.
	Total *struct{} `thrift:"2,optional"`
}

// Key names something that the writer recorded.
type Key struct {
	Name string `thrift:"1,required"`
}

// RowGroup has a chunk for each leaf of the schema.
type RowGroup struct {
	Columns thrift.Slice[Chunk] `thrift:"1,required"`
	NumRows int64               `thrift:"3,required"`
}

// Chunk describes one leaf of a row group.
type Chunk struct {
	FilePath       string                  `thrift:"1,optional"`
	MetaData       ChunkMetaData           `thrift:"3,optional"`
	CryptoMetadata pq.ColumnCryptoMetaData `thrift:"8,optional"`
}

// ChunkMetaData says where a chunk's pages are, and what they hold.
type ChunkMetaData struct {
	Codec                 pq.CompressionCodec                `thrift:"4,required"`
	NumValues             int64                              `thrift:"5,required"`
	TotalUncompressedSize int64                              `thrift:"6,optional"`
	TotalCompressedSize   int64                              `thrift:"7,required"`
	DataPageOffset        int64                              `thrift:"9,required"`
	DictionaryPageOffset  int64                              `thrift:"11,optional"`
	Statistics            pq.Statistics                      `thrift:"12,optional"`
	EncodingStats         thrift.Slice[pq.PageEncodingStats] `thrift:"13,optional"`
}

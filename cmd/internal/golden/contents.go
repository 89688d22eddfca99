package golden

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/usql/usql/extractors/avro"
	"github.com/usql/usql/extractors/excel"
	"github.com/usql/usql/extractors/parquet"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/parquetfile"
	"github.com/usql/usql/runtime/vector"
)

// sameContents reports whether two workbooks, Avro files or Parquet files differ at most in how they are packed.
func sameContents(ctx context.Context, want, got []byte) bool {
	for magic, describe := range map[string]func(context.Context, io.Writer, []byte) error{
		excel.Magic: describeWorkbook, avro.Magic: describeAvro, parquet.Magic: describeParquet,
	} {
		if bytes.HasPrefix(want, []byte(magic)) {
			var a, b bytes.Buffer
			return describe(ctx, &a, want) == nil && describe(ctx, &b, got) == nil && bytes.Equal(a.Bytes(), b.Bytes())
		}
	}
	return false
}

func describeWorkbook(_ context.Context, to io.Writer, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		fmt.Fprintln(to, file.Name, file.UncompressedSize64)
		part, err := file.Open()
		if err == nil {
			_, err = io.Copy(to, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func describeAvro(ctx context.Context, to io.Writer, data []byte) error {
	columns, err := avro.Columns(inputOf(data))
	if err != nil {
		return err
	}
	const markerSize = 16 // it ends the header, which has the schema and the codec, and each block
	header, _, _ := bytes.Cut(data, data[len(data)-markerSize:])
	fmt.Fprintf(to, "%q\n", header)
	return describeRows(ctx, to, data, avro.Factories()[0], columns)
}

func describeParquet(ctx context.Context, to io.Writer, data []byte) error {
	footer, err := parquetfile.ReadFooter(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			chunk.TotalCompressedSize, chunk.DataPageOffset, chunk.DictionaryPageOffset = 0, 0, 0
		}
	}
	if err := json.NewEncoder(to).Encode(footer); err != nil {
		return err
	}
	columns, err := parquet.Columns(ctx, inputOf(data))
	if err != nil {
		return err
	}
	return describeRows(ctx, to, data, parquet.Factories()[0], columns)
}

func inputOf(data []byte) *format.Input {
	return &format.Input{Stream: bytes.NewReader(data), At: bytes.NewReader(data), Size: int64(len(data)), Warn: func(*diag.Diagnostic) {}}
}

func describeRows(ctx context.Context, to io.Writer, data []byte, factory format.Factory[format.Extractor], columns []format.Column) error {
	return format.EachRow(ctx, factory, columns, format.Options{}, inputOf(data), func(columns []*vector.Vector, row int32) bool {
		for _, column := range columns {
			describeValue(to, column.Get(row))
		}
		return true
	})
}

func describeValue(to io.Writer, x any) {
	switch x := x.(type) {
	case []any:
		fmt.Fprintln(to, len(x))
		for _, item := range x {
			describeValue(to, item)
		}
	case value.DateTime:
		fmt.Fprintf(to, "%s\n", x.AppendRoundTrip(nil))
	default:
		fmt.Fprintf(to, "%T %q\n", x, fmt.Sprint(x))
	}
}

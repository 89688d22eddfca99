package avro_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	"github.com/usql/usql/extractors/avro"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/formattest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func appendSized(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

// container makes a file of one block.
func container(schema, codec string, count int64, block []byte) []byte {
	const marker = "0123456789abcdef"
	file := binary.AppendVarint([]byte(avro.Magic), 2)
	for _, text := range []string{"avro.schema", schema, "avro.codec", codec} {
		file = appendSized(file, text)
	}
	file = binary.AppendVarint(append(append(file, 0), marker...), count)
	return append(appendSized(file, string(block)), marker...)
}

// schemaOf finds the schema in a file's header.
func schemaOf(file []byte) string {
	_, rest, _ := bytes.Cut(file, []byte("avro.schema"))
	length, n := binary.Varint(rest)
	return string(rest[n:][:length])
}

// readEveryWay reads a file with its own types, a byte at a time too, and as text.
func readEveryWay(t *testing.T, file []byte) {
	formattest.Frugal(t, 64<<20+2000*uint64(len(file)), func() {
		columns, err := avro.Columns(formattest.Input("a.avro", file, 0))
		if err != nil {
			return
		}
		extractor := must(avro.Factories()[0].New(columns, format.Options{}))
		slow := formattest.Input("a.avro", file, len(columns))
		slow.Stream = iotest.OneByteReader(slow.Stream)
		rows, whole := formattest.Scan(t, extractor, formattest.Input("a.avro", file, len(columns)))
		if again, same := formattest.Scan(t, extractor, slow); same != whole || again.Len() != rows.Len() {
			t.Errorf("%d rows, but %d a byte at a time", rows.Len(), again.Len())
		}
		for i := range columns {
			columns[i].Type = types.String
		}
		formattest.Scan(t, must(avro.Factories()[0].New(columns, format.Options{})), formattest.Input("a.avro", file, len(columns)))
	})
}

// FuzzContainer takes a whole file or, so that changes to a schema get past its length, a schema and a block.
func FuzzContainer(f *testing.F) {
	for _, path := range must(filepath.Glob("../../testdata/cases/formats/avro-*/*/*.avro")) {
		file := must(os.ReadFile(path))
		f.Add("", file)
		f.Add(schemaOf(file), make([]byte, 40))
	}
	f.Add(`{"type":"record","name":"a.L","fields":[{"name":"n","type":["null","L"]},{"name":"m","type":{"type":"map","values":"a.L"}}]}`, []byte{2, 0, 0, 0})
	f.Fuzz(func(t *testing.T, schema string, file []byte) {
		if schema != "" {
			file = container(schema, "null", 1, file)
		}
		readEveryWay(t, file)
	})
}

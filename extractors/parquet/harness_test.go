package parquet_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/extractors/parquet"
	outputter "github.com/usql/usql/outputters/parquet"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func batchOf(columns []format.Column, rows [][]any) *vector.Batch {
	batch := &vector.Batch{}
	for i, column := range columns {
		v := vector.New(column.Type)
		for _, row := range rows {
			v.Set(int32(v.Grow(1)), row[i])
		}
		batch.Columns = append(batch.Columns, v)
	}
	batch.SelectAll(len(rows))
	return batch
}

func write(columns []format.Column, rows [][]any, args map[string]any) []byte {
	var file bytes.Buffer
	o := must(outputter.Factories()[0].New(columns, format.Options{Args: args}))
	w := must(o.Create(context.Background(), "a.parquet", &file))
	for some := range slices.Chunk(rows, 300) {
		check(w.Write(context.Background(), batchOf(columns, some)))
	}
	check(w.Close())
	return file.Bytes()
}

func input(file []byte, columns int) *format.Input {
	return formattest.Input("a.parquet", file, columns)
}

func scan(columns []format.Column, in *format.Input, use func(*vector.Batch)) error {
	reader, err := must(parquet.Factories()[0].New(columns, format.Options{})).Open(context.Background(), in)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		batch, err := reader.Next(context.Background())
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		use(batch)
	}
}

func read(columns []format.Column, file []byte) (rows [][]any, err error) {
	err = scan(columns, input(file, len(columns)), func(batch *vector.Batch) {
		for _, row := range batch.Rows {
			var values []any
			for _, column := range batch.Columns {
				values = append(values, column.Get(row))
			}
			rows = append(rows, values)
		}
	})
	return rows, err
}

// lake is a data root.
type lake string

func newLake(t testing.TB) lake { return lake(t.TempDir()) }

func (l lake) get(name string) []byte { return must(os.ReadFile(filepath.Join(string(l), name))) }

func (l lake) put(name string, file []byte) {
	check(os.WriteFile(filepath.Join(string(l), name), file, 0o644))
}

// extract returns a statement that makes @rows all the columns of a file.
func (l lake) extract(name string) string {
	var declared []string
	for _, column := range must(parquet.Columns(context.Background(), input(l.get(name), 0))) {
		declared = append(declared, fmt.Sprintf("[%s] %s", column.Name, column.Type))
	}
	return fmt.Sprintf("@rows = EXTRACT %s FROM \"/%s\" USING Extractors.Parquet();\n", strings.Join(declared, ", "), name)
}

func (l lake) run(script string, options engine.Options) *engine.Result {
	ctx := context.Background()
	root := must(storage.Open(ctx, string(l)))
	defer root.Close()
	options.Extractors, options.Outputters = parquet.Factories(), outputter.Factories()
	return must(must(engine.Compile(ctx, root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(ctx))
}

package csharptest

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// table is the input of expressions. As an extractor it gives its rows, whatever the file.
type table struct {
	columns []format.Column
	rows    [][]any
}

func (t table) Open(context.Context, *format.Input) (format.Reader, error) {
	return &tableReader{table: t}, nil
}

type tableReader struct {
	table
	done bool
}

func (r *tableReader) Next(context.Context) (*vector.Batch, error) {
	if r.done || len(r.rows) == 0 {
		return nil, io.EOF
	}
	r.done = true
	return r.batch(), nil
}

func (t table) batch() *vector.Batch {
	batch := &vector.Batch{}
	for i, column := range t.columns {
		v := vector.New(column.Type)
		v.Reset(len(t.rows))
		for j, row := range t.rows {
			v.Set(int32(j), row[i])
		}
		batch.Columns = append(batch.Columns, v)
	}
	batch.SelectAll(len(t.rows))
	return batch
}

func (*tableReader) Close() error { return nil }

// results is an outputter that keeps its one column, each value after its type.
type results struct {
	of       *types.Type
	values   []string
	discards bool
}

func (r *results) Create(context.Context, string, io.Writer) (format.Writer, error) { return r, nil }

func (r *results) Write(_ context.Context, batch *vector.Batch) error {
	if r.discards {
		return nil
	}
	for _, row := range batch.Rows {
		r.values = append(r.values, r.of.String()+" "+show(r.of, batch.Columns[0].Get(row)))
	}
	return nil
}

func (*results) Close() error { return nil }

// show writes a value as testdata/oracle.cs does.
func show(t *types.Type, v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return quote(v)
	case float32:
		return show(types.Double, float64(v))
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		return fmt.Sprint(v + 0) // the zeros are equal by value
	case value.DateTime:
		return fmt.Sprint(v.Ticks(), "/", uint64(v>>62))
	case value.Guid:
		return fmt.Sprintf("%x", v[:])
	case []byte:
		return fmt.Sprintf("0x%x", v)
	}
	return fmt.Sprint(v)
}

// quote writes a C# string literal in ASCII.
func quote(s string) string {
	var text strings.Builder
	for _, unit := range wtf8.Units(s) {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			fmt.Fprintf(&text, `\u%04x`, unit)
		} else {
			text.WriteByte(byte(unit))
		}
	}
	return `"` + text.String() + `"`
}

// runner runs expressions as whole jobs.
type runner struct {
	ctx  context.Context
	root *storage.Root
}

func newRunner(t testing.TB) runner {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "in"), []byte("rows"), 0o600); err != nil {
		t.Fatal(err)
	}
	root, err := storage.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return runner{t.Context(), root}
}

// compile makes a job that selects an expression, which is on line 2 of its script.
func (r runner) compile(code string, input table, out *results) (*engine.Job, error) {
	return r.compileFrom(code, input.columns, input, out)
}

func (r runner) compileFrom(code string, columns []format.Column, input format.Extractor, out *results) (*engine.Job, error) {
	schema := make([]string, len(columns))
	for i, column := range columns {
		schema[i] = column.Name + " " + column.Type.String()
	}
	script := fmt.Sprintf(`USING System.IO; USING System.Net; USING System.Security.Cryptography; USING Rx = System.Text.RegularExpressions; USING Text = System.String; @in = EXTRACT %s FROM "/in" USING Test.Table(); @out = SELECT
%s
AS result FROM @in; OUTPUT @out TO "/out" USING Test.Results();`, strings.Join(schema, ", "), code)
	return engine.Compile(r.ctx, r.root, engine.Script{Name: "test.usql", Text: []byte(script)}, engine.Options{
		Threads: 1, MemoryLimit: 1 << 30,
		Extractors: []format.Factory[format.Extractor]{{Name: "Test.Table",
			New: func([]format.Column, format.Options) (format.Extractor, error) { return input, nil }}},
		Outputters: []format.Factory[format.Outputter]{{Name: "Test.Results",
			New: func(columns []format.Column, _ format.Options) (format.Outputter, error) {
				out.of = columns[0].Type
				return out, nil
			}}},
	})
}

// run gives an expression's type and value on each row.
func (r runner) run(code string, input table) ([]string, error) {
	var out results
	job, err := r.compile(code, input, &out)
	if err == nil {
		_, err = job.Run(r.ctx)
	}
	return out.values, err
}

// exceptions names the exception that an expression throws on each row.
func (r runner) exceptions(code string, input table) ([]string, error) {
	names, err := r.run(`((Func<string>)(() => { try { var kept = `+code+
		`; return "none: " + kept; } catch (Exception caught) { return caught.GetType().Name; } }))()`, input)
	for i, name := range names {
		names[i] = thrown + strings.Trim(strings.TrimPrefix(name, "string "), `"`)
	}
	return names, err
}

// thrown starts the result of a row that fails.
const thrown = "throws "

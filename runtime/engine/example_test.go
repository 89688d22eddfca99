package engine_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// words is an extractor that gives a row for each word of a file.
type words struct{}

func newWords(columns []format.Column, _ format.Options) (format.Extractor, error) {
	if len(columns) != 1 || columns[0].Type != types.String {
		return nil, diag.Errorf(diag.Span{}, "Demo.Words gives one column").WithFix("extract one string")
	}
	return words{}, nil
}

func (words) Open(_ context.Context, in *format.Input) (format.Reader, error) {
	scanner := bufio.NewScanner(in.Stream)
	scanner.Split(bufio.ScanWords)
	return &wordReader{scanner, vector.NewBatch([]*types.Type{types.String})}, nil
}

type wordReader struct {
	scanner *bufio.Scanner
	batch   *vector.Batch // reused, since a batch is valid only until the next
}

func (r *wordReader) Next(context.Context) (*vector.Batch, error) {
	r.batch.Reset(0)
	column := r.batch.Columns[0]
	for column.Len() < vector.MaxRows && r.scanner.Scan() {
		column.SetStr(int32(column.Grow(1)), r.scanner.Text())
	}
	if err := r.scanner.Err(); err != nil {
		return nil, err
	}
	if column.Len() == 0 {
		return nil, io.EOF
	}
	r.batch.SelectAll(column.Len())
	return r.batch, nil
}

func (*wordReader) Close() error { return nil }

// chart is an outputter that draws a bar for each row.
type chart struct {
	mark string
	to   io.Writer
}

func newChart(columns []format.Column, options format.Options) (format.Outputter, error) {
	if len(columns) != 2 || columns[0].Type != types.String || columns[1].Type != types.Int {
		return nil, diag.Errorf(diag.Span{}, "Demo.Chart draws a label and a length").WithFix("output a string and an int")
	}
	return chart{mark: format.Arg(options, "mark", "#")}, nil
}

func (c chart) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return chart{c.mark, to}, nil
}

func (c chart) Write(_ context.Context, batch *vector.Batch) error {
	labels, lengths := batch.Columns[0], vector.Values[int32](batch.Columns[1])
	var text []byte
	for _, row := range batch.Rows {
		if !labels.IsNull(row) {
			text = fmt.Appendf(text, "%-4s%s\n", labels.Str(row), strings.Repeat(c.mark, max(0, int(lengths[row]))))
		}
	}
	_, err := c.to.Write(text)
	return err
}

func (chart) Close() error { return nil }

var demo = engine.Options{
	Extractors: []format.Factory[format.Extractor]{{Name: "Demo.Words", New: newWords}},
	Outputters: []format.Factory[format.Outputter]{
		{Name: "Demo.Chart", Params: []types.Param{{Name: "mark", Type: types.String}}, New: newChart},
	},
}

const countWords = `
@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();
@counts = SELECT word.ToLower() AS word, (int)COUNT(*) AS n FROM @words GROUP BY word.ToLower();
OUTPUT @counts TO "/chart.txt" ORDER BY n DESC, word USING new Demo.Chart(mark: "*");`

// A script that uses an extractor and an outputter written in Go.
func Example() {
	ctx := context.Background()
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte("To be or not to be"), 0o666))

	root := must(storage.Open(ctx, folder))
	defer root.Close()
	job := must(engine.Compile(ctx, root, engine.Script{Name: "count.usql", Text: []byte(countWords)}, demo))
	result := must(job.Run(ctx))

	fmt.Println(result.Read.Rows, "words")
	fmt.Printf("%s", must(os.ReadFile(filepath.Join(folder, result.Outputs[0].Path))))
	// Output:
	// 6 words
	// be  **
	// to  **
	// not *
	// or  *
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

package text

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

type args = map[string]any

var scalars = []*types.Type{
	types.Bool, types.SByte, types.Byte, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong,
	types.Float, types.Double, types.Decimal, types.Char, types.DateTime, types.Guid, types.String, types.Bytes,
}

// schema reads types such as "int string?", and names the columns a, b and so on.
func schema(names string) (columns []format.Column) {
	for i, name := range strings.Fields(names) {
		t := scalars[slices.IndexFunc(scalars, func(t *types.Type) bool { return t.String() == strings.TrimSuffix(name, "?") })]
		if strings.HasSuffix(name, "?") {
			t = t.OrNull()
		}
		columns = append(columns, format.Column{Name: string(rune('a' + i)), Type: t})
	}
	return columns
}

func textExtractor(t testing.TB, columns []format.Column, options format.Options) *extractor {
	t.Helper()
	e, err := Factories()[2].New(columns, options)
	if err != nil {
		t.Fatal(err)
	}
	return e.(*extractor)
}

// shrunk returns an extractor like e whose parts have the given size.
func shrunk(e *extractor, part int) *extractor {
	small := &extractor{settings: e.settings}
	small.part, small.headroom = part, 2*block
	return small
}

// outcome is all that reading a file gives.
type outcome struct {
	rows     [][]any
	lines    []int64
	warnings []string
	err      error
}

func (o *outcome) take(t testing.TB, r format.Reader) {
	for {
		batch, err := r.Next(context.Background())
		if err != nil {
			if err != io.EOF {
				o.err = err
			}
			return
		}
		for _, i := range batch.Rows {
			if o.rows = append(o.rows, rowOf(t, batch, i)); batch.Origin != nil {
				o.lines = append(o.lines, batch.Origin.Locate(i).Line)
			}
		}
	}
}

func rowOf(t testing.TB, batch *vector.Batch, i int32) (row []any) {
	for _, v := range batch.Columns {
		if v == nil {
			continue
		}
		x := v.Get(i)
		if s, ok := x.(string); ok && v.ASCII && strings.ContainsFunc(s, func(r rune) bool { return r > 127 }) {
			t.Errorf("%q is marked as ASCII", s)
		}
		row = append(row, x)
	}
	return row
}

func (o *outcome) input(data []byte, stream bool) *format.Input {
	in := &format.Input{
		Path: "in.csv", Stream: iotest.DataErrReader(bytes.NewReader(data)),
		Warn: func(d *diag.Diagnostic) { o.warnings = append(o.warnings, d.Error()) },
	}
	if !stream {
		in.At, in.Size = bytes.NewReader(data), int64(len(data))
	}
	return in
}

func read(t testing.TB, e *extractor, data []byte, stream bool, used ...bool) (o outcome) {
	in := o.input(data, stream)
	in.Used = used
	r, err := e.Open(context.Background(), in)
	if err != nil {
		t.Fatal(err)
	}
	o.take(t, r)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	return o
}

// readInParallel reads as the engine does, on four threads.
func readInParallel(t testing.TB, e *extractor, data []byte, stream bool) (o outcome) {
	parts, err := e.Split(context.Background(), o.input(data, stream))
	if err != nil {
		t.Fatal(err)
	}
	var turn sync.Mutex
	var threads sync.WaitGroup
	var outcomes []*outcome
	for range 4 {
		threads.Go(func() {
			for {
				turn.Lock()
				r, err := parts.Next(context.Background())
				own := &outcome{}
				outcomes = append(outcomes, own)
				turn.Unlock()
				if err != nil {
					return
				}
				own.take(t, r)
				r.Close()
			}
		})
	}
	threads.Wait()
	parts.Close()
	for _, own := range outcomes {
		if o.err == nil {
			o.rows, o.lines, o.err = append(o.rows, own.rows...), append(o.lines, own.lines...), own.err
		}
	}
	return o
}

// show writes rows as a|b;c|d, with strings in single quotes.
func show(rows [][]any) string {
	var lines []string
	for _, row := range rows {
		var fields []string
		for _, x := range row {
			switch x := x.(type) {
			case nil:
				fields = append(fields, "null")
			case string:
				fields = append(fields, "'"+x+"'")
			default:
				fields = append(fields, fmt.Sprint(x))
			}
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	return strings.Join(lines, ";")
}

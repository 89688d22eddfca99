package operator_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// probe is an operator of every kind, which reports what it is given.
type probe struct {
	*operator.Call
	numbered int32
}

func probes[T any](name string, userCode bool) operator.Factory[T] {
	return operator.Factory[T]{
		Name: name, UserCode: userCode,
		Params: []types.Param{{Name: "how", Type: types.String}},
		Check: func(_ context.Context, call *operator.Call) error {
			switch format.Arg(call.Options, "how", "") {
			case "refuse":
				return diag.Errorf(diag.Span{}, "the probe refuses this call")
			case "blind":
				clear(call.Used)
			}
			return nil
		},
		New: func(_ context.Context, call *operator.Call) (T, error) { return any(&probe{Call: call}).(T), nil },
	}
}

func withProbes(options engine.Options) engine.Options {
	options.Processors = append(options.Processors, probes[operator.Processor]("Test.Probe", false), probes[operator.Processor]("Test.Foreign", true))
	options.Appliers = append(options.Appliers, probes[operator.Applier]("Test.Probe", false))
	options.Reducers = append(options.Reducers, probes[operator.Reducer]("Test.Probe", false))
	options.Combiners = append(options.Combiners, probes[operator.Combiner]("Test.Probe", false))
	options.Functions = append(options.Functions,
		operator.Func1("Test.Text.Number", strconv.ParseBool),
		operator.Func1("Test.Text.Twice", func(s string) (string, error) { return s + s, nil }),
		operator.Func1("Test.Text.Twice", func(n int64) (int64, error) { return 2 * n, nil }),
		operator.Func3("Range.Has", func(x, low, high float64) (bool, error) { return low <= x && x <= high, nil }),
		operator.Func2("System.Math.Hypot2", func(x, y int32) (int32, error) { return x*x + y*y, nil }),
	)
	return options
}

func (p *probe) how() string { return format.Arg(p.Options, "how", "") }

func (p *probe) Restart(context.Context) error {
	p.numbered = 0
	return nil
}

// spell joins a row's values with slashes.
func spell(batch *vector.Batch, row int32) string {
	var values []string
	for _, column := range batch.Columns {
		if column != nil {
			values = append(values, fmt.Sprint(column.Get(row)))
		}
	}
	return strings.Join(values, "/")
}

// Process puts each row's text in the last column, and drops rows that have "drop".
func (p *probe) Process(ctx context.Context, in *vector.Batch) (*vector.Batch, error) {
	out := p.NewBatch()
	out.Reset(in.Size)
	out.Rows = nil
	last := out.Columns[len(out.Columns)-1]
	for _, row := range in.Rows {
		p.numbered++
		switch text := spell(in, row); {
		case strings.Contains(text, "fail"):
			return nil, &operator.RowError{Row: row, Err: errors.New("the probe met " + text)}
		case strings.Contains(text, "drop"):
			continue
		case p.how() == "number":
			last.Set(row, p.numbered)
		case p.how() == "null":
			last.SetNull(row)
		case p.how() == "shape":
			out.Columns = nil
		case p.how() == "eof":
			return nil, io.EOF
		case strings.HasPrefix(p.how(), "resource "):
			text, err := readResource(ctx, p.Files, strings.TrimPrefix(p.how(), "resource "))
			if err != nil {
				return nil, err
			}
			last.SetStr(row, text)
		default:
			last.SetStr(row, text)
		}
		out.Rows = append(out.Rows, row)
	}
	return out, nil
}

// Apply counts from 1 to the last column, which is an int.
func (p *probe) Apply(_ context.Context, in *vector.Batch, emit operator.Emit) error {
	return p.Collect(emit, func(out *operator.Output) error {
		for _, row := range in.Rows {
			for i := range vector.Values[int32](in.Columns[len(in.Columns)-1])[row] {
				if err := out.Add(row, i+1); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (p *probe) spellGroup(ctx context.Context, in *operator.Groups, group int) (string, error) {
	var rows []string
	if p.how() == "first" {
		return spell(in.Batch, in.Rows(group)[0]), nil
	}
	err := in.Read(ctx, group, func(batch *vector.Batch, some []int32) error {
		for _, row := range some {
			rows = append(rows, spell(batch, row))
		}
		return nil
	})
	return strings.Join(rows, " "), err
}

// Reduce gives each group's rows as one text.
func (p *probe) Reduce(ctx context.Context, in *operator.Groups, emit operator.Emit) error {
	return p.Collect(emit, func(out *operator.Output) error {
		for group := range in.Ends {
			text, err := p.spellGroup(ctx, in, group)
			if p.how() == "stray" {
				group = len(in.Ends)
			}
			if err := errors.Join(err, out.Add(int32(group), text)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Combine gives a text for each side. It reads the right one first.
func (p *probe) Combine(ctx context.Context, left, right *operator.Groups, emit operator.Emit) error {
	return p.Collect(emit, func(out *operator.Output) error {
		for group := range left.Ends {
			rights, rightErr := p.spellGroup(ctx, right, group)
			lefts, leftErr := p.spellGroup(ctx, left, group)
			if err := errors.Join(leftErr, rightErr, out.Add(int32(group), lefts, rights)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *probe) Mode() operator.Mode {
	return map[string]operator.Mode{"left": operator.Left, "right": operator.Right, "inner": operator.Inner}[p.how()]
}

func readResource(ctx context.Context, files operator.Files, name string) (string, error) {
	folder, err := files.Folder(ctx)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(folder, name))
	return strings.TrimSpace(string(text)), err
}

package ml

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/learn"
)

// Outputters returns ML.Train.
func Outputters() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{
		Name: "ML.Train",
		Params: []types.Param{
			{Name: "label", Type: types.String}, {Name: "task", Type: types.String}, {Name: "algorithm", Type: types.String},
			{Name: "seed", Type: types.Int}, {Name: "trees", Type: types.Int}, {Name: "leaves", Type: types.Int},
			{Name: "learningRate", Type: types.Double}, {Name: "penalty", Type: types.Double},
		},
		New: newTrainer,
	}}
}

// learner is an algorithm with its settings.
type learner interface {
	Memory(rows, features, levels int, task learn.Task, threads int) int64
	Fit(ctx context.Context, examples *learn.Examples, threads int) (model learn.Model, importance []float64, err error)
}

// trainer is a call of ML.Train.
type trainer struct {
	columns []format.Column
	// sources are those of the features, and last the label's.
	sources []source
	learner learner
	seed    uint64
	memory  format.Memory
}

// source is a view of a column, by index.
type source struct {
	column int
	view   View
}

func (t *trainer) label() source    { return t.sources[len(t.sources)-1] }
func (t *trainer) classifies() bool { return t.label().view == Category }

func mistake(message string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, message, args...)
}

func newTrainer(columns []format.Column, options format.Options) (format.Outputter, error) {
	t := &trainer{columns: columns, seed: uint64(format.Arg(options, "seed", int32(0))), memory: options.Memory}
	label, err := findLabel(columns, options)
	if err != nil {
		return nil, err
	}
	for c, column := range columns {
		views := viewsOf(column.Type)
		switch {
		case c == label.column:
			continue
		case views == nil:
			return nil, mistake("the column %s is of type %s, which cannot be a feature", column.Name, column.Type).
				WithFix("leave it out, or turn it into numbers, strings or dates")
		}
		for _, view := range views {
			t.sources = append(t.sources, source{c, view})
		}
	}
	if t.sources == nil {
		return nil, mistake("the rows have no column to learn from, only the label").WithFix("select the features beside it")
	}
	t.sources = append(t.sources, label)
	t.learner, err = chooseLearner(options, t.seed)
	return t, err
}

func findLabel(columns []format.Column, options format.Options) (source, error) {
	names := namesOf(columns)
	name := format.Arg(options, "label", "")
	c := slices.Index(names, name)
	switch {
	case name == "":
		return source{}, mistake("ML.Train needs the column to predict").WithFix("write ML.Train(label: %s)", diag.Quote(names[len(names)-1]))
	case c < 0:
		return source{}, mistake("the rows have no column %s to be the label", diag.Quote(name)).WithFix("select it beside the features").Suggest(name, names)
	}
	of := columns[c].Type
	if !of.IsNumeric() && of.Kind != types.KindBool && !slices.Contains(viewsOf(of), Category) {
		return source{}, mistake("the label %s is of type %s", name, of).WithFix("turn it into a string, a bool or a number")
	}
	switch task := format.Arg(options, "task", ""); strings.ToLower(task) {
	case "":
		if of.IsNumeric() {
			return source{c, Number}, nil
		}
	case "regression":
		if !slices.Contains(viewsOf(of), Number) {
			return source{}, mistake("a regression needs a number, but the label %s is of type %s", name, of).WithFix("convert it, as with double.Parse(%s)", name)
		}
		return source{c, Number}, nil
	case "classification":
	default:
		return source{}, mistake("there is no task %s", diag.Quote(task)).WithFix(`use "classification" or "regression"`)
	}
	return source{c, Category}, nil
}

func chooseLearner(options format.Options, seed uint64) (learner, error) {
	algorithm := format.Arg(options, "algorithm", "trees")
	settings, known := map[string][]string{"trees": {"trees", "leaves", "learningRate"}, "linear": {"penalty"}}[strings.ToLower(algorithm)]
	if !known {
		return nil, mistake("there is no algorithm %s", diag.Quote(algorithm)).WithFix(`use "trees" (gradient-boosted) or "linear"`)
	}
	for _, name := range []string{"trees", "leaves", "learningRate", "penalty"} {
		if options.Args[name] != nil && !slices.Contains(settings, name) {
			return nil, mistake("the algorithm %s has no setting %s", diag.Quote(algorithm), name).WithFix("remove it")
		}
	}
	var err error
	if strings.EqualFold(algorithm, "linear") {
		ridge := learn.Ridge{Penalty: setting(options, "penalty", 1.0, 0, 1e12, &err)}
		return ridge, err
	}
	boosting := learn.Boosting{
		Rounds: int(setting(options, "trees", int32(100), 1, 100_000, &err)),
		Leaves: int(setting(options, "leaves", int32(31), 2, 4096, &err)),
		Rate:   setting(options, "learningRate", 0.1, 0.0001, 1, &err),
		Seed:   seed,
	}
	return boosting, err
}

// setting returns an argument, and sets *err if it is out of range.
func setting[T int32 | float64](options format.Options, name string, fallback, least, most T, err *error) T {
	given := format.Arg(options, name, fallback)
	if inRange := least <= given && given <= most; !inRange {
		*err = mistake("%s cannot be %v", name, given).WithFix("use a number from %v to %v; the default is %v", least, most, fallback)
	}
	return given
}

func (t *trainer) Create(ctx context.Context, path string, to io.Writer) (format.Writer, error) {
	return format.CreateSerial(ctx, t, path, to)
}

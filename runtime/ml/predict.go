package ml

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/learn"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// Processors returns ML.Predict.
func Processors() []operator.Factory[operator.Processor] {
	return []operator.Factory[operator.Processor]{{
		Name:   "ML.Predict",
		Params: []types.Param{{Name: "model", Type: types.String}},
		Check: func(ctx context.Context, call *operator.Call) error {
			p, err := prepare(ctx, call)
			if err != nil {
				return err
			}
			for c := range call.Used {
				call.Used[c] = slices.Contains(p.inputs, c) || slices.Contains(p.copies, c)
			}
			call.Prepared = p // the file may be replaced before the job runs
			return nil
		},
		New: func(_ context.Context, call *operator.Call) (operator.Processor, error) {
			return newPredictor(call.Prepared.(*prediction), call), nil
		},
	}}
}

// prediction is a model, matched with the columns of a call.
type prediction struct {
	*Model
	inputs []int            // of each feature
	levels []map[string]int // of each feature's categories
	// copies has, for each output, the input that passes through it, or -1.
	copies []int
	// These are outputs, or -1.
	answer, probability int
	classes             *vector.Vector // in the answer's type
}

func prepare(ctx context.Context, call *operator.Call) (*prediction, error) {
	path := format.Arg(call.Options, "model", "")
	if path == "" {
		return nil, mistake("ML.Predict needs a model's file").WithFix(`write ML.Predict("/models/name.model")`)
	}
	file, err := call.Files.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p := &prediction{answer: -1, probability: -1}
	if p.Model, err = Read(path, file); err != nil {
		return nil, err
	}
	if err := p.matchFeatures(call); err != nil {
		return nil, err
	}
	return p, p.matchOutputs(call)
}

func (p *prediction) matchFeatures(call *operator.Call) error {
	names := namesOf(call.Input)
	for _, feature := range p.Features {
		c := slices.Index(names, feature.Column)
		switch {
		case c < 0:
			return mistake("the model needs the column %s, which the rows do not have", shown(feature.Column)).
				WithFix("select it; a column of nulls will do where it is unknown").Suggest(feature.Column, names)
		case !slices.Contains(viewsOf(call.Input[c].Type), feature.View):
			return mistake("the model has learned %s as %s, but here it is of type %s", shown(feature.Column), feature.View.noun(), call.Input[c].Type).
				WithFix("convert it, or train the model again")
		}
		levels := make(map[string]int, len(feature.Categories))
		for i, text := range feature.Categories {
			levels[text] = 1 + i
		}
		p.inputs, p.levels = append(p.inputs, c), append(p.levels, levels)
	}
	return nil
}

func (p *prediction) matchOutputs(call *operator.Call) (err error) {
	names := namesOf(call.Input)
	p.copies = slices.Repeat([]int{-1}, len(call.Output))
	for o, column := range call.Output {
		switch c := slices.Index(names, column.Name); {
		case call.ReadOnly[o]:
		case column.Name == "prediction":
			p.answer, err = o, p.convertClasses(column)
		case column.Name == "probability" && p.Label.task() == learn.Regression:
			err = mistake("the model predicts a number, which has no probability").WithFix("remove that column")
		case column.Name == "probability":
			p.probability, err = o, needFloating(column)
		case c < 0:
			err = mistake("ML.Predict cannot produce %s", column.Name).WithFix("produce prediction, probability and columns of the input").
				Suggest(column.Name, append(names, "prediction", "probability"))
		case column.Type != call.Input[c].Type && column.Type != call.Input[c].Type.OrNull():
			err = mistake("%s is of type %s, and ML.Predict only copies it", column.Name, call.Input[c].Type).WithFix("leave its type out")
		default:
			p.copies[o] = c
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func needFloating(column format.Column) error {
	if kind := column.Type.Kind; kind != types.KindDouble && kind != types.KindFloat {
		return mistake("this model's %s cannot be of type %s", column.Name, column.Type).WithFix("write %s double", column.Name)
	}
	return nil
}

// convertClasses reads the classes as the type that the script wants.
func (p *prediction) convertClasses(column format.Column) error {
	if p.Label.task() == learn.Regression {
		return needFloating(column)
	}
	p.classes = vector.New(column.Type)
	p.classes.Reset(len(p.Label.Classes))
	for class, text := range p.Label.Classes {
		x, ok := value.ReadAs(column.Type.Kind, text, 0)
		if !ok {
			return mistake("the class %s cannot be of type %s", diag.Quote(text), column.Type).WithFix("write prediction %s", p.Label.Type)
		}
		p.classes.Set(int32(class), x)
	}
	return nil
}

// predictor is one thread's operator.
type predictor struct {
	*prediction
	features []learn.Feature
	scores   []float64
	chosen   []int32 // the class of each row
	out      *vector.Batch
}

func newPredictor(p *prediction, call *operator.Call) *predictor {
	out := &vector.Batch{}
	for _, column := range call.Output {
		out.Columns = append(out.Columns, vector.New(column.Type))
	}
	return &predictor{prediction: p, features: p.table(), out: out}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (p *predictor) Process(_ context.Context, in *vector.Batch) (*vector.Batch, error) {
	p.out.Size, p.out.Rows = in.Size, in.Rows
	for o, c := range p.copies {
		if c >= 0 {
			p.out.Columns[o] = in.Columns[c]
		}
	}
	task := p.Label.task()
	p.score(in)
	answer, probability := p.output(p.answer, in.Size), p.output(p.probability, in.Size)
	p.chosen = resize(p.chosen, in.Size)
	for i, row := range in.Rows {
		scores := p.scores[i*task.Outputs():][:task.Outputs()]
		if task.Activate(scores); task == learn.Regression {
			setFloating(answer, row, p.Label.quantity(scores[0]))
			continue
		}
		class := task.Likeliest(scores)
		p.chosen[row] = int32(class)
		setFloating(probability, row, task.Probability(scores, class))
	}
	if p.classes != nil {
		answer.Reset(0)
		answer.Append(p.classes, p.chosen)
	}
	return p.out, nil
}

func (p *predictor) score(in *vector.Batch) {
	for f, feature := range p.Features {
		values, column := resize(p.features[f].Values, in.Len()), in.Columns[p.inputs[f]]
		if p.features[f].Values = values; feature.View == Category {
			readLevels(values, column, in.Rows, func(text string) int { return p.levels[f][text] })
		} else {
			feature.View.read(values, column, in.Rows)
		}
	}
	p.scores = resize(p.scores, in.Len()*p.Label.task().Outputs())
	p.learned().Score(p.features, vector.All(in.Len()), p.scores)
}

// output returns a column with so many rows, or nil if the script does not want it.
func (p *predictor) output(o, size int) *vector.Vector {
	if o < 0 {
		return nil
	}
	p.out.Columns[o].Reset(size)
	return p.out.Columns[o]
}

func setFloating(column *vector.Vector, row int32, x float64) {
	switch {
	case column == nil:
	case column.Type.Kind == types.KindFloat:
		vector.Values[float32](column)[row] = float32(x)
	default:
		vector.Values[float64](column)[row] = x
	}
}

func namesOf(columns []format.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

package ml

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/learn"
	"github.com/usql/usql/runtime/vector"
)

const maxClasses = 1000

// block is some rows, by source. Categories wait as texts, since their codes depend on the rows before.
type block struct {
	values [][]float64
	texts  []*vector.Vector
}

func (b *block) Memory() (size int64) {
	for s, values := range b.values {
		if size += int64(8 * len(values)); b.texts[s] != nil {
			size += b.texts[s].Memory()
		}
	}
	return size
}

func (t *trainer) Prepare(batch *vector.Batch) (format.Block, error) {
	b := &block{make([][]float64, len(t.sources)), make([]*vector.Vector, len(t.sources))}
	for s, source := range t.sources {
		column := batch.Columns[source.column]
		if b.values[s] = make([]float64, batch.Len()); source.view == Category {
			b.texts[s] = vector.New(column.Type)
			b.texts[s].Append(column, batch.Rows)
		} else {
			source.view.read(b.values[s], column, batch.Rows)
		}
	}
	return b, nil
}

// collector holds the rows of one model, and then trains it.
type collector struct {
	*trainer
	to           io.Writer
	rows         int
	pieces       [][][]float64 // of each source
	dictionaries []dictionary
	held         format.Reservation
	model        *Model
}

func (t *trainer) CreateBlocks(_ context.Context, _ string, to io.Writer) (format.BlockWriter, error) {
	n := len(t.sources)
	return &collector{trainer: t, to: to, pieces: make([][][]float64, n), dictionaries: make([]dictionary, n), held: t.memory.Reserve()}, nil
}

func (c *collector) Add(next format.Block) ([]format.Task, error) {
	b := next.(*block)
	for s, values := range b.values {
		if b.texts[s] != nil {
			readLevels(values, b.texts[s], vector.All(len(values)), c.dictionaries[s].code)
		}
		c.pieces[s] = append(c.pieces[s], values)
	}
	switch c.rows += len(b.values[0]); {
	case c.rows > learn.MaxRows:
		return nil, mistake("ML.Train takes at most %s rows", humanize.Comma(learn.MaxRows)).WithFix("train on a SAMPLE of them")
	case c.classes() > maxClasses:
		return nil, mistake("the label %s has more than %d classes", c.columns[c.label().column].Name, maxClasses).
			WithFix(`merge the rare ones; if it is a quantity, make it a number and leave task out`)
	}
	return nil, c.reserve()
}

func (c *collector) classes() int { return len(c.dictionaries[len(c.sources)-1].texts) }

// width returns the features of the rows so far, and all their levels, at most.
func (c *collector) width() (features, levels int) {
	for s, source := range c.sources[:len(c.sources)-1] {
		kept := c.dictionaries[s].kept()
		several := 1 + max(0, kept-1)/categoriesPerFeature
		features, levels = features+several, levels+kept+several*(&Feature{View: source.view}).levels()
	}
	return features, levels
}

// reserve asks for what training on the rows so far would take, so that a refusal comes early.
func (c *collector) reserve() error {
	const alwaysFits, bookkeepingPerRow = 64 << 20, 24
	features, levels := c.width()
	size := int64(c.rows)*int64(8*(features+1)+bookkeepingPerRow) +
		c.learner.Memory(c.rows, features, levels, learn.Task(c.classes()), c.memory.Threads())
	for _, dictionary := range c.dictionaries {
		size += dictionary.memory
	}
	if size <= alwaysFits {
		c.held.Resize(size)
	} else if !c.held.TryResize(size) {
		return mistake("training needs its rows in memory, and the first %s would take %s, which the memory limit does not leave",
			humanize.Comma(int64(c.rows)), humanize.IBytes(uint64(size))).WithFix("raise --memory-limit, train on a SAMPLE, or select fewer columns")
	}
	return nil
}

func (c *collector) End() ([]format.Task, error) {
	return []format.Task{func(ctx context.Context) error {
		model, examples, err := c.examples()
		if err != nil {
			return err
		}
		if err := c.fit(ctx, model, examples); err != nil {
			return err
		}
		c.model = model
		return model.write(c.to)
	}}, nil
}

// Report implements format.Reporter.
func (c *collector) Report() string { return c.model.Describe() }

func (c *collector) Close() error {
	c.held.Resize(0)
	return nil
}

// take returns all the values of a source, and lets go of its pieces.
func (c *collector) take(source int) []float64 {
	values := slices.Concat(c.pieces[source]...)
	c.pieces[source] = nil
	return values
}

// examples returns the rows that have a label, and a model that knows how they were encoded.
func (c *collector) examples() (*Model, *learn.Examples, error) {
	last, column := len(c.sources)-1, c.columns[c.label().column]
	model := &Model{Version: formatVersion, Label: Label{Column: column.Name, Type: column.Type.Plain().String()}}
	examples := &learn.Examples{Labels: c.take(last), Rows: make([]int32, 0, c.rows)}
	for row, label := range examples.Labels {
		if !math.IsNaN(label) {
			examples.Rows = append(examples.Rows, int32(row))
		}
	}
	model.Report.Unlabelled = c.rows - len(examples.Rows)
	if err := c.encodeLabels(&model.Label, examples); err != nil {
		return nil, nil, err
	}
	for s, source := range c.sources[:last] {
		c.encodeFeatures(model, examples, Feature{Column: c.columns[source.column].Name, View: source.view}, s)
	}
	c.dictionaries = nil
	return model, examples, nil
}

// encodeFeatures adds those of a source.
func (c *collector) encodeFeatures(model *Model, examples *learn.Examples, feature Feature, source int) {
	add := func(values []float64) {
		model.Features = append(model.Features, feature)
		examples.Features = append(examples.Features, learn.Feature{Values: values, Levels: feature.levels()})
	}
	values, dictionary := c.take(source), &c.dictionaries[source]
	if feature.View != Category {
		if _, linear := c.learner.(learn.Ridge); linear && feature.levels() == 0 {
			model.Report.noteOutliers(feature.Column, values, examples.Rows)
		}
		add(values)
		return
	}
	categories := dictionary.categories()
	model.Report.noteRareTexts(feature.Column, dictionary, categories)
	for _, share := range shares(categories) {
		levels := slices.Clone(values)
		feature.Categories = dictionary.renumber(levels, share, 1)
		add(levels)
	}
}

func (c *collector) encodeLabels(label *Label, examples *learn.Examples) error {
	switch classes := &c.dictionaries[len(c.sources)-1]; {
	case c.rows == 0:
		return mistake("there are no rows to train on").WithFix("check the input and the conditions before this OUTPUT")
	case len(examples.Rows) == 0:
		return mistake("the label %s is null in every row", label.Column).WithFix("train on rows whose answer is known")
	case !c.classifies():
		label.Mean, label.Deviation = learn.Standardise(examples.Labels, examples.Rows)
		for _, row := range examples.Rows {
			examples.Labels[row] = (examples.Labels[row] - label.Mean) / label.Deviation
		}
	case len(classes.texts) == 1:
		return mistake("the label %s is %s in every row, so there is nothing to tell apart", label.Column, shown(classes.texts[0])).
			WithFix("train on rows of two classes or more")
	default:
		label.Classes = classes.renumber(examples.Labels, classes.commonest(), 0)
	}
	examples.Task = label.task()
	return nil
}

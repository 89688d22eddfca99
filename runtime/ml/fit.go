package ml

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/usql/usql/runtime/internal/learn"
)

const (
	heldOutShare = 5 // one row in so many
	mostHeldOut  = 10_000
	// A smaller table misses its held-out rows, so it is learned once more with them.
	refitBelow = 10 * mostHeldOut
)

// fit completes a model, and judges it on rows that it has not seen.
func (t *trainer) fit(ctx context.Context, model *Model, all *learn.Examples) error {
	report, part := &model.Report, *all
	var heldOut []int32
	part.Rows, heldOut = holdOut(all, t.seed)
	learned, importance, err := t.learner.Fit(ctx, &part, t.memory.Threads())
	if err != nil {
		return err
	}
	if report.HeldOut = len(heldOut); len(heldOut) > 0 {
		report.judge(&model.Label, learned, &part, heldOut)
	}
	if report.Trained = len(part.Rows); len(heldOut) > 0 && len(all.Rows) < refitBelow {
		if learned, importance, err = t.learner.Fit(ctx, all, t.memory.Threads()); err != nil {
			return err
		}
		report.Trained, report.Refitted = len(all.Rows), true
	}
	report.Importance = rank(model.Features, importance)
	model.Forest, _ = learned.(*learn.Forest)
	if model.Linear, _ = learned.(*learn.Linear); model.Linear != nil && model.Linear.Unsettled {
		report.note("The search for the weights stopped before they had settled. Raise penalty, or use trees.")
	}
	return nil
}

// holdOut picks rows at random, from each class in proportion. Both results ascend.
func holdOut(examples *learn.Examples, seed uint64) (kept, heldOut []int32) {
	class := func(row int32) int {
		if examples.Task == learn.Regression {
			return 0
		}
		return int(examples.Labels[row])
	}
	left := make([]int, max(1, int(examples.Task)))
	for _, row := range examples.Rows {
		left[class(row)]++
	}
	total, wanted := len(examples.Rows), make([]int, len(left))
	for c, rows := range left {
		wanted[c] = rows * min(total, mostHeldOut*heldOutShare) / (total * heldOutShare)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	kept = make([]int32, 0, total)
	for _, row := range examples.Rows {
		c := class(row)
		if random.IntN(left[c]) < wanted[c] {
			heldOut = append(heldOut, row)
			wanted[c]--
		} else {
			kept = append(kept, row)
		}
		left[c]--
	}
	return kept, heldOut
}

// judge compares a model with always giving the training rows' mean, or their commonest class.
func (r *Report) judge(label *Label, learned learn.Model, training *learn.Examples, rows []int32) {
	task, outputs := training.Task, training.Task.Outputs()
	scores := make([]float64, len(rows)*outputs)
	learned.Score(training.Features, rows, scores)
	trivial := slices.Repeat(training.Baseline(), len(rows))
	labels := make([]float64, len(rows))
	for i, row := range rows {
		labels[i] = training.Labels[row]
		task.Activate(scores[i*outputs:][:outputs])
		task.Activate(trivial[i*outputs:][:outputs])
	}
	compare := func(name string, measure func(activated []float64) float64) {
		r.Metrics = append(r.Metrics, Metric{name, measure(scores), measure(trivial)})
	}
	mean := func(of func(activated []float64, label float64) float64) func([]float64) float64 {
		return func(activated []float64) (sum float64) {
			for i, label := range labels {
				sum += of(activated[i*outputs:][:outputs], label)
			}
			return sum / float64(len(labels))
		}
	}
	loss := mean(task.Loss)
	if task == learn.Regression {
		if _, deviation := learn.Standardise(training.Labels, rows); slices.Min(labels) < slices.Max(labels) {
			compare("R²", func(a []float64) float64 { return 1 - 2*loss(a)/(deviation*deviation) })
		}
		compare("root mean squared error", func(a []float64) float64 { return math.Sqrt(2*loss(a)) * label.Deviation })
		compare("mean absolute error", mean(func(a []float64, y float64) float64 { return math.Abs(a[0]-y) * label.Deviation }))
		return
	}
	confusion := func(activated []float64) confusion {
		counts := newConfusion(int(task))
		for i, label := range labels {
			counts[int(label)][task.Likeliest(activated[i*outputs:][:outputs])]++
		}
		return counts
	}
	compare("accuracy", func(a []float64) float64 { return confusion(a).accuracy() })
	compare("balanced accuracy", func(a []float64) float64 { return confusion(a).balancedAccuracy() })
	compare("log loss", loss)
	r.Confusion = confusion(scores)
}

// confusion counts rows by their class, and then by the one predicted.
type confusion [][]int

func newConfusion(classes int) confusion {
	return slices.Collect(slices.Chunk(make([]int, classes*classes), classes))
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

func (c confusion) accuracy() float64 {
	right, all := 0, 0
	for class, counts := range c {
		right, all = right+counts[class], all+sum(counts)
	}
	return float64(right) / float64(all)
}

// balancedAccuracy gives every class that has rows the same weight.
func (c confusion) balancedAccuracy() float64 {
	recalls, classes := 0.0, 0.0
	for class, counts := range c {
		if all := sum(counts); all > 0 {
			recalls, classes = recalls+float64(counts[class])/float64(all), classes+1
		}
	}
	return recalls / classes
}

// rank adds up the features of each column, and puts the most important first.
func rank(features []Feature, importance []float64) (columns []Importance) {
	total := 0.0
	for f, feature := range features {
		if f == 0 || features[f-1].Column != feature.Column {
			columns = append(columns, Importance{Column: feature.Column})
		}
		columns[len(columns)-1].Share += importance[f]
		total += importance[f]
	}
	for i := range columns {
		columns[i].Share /= cmp.Or(total, 1)
	}
	slices.SortStableFunc(columns, func(a, b Importance) int { return cmp.Compare(b.Share, a.Share) })
	return columns
}

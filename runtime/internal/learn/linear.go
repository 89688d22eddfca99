package learn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Linear is a weighted sum of terms. The first is 1. Each feature then has a
// term for being missing, and one for its standardised value or for each level.
type Linear struct {
	Means      []float64 `json:"means"`
	Deviations []float64 `json:"deviations"`
	// Weights has those of every output for one term, and then for the next.
	Weights []float64 `json:"weights"`
	// Unsettled says that Fit gave up while the loss was still falling.
	Unsettled bool `json:"-"`
}

// Ridge says how to fit a Linear.
type Ridge struct {
	// Penalty times half the squared weights is added to the summed loss.
	Penalty float64
}

// ridgeParts is how many sums make a gradient. It is fixed, so that threads do not change the rounding.
const ridgeParts = 64

func terms(feature Feature) int { return 1 + max(1, feature.Levels) }

func allTerms(features []Feature) int {
	count := 1
	for _, feature := range features {
		count += terms(feature)
	}
	return count
}

// term returns which of a feature's terms a row has, and its size.
func (l *Linear) term(f int, feature *Feature, row int32) (int, float64) {
	switch value := feature.Values[row]; {
	case math.IsNaN(value):
		return 0, 1
	case feature.Levels > 0:
		return 1 + int(value), 1
	default:
		return 1, (value - l.Means[f]) / l.Deviations[f]
	}
}

// Score implements Model.
func (l *Linear) Score(features []Feature, rows []int32, scores []float64) {
	outputs := len(l.Weights) / allTerms(features)
	for i := range rows {
		copy(scores[i*outputs:], l.Weights[:outputs])
	}
	weights := l.Weights[outputs:]
	for f, feature := range features {
		for i, row := range rows {
			term, size := l.term(f, &feature, row)
			for k, weight := range weights[term*outputs:][:outputs] {
				scores[i*outputs+k] += size * weight
			}
		}
		weights = weights[terms(feature)*outputs:]
	}
}

// Check implements Model.
func (l *Linear) Check(features []Feature, task Task) bool {
	return len(l.Means) == len(features) && len(l.Deviations) == len(features) && !slices.Contains(l.Deviations, 0) &&
		len(l.Weights) == allTerms(features)*task.Outputs()
}

// Memory returns the bytes that Fit needs beside its examples, at most. Levels are those of all features.
func (Ridge) Memory(rows, features, levels int, task Task, _ int) int64 {
	const optimizerCopies = 40
	return int64(optimizerCopies+shares(ridgeParts, rows)) * int64(1+2*features+levels) * int64(task.Outputs()) * 8
}

// Fit finds the weights by L-BFGS. It also returns how much each feature moves the scores.
func (r Ridge) Fit(ctx context.Context, examples *Examples, threads int) (Model, []float64, error) {
	l := &Linear{Weights: make([]float64, allTerms(examples.Features)*examples.Task.Outputs())}
	copy(l.Weights, examples.Baseline())
	for _, feature := range examples.Features {
		mean, deviation := Standardise(feature.Values, examples.Rows)
		l.Means, l.Deviations = append(l.Means, mean), append(l.Deviations, deviation)
	}
	objective := &objective{Ridge: r, model: *l, examples: examples, threads: threads}
	weights, err := minimize(ctx, objective.at, l.Weights)
	if err != nil {
		return nil, nil, err
	}
	// Rounding often ends a line search with an error at the minimum, so it is the slope there that tells.
	const levelEnough = 1e-4
	l.Weights, l.Unsettled = weights, floats.Norm(objective.at(weights).gradient, math.Inf(1)) > levelEnough
	return l, l.influence(examples), nil
}

// Standardise returns the mean and the deviation of the values that are not missing. The deviation is never 0.
func Standardise(values []float64, rows []int32) (mean, deviation float64) {
	count, squares := 0.0, 0.0
	for _, row := range rows {
		if value := values[row]; !math.IsNaN(value) {
			count++
			offset := value - mean
			mean += offset / count
			squares += offset * (value - mean)
		}
	}
	if deviation = math.Sqrt(squares / max(1, count)); deviation == 0 {
		deviation = 1
	}
	return mean, deviation
}

// influence returns the deviation of each feature's part of the scores.
func (l *Linear) influence(examples *Examples) []float64 {
	outputs, count := examples.Task.Outputs(), float64(len(examples.Rows))
	influence, weights := make([]float64, len(examples.Features)), l.Weights[outputs:]
	for f, feature := range examples.Features {
		sums, squares := make([]float64, outputs), 0.0
		for _, row := range examples.Rows {
			term, size := l.term(f, &feature, row)
			for k, weight := range weights[term*outputs:][:outputs] {
				sums[k] += size * weight
				squares += size * weight * size * weight
			}
		}
		influence[f] = math.Sqrt(max(0, squares-floats.Dot(sums, sums)/count) / count)
		weights = weights[terms(feature)*outputs:]
	}
	return influence
}

// objective is the mean loss as a function of the weights.
type objective struct {
	Ridge
	model    Linear
	examples *Examples
	threads  int
	parts    []slopes // the first has the total for the model's weights
}

type slopes struct {
	loss     float64
	gradient []float64
}

func (o *objective) at(weights []float64) slopes {
	if o.parts != nil && slices.Equal(weights, o.model.Weights) {
		return o.parts[0]
	}
	o.model.Weights = slices.Clone(weights)
	rows := o.examples.Rows
	o.parts = make([]slopes, shares(ridgeParts, len(rows)))
	divide(min(o.threads, len(o.parts)), len(o.parts), func(_, from, to int) {
		for part := from; part < to; part++ {
			o.parts[part] = o.sum(rows[part*len(rows)/len(o.parts) : (part+1)*len(rows)/len(o.parts)])
		}
	})
	total, outputs := &o.parts[0], o.examples.Task.Outputs()
	for _, part := range o.parts[1:] {
		total.loss += part.loss
		floats.Add(total.gradient, part.gradient)
	}
	total.loss += o.Penalty / 2 * floats.Dot(weights[outputs:], weights[outputs:])
	floats.AddScaled(total.gradient[outputs:], o.Penalty, weights[outputs:])
	total.loss /= float64(len(rows))
	floats.Scale(1/float64(len(rows)), total.gradient)
	return *total
}

func (o *objective) sum(rows []int32) slopes {
	const stretch = 512
	task, features, outputs := o.examples.Task, o.examples.Features, o.examples.Task.Outputs()
	sum, scores := slopes{gradient: make([]float64, len(o.model.Weights))}, make([]float64, stretch*outputs)
	for rows := range slices.Chunk(rows, stretch) {
		o.model.Score(features, rows, scores)
		for i, row := range rows {
			one, label := scores[i*outputs:][:outputs], o.examples.Labels[row]
			task.Activate(one)
			sum.loss += task.Loss(one, label)
			for k := range one {
				one[k] = task.slope(one[k], label, k)
				sum.gradient[k] += one[k]
			}
		}
		gradient := sum.gradient[outputs:]
		for f, feature := range features {
			for i, row := range rows {
				term, size := o.model.term(f, &feature, row)
				for k, slope := range scores[i*outputs:][:outputs] {
					gradient[term*outputs+k] += size * slope
				}
			}
			gradient = gradient[terms(feature)*outputs:]
		}
	}
	return sum
}

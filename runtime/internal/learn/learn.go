// Package learn fits models to tables of numbers: boosted trees, and linear models.
//
// A model depends on its examples and settings alone, never on the number of threads.
package learn

import (
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/lang/diag"
)

// The limits of what can be learned from.
const (
	MaxRows   = 100_000_000
	MaxLevels = 255
)

// Feature is a column of a table. NaN is a missing value.
type Feature struct {
	Values []float64
	// Levels is 0 for a quantity. Otherwise the values are categories, from 0 to Levels-1.
	Levels int
}

// Examples are the Rows of a table, with the answer for each.
type Examples struct {
	Features []Feature
	// Labels are classes from 0, or quantities with a mean near 0 and a deviation near 1.
	Labels []float64
	Task   Task
	Rows   []int32
}

// Model gives rows their scores, which Task.Activate turns into answers.
type Model interface {
	// Score sets Task.Outputs scores for each of rows, one row after the other.
	Score(features []Feature, rows []int32, scores []float64)
	// Check says whether Score can be called on such features, without harm.
	Check(features []Feature, task Task) bool
}

// Task is a number of classes, or Regression.
type Task int

// Regression is the task of predicting a quantity.
const Regression Task = 0

// Outputs is the number of scores for a row. Two classes need only the second one's.
func (t Task) Outputs() int {
	if t <= 2 {
		return 1
	}
	return int(t)
}

// Activate turns the scores of a row into what they estimate: a quantity, or probabilities.
// With one output, it takes those of many rows too.
func (t Task) Activate(scores []float64) {
	switch t {
	case Regression:
	case 2:
		for i, score := range scores {
			scores[i] = math.Exp(-score)
		}
		for i, odds := range scores { // a loop of its own, in which divisions overlap
			scores[i] = 1 / (1 + odds)
		}
	default:
		highest, sum := scores[0], 0.0
		for _, score := range scores {
			if score > highest {
				highest = score
			}
		}
		for k, score := range scores {
			scores[k] = math.Exp(score - highest)
			sum += scores[k]
		}
		for k := range scores {
			scores[k] /= sum
		}
	}
}

// Probability returns that of a class, from a row's activated scores.
func (t Task) Probability(activated []float64, class int) float64 {
	switch {
	case t > 2:
		return activated[class]
	case class == 1:
		return activated[0]
	}
	return 1 - activated[0]
}

// Likeliest returns the class with the highest probability.
func (t Task) Likeliest(activated []float64) (class int) {
	for other := 1; other < int(t); other++ {
		if t.Probability(activated, other) > t.Probability(activated, class) {
			class = other
		}
	}
	return class
}

// Loss is what training makes small: half the squared error, or the log loss.
func (t Task) Loss(activated []float64, label float64) float64 {
	if t == Regression {
		return (activated[0] - label) * (activated[0] - label) / 2
	}
	return -math.Log(max(t.Probability(activated, int(label)), 1e-300))
}

// slope is the derivative of the loss by the score of one output.
func (t Task) slope(activated, label float64, output int) float64 {
	if t > 2 {
		return activated - float64(bit(int(label) == output))
	}
	return activated - label
}

// curvature is the second derivative.
func (t Task) curvature(activated float64) float64 {
	if t == Regression {
		return 1
	}
	return activated * (1 - activated)
}

// Baseline returns the best scores that ignore the features.
func (e *Examples) Baseline() []float64 {
	sums := make([]float64, max(1, int(e.Task)))
	for _, row := range e.Rows {
		if e.Task == Regression {
			sums[0] += e.Labels[row]
		} else {
			sums[int(e.Labels[row])]++
		}
	}
	if e.Task == Regression {
		return []float64{sums[0] / float64(len(e.Rows))}
	}
	for class, count := range sums {
		sums[class] = math.Log(count + 0.5) // finite for a class that has no rows here
	}
	if e.Task == 2 {
		return []float64{sums[1] - sums[0]}
	}
	return sums
}

// bit compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// shares returns how many threads are worth starting for some rows.
func shares(threads, rows int) int {
	const fewestRows = 4096
	return max(1, min(threads, rows/fewestRows))
}

// divide cuts n items into even parts, and works on each in a thread of its own.
func divide(parts, n int, work func(part, from, to int)) {
	if parts == 1 {
		work(0, 0, n)
		return
	}
	var threads errgroup.Group
	for part := range parts {
		threads.Go(func() error {
			return diag.Recover(func() error {
				work(part, part*n/parts, (part+1)*n/parts)
				return nil
			})
		})
	}
	if bug := threads.Wait(); bug != nil {
		panic(bug) // on the caller's thread, where the engine reports it
	}
}

package learn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// minimize returns the weights with the least loss that L-BFGS finds. It takes
// gonum's steps itself, as optimize.Minimize would on goroutines of its own,
// where nobody can recover from a panic.
func minimize(ctx context.Context, at func(weights []float64) slopes, start []float64) ([]float64, error) {
	const mostSteps, level, remembered = 300, 1e-7, 15
	search := optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: remembered}, Linesearcher: &optimize.Bisection{}}
	stalled := optimize.FunctionConverge{Absolute: 1e-10, Iterations: 100}
	stalled.Init(len(start))
	here, best := &optimize.Location{X: slices.Clone(start)}, slices.Clone(start)
	advance := search.Init
	for steps, next := 0, optimize.MajorIteration; ctx.Err() == nil; advance = search.Iterate {
		found := at(here.X)
		here.F, here.Gradient = found.loss, found.gradient
		if next == optimize.MajorIteration {
			if math.IsNaN(here.F) || math.IsInf(here.F+floats.Norm(here.Gradient, 2), 0) || floats.HasNaN(here.Gradient) {
				break // there is no direction to search in
			}
			copy(best, here.X)
			if steps++; steps == mostSteps || floats.Norm(here.Gradient, math.Inf(1)) < level || stalled.Converged(here) != optimize.NotTerminated {
				break
			}
		}
		var stuck error
		if next, stuck = advance(here); stuck != nil {
			break
		}
	}
	return best, ctx.Err()
}

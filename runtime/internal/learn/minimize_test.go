package learn

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/optimize"

	"github.com/usql/usql/lang/diag"
)

func TestABugInFittingReachesTheCaller(t *testing.T) {
	for _, threads := range []int{1, 2} {
		examples := mixed(20_000, 2)
		examples.Features[1].Values[7] = 99 // beyond its levels
		err := diag.Recover(func() error {
			_, _, err := Ridge{Penalty: 1}.Fit(t.Context(), examples, threads)
			return err
		})
		if _, caught := errors.AsType[*diag.Bug](err); !caught {
			t.Errorf("on %d threads got %v", threads, err)
		}
	}
}

func TestMinimizeStaysWhereThereIsNoDirection(t *testing.T) {
	for _, found := range []slopes{
		{1, []float64{math.MaxFloat64, math.MaxFloat64}}, // gonum panics at a first step of 0
		{1, []float64{1, math.NaN()}}, {math.NaN(), []float64{1, 1}}, {math.Inf(1), []float64{1, 1}},
	} {
		start := []float64{3, 4}
		if got, err := minimize(t.Context(), func([]float64) slopes { return found }, start); err != nil || !slices.Equal(got, start) {
			t.Errorf("%v gives %v, %v", found, got, err)
		}
	}
}

func TestMinimizeTakesTheStepsOfGonum(t *testing.T) {
	for _, task := range []Task{Regression, 2, 3} {
		for _, penalty := range []float64{0, 1e-3, 1} {
			examples := mixed(500, task)
			o := &objective{Ridge: Ridge{penalty}, model: Linear{Means: make([]float64, 3), Deviations: []float64{1, 1, 1e-3}}, examples: examples, threads: 1}
			start := make([]float64, allTerms(examples.Features)*task.Outputs())
			want, _ := optimize.Minimize(optimize.Problem{
				Func: func(weights []float64) float64 { return o.at(weights).loss },
				Grad: func(gradient, weights []float64) { copy(gradient, o.at(weights).gradient) },
			}, start, &optimize.Settings{MajorIterations: 300, GradientThreshold: 1e-7}, &optimize.LBFGS{})
			if got, err := minimize(t.Context(), o.at, start); err != nil || !slices.Equal(got, want.X) {
				t.Errorf("task %d, penalty %g: got %v (%v), want %v", task, penalty, got, err, want.X)
			}
		}
	}
}

package learn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func all(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// mixed has a quantity with gaps, a category and noise. The label depends on the first two.
func mixed(n int, task Task) *Examples {
	random := rand.New(rand.NewPCG(1, 2))
	e := &Examples{Features: []Feature{{}, {Levels: 9}, {}}, Task: task, Rows: all(n)}
	for range n {
		x, level := random.NormFloat64(), random.IntN(9)
		if random.IntN(10) == 0 {
			x = math.NaN()
		}
		for f, value := range []float64{x, float64(level), random.Float64()} {
			e.Features[f].Values = append(e.Features[f].Values, value)
		}
		e.Labels = append(e.Labels, float64((bit(x > 0.5 || math.IsNaN(x))+level%3)%max(2, int(task))))
	}
	return e
}

var boosting = Boosting{Rounds: 20, Leaves: 31, Rate: 0.3}

func TestTreesLearnThresholdsCategoriesAndGaps(t *testing.T) {
	for _, task := range []Task{Regression, 2, 3} {
		examples := mixed(6000, task)
		unseen := examples.Rows[5000:]
		examples.Rows = examples.Rows[:5000]
		model, importance, err := boosting.Fit(t.Context(), examples, 2)
		if err != nil || !model.Check(examples.Features, task) {
			t.Fatal(err)
		}
		scores, right := make([]float64, len(unseen)*task.Outputs()), 0
		model.Score(examples.Features, unseen, scores)
		for i, row := range unseen {
			one := scores[i*task.Outputs():][:task.Outputs()]
			task.Activate(one)
			answer := math.Round(one[0])
			if task != Regression {
				answer = float64(task.Likeliest(one))
			}
			right += bit(answer == examples.Labels[row])
		}
		if right < 990 || importance[2] > min(importance[0], importance[1])/20 {
			t.Errorf("task %d: %d of 1000 are right, with importance %v", task, right, importance)
		}
	}
}

func TestCategoriesOfNoiseDoNotCrowdOutAQuantity(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	examples := &Examples{Features: []Feature{{}, {Levels: MaxLevels}}, Task: 2, Rows: all(10_000)}
	for range examples.Rows {
		x := random.NormFloat64()
		examples.Features[0].Values = append(examples.Features[0].Values, x)
		examples.Features[1].Values = append(examples.Features[1].Values, float64(random.IntN(MaxLevels)))
		examples.Labels = append(examples.Labels, float64(bit(x+random.NormFloat64() > 0)))
	}
	if _, importance, err := boosting.Fit(t.Context(), examples, 2); err != nil || importance[1] > importance[0]/10 {
		t.Errorf("the importance is %v (%v)", importance, err)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	type fit = func(context.Context, *Examples, int) (Model, []float64, error)
	for _, task := range []Task{Regression, 2, 3} {
		examples := mixed(20_000, task)
		for _, fit := range []fit{Boosting{Rounds: 5, Leaves: 31, Rate: 0.1}.Fit, Ridge{Penalty: 1}.Fit} {
			one, _, _ := fit(t.Context(), examples, 1)
			if many, _, err := fit(t.Context(), examples, 7); err != nil || !reflect.DeepEqual(one, many) {
				t.Errorf("task %d: a %T differs on 7 threads (%v)", task, one, err)
			}
		}
	}
}

func TestRidgeSolvesTheNormalEquations(t *testing.T) {
	const n, penalty = 200, 3.0
	random := rand.New(rand.NewPCG(3, 4))
	examples := &Examples{Features: make([]Feature, 2), Rows: all(n)}
	for range n {
		a, b := 100+random.NormFloat64(), 1e6*random.NormFloat64()
		examples.Features[0].Values, examples.Features[1].Values = append(examples.Features[0].Values, a), append(examples.Features[1].Values, b)
		examples.Labels = append(examples.Labels, a-100-b/2e6+random.NormFloat64())
	}
	x := mat.NewDense(n, 3, slices.Repeat([]float64{1}, 3*n))
	for f, feature := range examples.Features {
		mean, deviation := Standardise(feature.Values, examples.Rows)
		for row, value := range feature.Values {
			x.Set(row, 1+f, (value-mean)/deviation)
		}
	}
	var left, right, weights, want mat.Dense
	left.Mul(x.T(), x)
	left.Add(&left, mat.NewDiagDense(3, []float64{0, penalty, penalty}))
	right.Mul(x.T(), mat.NewVecDense(n, examples.Labels))
	if err := weights.Solve(&left, &right); err != nil {
		t.Fatal(err)
	}
	want.Mul(x, &weights)
	model, _, err := Ridge{penalty}.Fit(t.Context(), examples, 1)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, n)
	if model.Score(examples.Features, examples.Rows, got); !mat.EqualApprox(&want, mat.NewVecDense(n, got), 1e-5) {
		t.Errorf("got %v, want %v", got[:3], want.RawMatrix().Data[:3])
	}
}

func TestBinsFollowABinarySearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, distinct := range []int{1, 2, 3, 128, 129, 255, 256, 5000} {
		feature := Feature{Values: []float64{math.NaN()}}
		for i := range 5000 {
			feature.Values = append(feature.Values, float64(i%distinct))
		}
		rows := all(len(feature.Values))
		edges, bins := findEdges(feature.Values, rows, random), make([]uint8, len(rows))
		if want := min(distinct-1, maxEdges); len(edges) > want || len(edges) < want*9/10 {
			t.Errorf("%d values have %d edges", distinct, len(edges))
		}
		bin(feature, edges, rows, bins)
		for row, value := range feature.Values {
			if want := (1 + sort.SearchFloat64s(edges, value)) * bit(row > 0); int(bins[row]) != want {
				t.Fatalf("among %d values, %v is in bin %d, not %d", distinct, value, bins[row], want)
			}
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, trees := boosting.Fit(ctx, mixed(100, 2), 2)
	_, _, linear := Ridge{}.Fit(ctx, mixed(100, 2), 2)
	if !errors.Is(trees, context.Canceled) || !errors.Is(linear, context.Canceled) {
		t.Errorf("got %v and %v", trees, linear)
	}
}

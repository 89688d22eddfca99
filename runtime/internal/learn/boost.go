package learn

import (
	"context"
	"slices"
)

// Boosting says how to grow a Forest.
type Boosting struct {
	Rounds int // each adds a tree for every output
	Leaves int
	Rate   float64
	Seed   uint64
}

// Memory returns the bytes that Fit needs beside its examples, at most.
func (b Boosting) Memory(rows, features, _ int, task Task, threads int) int64 {
	const cellBytes, forkBytes = 16, 60
	growers := min(threads, task.Outputs())
	perRow := features + 12 + 16*task.Outputs() + growers*(cellBytes+8)
	histograms := (growers*(b.Leaves+1) + threads) * features * 256 * cellBytes
	return int64(rows)*int64(perRow) + int64(histograms) + int64(b.Rounds)*int64(task.Outputs()*min(b.Leaves, rows)*forkBytes)
}

// Fit grows each tree to correct the ones before it. It also returns how much
// each feature has lowered the loss.
func (b Boosting) Fit(ctx context.Context, examples *Examples, threads int) (Model, []float64, error) {
	data, edges := binExamples(examples, b.Seed, threads)
	forest := &Forest{Edges: edges, Base: examples.Baseline()}
	outputs := len(forest.Base)
	state := newProgress(examples, forest.Base)
	// Whole trees divide among threads better than one tree's rows do.
	growers := make([]*grower, min(threads, outputs))
	for i := range growers {
		growers[i] = newGrower(data, b, examples.Task, threads/len(growers))
	}
	importance := make([]float64, data.width)
	trees, gains := make([]Tree, outputs), make([][]float64, outputs)
	for range b.Rounds {
		state.activate(threads)
		divide(len(growers), outputs, func(part, from, to int) {
			for output := from; output < to && ctx.Err() == nil; output++ {
				trees[output], gains[output] = growers[part].grow(ctx, state, output)
			}
		})
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		for output, tree := range trees {
			for i, fork := range tree.Forks {
				importance[fork.Feature] += gains[output][i]
			}
		}
		forest.Trees = append(forest.Trees, trees...)
	}
	return forest, importance, nil
}

// progress is what the trees so far say of each example, by output and then by row.
type progress struct {
	task              Task
	labels            []float64
	scores, activated [][]float64
}

func newProgress(examples *Examples, base []float64) *progress {
	p := &progress{task: examples.Task, labels: make([]float64, len(examples.Rows))}
	for i, row := range examples.Rows {
		p.labels[i] = examples.Labels[row]
	}
	for _, score := range base {
		p.scores = append(p.scores, slices.Repeat([]float64{score}, len(p.labels)))
		p.activated = append(p.activated, make([]float64, len(p.labels)))
	}
	return p
}

func (p *progress) activate(threads int) {
	divide(shares(threads, len(p.labels)), len(p.labels), func(_, from, to int) {
		if len(p.scores) == 1 {
			for first := from; first < to; first += 1024 {
				activated := p.activated[0][first:min(first+1024, to)]
				copy(activated, p.scores[0][first:])
				p.task.Activate(activated)
			}
			return
		}
		const cacheLine = 8 // keeps the threads' buffers apart
		one := make([]float64, len(p.scores), len(p.scores)+cacheLine)
		for row := from; row < to; row++ {
			for output, scores := range p.scores {
				one[output] = scores[row]
			}
			p.task.Activate(one)
			for output, activated := range p.activated {
				activated[row] = one[output]
			}
		}
	})
}

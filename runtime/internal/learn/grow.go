package learn

import (
	"context"
	"slices"
)

// grower grows one tree after another, always splitting the leaf that gains most.
type grower struct {
	splitter
	settings Boosting
	task     Task
	threads  int

	cells         []cell  // of each row
	rows, scratch []int32 // each leaf's rows lie together, ascending
	spare         []*histogram
}

// leaf is an end of the tree so far.
type leaf struct {
	rows      []int32
	total     cell
	histogram *histogram // nil if it cannot be split
	split     split
	parent    int // a fork, or -1
	side      int
}

func newGrower(data *binned, settings Boosting, task Task, threads int) *grower {
	const fewestRows = 20 // fewer for a small table, which could otherwise learn nothing
	return &grower{
		splitter: splitter{units: unitsFor(data.rows), data: data, fewestRows: min(fewestRows, max(1, data.rows/15))},
		settings: settings, task: task, threads: threads,
		cells: make([]cell, data.rows), rows: make([]int32, data.rows), scratch: make([]int32, data.rows),
	}
}

// grow makes the next tree of an output, and adds it to the scores. It also returns each fork's gain.
func (g *grower) grow(ctx context.Context, state *progress, output int) (tree Tree, gains []float64) {
	leaves := []leaf{g.root(state, output)}
	for len(leaves) < g.settings.Leaves && ctx.Err() == nil {
		best := 0
		for i := range leaves {
			if leaves[i].split.gain > leaves[best].split.gain {
				best = i
			}
		}
		chosen := leaves[best]
		if chosen.split.gain == 0 {
			break
		}
		tree.link(chosen, int32(len(tree.Forks)))
		left, right := g.divide(chosen, len(tree.Forks), len(leaves)+1 < g.settings.Leaves)
		tree.Forks = append(tree.Forks, Fork{Feature: int32(chosen.split.feature), Right: chosen.split.right})
		gains = append(gains, chosen.split.gain)
		leaves[best] = left
		leaves = append(leaves, right)
	}
	for i, leaf := range leaves {
		tree.link(leaf, ^int32(i))
		tree.Leaves = append(tree.Leaves, g.step(leaf.total))
		g.release(leaf.histogram)
	}
	g.apply(leaves, tree.Leaves, state.scores[output])
	return tree, gains
}

func (t *Tree) link(from leaf, to int32) {
	if from.parent >= 0 {
		t.Forks[from.parent].Next[from.side] = to
	}
}

// step is Newton's, shortened by the rate.
func (g *grower) step(total cell) float64 {
	const longest = 10 // a rare class has almost no curvature, and would overshoot
	step := -g.slope(total) / (g.curvature(total) + damping)
	if g.task != Regression {
		step = max(-longest, min(longest, step))
	}
	return g.settings.Rate * step
}

func (g *grower) root(state *progress, output int) leaf {
	activated := state.activated[output]
	divide(shares(g.threads, len(g.rows)), len(g.rows), func(_, from, to int) {
		for row := from; row < to; row++ {
			g.rows[row] = int32(row)
			g.cells[row] = g.cell(g.task.slope(activated[row], state.labels[row], output), g.task.curvature(activated[row]))
		}
	})
	g.measureNoise(g.cells)
	root := leaf{rows: g.rows, histogram: g.sum(g.rows), parent: -1}
	for _, c := range root.histogram.cells[:g.data.starts[1]] {
		root.total.add(c)
	}
	root.split = g.best(root.histogram, root.total)
	return root
}

// divide carries out a leaf's split. If more are wanted, it finds those of its halves.
func (g *grower) divide(parent leaf, fork int, more bool) (left, right leaf) {
	cut := g.partition(parent.rows, &parent.split)
	left = leaf{rows: parent.rows[:cut], total: parent.split.leftRows, parent: fork}
	right = leaf{rows: parent.rows[cut:], total: parent.total.minus(left.total), parent: fork, side: 1}
	small, large := &left, &right
	if len(small.rows) > len(large.rows) {
		small, large = large, small
	}
	if !more || len(large.rows) < 2*g.fewestRows {
		g.release(parent.histogram)
		return left, right
	}
	small.histogram, large.histogram = g.sum(small.rows), parent.histogram
	large.histogram.subtract(small.histogram)
	for _, half := range []*leaf{small, large} {
		if len(half.rows) >= 2*g.fewestRows {
			half.split = g.best(half.histogram, half.total)
		}
	}
	return left, right
}

// partition puts the rows that go left first, keeping their order, and returns their number.
func (g *grower) partition(rows []int32, by *split) (cut int) {
	quads, lane := g.data.quads[by.feature/4], by.feature&3
	var goesRight [256]uint8
	for bin := range goesRight {
		goesRight[bin] = uint8(by.right.has(uint8(bin)))
	}
	halves := make([][2][]int32, shares(g.threads, len(rows)))
	divide(len(halves), len(rows), func(part, from, to int) {
		left, right, rights := rows[from:to], g.scratch[from:to], 0
		for i, row := range left {
			left[i-rights], right[rights] = row, row
			rights += int(goesRight[quads[row][lane]])
		}
		halves[part] = [2][]int32{left[:len(left)-rights], right[:rights]}
	})
	for _, half := range halves {
		cut += copy(rows[cut:], half[0])
	}
	rest := rows[cut:]
	for _, half := range halves {
		rest = rest[copy(rest, half[1]):]
	}
	return cut
}

func (g *grower) sum(rows []int32) *histogram {
	parts := make([]*histogram, shares(g.threads, len(rows)))
	for i := range parts {
		if last := len(g.spare) - 1; last >= 0 {
			parts[i], g.spare = g.spare[last], g.spare[:last]
		} else {
			parts[i] = newHistogram(g.data)
		}
	}
	divide(len(parts), len(rows), func(part, from, to int) { parts[part].fill(g.data, g.cells, rows[from:to]) })
	for _, part := range parts[1:] {
		parts[0].add(part)
		g.release(part)
	}
	return parts[0]
}

func (g *grower) release(h *histogram) {
	if h != nil {
		g.spare = append(g.spare, h)
	}
}

// apply adds each leaf's value to the scores of its rows. Each thread has a range of scores to itself.
func (g *grower) apply(leaves []leaf, values, scores []float64) {
	divide(shares(g.threads, len(scores)), len(scores), func(_, from, to int) {
		for i, leaf := range leaves {
			first, _ := slices.BinarySearch(leaf.rows, int32(from))
			end, _ := slices.BinarySearch(leaf.rows, int32(to))
			for _, row := range leaf.rows[first:end] {
				scores[row] += values[i]
			}
		}
	})
}

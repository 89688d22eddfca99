// Package stage cuts a logical plan into stages. In a stage, rows stream from
// sources through steps into one sink. A sink holds its rows until all have
// come, and is then an exchange: a source for a later stage.
//
// The graph is plain data, and says nothing of threads or memory.
package stage

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// Graph is a job's stages, each after those that it needs.
type Graph struct{ Stages []*Stage }

// Stage is some streams of rows, and the sink that takes them in turn.
type Stage struct {
	ID     int // from 1, in running order
	Inputs []Input
	Sink   Sink
	// Needs are the stages that it reads or probes.
	Needs []*Stage
	// Feeds are the readers of a Share that take each batch as it passes. They
	// are Fed, and run along with it. If there are other readers, it Spools.
	Feeds       []*Stage
	Fed, Spools bool
	// KeepsSplits says that the readers of a Share get its rows in the splits of its table.
	KeepsSplits bool
}

// Input is a source and the steps that its rows go through.
type Input struct {
	// Table is an *plan.Extract or *plan.Values, or nil if the source is From.
	// From a Build come the rows that a join can give only after all probing.
	Table plan.Node
	From  *Stage
	Steps []Step
}

// Stateful reports whether a step carries something from row to row, and so must take them all in order.
func (in *Input) Stateful() bool {
	return slices.ContainsFunc(in.Steps, func(step Step) bool { return plan.Stateful(step.Node) })
}

// Step is a node that needs one batch at a time: a Filter, Project, Explode or
// Draw, or a Join, which probes Build. It may also be an Operate, which needs
// a split to have whole groups if it takes groups.
type Step struct {
	Node  plan.Node
	Build *Stage
}

// Kind is what a sink does.
type Kind uint8

// The kinds of sink.
const (
	Group  Kind = iota // Node is an Aggregate
	Order              // Node is a Sort
	Window             // Node is a Window
	Build              // Node is a Join, and the rows are its Right
	Share              // the rows are a Rowset that has several readers
	Write              // the rows go to Output
)

// Sink is the end of a stage.
type Sink struct {
	Kind   Kind
	Node   plan.Node
	Rowset *plan.Rowset
	Output *plan.Output
	// OrderBy is a Write's order. Sorting there lets it encode rows before it moves them.
	OrderBy []plan.SortKey
	// Columns are those of the rows that it takes.
	Columns []*plan.Column
}

// Plan cuts a script into stages. It may rewrite the script's nodes.
func Plan(script *plan.Script) *Graph {
	c := &cutter{
		script: script, uses: map[*plan.Rowset]int{}, shares: map[*plan.Rowset]*Stage{},
		lots: map[*plan.Rowset]*plan.Column{}, keepsSplits: map[*plan.Rowset]bool{},
	}
	for _, output := range script.Outputs {
		c.prepare(&output.Input)
	}
	seen := map[*plan.Rowset]bool{}
	for _, output := range script.Outputs {
		c.settleDraws(&output.Input, seen)
	}
	var writes []*Stage
	for _, output := range script.Outputs {
		sink, rows := Sink{Kind: Write, Output: output}, output.Input
		if sort, ok := rows.(*plan.Sort); ok && sort.Offset == 0 && sort.Fetch == plan.NoLimit {
			sink.OrderBy, rows = sort.Keys, sort.Input
		}
		writes = append(writes, c.stage(rows, sink))
	}
	for _, s := range c.stages {
		markSampled(s)
	}
	return schedule(c.stages, writes)
}

type cutter struct {
	script *plan.Script
	uses   map[*plan.Rowset]int
	shares map[*plan.Rowset]*Stage
	stages []*Stage

	lots        map[*plan.Rowset]*plan.Column
	keepsSplits map[*plan.Rowset]bool
}

// prepare lowers what no sink can do, and counts the uses of each rowset.
func (c *cutter) prepare(node *plan.Node) {
	switch n := (*node).(type) {
	case *plan.Aggregate:
		if *node = c.splitDistinct(n); *node != plan.Node(n) {
			c.prepare(node)
			return
		}
	case *plan.Use:
		if c.uses[n.Rowset]++; c.uses[n.Rowset] == 1 {
			c.prepare(&n.Rowset.Input)
		}
	}
	for _, input := range (*node).Inputs() {
		c.prepare(input)
	}
}

func (c *cutter) stage(rows plan.Node, sink Sink) *Stage {
	sink.Columns = rows.Schema()
	return c.add(&Stage{Inputs: c.inputs(rows), Sink: sink})
}

func (c *cutter) add(s *Stage) *Stage {
	seen := map[*Stage]bool{}
	for _, input := range s.Inputs {
		// Every probed Build is also the From of a later input.
		if need := input.From; need != nil && !seen[need] {
			seen[need], s.Needs = true, append(s.Needs, need)
		}
	}
	c.stages = append(c.stages, s)
	return s
}

// mostStreams is how many inputs may each have as many steps.
const mostStreams = 64

// inputs returns the streams whose rows, one stream after the other, are the node's. Each
// has its own copy of the later steps, so a long chain of unions or joins would take
// quadratic room: many long streams are made one, as if they were a shared rowset.
func (c *cutter) inputs(node plan.Node) []Input {
	inputs := c.streams(node)
	if len(inputs) <= mostStreams || !slices.ContainsFunc(inputs, func(in Input) bool { return len(in.Steps) > mostStreams }) {
		return inputs
	}
	sink := Sink{Kind: Share, Rowset: &plan.Rowset{Name: "the rows so far", Input: node}, Columns: node.Schema()}
	return []Input{{From: c.add(&Stage{Inputs: inputs, Sink: sink})}}
}

func (c *cutter) streams(node plan.Node) []Input {
	switch n := node.(type) {
	case *plan.Extract, *plan.Values:
		return []Input{{Table: n}}
	case *plan.Aggregate:
		return []Input{{From: c.stage(n.Input, Sink{Kind: Group, Node: n})}}
	case *plan.Sort:
		return []Input{{From: c.stage(n.Input, Sink{Kind: Order, Node: n})}}
	case *plan.Window:
		return []Input{{From: c.stage(n.Input, Sink{Kind: Window, Node: n})}}
	case *plan.Operate:
		rows := n.Input
		if n.Grouped() {
			rows = grouped(n)
		}
		return through(c.inputs(rows), Step{Node: n})
	case *plan.Join:
		build := c.stage(n.Right, Sink{Kind: Build, Node: n})
		return append(through(c.inputs(n.Left), Step{n, build}), Input{From: build})
	case *plan.Union:
		var inputs []Input
		for _, branch := range n.Branches {
			inputs = append(inputs, c.inputs(relabel(branch, branch.Schema(), n.Columns))...)
		}
		return inputs
	case *plan.Use:
		return through(c.rowset(n.Rowset), Step{Node: relabel(n.Rowset.Input, n.From, n.Columns)})
	default:
		return through(c.inputs(*n.Inputs()[0]), Step{Node: n})
	}
}

// grouped is a Window with no calls, which brings each of an operator's groups
// together, in order. One that keeps state also gets the groups in the order of their keys.
func grouped(n *plan.Operate) *plan.Window {
	if !plan.Stateful(n) {
		return &plan.Window{Input: n.Input, Partition: n.Keys, Order: n.Order}
	}
	var order []plan.SortKey
	for _, key := range n.Keys {
		order = append(order, plan.SortKey{Column: key})
	}
	return &plan.Window{Input: n.Input, Order: append(order, n.Order...)}
}

func (c *cutter) rowset(rowset *plan.Rowset) []Input {
	if c.uses[rowset] == 1 {
		return c.inputs(rowset.Input)
	}
	if c.shares[rowset] == nil {
		c.shares[rowset] = c.stage(rowset.Input, Sink{Kind: Share, Rowset: rowset})
		c.shares[rowset].KeepsSplits = c.keepsSplits[rowset]
	}
	return []Input{{From: c.shares[rowset]}}
}

func through(inputs []Input, step Step) []Input {
	for i := range inputs {
		inputs[i].Steps = append(inputs[i].Steps, step)
	}
	return inputs
}

// relabel gives some columns of a node new identities.
func relabel(input plan.Node, from, to []*plan.Column) *plan.Project {
	project := &plan.Project{Input: input, Columns: to}
	for _, column := range from {
		project.Exprs = append(project.Exprs, &plan.ColumnRef{Typed: plan.Typed{Of: column.Type}, Column: column})
	}
	return project
}

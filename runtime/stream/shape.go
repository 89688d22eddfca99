package stream

import (
	"cmp"
	"slices"
	"strings"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/engine"
)

// flow says when a node's rows come.
type flow uint8

const (
	static   flow = iota // all of them in every batch
	arriving             // each once, with its file
	closing              // each once, when its window closes
)

// scanKey identifies the scan of a file set, in any copy that the optimizer makes of it.
type scanKey struct {
	at      diag.Span
	rejects bool
}

func keyOf(scan *plan.Extract) scanKey { return scanKey{scan.Extractor.At, scan.RejectsOf != nil} }

// shape is what a stream knows of one compilation of its script. Making it
// checks the plan, and adds the gates through which the stream sees rows.
type shape struct {
	*batch
	bound engine.Bound
	flows map[plan.Node]flow
	// scans numbers the file sets, in the order in which the outputs reach them.
	scans  map[scanKey]int
	clocks []*clock
	// numbered are the places of the file sets and the aggregates, in that order too.
	numbered []diag.Span
	meters   map[*plan.Column]*meter
	passers  []passer // by the ID of their Gate
	// timed are the columns that arrive under the watermark's name.
	timed []origin
}

func newShape(b *batch, bound engine.Bound) (*shape, error) {
	s := &shape{batch: b, bound: bound, flows: map[plan.Node]flow{}, scans: map[scanKey]int{}, meters: map[*plan.Column]*meter{}}
	if err := checkStatements(bound.Tree.Statements); err != nil {
		return nil, err
	}
	for _, output := range bound.Plan.Outputs {
		if err := s.output(output); err != nil {
			return nil, err
		}
	}
	if len(s.scans) == 0 {
		return nil, noFileSet(s.top())
	}
	if err := checkEffects(bound.Effects, s.top()); err != nil {
		return nil, err
	}
	return s, s.checkClocks()
}

// top is where an error about the whole script points.
func (s *shape) top() diag.Span {
	if len(s.bound.Tree.Statements) == 0 {
		return diag.Span{Source: s.bound.Tree.Source}
	}
	return s.bound.Tree.Statements[0].Span()
}

func refuse(at diag.Span, what, why string) *diag.Diagnostic {
	return diag.Errorf(at, "a stream cannot %s: %s", what, why)
}

func noFileSet(at diag.Span) error {
	return refuse(at, "write these rows", "they come from no file set, so every batch would write them again").
		WithFix(`extract them from a pattern such as "/in/{*}.csv", or write them with usql run`)
}

func (s *shape) output(o *plan.Output) error {
	rows, toTable := &o.Input, o.Outputter.Name == model.Format
	if sort, ok := o.Input.(*plan.Sort); ok && toTable { // each file of a table is in the order of its index
		rows = &sort.Input
	}
	f, err := s.visit(rows, o.Path.At)
	scan, _ := o.Input.(*plan.Extract)
	switch rejects := scan != nil && scan.RejectsOf != nil; {
	case err != nil:
		return err
	case o.Outputter.Remote:
		return refuse(o.Outputter.At, "write with "+o.Outputter.Name, "that commits apart from the checkpoint, so a crash between the two would lose or repeat rows").
			WithFix("write to files or to a table, and load those with usql run")
	case rejects && f == static: // the same file each time
	case rejects:
		o.Path.Parts = []plan.PathPart{{Literal: beforeExtension(o.Path.Parts[0].Literal, "-"+s.Part())}}
	case f == static:
		return noFileSet(o.Path.At)
	case o.Outputter.Name == "ML.Train":
		return refuse(o.Outputter.At, "train a model", "that needs all rows at once").WithFix("train it with usql run, and use ML.Predict in the stream")
	case !toTable && !strings.Contains(o.Path.Text, "{*}"):
		return refuse(o.Path.At, "write to one path", "each batch would replace the rows of the one before").
			WithFix("add {*}, as in %s, or INSERT the rows into a table", diag.Quote(beforeExtension(o.Path.Text, "-{*}")))
	}
	return nil
}

// beforeExtension puts text before the first dot of a path's last name.
func beforeExtension(path, text string) string {
	name := strings.LastIndexAny(path, `/\`) + 1
	stem, _, _ := strings.Cut(path[name:], ".")
	return path[:name+len(stem)] + text + path[name+len(stem):]
}

// visit returns a node's flow, or why it has none. around is the place in the script of what reads it.
func (s *shape) visit(at *plan.Node, around diag.Span) (flow, error) {
	node := *at
	if known, visited := s.flows[node]; visited {
		return known, nil
	}
	around = cmp.Or(spanOf(node), around)
	inputs := node.Inputs()
	if use, ok := node.(*plan.Use); ok {
		inputs = []*plan.Node{&use.Rowset.Input}
	}
	flows := make([]flow, len(inputs))
	for i, input := range inputs {
		var err error
		if flows[i], err = s.visit(input, around); err != nil {
			return 0, err
		}
	}
	f, err := s.flowOf(node, flows, around)
	s.flows[node] = f
	if _, isUse := node.(*plan.Use); f == arriving && !isUse {
		s.noteTimes(at, node)
	}
	return f, err
}

func (s *shape) flowOf(node plan.Node, inputs []flow, at diag.Span) (flow, error) {
	if scan, ok := node.(*plan.Extract); ok && isFileSet(scan) {
		if _, known := s.scans[keyOf(scan)]; !known {
			s.scans[keyOf(scan)], s.numbered = len(s.scans), append(s.numbered, scan.Extractor.At)
		}
		return arriving, nil
	}
	if len(inputs) == 0 || slices.Max(inputs) == static {
		return static, nil
	}
	const later = "write the rows out, and do this in a script for usql run"
	switch n := node.(type) {
	case *plan.Use, *plan.Filter, *plan.Project, *plan.Explode:
		return inputs[0], nil
	case *plan.Operate:
		if n.Grouped() {
			return 0, refuse(at, "run a "+string(n.Operator.Kind), "it needs all the rows of a group at once").WithFix("use aggregates over a window, or %s", later)
		}
		return inputs[0], nil
	case *plan.Union:
		return slices.Max(inputs), checkUnion(inputs, at)
	case *plan.Join:
		return slices.Max(inputs), checkJoin(n.Kind, inputs[0], inputs[1], at)
	case *plan.Aggregate:
		if inputs[0] == closing {
			return 0, refuse(at, "group the results of a windowed aggregate", "it keeps state for only one grouping of each row").WithFix(later)
		}
		return closing, s.carry(n, at)
	case *plan.Sort:
		return 0, refuse(at, "ORDER BY or FETCH", "its rows have no end, and a later one may come first").WithFix(later)
	case *plan.Window:
		return 0, refuse(at, "compute a function with OVER, or EXCEPT ALL or INTERSECT ALL", "a later row could change what was written").WithFix(later)
	case *plan.Draw:
		return 0, refuse(at, "SAMPLE", "the sample would depend on how files fall into batches").WithFix("filter on a hash of a column")
	}
	return 0, refuse(at, "run this operator", "it needs more than one row at a time").WithFix(later)
}

func isFileSet(scan *plan.Extract) bool {
	return scan.Stored == nil && !scan.Extractor.Remote && slices.ContainsFunc(scan.Paths, func(path plan.Path) bool {
		return slices.ContainsFunc(path.Parts, plan.PathPart.IsPattern)
	})
}

func checkUnion(branches []flow, at diag.Span) error {
	if !slices.Contains(branches, static) {
		return nil
	}
	return refuse(at, "put static rows together with those of a file set", "every batch would add them again").
		WithFix("give each branch a pattern such as {*}, so that its files are read once")
}

func checkJoin(kind plan.JoinKind, left, right flow, at diag.Span) error {
	keepsLeft := kind == plan.LeftJoin || kind == plan.LeftSemiJoin || kind == plan.LeftAntiJoin
	switch {
	case left != static && right != static:
		return refuse(at, "join rows of file sets with each other", "a row's match could arrive at any time, so all would have to be kept").
			WithFix("make one side static: a table, VALUES, or files named without a pattern")
	case kind == plan.InnerJoin, kind != plan.FullJoin && keepsLeft == (right == static):
		return nil
	}
	return refuse(at, "keep the static side of a "+kind.String()+" join", "whether a row of it has a match is never settled").
		WithFix("use an INNER JOIN, or a join that keeps the side of the file set")
}

// spanOf returns a place in the script that belongs to a node, or none.
func spanOf(node plan.Node) diag.Span {
	switch n := node.(type) {
	case *plan.Aggregate:
		if len(n.Calls) > 0 {
			return n.Calls[0].At
		}
		return spanWithin(n.Input)
	case *plan.Window:
		return n.Calls[0].At
	case *plan.Operate:
		return n.Operator.At
	case *plan.Sort:
		return spanOf(n.Input)
	case *plan.Union:
		return spanOf(n.Branches[len(n.Branches)-1])
	}
	for _, e := range plan.Expressions(node) {
		if at := (*e).Span(); at.Source != nil {
			return at
		}
	}
	return diag.Span{}
}

// spanWithin is spanOf for the first of a node's tree that has a place.
func spanWithin(node plan.Node) diag.Span {
	at := spanOf(node)
	for inputs := node.Inputs(); at.Source == nil && len(inputs) > 0; inputs = inputs[1:] {
		at = spanWithin(*inputs[0])
	}
	return at
}

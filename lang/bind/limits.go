package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
)

// The limits on what a short script can build up. docs/language.md lists them.
const (
	maxPlanDepth     = 50_000
	maxPlanSize      = 4_000_000 // the columns of every operator, and the operations of every use of a function
	maxVariableBytes = 512 << 20
	maxLambdaSize    = 100_000
	maxTypeParts     = 10_000

	maxCalls = 10_000 // of aggregates and window functions in a query, with its keys; later steps search lists of them

	maxCallDepth = 50
	maxBodies    = 10_000
	maxExpansion = 16 << 20 // bytes of definitions, each counted once for each call

	maxRebindings     = 100_000 // of lambdas that are nested in ambiguous calls
	maxRangeVariables = 100     // each clause of a LINQ query passes on all its variables
	maxPieces         = 100_000 // of a fragment, which can double with each variable that it spells out
)

// growth is what a job has used of its limits.
type growth struct {
	heights map[*plan.Rowset]int

	planSize, variableBytes int
	bodies, expansion       int
}

// grow counts the columns of an operator, or the operations of a function that is copied.
func (g *growth) grow(size int, at diag.Span) error {
	if g.planSize += size; g.planSize <= maxPlanSize {
		return nil
	}
	return diag.Errorf(at, "the script's queries have more than %d columns and operations in all", maxPlanSize).
		WithFix("select fewer columns, do more in each SELECT, or split the script in two, with a file between them")
}

func (g *growth) newRowset(name string, node plan.Node, at diag.Span) (*plan.Rowset, error) {
	rowset := &plan.Rowset{Name: name, Input: node}
	if g.heights[rowset] = g.height(node); g.heights[rowset] > maxPlanDepth {
		return rowset, diag.Errorf(at, "%s is built by more than %d operators, each on top of the last", name, maxPlanDepth).
			WithFix("split the script in two, with a file between them")
	}
	return rowset, nil
}

func (g *growth) height(node plan.Node) (height int) {
	if use, ok := node.(*plan.Use); ok {
		height = g.heights[use.Rowset]
	}
	for _, input := range node.Inputs() {
		height = max(height, g.height(*input))
	}
	return height + 1
}

// hold counts the value of a variable, which is kept until the job ends.
func (g *growth) hold(v any, at diag.Span) error {
	if g.variableBytes += bytesOf(v); g.variableBytes <= maxVariableBytes {
		return nil
	}
	return diag.Errorf(at, "the script's variables take more than %d MiB in all", maxVariableBytes>>20).
		WithFix("keep large data in rowsets")
}

// bytesOf guesses the memory of a plan.Const's value.
func bytesOf(v any) (size int) {
	const boxed = 64 // with what it takes to compute an element
	switch v := v.(type) {
	case string:
		size = len(v)
	case []byte:
		size = len(v)
	case []any:
		for _, element := range v {
			size += bytesOf(element)
		}
	}
	return size + boxed
}

// sizeOfFunction counts operations, up to one past the limit.
func sizeOfFunction(e plan.Expr) (size int) {
	plan.Contains(e, func(plan.Expr) bool { size++; return size > maxLambdaSize })
	return size
}

func checkFunctionSize(e plan.Expr) error {
	if sizeOfFunction(e) <= maxLambdaSize {
		return nil
	}
	return diag.Errorf(e.Span(), "with the functions that it calls, this function has more than %d operations", maxLambdaSize).
		WithFix("use a loop in place of repeated calls")
}

func checkTypeSize(t *types.Type, at diag.Span) error {
	if t.Parts() <= maxTypeParts {
		return nil
	}
	return diag.Errorf(at, "the type of this value is made of more than %d types", maxTypeParts).
		WithFix("use an array in place of tuples or objects that hold each other")
}

func checkCallCount(count int, at diag.Span) error {
	if count <= maxCalls {
		return nil
	}
	return diag.Errorf(at, "this query has more than %d aggregates, window functions and grouping keys", maxCalls).
		WithFix("split it, and join the results")
}

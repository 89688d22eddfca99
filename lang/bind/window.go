package bind

import (
	"cmp"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func isWindowOnly(f plan.Function) bool {
	switch f {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.Ntile, plan.CumeDist, plan.PercentRank,
		plan.Lag, plan.Lead, plan.FirstValue, plan.LastValue:
		return true
	}
	return isPercentile(f)
}

func isPercentile(f plan.Function) bool { return f == plan.PercentileCont || f == plan.PercentileDisc }

func (s *scope) window(function plan.Function, call *syntax.Call) (plan.Expr, error) {
	if err := s.checkWindow(function, call); err != nil {
		return nil, err
	}
	bound, result, err := s.windowCall(function, call)
	if err != nil {
		return nil, err
	}
	if bound.Frame, err = s.frame(function, call.Over); err != nil {
		return nil, err
	}
	window, err := s.windowKeys(call.Over)
	if err != nil {
		return nil, err
	}
	if isPercentile(function) {
		window.Order = []plan.SortKey{{Column: bound.Args[0], Descending: call.Within[0].Descending}}
	}
	window = s.calls.shared(window)
	for _, earlier := range window.Calls {
		if earlier.At == call.At {
			return earlier.Column.Ref(call.At), nil
		}
	}
	bound.Column = s.plan.NewColumn(string(function), result)
	window.Calls = append(window.Calls, bound)
	return bound.Column.Ref(call.At), nil
}

func (s *scope) checkWindow(function plan.Function, call *syntax.Call) error {
	over := call.Over
	framed := isAggregate(function) || function == "AGG" || function == plan.FirstValue || function == plan.LastValue
	needsOrder := isWindowOnly(function) && function != plan.RowNumber && !isPercentile(function)
	switch {
	case !s.windows:
		return diag.Errorf(call.At, "%s cannot use a window function", s.clause).
			WithFix("give it a name in a SELECT list, and use that column in the next statement")
	case call.Distinct:
		return diag.Errorf(call.At, "DISTINCT cannot be used with OVER").WithFix("aggregate with GROUP BY, and join the result back")
	case function == plan.AnyValue || function == plan.ArrayAgg || function == plan.MapAgg:
		return diag.Errorf(over.At, "%s cannot be used with OVER", function).WithFix("aggregate with GROUP BY, and join the result back")
	case over.Frame != nil && !framed:
		return diag.Errorf(over.Frame.At, "%s takes no ROWS frame", function).WithFix("remove it")
	case over.OrderBy != nil && isPercentile(function):
		return diag.Errorf(over.At, "%s takes its order from WITHIN GROUP", function).WithFix("write it as %s", usage(function))
	case over.OrderBy == nil && needsOrder:
		return diag.Errorf(over.At, "%s needs ORDER BY in its OVER", function).WithFix("write OVER (... ORDER BY column)")
	case over.OrderBy == nil && over.Frame != nil:
		return diag.Errorf(over.Frame.At, "ROWS needs ORDER BY before it").WithFix("write OVER (... ORDER BY column ROWS ...)")
	}
	return nil
}

// windowCall binds a call's arguments, and returns the type of its result.
func (s *scope) windowCall(function plan.Function, call *syntax.Call) (bound plan.WindowCall, result *types.Type, err error) {
	bound.Aggregation = plan.Aggregation{At: call.At, Function: function}
	switch function {
	case plan.RowNumber, plan.Rank, plan.DenseRank:
		result, err = types.Long.OrNull(), checkCall(function, call, 0, 0)
	case plan.CumeDist, plan.PercentRank:
		result, err = types.Double.OrNull(), checkCall(function, call, 0, 0)
	case plan.Ntile:
		if result, err = types.Long.OrNull(), checkCall(function, call, 1, 1); err == nil {
			bound.N, err = s.count(call.Args[0].Value, 1, "the argument of NTILE")
		}
	case plan.Lag, plan.Lead:
		result, err = s.neighbour(&bound, call, 3)
	case plan.FirstValue, plan.LastValue:
		result, err = s.neighbour(&bound, call, 1)
	case plan.PercentileCont, plan.PercentileDisc:
		result, err = s.percentile(&bound, call)
	default:
		bound.Aggregation, result, err = s.aggregation(function, call)
	}
	return bound, result, err
}

// neighbour binds a function that gives a value from another row.
func (s *scope) neighbour(bound *plan.WindowCall, call *syntax.Call, mostArgs int) (*types.Type, error) {
	name := string(bound.Function)
	if err := checkCall(bound.Function, call, 1, mostArgs); err != nil {
		return nil, err
	}
	e, err := s.inside("the argument of " + name).bind(call.Args[0].Value)
	if err != nil {
		return nil, err
	}
	result := e.Type().OrNull()
	bound.Args, bound.N = []*plan.Column{s.calls.inputs.column(e)}, 1
	if err = checkColumnType(e.Type(), e.Span()); err == nil && len(call.Args) > 1 {
		bound.N, err = s.count(call.Args[1].Value, 0, "the offset of "+name)
	}
	if err != nil || len(call.Args) < 3 {
		return result, err
	}
	if e, err = s.x.bindAs(s.noRows("the default of "+name), call.Args[2].Value, result); err == nil {
		bound.Default, err = s.evaluate(e)
	}
	return result, err
}

func (s *scope) percentile(bound *plan.WindowCall, call *syntax.Call) (*types.Type, error) {
	if err := checkCall(bound.Function, call, 1, 1); err != nil {
		return nil, err
	}
	e, err := s.inside("WITHIN GROUP").key(call.Within[0].X)
	if err == nil && bound.Function == plan.PercentileCont {
		e, err = s.number(bound.Function, e, types.Double)
	}
	if err != nil {
		return nil, err
	}
	bound.Args = []*plan.Column{s.calls.inputs.column(e)}
	bound.Fraction, err = s.fraction(call.Args[0].Value, "the argument of "+string(bound.Function))
	if bound.Function == plan.PercentileCont {
		return types.Double.OrNull(), err
	}
	return e.Type(), err
}

func (b *binder) frame(function plan.Function, over *syntax.Window) (frame plan.Frame, err error) {
	switch {
	case over.Frame == nil && (over.OrderBy == nil || function == plan.LastValue):
		return plan.WholePartition, nil
	case over.Frame == nil:
		return plan.Frame{Start: -plan.Unbounded}, nil
	}
	if frame.Start, err = b.distance(over.Frame.Start); err == nil && over.Frame.End != nil {
		frame.End, err = b.distance(over.Frame.End)
	}
	if err == nil && (frame.End < frame.Start || frame.Start == plan.Unbounded || frame.End == -plan.Unbounded) {
		return frame, diag.Errorf(over.Frame.At, "this frame ends before it starts").
			WithFix("name the earlier row first, as in ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING")
	}
	return frame, err
}

// distance returns how many rows after the current one a bound is.
func (b *binder) distance(bound *syntax.Bound) (rows int64, err error) {
	if bound.Rows != nil {
		rows, err = b.count(bound.Rows, 0, "the number of ROWS")
	} else if !bound.Current {
		rows = plan.Unbounded
	}
	if !bound.Following {
		rows = -rows
	}
	return rows, err
}

func (s *scope) windowKeys(over *syntax.Window) (*plan.Window, error) {
	partition, err := mapAll(over.PartitionBy, s.inside("PARTITION BY").key)
	if err != nil {
		return nil, err
	}
	order, err := s.inside("OVER").sortKeys(over.OrderBy)
	if err != nil {
		return nil, err
	}
	window := &plan.Window{Order: s.calls.inputs.sortColumns(over.OrderBy, order)}
	for _, key := range partition {
		window.Partition = append(window.Partition, s.calls.inputs.column(key))
	}
	return window, nil
}

// shared returns the query's window with the same keys as this one, which it adds if there is none.
func (c *calls) shared(window *plan.Window) *plan.Window {
	for _, earlier := range c.windows {
		if slices.Equal(earlier.Partition, window.Partition) && slices.Equal(earlier.Order, window.Order) {
			return earlier
		}
	}
	c.windows = append(c.windows, window)
	return window
}

// windowsOver stacks the windows on a node. Those with the fewest keys go first:
// they depend most on the order of the input, which a window does not keep.
func (c *calls) windowsOver(node plan.Node) plan.Node {
	slices.SortStableFunc(c.windows, func(a, b *plan.Window) int {
		return cmp.Or(len(a.Order)-len(b.Order), len(a.Partition)-len(b.Partition))
	})
	for _, window := range c.windows {
		window.Input, node = node, window
	}
	return node
}

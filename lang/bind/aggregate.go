package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// calls collects the aggregates and window functions of a query.
type calls struct {
	inputs      extension // their arguments and keys
	aggregates  []plan.Aggregation
	results     map[callKey]*plan.Column // of aggregates
	users       []*userAggregation
	windows     []*plan.Window
	userWindows []userWindow
	count       int  // of calls and keys
	keyed       bool // there is a GROUP BY, so no group is empty
}

func (b *binder) newCalls(keys int) *calls {
	return &calls{inputs: extension{script: b.plan}, results: map[callKey]*plan.Column{}, count: keys, keyed: keys > 0}
}

func isAggregate(f plan.Function) bool {
	switch f {
	case plan.Count, plan.Sum, plan.Avg, plan.Min, plan.Max, plan.AnyValue, plan.ArrayAgg, plan.MapAgg,
		plan.Var, plan.VarP, plan.Stdev, plan.StdevP:
		return true
	}
	return false
}

// inside returns the scope of a call's arguments.
func (s *scope) inside(clause string) *scope {
	return &scope{binder: s.binder, clause: clause, rows: s.rows, selected: s.selected}
}

func (s *scope) checkAggregateAllowed(function plan.Function, call *syntax.Call) error {
	switch {
	case s.calls == nil && s.clause == "WHERE":
		return diag.Errorf(call.At, "WHERE cannot use the aggregate %s", function).WithFix("move the condition to HAVING")
	case s.calls == nil:
		return diag.Errorf(call.At, "%s cannot use the aggregate %s", s.clause, function).
			WithFix("compute it in an earlier SELECT, and use that column")
	}
	return nil
}

func (s *scope) aggregate(function plan.Function, call *syntax.Call) (plan.Expr, error) {
	if err := s.checkAggregateAllowed(function, call); err != nil {
		return nil, err
	}
	aggregation, result, err := s.aggregation(function, call)
	if err != nil {
		return nil, err
	}
	if function == plan.AnyValue && !s.calls.keyed {
		result = result.OrNull()
	}
	key := keyOfCall(aggregation)
	if s.calls.results[key] == nil {
		aggregation.Column = s.plan.NewColumn(string(function), result)
		s.calls.aggregates, s.calls.results[key] = append(s.calls.aggregates, aggregation), aggregation.Column
	}
	return s.calls.results[key].Ref(call.At), nil
}

// callKey is equal for calls that give the same result.
type callKey struct {
	function plan.Function
	distinct bool
	args     [2]*plan.Column
}

func keyOfCall(a plan.Aggregation) callKey {
	key := callKey{function: a.Function, distinct: a.Distinct}
	copy(key.args[:], a.Args)
	return key
}

// aggregation binds an aggregate's arguments, and returns the type of its result.
func (s *scope) aggregation(function plan.Function, call *syntax.Call) (a plan.Aggregation, result *types.Type, err error) {
	a = plan.Aggregation{At: call.At, Function: function, Distinct: call.Distinct}
	count := 1
	if function == plan.MapAgg {
		count = 2
	}
	if err := checkCall(function, call, count, count); err != nil {
		return a, nil, err
	}
	if _, star := call.Args[0].Value.(*syntax.Star); star && function == plan.Count && !call.Distinct {
		return a, types.Long.OrNull(), nil
	}
	args, err := s.aggregateArgs(function, call)
	if err != nil {
		return a, nil, err
	}
	if result, err = s.aggregateType(function, args); err != nil {
		return a, nil, err
	}
	for _, arg := range args {
		if call.Distinct {
			err = firstError(err, checkComparable(arg.Type(), arg.Span(), "DISTINCT"))
		}
		a.Args = append(a.Args, s.calls.inputs.column(arg))
	}
	return a, result, err
}

// checkCall checks the form of a call of one of U-SQL's own functions.
func checkCall(function plan.Function, call *syntax.Call, least, most int) error {
	if n := len(call.Args); n < least || n > most {
		wanted := [...]string{"no arguments", "one argument", "two arguments", "one to three arguments"}[most]
		return diag.Errorf(call.At, "%s takes %s, not %d", function, wanted, n).WithFix("write it as %s", usage(function))
	}
	for _, arg := range call.Args {
		if arg.Name != nil || arg.Modifier != "" {
			return diag.Errorf(arg.At, "%s takes plain arguments only", function).WithFix("write it as %s", usage(function))
		}
	}
	if (call.Within != nil) != isPercentile(function) || len(call.Within) > 1 {
		return diag.Errorf(call.At, "WITHIN GROUP, with one key, goes with the percentile functions and no others").
			WithFix("write it as %s", usage(function))
	}
	return nil
}

func usage(function plan.Function) string {
	name := string(function)
	switch function {
	case plan.Count:
		return "COUNT(*) or COUNT(column)"
	case plan.MapAgg:
		return "MAP_AGG(key, value)"
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.CumeDist, plan.PercentRank:
		return name + "() OVER (ORDER BY column)"
	case plan.Ntile:
		return "NTILE(4) OVER (ORDER BY column)"
	case plan.Lag, plan.Lead:
		return name + "(column, offset, default) OVER (ORDER BY column)"
	case plan.PercentileCont, plan.PercentileDisc:
		return name + "(0.5) WITHIN GROUP (ORDER BY column) OVER ()"
	}
	return name + "(column)"
}

// aggregateArgs binds the arguments, and converts them to any stated type arguments.
func (s *scope) aggregateArgs(function plan.Function, call *syntax.Call) ([]plan.Expr, error) {
	stated := call.Fun.(*syntax.Name).TypeArgs
	if stated != nil && len(stated) != len(call.Args) {
		return nil, diag.Errorf(call.Fun.Span(), "%s takes one type argument for each argument", function).WithFix("leave them out")
	}
	inner, args := s.inside("the argument of "+string(function)), make([]plan.Expr, len(call.Args))
	for i, arg := range call.Args {
		e, err := inner.bind(arg.Value)
		if err == nil && stated != nil {
			var t *types.Type
			if t, err = s.x.resolveType(stated[i]); err == nil {
				e, err = s.x.convert(e, t)
			}
		}
		if err != nil {
			return nil, err
		}
		if err := checkColumnType(e.Type(), arg.At); err != nil {
			return nil, err
		}
		args[i] = e
	}
	return args, nil
}

// aggregateType returns the result's type, and converts args to what the function adds up.
func (b *binder) aggregateType(function plan.Function, args []plan.Expr) (_ *types.Type, err error) {
	t, at := args[0].Type(), args[0].Span()
	switch function {
	case plan.Count:
		return types.Long.OrNull(), nil
	case plan.AnyValue:
		return t, nil
	case plan.ArrayAgg:
		return types.SqlArray(t), nil
	case plan.Min, plan.Max:
		return t.OrNull(), checkComparable(t, at, string(function))
	case plan.MapAgg:
		args[1], err = b.x.convert(args[1], args[1].Type().OrNull())
		if err != nil {
			return nil, err
		}
		return types.SqlMap(t, args[1].Type()), checkComparable(t, at, "the key of MAP_AGG")
	}
	sum := types.Double
	if function == plan.Sum || function == plan.Avg {
		if t.Kind == types.KindDecimal {
			sum = types.Decimal
		} else if t.IsIntegral() && t.Kind != types.KindULong {
			sum = types.Long
		}
	}
	args[0], err = b.number(function, args[0], sum)
	return sum.OrNull(), err
}

// number converts a function's numeric argument to t, or to t? if it can be null.
func (b *binder) number(function plan.Function, e plan.Expr, t *types.Type) (plan.Expr, error) {
	if !e.Type().IsNumeric() {
		err := diag.Errorf(e.Span(), "%s needs a number, not a %s", function, e.Type())
		switch e.Type().Plain() {
		case types.Bool:
			return nil, err.WithFix("write condition ? 1 : 0")
		case types.String:
			return nil, err.WithFix("extract the column as a number, or convert it with decimal.Parse(...)")
		}
		return nil, err.WithFix("take a number from it, or use MIN, MAX or COUNT")
	}
	if e.Type().CanBeNull() {
		t = t.OrNull()
	}
	return b.x.cast(e, t)
}

package bind

import (
	"slices"
	"strconv"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// userAggregation is AGG<Class>(arguments). An aggregator's state cannot be
// spilled or merged, so it runs as a reducer, through which a group of any size
// streams, and its results are joined to the groups.
type userAggregation struct {
	plan.Aggregation
	reducer *plan.Call // makes it
	result  *types.Type
}

func (s *scope) userAggregate(call *syntax.Call) (plan.Expr, error) {
	class := call.Fun.(*syntax.Name).TypeArgs
	switch {
	case len(class) != 1 || len(call.Args) == 0 || call.Within != nil:
		return nil, diag.Errorf(call.At, "AGG takes one class and its arguments").WithFix("write AGG<Namespace.Class>(column)")
	case !s.x.hasUserCode():
		return nil, diag.Errorf(class[0].Span(), "there is no aggregator %s", class[0].Span().Text()).WithFix("%s", bringCode)
	}
	check := s.checkAggregateAllowed
	if call.Over != nil {
		check = s.checkWindow
	}
	if err := check("AGG", call); err != nil {
		return nil, err
	}
	a, err := s.userAggregation(call, class[0])
	if err != nil {
		return nil, err
	}
	ofNoRows, compiled, err := s.x.bindHosted(s, class[0], func(r *renderer) { r.aggregator(call, class[0], "Start", "().Terminate()") })
	switch {
	case err != nil:
		return nil, err
	case compiled.Type == nil:
		return nil, opaqueValue(compiled.Spelling, call.At)
	}
	if err := checkColumnType(compiled.Type, call.At); err != nil {
		return nil, err
	}
	if a.result = compiled.Type; call.Over != nil {
		return s.userWindow(a, call)
	}
	result := s.resultOf(a).Ref(call.At)
	if s.calls.keyed {
		return result, nil
	}
	// With no keys there is a row even for no input, which a reducer never sees.
	return s.x.root(s, func() operand {
		list := operand{Expr: result}
		only := s.x.index(list, plainArguments([]operand{constantOperand(types.Int, int32(0), call.At)}), call.At)
		return s.x.choice([]operand{nullTest(list, call.At)}, []operand{{Expr: ofNoRows}, only}, call.At)
	})
}

// resultOf adds an aggregation to the query unless it has the same, and returns
// its column. With no keys, that is a list of the one result, or null.
func (s *scope) resultOf(a *userAggregation) *plan.Column {
	for _, known := range s.calls.users {
		if known.reducer.Member.Unit == a.reducer.Member.Unit && known.Distinct == a.Distinct && slices.Equal(known.Args, a.Args) {
			return known.Column
		}
	}
	t := a.result
	if !s.calls.keyed {
		t = types.SqlArray(t)
	}
	a.Column, s.calls.users = s.plan.NewColumn("AGG", t), append(s.calls.users, a)
	return a.Column
}

// userAggregation binds the arguments, and the reducer that accumulates them.
func (s *scope) userAggregation(call *syntax.Call, class syntax.Type) (*userAggregation, error) {
	a := &userAggregation{Aggregation: plan.Aggregation{At: call.At, Distinct: call.Distinct}}
	for _, arg := range call.Args {
		e, err := s.inside("the argument of AGG").bind(arg.Value)
		if err == nil && call.Distinct {
			err = checkComparable(e.Type(), arg.At, "DISTINCT")
		}
		if err != nil {
			return nil, err
		}
		if err := checkColumnType(e.Type(), arg.At); err != nil {
			return nil, err
		}
		a.Args = append(a.Args, s.calls.inputs.column(e))
	}
	reducer, _, err := s.x.bindHosted(s, class, func(r *renderer) {
		r.aggregator(call, class, "Reducer", "(agg => agg.Terminate(), (agg, row) => agg.Accumulate(")
		for i, column := range a.Args {
			at := call.Args[i].At
			if i > 0 {
				r.write(at, ", ")
			}
			r.write(at, "Usql.Aggregator.Get(row, "+strconv.Itoa(i)+", ")
			r.pieces = append(r.pieces, piece{at: at, arg: constant(types.SqlArray(column.Type), nil, at)}) // for its type
			r.write(at, ")")
		}
		r.write(call.At, "))")
	})
	if err != nil {
		return nil, err
	}
	reducer.At, reducer.Member.Signature = call.At, call.Fun.Span().Text()
	a.reducer = reducer
	return a, nil
}

// aggregator writes the start of a call of one of the host's methods for a class.
func (r *renderer) aggregator(call *syntax.Call, class syntax.Type, method, after string) {
	r.write(call.At, "global::Usql.Aggregator."+method+"<")
	r.node(class)
	r.write(call.At, ">"+after)
}

// withUserAggregates joins the results of the query's AGG calls to its groups.
// All read the same rows, so groups and keyRefs are changed to new columns.
func (s *selection) withUserAggregates(groups *plan.Aggregate, keyRefs []plan.Expr) (plan.Node, error) {
	if s.calls.users == nil {
		return groups, nil
	}
	rowset, err := s.newRowset("@grouped", groups.Input, s.query.At)
	keys := groups.Keys
	s.renewColumns(groups.Input.Schema())
	var copyOf func(*plan.Column) *plan.Column
	groups.Input, copyOf = s.useAnew(rowset)
	groups.Keys = mapEach(keys, copyOf)
	for i := range groups.Calls {
		groups.Calls[i].Args = mapEach(groups.Calls[i].Args, copyOf)
	}
	for i, ref := range keyRefs {
		keyRefs[i] = copyOf(ref.(*plan.ColumnRef).Column).Ref(ref.Span())
	}
	var node plan.Node = groups
	for _, a := range s.calls.users {
		results, resultKeys := s.resultsOf(a, rowset, keys)
		node = joinResults(node, groups.Keys, results, resultKeys, a.Column)
	}
	return node, err
}

// renewColumns gives the query columns of its own in place of any that have gone into a rowset.
func (s *selection) renewColumns(gone []*plan.Column) {
	isGone := plan.SetOf(gone)
	for i, column := range s.columns {
		if isGone[column] {
			s.columns[i] = s.copiesFrom(s.plan.NewColumn(column.Name, column.Type), s.items[i])
		}
	}
}

// useAnew reads a rowset, and says what each of its columns is called there.
func (b *binder) useAnew(rowset *plan.Rowset) (plan.Node, func(*plan.Column) *plan.Column) {
	use := b.use(rowset).(*plan.Use)
	return use, func(column *plan.Column) *plan.Column { return use.Columns[slices.Index(use.From, column)] }
}

// resultsOf gives a row with a.Column for each group of a rowset, and the keys of those rows.
func (b *binder) resultsOf(a *userAggregation, rowset *plan.Rowset, keys []*plan.Column) (plan.Node, []*plan.Column) {
	if len(keys) > 0 {
		reduce := b.reduceWith(a, rowset, keys, nil, a.Column)
		return reduce, reduce.Keys
	}
	result := b.plan.NewColumn("AGG", a.result)
	list := plan.Aggregation{At: a.At, Function: plan.ArrayAgg, Args: []*plan.Column{result}, Column: a.Column}
	return &plan.Aggregate{Input: b.reduceWith(a, rowset, nil, nil, result), Calls: []plan.Aggregation{list}}, nil
}

// reduceWith runs an aggregator on each group of a rowset, whose rows it takes in an order.
func (b *binder) reduceWith(a *userAggregation, rowset *plan.Rowset, keys []*plan.Column, order []plan.SortKey, result *plan.Column) *plan.Operate {
	input, copyOf := b.useAnew(rowset)
	keys, args := mapEach(keys, copyOf), mapEach(a.Args, copyOf)
	if a.Distinct {
		input = &plan.Aggregate{Input: input, Keys: plan.ColumnsOf(refs(slices.Concat(keys, args), a.At)...)}
	}
	return &plan.Operate{
		Input: input, Reads: args, Keys: keys, Order: copiedKeys(order, copyOf), Passed: slices.Clone(keys), Columns: []*plan.Column{result}, Slots: []int{0},
		Operator: &plan.Operator{
			Format: hostedFormat(a.reducer), Kind: plan.Reducer, Input: slices.Clone(args), Used: slices.Repeat([]bool{true}, len(args)),
			Output: []*plan.Column{{Name: "AGG", Type: a.result}}, CopiedFrom: []int{-1},
		},
	}
}

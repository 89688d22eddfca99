package bind

import (
	"fmt"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// match is what a row of a MERGE's join has: a row of both sides, or of one.
type match int

const (
	matched match = iota
	sourceOnly
	targetOnly
)

// mergeAction is a WHEN clause, over the columns that the sides have before the join.
type mergeAction struct {
	match     match
	condition plan.Expr   // may be nil
	row       []plan.Expr // nil for DELETE
}

// merger plans a MERGE as the target's rows that no action touches, and the rows that the actions make.
type merger struct {
	*binder
	*target
	source, both *relation
	actions      []mergeAction
}

func (b *binder) merge(s *syntax.Merge) error {
	m, err := b.newMerger(&s.Target, s.Source)
	if err != nil {
		return err
	}
	return m.bind(s.On, s.Whens)
}

func (b *binder) newMerger(target *syntax.Target, source syntax.Source) (_ *merger, err error) {
	m := &merger{binder: b}
	if m.target, err = b.target(target); err != nil {
		return nil, err
	}
	if m.source, err = b.source(source); err != nil {
		return nil, err
	}
	m.both = m.relation.clone()
	return m, m.both.merge(m.source.fields, source.Span())
}

// bind plans the actions. With no condition, all rows match.
func (m *merger) bind(condition syntax.Expr, whens []*syntax.MergeWhen) (err error) {
	for _, when := range whens {
		if err := m.addAction(when); err != nil {
			return err
		}
	}
	var on plan.Expr = constant(types.Bool, true, m.at)
	if condition != nil {
		if on, err = m.x.bindCondition(m.over(m.both, "ON"), condition); err != nil {
			return err
		}
	}
	if !m.has(matched) && !m.has(targetOnly) {
		return m.onlyInsert(on)
	}
	return m.rewrite(on, condition)
}

func (m *merger) has(kind match) bool {
	return slices.ContainsFunc(m.actions, func(action mergeAction) bool { return action.match == kind })
}

func (m *merger) addAction(when *syntax.MergeWhen) (err error) {
	action, rows := mergeAction{match: matched}, m.both
	switch {
	case when.NotMatched && when.BySource:
		action.match, rows = targetOnly, m.relation
	case when.NotMatched:
		action.match, rows = sourceOnly, m.source
	case when.BySource:
		return diag.Errorf(when.At, "BY SOURCE goes only with NOT MATCHED").WithFix("write WHEN NOT MATCHED BY SOURCE")
	}
	switch {
	case (action.match == sourceOnly) != (when.Values != nil):
		return diag.Errorf(when.At, "this action does not fit its WHEN").
			WithFix("use INSERT after NOT MATCHED, and UPDATE or DELETE after MATCHED or NOT MATCHED BY SOURCE")
	case slices.ContainsFunc(m.actions, func(other mergeAction) bool { return other.match == action.match && other.condition == nil }):
		return diag.Errorf(when.At, "no row reaches this WHEN, since an earlier one of its kind has no condition").WithFix("put that one last")
	case when.Set != nil:
		action.row, err = m.over(rows, "SET").updatedRow(m.target, when.Set)
	case when.Values != nil:
		action.row, err = m.insertedRow(when)
	}
	if when.Cond != nil && err == nil {
		action.condition, err = m.x.bindCondition(m.over(rows, "WHEN"), when.Cond)
	}
	m.actions = append(m.actions, action)
	return err
}

func (m *merger) insertedRow(when *syntax.MergeWhen) ([]plan.Expr, error) {
	row := make([]plan.Expr, len(m.table.Columns))
	given, err := insertedColumns(m.table, when.Columns, row, when.Values.At)
	if err != nil {
		return nil, err
	}
	values, err := m.over(m.source, "VALUES").valuesFor(when.Values.Values, pick(m.table.Columns, given), when.Values.At)
	for i, e := range values {
		row[given[i]] = e
	}
	return row, err
}

// onlyInsert plans a MERGE that leaves the target's files as they are.
func (m *merger) onlyInsert(on plan.Expr) error {
	rows, err := m.scanTable(m.table, m.at)
	if err != nil {
		return err
	}
	m.from(rows)
	join := &plan.Join{Kind: plan.LeftAntiJoin, Left: m.source.node, Right: m.rows, Condition: on, Columns: m.source.columns()}
	changes := m.apply(join, map[match]plan.Expr{sourceOnly: constant(types.Bool, true, m.at)})
	return m.addRouted(m.target, keep(changes, changes.Columns[:len(m.table.Columns)]))
}

func (m *merger) rewrite(on plan.Expr, written syntax.Expr) error {
	var reached partitionSet
	if !m.has(targetOnly) {
		reached, _ = m.judgePartitions(m.table, m.rows.Columns, on)
	}
	moves := slices.ContainsFunc(m.actions, func(action mergeAction) bool { return action.row != nil && m.moves(action.row) })
	taken, in := m.takeRows(m.table, reached, m.at)
	taken, _ = m.numbered(taken, nil, m.at)
	numbered, err := m.newRowset(m.table.Name.String(), taken, m.at)
	if err != nil {
		return err
	}
	changed, err := m.changes(m.use(numbered), written)
	if err != nil {
		return err
	}
	changes, err := m.newRowset("changes to "+numbered.Name, changed, m.at)
	if err != nil {
		return err
	}
	width := len(m.table.Columns)
	old, touched, made := m.use(numbered), m.use(changes), m.use(changes)
	untouched := &plan.Join{
		Kind: plan.LeftAntiJoin, Left: old, Right: touched, Columns: slices.Clone(old.Schema()[:width]),
		LeftKeys: []*plan.Column{old.Schema()[width]}, RightKeys: []*plan.Column{touched.Schema()[width+1]},
	}
	stays := keep(&plan.Filter{Input: made, Condition: made.Schema()[width].Ref(m.at)}, made.Schema()[:width])
	if err = m.addRows(m.table, untouched, in, m.at); moves {
		return firstError(err, m.addRouted(m.target, stays))
	}
	return firstError(err, m.addRows(m.table, stays, in, m.at))
}

// changes joins the source with the target's rows, which end in their numbers.
// It gives what apply does, and then the number of the row that is changed, or null.
func (m *merger) changes(numbered plan.Node, on syntax.Expr) (plan.Node, error) {
	width := len(m.table.Columns)
	number, inSource := numbered.Schema()[width], m.plan.NewColumn("matched", types.Bool.OrNull())
	m.rows.Input, m.rows.Exprs = numbered, refs(numbered.Schema(), m.at)
	m.rows.Columns = append(m.rows.Columns, number)

	widened := map[*field]*plan.Column{}
	left, right := m.optionalSide(m.relation, widened), m.optionalSide(m.source, widened)
	left.Columns, left.Exprs = append(left.Columns, number), append(left.Exprs, number.Ref(m.at))
	right.Columns, right.Exprs = append(right.Columns, inSource), append(right.Exprs, constant(inSource.Type, true, m.at))
	m.unwrapActions(widened)
	join := &plan.Join{Kind: m.joinKind(), Left: left, Right: right, Columns: slices.Concat(left.Columns, right.Columns)}
	if on != nil {
		var err error
		if join.Condition, err = m.joinCondition(on, m.both, widened); err != nil {
			return nil, err
		}
	}
	hasTarget, hasSource := notNull(number, m.at), notNull(inSource, m.at)
	changes := m.apply(join, map[match]plan.Expr{
		matched:    &plan.And{Typed: boolAt(m.at), Terms: []plan.Expr{hasTarget, hasSource}},
		sourceOnly: negation(hasTarget),
		targetOnly: negation(hasSource),
	})
	changes.Columns, changes.Exprs = append(changes.Columns, number), append(changes.Exprs, number.Ref(m.at))
	return m.oncePerRow(changes, number), nil
}

func (m *merger) joinKind() plan.JoinKind {
	switch {
	case m.has(sourceOnly) && m.has(targetOnly):
		return plan.FullJoin
	case m.has(sourceOnly):
		return plan.RightJoin
	case m.has(targetOnly):
		return plan.LeftJoin
	}
	return plan.InnerJoin
}

// unwrapActions restates the actions over the join's nullable columns. Each reads only a side that its rows have.
func (m *merger) unwrapActions(widened map[*field]*plan.Column) {
	unwrapped := map[*plan.Column]plan.Expr{}
	for f, before := range widened {
		unwrapped[before] = unwrap(f.column, before.Type, m.at)
	}
	restated := func(e plan.Expr) plan.Expr { return plan.Substitute(e, unwrapped) }
	for i, action := range m.actions {
		if action.condition != nil {
			m.actions[i].condition = restated(action.condition)
		}
		if action.row != nil {
			m.actions[i].row = mapEach(action.row, restated)
		}
	}
}

// apply gives a row for each of the join's that an action takes: the table's
// new columns, and then whether the row stays.
func (m *merger) apply(join plan.Node, matches map[match]plan.Expr) *plan.Project {
	index := func(i int) plan.Expr { return constant(types.Int, int32(i), m.at) }
	first := &plan.Case{Typed: typedAt(types.Int, m.at), Else: index(-1)}
	for i, action := range m.actions {
		applies := matches[action.match]
		if action.condition != nil {
			applies = &plan.And{Typed: boolAt(m.at), Terms: []plan.Expr{applies, action.condition}}
		}
		first.Branches = append(first.Branches, plan.Branch{When: applies, Then: index(i)})
	}
	computed := &extension{script: m.plan}
	taken := computed.column(first).Ref(m.at)
	is := func(i int) plan.Expr {
		return &plan.Binary{Typed: boolAt(m.at), Op: plan.Equal, Left: taken, Right: index(i)}
	}
	columns := append(slices.Clip(m.table.Columns), catalog.Column{Name: "stays", Type: types.Bool})
	exprs := make([]plan.Expr, len(columns))
	for position, column := range columns {
		choice := &plan.Case{Typed: typedAt(column.Type, m.at), Else: defaultOf(column.Type, m.at).Expr}
		for i, action := range m.actions {
			var then plan.Expr = constant(types.Bool, action.row != nil, m.at)
			switch {
			case position < len(action.row):
				then = action.row[position]
			case position < len(m.table.Columns):
				then = choice.Else
			}
			choice.Branches = append(choice.Branches, plan.Branch{When: is(i), Then: then})
		}
		exprs[position] = choice
	}
	return m.project(&plan.Filter{Input: computed.over(join), Condition: negation(is(-1))}, columns, exprs)
}

// oncePerRow fails if two of the changes are to the target's row with one number.
func (m *merger) oncePerRow(changes plan.Node, number *plan.Column) plan.Node {
	counted, count := m.numbered(changes, []*plan.Column{number}, m.at)
	isFirst := &plan.Binary{Typed: boolAt(m.at), Op: plan.Equal, Left: count.Ref(m.at), Right: constant(count.Type, int64(1), m.at)}
	message := fmt.Sprintf("a row of %s matches more than one row of the source, and cannot be changed twice", m.table.Name)
	return insist(counted, choose(notNull(number, m.at), isFirst, constant(types.Bool, true, m.at)),
		m.refusal(types.Bool, constant(types.String, message, m.at), "keep one source row for each key, as with GROUP BY or ROW_NUMBER(), or match on more columns"))
}

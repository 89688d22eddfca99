package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) reduce(r *syntax.Reduce) (plan.Node, error) {
	rows, err := b.operatorInput(r.Input.From)
	if err != nil {
		return nil, err
	}
	order, err := b.over(rows, "PRESORT").sortKeys(r.Input.Presort)
	if err != nil {
		return nil, err
	}
	keys, err := mapAll(r.On, b.over(rows, "ON").key)
	if err != nil {
		return nil, err
	}
	o, computed := b.newOperation(plan.Reducer, rows), &extension{script: b.plan}
	o.node.Keys, o.node.Order = mapEach(keys, computed.column), computed.sortColumns(r.Input.Presort, order)
	o.node.Input = computed.over(rows.node)
	for i, column := range rows.columns() {
		if slices.Contains(o.node.Keys, column) {
			o.sources[column] = readOnlySource{column, i}
		}
	}
	return o.produce(r.Produce, &r.Operator)
}

// combineSide is one input of a COMBINE.
type combineSide struct {
	rows    *relation
	presort []*syntax.SortKey
	// own are its columns and then its PRESORT keys.
	own []plan.Expr
	// keys are its operands of ON, and converted those in the type of both sides.
	keys      []*plan.Column
	converted []plan.Expr
}

// combine binds a COMBINE as groups of a union, in which a row has its side's
// keys, a tag, its side's columns, and nulls for the other's.
func (b *binder) combine(c *syntax.Combine) (plan.Node, error) {
	sides, err := mapAll([]*syntax.OperatorInput{&c.Left, &c.Right}, b.combineSide)
	if err != nil {
		return nil, err
	}
	left, right := sides[0], sides[1]
	both := left.rows.clone()
	if err := both.merge(right.rows.fields, c.Right.At); err != nil {
		return nil, err
	}
	if err := b.over(both, "ON").combineKeys(c.On, left, right); err != nil {
		return nil, err
	}
	o := b.newOperation(plan.Combiner, left.rows)
	o.rows, o.node.Operator.Right, o.node.Reads = both, right.rows.columns(), nil
	for i, key := range left.keys {
		column := b.plan.NewColumn(key.Name, left.converted[i].Type())
		source := readOnlySource{column, slices.Index(left.rows.columns(), key)}
		o.node.Keys, o.sources[key], o.sources[right.keys[i]] = append(o.node.Keys, column), source, source
	}
	o.tagged(sides, c.On.Span())
	return o.produce(c.Produce, &c.Operator)
}

func (b *binder) combineSide(input *syntax.OperatorInput) (*combineSide, error) {
	rows, err := b.operatorInput(input.From)
	if err != nil {
		return nil, err
	}
	order, err := b.over(rows, "PRESORT").sortKeys(input.Presort)
	return &combineSide{rows: rows, presort: input.Presort, own: append(refs(rows.columns(), input.At), order...)}, err
}

// combineKeys binds an ON, which only equates columns of the two sides.
func (s *scope) combineKeys(on syntax.Expr, left, right *combineSide) error {
	wrong := diag.Errorf(on.Span(), "the ON of a COMBINE can only compare a column of each side with ==").
		WithFix("write ON a.key == b.key, with AND between several; compute or filter in a SELECT first")
	if paren, ok := on.(*syntax.Paren); ok {
		return s.combineKeys(paren.X, left, right)
	}
	binary, ok := on.(*syntax.Binary)
	switch {
	case ok && binary.Op == "&&":
		return firstError(s.combineKeys(binary.X, left, right), s.combineKeys(binary.Y, left, right))
	case !ok || binary.Op != "==":
		return wrong
	}
	operands, err := mapAll([]syntax.Expr{binary.X, binary.Y}, s.key)
	if err != nil {
		return err
	}
	isOf := func(side *combineSide, e plan.Expr) bool {
		ref, ok := e.(*plan.ColumnRef)
		return ok && slices.Contains(side.rows.columns(), ref.Column)
	}
	if isOf(right, operands[0]) {
		slices.Reverse(operands)
	}
	if !isOf(left, operands[0]) || !isOf(right, operands[1]) {
		return wrong
	}
	converted := [][]plan.Expr{{operands[0]}, {operands[1]}}
	err = s.unify(converted)
	for i, side := range []*combineSide{left, right} {
		side.keys, side.converted = append(side.keys, operands[i].(*plan.ColumnRef).Column), append(side.converted, converted[i][0])
	}
	return err
}

// tagged makes the union of a COMBINE's sides the node's input.
func (o *operation) tagged(sides []*combineSide, at diag.Span) {
	node, tag := o.node, o.plan.NewColumn("isRight", types.Bool)
	union := &plan.Union{Columns: append(slices.Clone(node.Keys), tag)}
	node.Input, node.Order = union, []plan.SortKey{{Column: tag}}
	for _, side := range sides {
		first, width := len(union.Columns), len(side.rows.fields)
		for i, e := range side.own {
			name := "expr"
			if ref, ok := e.(*plan.ColumnRef); ok {
				name = ref.Column.Name
			}
			union.Columns = append(union.Columns, o.plan.NewColumn(name, e.Type().OrNull()))
			if i >= width {
				node.Order = append(node.Order, plan.SortKey{Column: union.Columns[first+i], Descending: side.presort[i-width].Descending})
			}
		}
		node.Reads = append(node.Reads, union.Columns[first:first+width]...)
	}
	for i, side := range sides {
		exprs := append(slices.Clone(side.converted), &plan.Const{Typed: boolAt(at), Value: i == 1})
		for _, other := range sides {
			for _, e := range other.own {
				if other != side {
					e = &plan.Const{Typed: typedAt(e.Type().OrNull(), at)}
				}
				exprs = append(exprs, e)
			}
		}
		branch := &plan.Project{Input: side.rows.node, Exprs: exprs}
		for i, e := range exprs {
			branch.Columns = append(branch.Columns, o.plan.NewColumn(union.Columns[i].Name, e.Type()))
		}
		union.Branches = append(union.Branches, branch)
	}
}

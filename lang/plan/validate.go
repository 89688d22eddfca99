package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/usql/usql/lang/types"
)

// Validate checks the rules that the runtime relies on, and says which node
// breaks one. An error is a bug in the binder or the optimizer.
func (s *Script) Validate() error {
	v := validator{seen: map[Node]bool{}, made: map[*Column]bool{}}
	for _, rowset := range s.Rowsets() {
		if err := v.tree(rowset.Input); err != nil {
			return err
		}
	}
	for _, output := range s.Outputs {
		if err := v.tree(output.Input); err != nil {
			return err
		}
		if err := validateOutput(output); err != nil {
			return fmt.Errorf("invalid plan at the output to %s: %w", output.Path.Text, err)
		}
	}
	return nil
}

type validator struct {
	seen map[Node]bool
	made map[*Column]bool
}

func (v validator) tree(n Node) error {
	if v.seen[n] {
		return fmt.Errorf("invalid plan: a %T has two readers", n)
	}
	v.seen[n] = true
	var given []*Column
	for _, input := range n.Inputs() {
		if err := v.tree(*input); err != nil {
			return err
		}
		given = append(given, (*input).Schema()...)
	}
	if err := errors.Join(v.identities(n), within(reads(n), given), validateNode(n)); err != nil {
		return fmt.Errorf("invalid plan at %s: %w", Describe(n), err)
	}
	return nil
}

func (v validator) identities(n Node) error {
	for _, column := range Made(n) {
		if v.made[column] {
			return fmt.Errorf("column %s is made twice", plainName(column))
		}
		v.made[column] = true
	}
	schema := n.Schema()
	return require(len(SetOf(schema)) == len(schema), "its rows have a column twice")
}

// reads lists the columns of its inputs that a node names.
func reads(n Node) []*Column {
	var columns []*Column
	for _, operand := range Operands(n) {
		columns = append(columns, *operand)
	}
	for _, e := range Expressions(n) {
		columns = append(columns, ColumnsOf(*e)...)
	}
	return columns
}

func validateNode(n Node) error {
	switch n := n.(type) {
	case *Extract:
		var virtuals []*Column
		for _, virtual := range n.Virtuals {
			virtuals = append(virtuals, virtual.Column)
		}
		return errors.Join(within(n.Columns, slices.Concat(n.Fields, virtuals)), within(ColumnsOf(n.FileFilters...), virtuals))
	case *Use:
		return errors.Join(within(n.From, n.Rowset.Input.Schema()), fit(n.From, n.Columns))
	case *Values:
		return require(!slices.ContainsFunc(n.Rows, func(row []Expr) bool { return !compute(row, n.Columns) }), "a row does not fit")
	case *Filter:
		return require(n.Condition.Type() == types.Bool, "its condition is not a bool")
	case *Project:
		return require(compute(n.Exprs, n.Columns), "its expressions do not fit its columns")
	case *Union:
		var errs []error
		for _, branch := range n.Branches {
			errs = append(errs, fit(branch.Schema(), n.Columns))
		}
		return errors.Join(errs...)
	case *Window:
		return require(n.Top == 0 || n.Top > 0 && slices.Contains([]Function{RowNumber, Rank, DenseRank}, n.Calls[n.TopCall].Function),
			"it keeps the top of what is not a rank")
	case *Operate:
		return validateOperate(n)
	case *Join:
		return validateJoin(n)
	default:
		return nil
	}
}

func validateJoin(n *Join) error {
	left, right := n.Left.Schema(), n.Right.Schema()
	var given []*Column
	if n.Kind != RightSemiJoin && n.Kind != RightAntiJoin {
		given = left
	}
	if n.Kind != LeftSemiJoin && n.Kind != LeftAntiJoin {
		given = with(given, right...)
	}
	alike := func(a, b *Column) bool { return a.Type.Plain() == b.Type.Plain() }
	return errors.Join(within(n.Columns, given), within(n.LeftKeys, left), within(n.RightKeys, right),
		require(slices.EqualFunc(n.LeftKeys, n.RightKeys, alike), "its keys differ in type"),
		require(n.Condition == nil || n.Condition.Type() == types.Bool, "its condition is not a bool"))
}

func validateOutput(o *Output) error {
	columns := slices.Concat(o.Columns, o.Path.Columns())
	return errors.Join(within(columns, o.Input.Schema()), require(len(o.Names) == len(o.Columns), "its names do not fit its columns"))
}

func within(columns, given []*Column) error {
	set := SetOf(given)
	for _, column := range columns {
		if !set[column] {
			return fmt.Errorf("column %s is not there to read", plainName(column))
		}
	}
	return nil
}

func fit(from, to []*Column) error {
	return require(slices.EqualFunc(from, to, func(a, b *Column) bool { return b.holds(a.Type) }), "its input does not fit its columns")
}

func compute(exprs []Expr, columns []*Column) bool {
	return slices.EqualFunc(exprs, columns, func(e Expr, column *Column) bool { return column.holds(e.Type()) })
}

func (c *Column) holds(t *types.Type) bool { return t == c.Type || t == c.Type.Plain() }

func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// operation is a PROCESS, an APPLY, a REDUCE or a COMBINE that is being bound.
type operation struct {
	*binder
	node *plan.Operate
	// rows are the columns that its clauses can name.
	rows *relation
	// sources has, for each of rows' columns that may be READONLY, where its copies come from.
	sources map[*plan.Column]readOnlySource
}

// readOnlySource is a column of the node's input, and its index in the operator's.
type readOnlySource struct {
	column *plan.Column
	index  int
}

// newOperation starts an operation whose operator takes the columns of rows.
func (b *binder) newOperation(kind plan.OperatorKind, rows *relation) *operation {
	input := rows.columns()
	o := &operation{binder: b, rows: rows, sources: map[*plan.Column]readOnlySource{}, node: &plan.Operate{
		Input: rows.node, Reads: input, Operator: &plan.Operator{Kind: kind, Input: slices.Clone(input), Used: slices.Repeat([]bool{true}, len(input))},
	}}
	if !o.node.Grouped() {
		for i, column := range input {
			o.sources[column] = readOnlySource{column, i}
		}
	}
	return o
}

// operatorInput binds the rows that an operator takes. Unlike in FROM, a subquery needs no alias.
func (b *binder) operatorInput(source syntax.Source) (*relation, error) {
	s, ok := source.(*syntax.Aliased)
	if !ok || s.Alias != nil {
		return b.source(source)
	}
	node, err := b.query(s.Query)
	if err != nil {
		return nil, err
	}
	return newRelation(node, "", b.originOf(s.Query)), nil
}

func (b *binder) process(p *syntax.Process) (plan.Node, error) {
	rows, err := b.operatorInput(p.From)
	if err != nil {
		return nil, err
	}
	return b.newOperation(plan.Processor, rows).produce(p.Produce, &p.Operator)
}

// produce binds what follows PRODUCE, and returns the rows that it describes.
func (o *operation) produce(defs []*syntax.ColumnDef, tail *syntax.Operator) (plan.Node, error) {
	o.seeProduced(defs)
	passed, err := o.tail(defs, tail)
	if err != nil {
		return nil, err
	}
	node, call := o.node, o.node.Operator
	project := &plan.Project{Input: node}
	for i, output := range call.Output {
		column := o.declares(o.plan.NewColumn(output.Name, output.Type), defs[i].Name.At)
		var e plan.Expr = column.Ref(defs[i].At)
		if source := passed[i]; source == nil {
			node.Columns, node.Slots = append(node.Columns, column), append(node.Slots, i)
		} else if e, err = o.copied(source, output.Type, defs[i].At); err != nil {
			return nil, err
		}
		project.Columns, project.Exprs = append(project.Columns, column), append(project.Exprs, e)
	}
	node.Passed = slices.Clone(node.ReadOnly)
	_, err = o.over(newRelation(project, "", origin{}), "SORTED BY").sortKeys(tail.SortedBy) // nothing relies on the order
	return project, err
}

// copied converts a READONLY column to the type that PRODUCE gives it.
func (o *operation) copied(source *plan.Column, t *types.Type, at diag.Span) (plan.Expr, error) {
	if source.Type.Plain() == t {
		return unwrap(source, t, at), nil
	}
	e, err := o.x.convert(source.Ref(at), t)
	if err != nil {
		return nil, diag.Errorf(at, "this is a copy of the READONLY column %s, which is %s, not %s", source.Name, source.Type, t).
			WithFix("leave its type out, and convert it in a SELECT")
	}
	return e, nil
}

// applier binds an APPLY of a user's operator to rows, and returns the columns that it adds.
func (b *binder) applier(a *syntax.Apply, rows *relation) ([]*plan.Column, error) {
	if len(a.Alias.Columns) == 0 {
		return nil, diag.Errorf(a.Alias.At, "an applier needs the columns that it adds").WithFix("write AS %s(name string, ...)", a.Alias.Name.Name)
	}
	o := b.newOperation(plan.Applier, rows)
	passed, err := o.tail(a.Alias.Columns, &syntax.Operator{ReadOnly: a.ReadOnly, Required: a.Required, Using: a.Applier})
	if err != nil {
		return nil, err
	}
	node := o.node
	node.Passed, node.Outer = rows.columns(), a.Outer
	for i, output := range node.Operator.Output {
		t := output.Type
		if source := passed[i]; source != nil && source.Type != t && source.Type != t.Plain() {
			return nil, diag.Errorf(a.Alias.Columns[i].At, "this is a copy of the READONLY column %s, which is %s, not %s", source.Name, source.Type, t).
				WithFix("leave its type out")
		}
		if a.Outer {
			t = t.OrNull()
		}
		node.Columns, node.Slots = append(node.Columns, b.plan.NewColumn(output.Name, t)), append(node.Slots, i)
	}
	rows.node = node
	return slices.Clone(node.Columns), nil
}

// tail binds the operator's output, its hints and its call. It returns, for each
// output, the column of the node's input that it is a copy of, or nil.
func (o *operation) tail(defs []*syntax.ColumnDef, tail *syntax.Operator) (passed []*plan.Column, err error) {
	call, seen := o.node.Operator, nameSet{}
	renamed, err := o.renamed(tail.ReadOnly)
	if err != nil {
		return nil, err
	}
	call.Output, err = mapAll(defs, func(def *syntax.ColumnDef) (*plan.Column, error) {
		t, err := o.outputType(def, renamed[def.Name.Name])
		return &plan.Column{Name: def.Name.Name, Type: t}, firstError(seen.add(def.Name.Name, def.Name.At), err)
	})
	if err != nil {
		return nil, err
	}
	if passed, err = o.readOnly(tail.ReadOnly); err != nil {
		return nil, err
	}
	if err := o.required(tail.Required); err != nil {
		return nil, err
	}
	return passed, o.using(tail.Using)
}

// renamed gives the input column of each name that READONLY has in parentheses.
func (o *operation) renamed(uses *syntax.ColumnUses) (map[string]*plan.Column, error) {
	byName := map[string]*plan.Column{}
	if uses == nil {
		return byName, nil
	}
	for _, use := range uses.Columns {
		column, err := o.hinted(&use.Column)
		if err != nil {
			return nil, err
		}
		for _, name := range use.Outputs {
			byName[name.Name] = column
		}
	}
	return byName, nil
}

// hinted finds a column that READONLY or REQUIRED names. A name that both sides
// of a COMBINE have means the left one's.
func (o *operation) hinted(name *syntax.ObjectName) (*plan.Column, error) {
	if fields := o.rows.byName[name.Parts[0]]; len(name.Parts) == 1 && len(fields) > 0 && o.node.Grouped() {
		return fields[0].column, nil
	}
	return o.named(o.rows, name)
}

// outputType is the stated type, or else that of the column that it copies or is named after.
func (o *operation) outputType(def *syntax.ColumnDef, copied *plan.Column) (*types.Type, error) {
	name := def.Name.Name
	switch namesakes := o.rows.byName[name]; {
	case def.Type != nil:
		t, err := o.x.resolveType(def.Type)
		if err != nil {
			return nil, err
		}
		return t, checkColumnType(t, def.Type.Span())
	case copied != nil:
		return copied.Type, nil
	case len(namesakes) == 0:
		return nil, diag.Errorf(def.At, "%s has no type, and the input has no column of that name", name).
			WithFix("write its type, as in %s string", name).Suggest(name, columnNames(o.rows.columns()))
	case slices.ContainsFunc(namesakes, func(f *field) bool { return f.column.Type != namesakes[0].column.Type }):
		return nil, diag.Errorf(def.At, "%s has no type, and the input's columns of that name differ in theirs", name).WithFix("write its type")
	default:
		return namesakes[0].column.Type, nil
	}
}

func (o *operation) output(name string) int {
	return slices.IndexFunc(o.node.Operator.Output, func(column *plan.Column) bool { return column.Name == name })
}

func (o *operation) noOutput(name string, at diag.Span) *diag.Diagnostic {
	names := columnNames(o.node.Operator.Output)
	return diag.Errorf(at, "the %s gives no column %s", o.node.Operator.Kind, name).WithFix("it gives %s", listed(names)).Suggest(name, names)
}

func (o *operation) readOnly(uses *syntax.ColumnUses) ([]*plan.Column, error) {
	node, call := o.node, o.node.Operator
	passed := make([]*plan.Column, len(call.Output))
	call.CopiedFrom = slices.Repeat([]int{-1}, len(passed))
	// mark reports false if the output is a copy of another column already.
	mark := func(source readOnlySource, output int) bool {
		switch {
		case output >= 0 && passed[output] != nil:
			return passed[output] == source.column
		case output >= 0:
			passed[output], call.CopiedFrom[output] = source.column, source.index
		}
		if (output >= 0 || call.Kind == plan.Applier) && !slices.Contains(node.ReadOnly, source.column) {
			node.ReadOnly = append(node.ReadOnly, source.column)
		}
		return true
	}
	if uses == nil {
		return passed, nil
	}
	for _, column := range o.rows.columns() {
		if source, ok := o.sources[column]; ok && uses.All {
			mark(source, o.output(column.Name))
		}
	}
	for _, use := range uses.Columns {
		column, _ := o.hinted(&use.Column) // renamed has checked it
		source, ok := o.sources[column]
		if !ok {
			return nil, diag.Errorf(use.Column.At, "%s cannot be READONLY, as the rows of a group may differ in it", column.Name).
				WithFix("add it to ON, or let the %s set it", call.Kind)
		}
		names := use.Outputs
		if names == nil {
			names = []*syntax.Ident{{Name: column.Name}}
			names[0].At = use.Column.At
		}
		for _, name := range names {
			switch output := o.output(name.Name); {
			case output < 0 && (use.Outputs != nil || call.Kind != plan.Applier): // an APPLY keeps its input anyway
				return nil, o.noOutput(name.Name, name.At)
			case !mark(source, output):
				return nil, diag.Errorf(name.At, "%s is a copy of two READONLY columns", name.Name).WithFix("remove one")
			}
		}
	}
	return passed, nil
}

// required only checks names. Hiding the other columns would shift the indexes by which an operator may read.
func (o *operation) required(uses *syntax.ColumnUses) error {
	if uses == nil {
		return nil
	}
	for _, use := range uses.Columns {
		if _, err := o.hinted(&use.Column); err != nil {
			return err
		}
		for _, name := range use.Outputs {
			if o.output(name.Name) < 0 {
				return o.noOutput(name.Name, name.At)
			}
		}
	}
	return nil
}

// using binds the call, lets its factory check it, and stops reading what that does not use.
func (o *operation) using(using syntax.Expr) (err error) {
	node, call := o.node, o.node.Operator
	if call.Format, err = o.format(using, string(call.Kind), o.env.Operators.Params(call.Kind)); err != nil {
		return err
	}
	if o.env.Operators.UserCode(call) {
		if err := o.env.permit(call.At, "the "+string(call.Kind)+" "+call.Name); err != nil {
			return err
		}
	}
	if err := o.env.tolerate(located(o.env.Operators.Check(call), call.At)); err != nil {
		return err
	}
	for _, source := range call.CopiedFrom {
		if source >= 0 && call.Kind == plan.Applier { // its copies are made from what it reads
			call.Used[source] = true
		}
	}
	var reads []*plan.Column
	for i, column := range node.Reads {
		if i >= len(call.Used) || call.Used[i] {
			reads = append(reads, column)
		}
	}
	node.Reads = reads
	return nil
}

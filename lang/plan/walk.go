package plan

import (
	"reflect"
	"slices"
)

// Walk calls visit on e, and then, if it returns true, on each of e's operands
// in turn. A lambda's operands are the expressions of its statements.
func Walk(e Expr, visit func(Expr) bool) {
	if visit(e) {
		eachOperand(e, func(operand *Expr) { Walk(*operand, visit) })
	}
}

// Contains reports whether test holds for e or any expression within it.
func Contains(e Expr, test func(Expr) bool) bool {
	found := false
	Walk(e, func(part Expr) bool {
		found = found || test(part)
		return !found
	})
	return found
}

// Children lists the expressions directly within e, in the order of evaluation.
func Children(e Expr) []Expr {
	var operands []Expr
	eachOperand(e, func(operand *Expr) { operands = append(operands, *operand) })
	return operands
}

// MapChildren returns e with each direct operand replaced by what change gives
// for it. It returns e itself if none changes.
func MapChildren(e Expr, change func(Expr) Expr) Expr {
	operands, changed := Children(e), false
	for i, operand := range operands {
		operands[i] = change(operand)
		changed = changed || operands[i] != operand
	}
	if !changed {
		return e
	}
	e = clone(e)
	eachOperand(e, func(operand *Expr) { *operand, operands = operands[0], operands[1:] })
	return e
}

// Rewrite applies change to every expression within e, operands first, and last to e.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	return change(MapChildren(e, func(operand Expr) Expr { return Rewrite(operand, change) }))
}

// Substitute replaces each reference to a column that is in the map.
func Substitute(e Expr, columns map[*Column]Expr) Expr {
	return Rewrite(e, func(part Expr) Expr {
		if ref, ok := part.(*ColumnRef); ok && columns[ref.Column] != nil {
			return columns[ref.Column]
		}
		return part
	})
}

func eachOperand(e Expr, visit func(*Expr)) {
	first, list, last := operandFields(e)
	if first != nil {
		visit(first)
	}
	for i := range list {
		visit(&list[i])
	}
	switch e := e.(type) {
	case *Case:
		for i := range e.Branches {
			visit(&e.Branches[i].When)
			visit(&e.Branches[i].Then)
		}
	case *Lambda:
		eachStmt(e.Body, func(s Stmt) {
			if operand := stmtOperand(s); operand != nil {
				visit(operand)
			}
		})
	}
	if last != nil {
		visit(last)
	}
}

func operandFields(e Expr) (first *Expr, list []Expr, last *Expr) {
	switch e := e.(type) {
	case *Unary:
		first = &e.Operand
	case *IsNull:
		first = &e.Operand
	case *IsType:
		first = &e.Operand
	case *In:
		first = &e.Operand
	case *Convert:
		first = &e.Operand
	case *Field:
		first = &e.Record
	case *Assign:
		first = &e.Value
	case *Binary:
		first, last = &e.Left, &e.Right
	case *Coalesce:
		first, last = &e.Left, &e.Right
	case *Let:
		first, last = &e.Value, &e.Body
	case *Case:
		last = &e.Else
	case *Invoke:
		first = &e.Func
	}
	if field := operandList(e); field != nil {
		list = *field
	}
	return first, list, last
}

func operandList(e Expr) *[]Expr {
	switch e := e.(type) {
	case *And:
		return &e.Terms
	case *Or:
		return &e.Terms
	case *Concat:
		return &e.Parts
	case *Call:
		return &e.Args
	case *NewList:
		return &e.Items
	case *NewRecord:
		return &e.Fields
	case *Sequence:
		return &e.Steps
	case *Invoke:
		return &e.Args
	}
	return nil
}

// clone copies e as far as needed to replace its operands.
func clone(e Expr) Expr {
	e = shallowCopy(e)
	if list := operandList(e); list != nil {
		*list = slices.Clone(*list)
	}
	switch e := e.(type) {
	case *Case:
		e.Branches = slices.Clone(e.Branches)
	case *Lambda:
		e.Body = cloneBlock(e.Body)
	}
	return e
}

// shallowCopy copies the struct that a node points to.
func shallowCopy[N any](node N) N {
	original := reflect.ValueOf(node).Elem()
	copied := reflect.New(original.Type())
	copied.Elem().Set(original)
	return copied.Interface().(N)
}

func cloneBlock(block []Stmt) []Stmt {
	block = slices.Clone(block)
	for i := range block {
		block[i] = shallowCopy(block[i])
		if try, ok := block[i].(*Try); ok {
			try.Catches = slices.Clone(try.Catches)
		}
		for _, inner := range innerBlocks(block[i]) {
			*inner = cloneBlock(*inner)
		}
	}
	return block
}

// eachStmt visits the statements of a block, each before those within it.
func eachStmt(block []Stmt, visit func(Stmt)) {
	for _, s := range block {
		visit(s)
		for _, inner := range innerBlocks(s) {
			eachStmt(*inner, visit)
		}
	}
}

func stmtOperand(s Stmt) *Expr {
	switch s := s.(type) {
	case *Do:
		return &s.Expr
	case *If:
		return &s.Condition
	case *ForEach:
		return &s.Over
	case *Throw:
		return &s.Exception
	case *Return:
		if s.Value != nil {
			return &s.Value
		}
	}
	return nil
}

func innerBlocks(s Stmt) []*[]Stmt {
	switch s := s.(type) {
	case *If:
		return []*[]Stmt{&s.Then, &s.Else}
	case *Loop:
		return []*[]Stmt{&s.Body, &s.Step}
	case *ForEach:
		return []*[]Stmt{&s.Body}
	case *Try:
		blocks := []*[]Stmt{&s.Body}
		for i := range s.Catches {
			blocks = append(blocks, &s.Catches[i].Body)
		}
		return append(blocks, &s.Finally)
	}
	return nil
}

package plan

import (
	"math"
	"reflect"
	"slices"
)

// Same reports whether two expressions are written alike, apart from their
// places in the script and the names of the locals that they declare.
func Same(a, b Expr) bool { return (&matcher{}).same(a, b) }

// ReplaceSame returns e with each outermost part that is the Same as one of
// parts replaced by the expression at its index in with. The first operands of
// a chain count as a part: a + b is one of a + b + c.
func ReplaceSame(e Expr, parts, with []Expr) Expr {
	if i := slices.IndexFunc(parts, func(part Expr) bool { return Same(e, part) }); i >= 0 {
		return with[i]
	}
	for i, part := range parts {
		if n := leadingOperands(e, part); n > 0 {
			e = shallowCopy(e)
			list := operandList(e)
			*list = slices.Concat(with[i:i+1], (*list)[n:])
			break
		}
	}
	return MapChildren(e, func(operand Expr) Expr { return ReplaceSame(operand, parts, with) })
}

// leadingOperands returns the length of part if it is a chain that starts the chain e.
func leadingOperands(e, part Expr) int {
	switch e.(type) {
	case *Concat, *And, *Or:
		if reflect.TypeOf(e) == reflect.TypeOf(part) {
			whole, start := *operandList(e), *operandList(part)
			if len(start) < len(whole) && slices.EqualFunc(whole[:len(start)], start, Same) {
				return len(start)
			}
		}
	}
	return 0
}

// matcher pairs the locals and labels that two expressions declare.
type matcher struct{ pairs map[any]any }

func (m *matcher) declare(a, b any) bool {
	if m.pairs == nil {
		m.pairs = map[any]any{}
	}
	m.pairs[a] = b
	return true
}

func (m *matcher) paired(a, b any) bool {
	if partner, declared := m.pairs[a]; declared {
		return partner == b
	}
	return a == b
}

func (m *matcher) declareLocal(a, b *Local) bool {
	return a == b || a != nil && b != nil && a.Type == b.Type && m.declare(a, b)
}

func (m *matcher) same(a, b Expr) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && a.Type() == b.Type() && m.sameNode(a, b) &&
		slices.EqualFunc(Children(a), Children(b), m.same)
}

// sameNode compares two nodes of one Go type, apart from their operands.
func (m *matcher) sameNode(a, b Expr) bool {
	switch a := a.(type) {
	case *Const:
		return sameValue(a.Value, b.(*Const).Value)
	case *ColumnRef:
		return a.Column == b.(*ColumnRef).Column
	case *Unary:
		return a.Op == b.(*Unary).Op && a.Checked == b.(*Unary).Checked
	case *Binary:
		return a.Op == b.(*Binary).Op && a.Checked == b.(*Binary).Checked
	case *Convert:
		return a.Checked == b.(*Convert).Checked
	case *IsType:
		return a.Test == b.(*IsType).Test
	case *In:
		return slices.EqualFunc(a.Values, b.(*In).Values, sameValue)
	case *Call:
		return a.Member.Signature == b.(*Call).Member.Signature && a.Lifted == b.(*Call).Lifted
	case *Field:
		return a.Index == b.(*Field).Index
	case *LocalRef:
		return m.paired(a.Local, b.(*LocalRef).Local)
	case *Assign:
		return m.paired(a.Local, b.(*Assign).Local)
	case *Let:
		return m.declareLocal(a.Local, b.(*Let).Local)
	case *Lambda:
		b := b.(*Lambda)
		return slices.EqualFunc(a.Params, b.Params, m.declareLocal) &&
			slices.EqualFunc(a.Locals, b.Locals, m.declareLocal) && m.sameBlock(&a.Body, &b.Body)
	}
	return true
}

// sameValue tells 0.0 from -0.0, and takes NaN to be itself.
func sameValue(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	if x.CanFloat() && y.CanFloat() {
		return math.Float64bits(x.Float()) == math.Float64bits(y.Float())
	}
	return reflect.DeepEqual(a, b)
}

func (m *matcher) sameBlock(a, b *[]Stmt) bool {
	return slices.EqualFunc(*a, *b, func(a, b Stmt) bool {
		return reflect.TypeOf(a) == reflect.TypeOf(b) && m.sameStmt(a, b) &&
			slices.EqualFunc(innerBlocks(a), innerBlocks(b), m.sameBlock)
	})
}

// sameStmt compares two statements of one Go type, apart from their operands and blocks.
func (m *matcher) sameStmt(a, b Stmt) bool {
	switch a := a.(type) {
	case *Loop:
		return m.declare(a.Label, b.(*Loop).Label)
	case *ForEach:
		return m.declare(a.Label, b.(*ForEach).Label) && m.declareLocal(a.Item, b.(*ForEach).Item)
	case *Break:
		return m.paired(a.Label, b.(*Break).Label)
	case *Continue:
		return m.paired(a.Label, b.(*Continue).Label)
	case *Try:
		return slices.EqualFunc(a.Catches, b.(*Try).Catches, func(a, b Catch) bool {
			return a.Type == b.Type && m.declareLocal(a.Local, b.Local)
		})
	}
	return true
}

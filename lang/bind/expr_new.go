package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (x *exprBinder) newObject(e *syntax.New) operand {
	t := x.typeOf(e.Type)
	switch {
	case e.Init == nil:
		return x.construct(t, x.arguments(e.Args), e.At)
	case t.Kind == types.KindSqlArray || t.Kind == types.KindSqlMap:
		return x.newSQLCollection(t, e)
	}
	return x.once(x.construct(t, x.arguments(e.Args), e.At), func(object operand) operand {
		var steps []operand
		for _, element := range e.Init.Elements {
			steps = append(steps, x.initialize(object, element))
		}
		return inSequence(e.At, append(steps, object)...)
	})
}

func (x *exprBinder) construct(t *types.Type, args []argument, at diag.Span) operand {
	switch {
	case !t.Plain().CanBeNull() && len(args) == 0:
		return defaultOf(t, at)
	case t.Kind == types.KindFunc || t.IsNullable():
		if only := x.byPosition(t, []*types.Type{t.Plain()}, args, at); only != nil {
			return x.implicit(only[0], t)
		}
	case t.Kind == types.KindRecord:
		return x.newRecord(t, args, at)
	}
	site := callSite{owner: exprEntity{class: t}, name: identAt("new", at), args: args, at: at}
	return x.callBest(site, [][]*types.Member{x.declaredMembers(t, "new")})
}

// newRecord calls the constructor of a KeyValuePair or a Tuple, which takes its fields.
func (x *exprBinder) newRecord(t *types.Type, args []argument, at diag.Span) operand {
	m := &types.Member{}
	for i, name := range fieldNames(t) {
		m.Params = append(m.Params, types.Param{Name: strings.ToLower(name), Type: t.Args[i]})
	}
	if placed := (overload{declared: m}); placed.place(args) {
		ordered := make([]argument, len(args))
		for i, arg := range args {
			ordered[placed.params[i]] = arg
		}
		args = ordered
	}
	return recordOf(t, x.byPosition(t, t.Args, args, at), at)
}

// initialize applies one element of an object or collection initializer.
func (x *exprBinder) initialize(object operand, element syntax.Expr) operand {
	outer := x.receiver
	x.receiver = object
	defer func() { x.receiver = outer }()
	switch e := element.(type) {
	case *syntax.MemberInit:
		if strings.HasPrefix(e.Name.At.Text(), "[") { // [key] = value, which reads as a quoted name
			key := syntax.Arg{Extent: e.Name.Extent, Value: &syntax.Name{Extent: e.Name.Extent, Name: e.Name.Name}}
			return x.initialize(object, &syntax.IndexInit{Extent: e.Extent, Args: []syntax.Arg{key}, Value: e.Value})
		}
		target := &syntax.Member{Extent: e.Name.Extent, X: &syntax.Receiver{Extent: e.Extent}, Name: e.Name}
		return x.assign(&syntax.Assign{Extent: e.Extent, Target: target, Value: e.Value})
	case *syntax.IndexInit:
		target := &syntax.Index{Extent: e.Extent, X: &syntax.Receiver{Extent: e.Extent}, Args: e.Args}
		return x.assign(&syntax.Assign{Extent: e.Extent, Target: target, Value: e.Value})
	case *syntax.Initializer:
		return x.callOn(object, "Add", e.At, x.exprs(e.Elements)...)
	}
	return x.callOn(object, "Add", element.Span(), x.expr(element))
}

func (x *exprBinder) exprs(written []syntax.Expr) []operand {
	return mapEach(written, x.expr)
}

// newSQLCollection is a SQL.ARRAY or SQL.MAP with an initializer. These cannot
// change, so the elements go to the constructor, after those that it was given.
func (x *exprBinder) newSQLCollection(t *types.Type, e *syntax.New) operand {
	if t.Kind == types.KindSqlArray && len(e.Args) == 0 {
		return x.newList(t, e.Init.Elements, e.At)
	}
	elements := x.newList(types.Array(t.Element()), e.Init.Elements, e.At)
	if len(e.Args) > 0 {
		elements = x.callStatic(enumerableClass, "Concat", e.At, x.construct(t, x.arguments(e.Args), e.At), elements)
	}
	return x.construct(t, []argument{{operand: elements}}, e.At)
}

// newList makes an array from its elements, in which {key, value} is a KeyValuePair.
func (x *exprBinder) newList(t *types.Type, elements []syntax.Expr, at diag.Span) operand {
	list, element := &plan.NewList{Typed: typedAt(t, at)}, t.Element()
	for _, e := range elements {
		var item operand
		if pair, ok := e.(*syntax.Initializer); ok && element.Kind == types.KindRecord {
			item = x.construct(element, plainArguments(x.exprs(pair.Elements)), pair.At)
		} else {
			item = x.valueAs(e, element)
		}
		list.Items = append(list.Items, item.Expr)
	}
	return operand{Expr: list}
}

func (x *exprBinder) newArray(e *syntax.NewArray) operand {
	x.requireOneDimension(e.Rank, e.At)
	if e.Elem == nil {
		return x.newImplicitArray(e)
	}
	t := types.Array(x.typeOf(e.Elem))
	if len(e.Sizes) == 0 {
		return x.newList(t, e.Init.Elements, e.At)
	}
	size := x.arrayIndex(x.value(e.Sizes[0]))
	if e.Init == nil {
		return x.construct(t, []argument{{operand: size}}, e.At)
	}
	if n := len(e.Init.Elements); !size.constant || size.Expr.(*plan.Const).Value != int32(n) {
		return x.fail(diag.Errorf(size.Span(), "this size is not the number of elements, %d", n).WithFix("leave the size out"))
	}
	return x.newList(t, e.Init.Elements, e.At)
}

// newImplicitArray is new[] { ... }.
func (x *exprBinder) newImplicitArray(e *syntax.NewArray) operand {
	items := x.exprs(e.Init.Elements)
	if !slices.ContainsFunc(items, func(o operand) bool { return o.Type() != types.Null && o.Type().Kind != types.KindVoid }) {
		return x.fail(diag.Errorf(e.At, "no element tells this array's type").WithFix("write it, as in new string[] { }"))
	}
	element := x.unify(items)
	for i, item := range items {
		items[i] = x.implicit(item, element)
	}
	return operand{Expr: &plan.NewList{Typed: typedAt(types.Array(element), e.At), Items: exprsOf(items)}}
}

func (x *exprBinder) newAnonymous(e *syntax.NewAnonymous) operand {
	names, fields, seen := []string{}, []operand{}, map[string]bool{}
	for _, field := range e.Fields {
		if seen[field.Name.Name] {
			return x.fail(diag.Errorf(field.At, "this object has two members named %s", field.Name.Name).WithFix("name one, as in Other = value"))
		}
		seen[field.Name.Name] = true
		names, fields = append(names, field.Name.Name), append(fields, x.value(field.Value))
	}
	return x.anonymousOf(names, fields, e.At)
}

func (x *exprBinder) anonymousOf(names []string, fields []operand, at diag.Span) operand {
	return recordOf(types.Anonymous(names, mapEach(fields, x.ownType)), fields, at)
}

package builtin

import (
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// unboxed runs the overload of a Convert method for one type of boxed value.
type unboxed struct {
	kernel Kernel
	args   []*vector.Vector // the values, and the provider if the overload takes one
}

type unboxing struct {
	byType map[*types.Type]*unboxed
	from   []int32
}

// convertObject is the kernel of Convert.ToT(object), which is what a call on
// a nullable value binds to. Null gives zero.
func convertObject[T any](name string) Prepare {
	return kernel(func(c *call) error {
		objects, out, s := read[nullable[*Object]](c, 0), results[T](c), state[unboxing](c)
		for rows := c.rows; len(rows) > 0; {
			first := objects[rows[0]].Value
			if first == nil {
				var zero T
				out[rows[0]], rows = zero, rows[1:]
				continue
			}
			// Take the rows that are boxed from one vector, which usually are all.
			s.from = s.from[:0]
			for _, row := range rows {
				o := objects[row].Value
				if o == nil || o.Vector != first.Vector {
					break
				}
				s.from = append(s.from, o.Row)
			}
			if err := s.convert(c, name, first, rows[:len(s.from)]); err != nil {
				return err
			}
			rows = rows[len(s.from):]
		}
		return nil
	})
}

func (s *unboxing) convert(c *call, name string, first *Object, rows []int32) error {
	u := s.byType[first.Type()]
	if u == nil {
		if u = newUnboxed(c, name, first.Type()); u == nil {
			return fail(rows[0], throw("InvalidCastException", "convert a value of another type",
				"the %v %s cannot be converted to %v", first.Type(), Show(first.Vector, first.Row), c.Result))
		}
		if s.byType == nil {
			s.byType = map[*types.Type]*unboxed{}
		}
		s.byType[first.Type()] = u
	}
	u.args[0].Reset(c.out.Len())
	u.args[0].Copy(rows, first.Vector, s.from)
	copy(u.args[1:], c.args[1:])
	return u.kernel(c.out, u.args, rows)
}

// newUnboxed returns nil if Convert has no overload for the type.
func newUnboxed(c *call, name string, t *types.Type) *unboxed {
	parameters := []*types.Type{t}
	switch {
	case t.Kind == types.KindEnum:
		parameters[0] = types.Int
	case t == types.String:
		parameters = append(parameters, c.Args[1:]...)
	}
	u := &unboxed{convertKernel(c.Run, name, parameters, c.Result), make([]*vector.Vector, len(parameters))}
	if u.kernel == nil {
		return nil
	}
	u.args[0] = vector.New(t)
	return u
}

// convertKernel prepares the overload of Convert.To<name> that has these parameters, or returns nil.
func convertKernel(run *Run, name string, parameters []*types.Type, result *types.Type) Kernel {
	for _, m := range Library().Members("System.Convert", "To"+name) {
		if slices.EqualFunc(m.Params, parameters, func(p types.Param, t *types.Type) bool { return p.Type == t }) {
			return Library().Entry(m).Kernel(&Site{Run: run, Args: parameters, Result: result})
		}
	}
	return nil
}

// objectToString is Convert.ToString(object, provider). Only dates differ by culture.
func objectToString(c *call) error {
	objects := read[nullable[*Object]](c, 0)
	dates := withSettings(c, len(c.args), func(s settings) (formats [2]formatter, err error) {
		if formats[0], err = compileFormat(types.DateTime, "", s.culture); err == nil {
			formats[1], err = compileFormat(types.DateTimeOffset, "", s.culture)
		}
		return formats, err
	})
	return eachText(c, func(dst []byte, row int32) ([]byte, error) {
		switch o := objects[row].Value; {
		case o != nil && o.Type() == types.DateTime:
			return dates[row][0](dst, o.Vector, o.Row), nil
		case o != nil && o.Type() == types.DateTimeOffset:
			return dates[row][1](dst, o.Vector, o.Row), nil
		}
		return appendValue(dst, c.args[0], row), nil
	})
}

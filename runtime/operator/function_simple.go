package operator

import (
	"context"
	"strconv"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// Scalar are the Go types of a simple function's arguments and result.
type Scalar interface {
	bool | int32 | int64 | float32 | float64 | string | value.Decimal | value.DateTime | value.Guid
}

// Func1 makes a Function of a Go function. If a string argument is null, f is
// not called: the result is null if it is a string, and otherwise the row fails.
// A string argument is valid only during the call.
func Func1[A, R Scalar](name string, f func(A) (R, error)) Function {
	return simple(name, []*types.Type{typeOf[A]()}, func(args []*vector.Vector) func(int32) (R, error) {
		a := reader[A](args[0])
		return func(row int32) (R, error) { return f(a(row)) }
	})
}

// Func2 is Func1 for two arguments.
func Func2[A, B, R Scalar](name string, f func(A, B) (R, error)) Function {
	return simple(name, []*types.Type{typeOf[A](), typeOf[B]()}, func(args []*vector.Vector) func(int32) (R, error) {
		a, b := reader[A](args[0]), reader[B](args[1])
		return func(row int32) (R, error) { return f(a(row), b(row)) }
	})
}

// Func3 is Func1 for three arguments.
func Func3[A, B, C, R Scalar](name string, f func(A, B, C) (R, error)) Function {
	return simple(name, []*types.Type{typeOf[A](), typeOf[B](), typeOf[C]()}, func(args []*vector.Vector) func(int32) (R, error) {
		a, b, c := reader[A](args[0]), reader[B](args[1]), reader[C](args[2])
		return func(row int32) (R, error) { return f(a(row), b(row), c(row)) }
	})
}

type nullArgument int

func (n nullArgument) Error() string { return "argument " + strconv.Itoa(int(n)+1) + " is null" }

func simple[R Scalar](name string, params []*types.Type, over func(args []*vector.Vector) func(row int32) (R, error)) Function {
	f := Function{Name: name, Result: typeOf[R]()}
	for i, t := range params {
		f.Params = append(f.Params, types.Param{Name: "arg" + strconv.Itoa(i+1), Type: t})
	}
	f.Call = func(_ context.Context, out *vector.Vector, args []*vector.Vector, rows []int32) error {
		compute, set := over(args), writer[R](out)
		for _, row := range rows {
			switch null := firstNull(args, row); {
			case null < 0:
				result, err := compute(row)
				if err != nil {
					return &RowError{row, err}
				}
				set(row, result)
			case f.Result.CanBeNull():
				out.SetNull(row)
			default:
				return &RowError{row, nullArgument(null)}
			}
		}
		return nil
	}
	return f
}

func firstNull(args []*vector.Vector, row int32) int {
	for i, arg := range args {
		if arg.IsNull(row) {
			return i
		}
	}
	return -1
}

func reader[T Scalar](v *vector.Vector) func(row int32) T {
	if read, ok := any(v.Str).(func(int32) T); ok {
		return read
	}
	values := vector.Values[T](v)
	return func(row int32) T { return values[row] }
}

func writer[T Scalar](v *vector.Vector) func(row int32, x T) {
	if write, ok := any(v.SetStr).(func(int32, T)); ok {
		return write
	}
	values := vector.Values[T](v)
	return func(row int32, x T) { values[row] = x }
}

func typeOf[T Scalar]() *types.Type {
	var zero T
	switch any(zero).(type) {
	case bool:
		return types.Bool
	case int32:
		return types.Int
	case int64:
		return types.Long
	case float32:
		return types.Float
	case float64:
		return types.Double
	case value.Decimal:
		return types.Decimal
	case value.DateTime:
		return types.DateTime
	case value.Guid:
		return types.Guid
	}
	return types.String
}

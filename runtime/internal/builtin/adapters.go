package builtin

// The adapters make a kernel from a Go function of one row, whose parameters
// are the receiver, if any, and the arguments, in the Go types that read lists.
// A function may leave out trailing arguments that it has no use for.
//
//	mapN   cannot fail.
//	tryN   can fail, with an error from throw.
//	textN  appends a string or byte[] result to dst, and can fail.
//
// A string that mapN or tryN returns must stay as it is until the batch ends.
// It costs no copy if it is part of the first argument. To build text, use textN.
// For more arguments, out arguments or prepared ones, see call.

// constant is the kernel of a member that always has the same value.
func constant[R any](x R) Prepare { return map0(func() R { return x }) }

func map0[R any](f func() R) Prepare {
	return kernel(func(c *call) error {
		out := results[R](c)
		for _, row := range c.rows {
			out[row] = f()
		}
		return nil
	})
}

func map1[A, R any](f func(A) R) Prepare {
	return kernel(func(c *call) error {
		a, out := read[A](c, 0), results[R](c)
		for _, row := range c.rows {
			out[row] = f(a[row])
		}
		return nil
	})
}

func map2[A, B, R any](f func(A, B) R) Prepare {
	return kernel(func(c *call) error {
		a, b, out := read[A](c, 0), read[B](c, 1), results[R](c)
		for _, row := range c.rows {
			out[row] = f(a[row], b[row])
		}
		return nil
	})
}

func map3[A, B, C, R any](f func(A, B, C) R) Prepare {
	return try3(func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
}

func try1[A, R any](f func(A) (R, error)) Prepare {
	return kernel(func(c *call) (err error) {
		a, out := read[A](c, 0), results[R](c)
		for _, row := range c.rows {
			if out[row], err = f(a[row]); err != nil {
				return fail(row, err)
			}
		}
		return nil
	})
}

func try2[A, B, R any](f func(A, B) (R, error)) Prepare {
	return kernel(func(c *call) (err error) {
		a, b, out := read[A](c, 0), read[B](c, 1), results[R](c)
		for _, row := range c.rows {
			if out[row], err = f(a[row], b[row]); err != nil {
				return fail(row, err)
			}
		}
		return nil
	})
}

func try3[A, B, C, R any](f func(A, B, C) (R, error)) Prepare {
	return kernel(func(c *call) error {
		a, b, d := read[A](c, 0), read[B](c, 1), read[C](c, 2)
		return eachResult(c, func(row int32) (R, error) { return f(a[row], b[row], d[row]) })
	})
}

func try4[A, B, C, D, R any](f func(A, B, C, D) (R, error)) Prepare {
	return kernel(func(c *call) error {
		a, b, d, e := read[A](c, 0), read[B](c, 1), read[C](c, 2), read[D](c, 3)
		return eachResult(c, func(row int32) (R, error) { return f(a[row], b[row], d[row], e[row]) })
	})
}

func text1[A any](f func(dst []byte, a A) ([]byte, error)) Prepare {
	return kernel(func(c *call) error {
		a := read[A](c, 0)
		return eachText(c, func(dst []byte, row int32) ([]byte, error) { return f(dst, a[row]) })
	})
}

func text2[A, B any](f func(dst []byte, a A, b B) ([]byte, error)) Prepare {
	return kernel(func(c *call) error {
		a, b := read[A](c, 0), read[B](c, 1)
		return eachText(c, func(dst []byte, row int32) ([]byte, error) { return f(dst, a[row], b[row]) })
	})
}

// eachResult sets every row's result to what f returns. A void member returns struct{}.
func eachResult[R any](c *call, f func(row int32) (R, error)) (err error) {
	out := results[R](c)
	for _, row := range c.rows {
		if out[row], err = f(row); err != nil {
			return fail(row, err)
		}
	}
	return nil
}

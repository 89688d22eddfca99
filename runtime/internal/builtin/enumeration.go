package builtin

import (
	"cmp"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// enumeration is one pass of a LINQ operator over the sequences of some rows.
// Operators are its methods. A lazy one yields elements; an eager one sets out.
type enumeration struct {
	*querySite
	args  []*vector.Vector
	rows  []int32
	done  []bool
	yield Yield
	out   *vector.Vector

	measuredAt int64 // see hold
	captured   unmeasured
	refusal    error // set by a comparison that C# would make by reference

	// Memory that later passes reuse.
	own, passed, from, counts []int32
	mask                      []bool
	ranks                     []uint64
	walkers                   [3]Walker
	callers                   [4]Caller
	collectors                [2]Collector
	temporaries               [3]*vector.Vector
	levels                    []*sortLevel
	keys                      keySet
	spreaders                 [2]spreader
	packers                   [3]packer
	mappers                   [2]mapper
	numbering                 numbering
	groupSet                  groupSet
	convert                   Conversion
}

// linq names an operator briefly, as in linq.where.
type linq = *enumeration

// eager makes the kernel of a member that enumerates at once.
func eager(operator func(e *enumeration) error) Prepare {
	return func(site *Site) Kernel {
		e := &enumeration{querySite: &querySite{Site: site}}
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			e.out, e.args, e.rows, e.done = out, args, rows, sized(e.done, out.Len())
			if 16*len(rows) >= len(e.done) {
				clear(e.done)
			} else {
				setRows(e.done, false, rows)
			}
			return e.perform(operator)
		}
	}
}

func (e *enumeration) perform(operator func(e *enumeration) error) error {
	e.refusal = nil
	err := operator(e)
	return cmp.Or(e.refusal, err)
}

// refuseBoxedArray fails a row, when the operator ends, if element i of its keys hides an array.
func (e *enumeration) refuseBoxedArray(row int32, keys *vector.Vector, i int32) {
	if e.refusal == nil && boxesArray(keys, i) {
		e.refusal = fail(row, referenceComparison())
	}
}

func setRows[T any](values []T, x T, rows []int32) {
	for _, row := range rows {
		values[row] = x
	}
}

func (e *enumeration) size() int { return len(e.done) }

// each yields the elements of argument i, which is 0 or 1.
func (e *enumeration) each(i int, yield Yield) error { return e.eachUntil(i, e.done, yield) }

func (e *enumeration) eachUntil(i int, done []bool, yield Yield) error {
	return e.walkers[i].Each(e.Run, e.args[i], elementOf(e.Args[i]), e.rows, done, yield)
}

// eachOf yields the elements of a list that the operator has built or collected.
func (e *enumeration) eachOf(lists *vector.Vector, rows []int32, yield Yield) error {
	return e.walkers[2].Each(e.Run, lists, nil, rows, e.done, yield)
}

// collect returns argument i, which is 0 or 1, as lists.
func (e *enumeration) collect(i int) (*vector.Vector, error) {
	if err := e.require(i); err != nil {
		return nil, err
	}
	return e.collectors[i].Collect(e.Run, e.args[i], elementOf(e.Args[i]), e.rows)
}

func (e *enumeration) require(i int) error {
	if _, bad := beforeNull(e.args[i], e.rows); bad >= 0 {
		return fail(bad, nullArgument(e.Args[i].String()))
	}
	return nil
}

// temporary returns one of the operator's vectors, Reset.
func (e *enumeration) temporary(i int, t *types.Type) *vector.Vector {
	e.temporaries[i] = renew(e.temporaries[i], t, e.size())
	return e.temporaries[i]
}

// zeroCounts returns a counter for each row.
func (e *enumeration) zeroCounts() []int32 {
	e.counts = sized(e.counts, e.size())
	setRows(e.counts, 0, e.rows)
	return e.counts
}

// clearMask returns a flag for each row.
func (e *enumeration) clearMask() []bool {
	e.mask = sized(e.mask, e.size())
	setRows(e.mask, false, e.rows)
	return e.mask
}

func (e *enumeration) isFunc(i int) bool { return i < len(e.Args) && e.Args[i].Kind == types.KindFunc }

// call calls the Func that is argument i, from 1 to 4.
func (e *enumeration) call(i int, rows []int32, args ...*vector.Vector) (*vector.Vector, error) {
	return e.callers[i-1].Call(e.args[i], rows, args...)
}

// apply returns a function that calls argument 1 on each element in turn, with
// its index if it takes one. Without such an argument, it gives the element.
func (e *enumeration) apply() func(rows []int32, item *vector.Vector) (*vector.Vector, error) {
	switch {
	case !e.isFunc(1):
		return func(_ []int32, item *vector.Vector) (*vector.Vector, error) { return item, nil }
	case len(e.Args[1].Args) == 2:
		return func(rows []int32, item *vector.Vector) (*vector.Vector, error) { return e.call(1, rows, item) }
	}
	index := e.temporary(2, types.Int)
	indexes := vector.Values[int32](index)
	setRows(indexes, -1, e.rows)
	return func(rows []int32, item *vector.Vector) (*vector.Vector, error) {
		for _, row := range rows {
			indexes[row]++
		}
		return e.call(1, rows, item, index)
	}
}

// mapped yields what argument 1, if it is a Func, makes of each element.
func (e *enumeration) mapped(yield Yield) error {
	apply := e.apply()
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		result, err := apply(rows, item)
		if err != nil {
			return err
		}
		return yield(rows, result)
	})
}

// matching yields the elements for which argument 1, if it is a Func, gives wanted.
func (e *enumeration) matching(wanted bool, yield Yield) error {
	if !e.isFunc(1) {
		return e.each(0, yield)
	}
	apply := e.apply()
	return e.each(0, func(rows []int32, item *vector.Vector) error {
		result, err := apply(rows, item)
		if err != nil {
			return err
		}
		e.passed = sized(e.passed, len(rows))
		passed, outcomes, n := e.passed, vector.Values[bool](result), 0
		for _, row := range rows {
			passed[n] = row
			n += Bit(outcomes[row] == wanted)
		}
		return yieldAny(yield, passed[:n], item)
	})
}

// those returns the rows that pass a test, which sees them in order.
func (e *enumeration) those(rows []int32, test func(row int32) bool) []int32 {
	e.passed = sized(e.passed, len(rows))
	n := 0
	for _, row := range rows {
		e.passed[n] = row
		n += Bit(test(row))
	}
	return e.passed[:n]
}

func yieldAny(yield Yield, rows []int32, item *vector.Vector) error {
	if len(rows) == 0 {
		return nil
	}
	return yield(rows, item)
}

// comparer returns the last argument if it is a comparer, and else nil.
func comparer(site *Site, args []*vector.Vector) *vector.Vector {
	if last := len(args) - 1; last >= 0 && strings.HasSuffix(site.Args[last].Name, "Comparer") {
		return args[last]
	}
	return nil
}

// comparisonAt returns a row of a comparer, which may be nil or null.
func comparisonAt(comparer *vector.Vector, row int32, otherwise text.Comparison) text.Comparison {
	if comparer == nil || comparer.IsNull(row) {
		return otherwise
	}
	return comparer.Objects[row].(text.Comparison)
}

// appendKeyUnder is AppendEquality with a way to compare strings.
func appendKeyUnder(how text.Comparison, dst []byte, v *vector.Vector, row int32) []byte {
	if v.Type.Kind != types.KindString || v.IsNull(row) {
		return AppendEquality(dst, v, row)
	}
	return how.AppendKey(append(dst, 1), v.Str(row))
}

// equality returns a test of whether two vectors' elements are equal for a row, under the comparer, if any.
func (e *enumeration) equality() func(row int32, a *vector.Vector, i int32, b *vector.Vector, j int32) bool {
	how := comparer(e.Site, e.args)
	return func(row int32, a *vector.Vector, i int32, b *vector.Vector, j int32) bool {
		if how == nil && a.Layout() == vector.Text && !a.IsNull(i) && !b.IsNull(j) {
			return a.Str(i) == b.Str(j)
		}
		if boxesArray(a, i) {
			e.refuseBoxedArray(row, b, j)
		}
		under := comparisonAt(how, row, text.Ordinal)
		key := appendKeyUnder(under, e.keys.key[:0], a, i)
		e.keys.key = appendKeyUnder(under, key, b, j)
		return string(e.keys.key[:len(key)]) == string(e.keys.key[len(key):])
	}
}

// defaultOf returns default(T) in the form of Vector.Get.
func defaultOf(t *types.Type) any {
	switch {
	case t.CanBeNull():
		return nil
	case t.Kind == types.KindRecord:
		return []any{defaultOf(t.Args[0]), defaultOf(t.Args[1])}
	}
	return renew(nil, t, 1).Get(0)
}

func setDefault(v *vector.Vector, rows []int32) {
	if len(rows) > 0 {
		zero := defaultOf(v.Type)
		for _, row := range rows {
			v.Set(row, zero)
		}
	}
}

package eval

import (
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// room returns *buffer with n undefined items.
func room[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = make([]T, max(n, min(2*n, vector.MaxRows)))
	}
	return (*buffer)[:n]
}

// where puts in into, which may be rows itself, the rows at which marks has the wanted value.
func where[T comparable](marks []T, wanted T, rows, into []int32) []int32 {
	into = into[:len(rows)]
	n := 0
	for _, row := range rows {
		into[n] = row
		n += builtin.Bit(marks[row] == wanted)
	}
	return into[:n]
}

// present is where for the rows that are not null. It returns rows itself if v has no nulls.
func present(v *vector.Vector, rows []int32, buffer *[]int32) []int32 {
	if v.Nulls == nil {
		return rows
	}
	return where(v.Nulls, false, rows, room(buffer, len(rows)))
}

// without puts in into, which may be rows itself, the rows that are not in its subset some.
func without(rows, some, into []int32) []int32 {
	into = into[:len(rows)]
	i, j, n := 0, 0, 0
	for ; j < len(some); i++ {
		row := rows[i]
		skip := builtin.Bit(row == some[j])
		into[n] = row
		j, n = j+skip, n+1-skip
	}
	return into[:n+copy(into[n:], rows[i:])]
}

// union adds to rows, within its capacity, others that it does not have.
func union(rows, others []int32) []int32 {
	i, j := len(rows)-1, len(others)-1
	rows = rows[:len(rows)+len(others)]
	for j >= 0 && i >= 0 {
		a, b := rows[i], others[j]
		rows[i+j+1] = max(a, b)
		mine := builtin.Bit(a > b)
		i, j = i-mine, j-1+mine
	}
	copy(rows, others[:j+1])
	return rows
}

// firstNull returns the first of rows that is null, or -1.
func firstNull(v *vector.Vector, rows []int32) int32 {
	if nulls := v.Nulls; nulls != nil {
		for _, row := range rows {
			if nulls[row] {
				return row
			}
		}
	}
	return -1
}

// addNulls makes rows of out null where v is.
func addNulls(out, v *vector.Vector, rows []int32) {
	if v.Nulls == nil {
		return
	}
	nulls, more := out.EnsureNulls(), v.Nulls
	for _, row := range rows {
		nulls[row] = builtin.Bit(nulls[row])|builtin.Bit(more[row]) != 0
	}
}

func set[T any](values []T, x T, rows []int32) {
	for _, row := range rows {
		values[row] = x
	}
}

package builtin

import (
	"cmp"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// What one step of an expression may hold for a batch. Spans are 32-bit, and
// no script may exhaust memory.
const (
	maxBatchText = 384 << 20
	maxStored    = 1 << 30 // by a vector that gathers the results of several steps, or of a batch's parts
	maxElements  = 1 << 25
	maxItems     = 1 << 22
)

// How often one operator in a script may be applied to its own result.
const (
	maxNesting  = 10_000
	maxSortKeys = 1000 // for ThenBy
)

// nestedTooDeep is no exception, as C# cannot catch a stack overflow.
func nestedTooDeep(limit int) error {
	return diag.Errorf(diag.Span{}, "the query is nested more than %d deep", limit).
		WithFix("make sure that it does not enumerate itself, or end some of its steps with ToArray()")
}

// BatchLimit is the type of the exception for passing those limits. Fewer rows at a time may fit.
const BatchLimit = "InsufficientMemoryException"

// CheckText fails a row whose string has size bytes, if that or the total for
// its vector is past the limit.
func CheckText(row int32, size, total int) error {
	switch {
	case size > text.MaxBytes:
		return fail(row, throw("OutOfMemoryException", "build a shorter string", "%v", text.ErrTooLong))
	case total > maxBatchText:
		return fail(row, throw(BatchLimit, "build shorter strings",
			"the expression builds more than %d MiB of text at once", maxBatchText>>20))
	}
	return nil
}

// CheckCount fails a row that would bring a vector or a collection to count
// elements, if that is past the limit.
func CheckCount(row int32, count int) error {
	if count <= maxElements {
		return nil
	}
	return fail(row, throw(BatchLimit, "build shorter arrays, or use CROSS APPLY EXPLODE to make rows",
		"the expression holds more than %d elements at once", maxElements))
}

// CheckSize fails a row if v has grown past the limits.
func CheckSize(v *vector.Vector, row int32) error {
	for _, child := range v.Children {
		if err := CheckSize(child, row); err != nil {
			return err
		}
	}
	if err := CheckCount(row, v.Len()); err != nil {
		return err
	}
	return checkStored(row, int64(len(v.Bytes)))
}

// CheckCopy fails if copying rows of src would take dst past the limits. Rows that share their text may be far more than it.
func CheckCopy(dst, src *vector.Vector, rows []int32) error {
	if src.Layout() == vector.Fixed || src.Layout() == vector.List && dst.Children[0] == src.Children[0] {
		return nil
	}
	return cmp.Or(checkStored(rows[0], int64(len(dst.Bytes))+src.Weight(rows)), checkCaptured(rows[0], heaviestCapturer(src, rows)))
}

func checkStored(row int32, size int64) error {
	if size <= maxStored {
		return nil
	}
	return fail(row, throw(BatchLimit, "build shorter strings and arrays", "the expression copies more than 1 GiB at once"))
}

// checkBoxed is CheckCount for the items of collections, each of which takes far more memory.
func checkBoxed(row int32, count int) error {
	if count <= maxItems {
		return nil
	}
	return fail(row, throw(BatchLimit, "build smaller collections, or use CROSS APPLY EXPLODE to make rows",
		"the expression's collections hold more than %d items at once", maxItems))
}

// withRoom returns s with room for more. It doubles up to a limit, since
// append's small steps leave gigabytes of garbage on the way there.
func withRoom[T any](s []T, more, limit int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(len(s)+more, min(2*cap(s), limit))), s...)
}

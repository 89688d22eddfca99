package eval

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// Each step of an expression has its own limits. These bound them all together.
const (
	largeResult = 16 << 20
	maxResults  = 1 << 30
)

// account notes a step's result if it is large, and fails if the large ones are too much together.
func (m *machine) account(v *vector.Vector, row int32, at diag.Span) error {
	if v.Layout() == vector.Fixed || v.Memory() < largeResult {
		return nil
	}
	if !slices.Contains(m.large, v) {
		m.large = append(m.large, v)
	}
	total := int64(0)
	for _, v := range m.large {
		total += v.Memory()
	}
	if total <= maxResults {
		return nil
	}
	return throw(at, row, builtin.BatchLimit, "build shorter strings and arrays, or fewer of them", "the steps of the expression hold more than 1 GiB at once")
}

// release frees the large results of the last pass.
func (m *machine) release() {
	for _, v := range m.large {
		*v = *vector.New(v.Type)
	}
	m.large = m.large[:0]
}

package aggregate

import (
	"cmp"
	"slices"

	"github.com/usql/usql/runtime/vector"
)

// Age moves the rows of exported states before every position from 0 on, and
// keeps their order. A later run can then merge them, and number its own rows
// from 0 again. The states are those of distinct groups.
func Age(states *vector.Vector) {
	switch states.Layout() {
	case vector.Record: // a pick
		positions := vector.Values[int64](states.Children[1])
		for i := range positions {
			positions[i] = -1
		}
	case vector.List: // a collect
		fields := states.Children[0].Children
		positions := vector.Values[int64](fields[len(fields)-1])
		var items []int32
		for _, span := range states.Spans() {
			items = span.AppendRows(items[:0])
			slices.SortFunc(items, func(a, b int32) int { return cmp.Compare(positions[a], positions[b]) })
			for rank, item := range items {
				positions[item] = int64(rank - len(items))
			}
		}
	}
}

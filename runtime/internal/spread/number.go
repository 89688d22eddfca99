package spread

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

// onlyNumbers reports whether a window is ROW_NUMBER() OVER (). Its rows need not
// meet in one task, if each knows how many come before its own.
func onlyNumbers(node *plan.Window) bool {
	return len(node.Partition)+len(node.Order) == 0 && node.Top == 0 && len(node.Calls) == 1 && node.Calls[0].Function == plan.RowNumber
}

// number sends the rows of such a window, each task's to a partition of its own.
func (d *driver) number(ctx context.Context, s *stage.Stage, streams []*stream, m meter) error {
	x, err := d.send(ctx, streams, sink{Route: byTask, Stage: s.ID, Partitions: tasksOf(streams)}, m)
	if err != nil {
		return err
	}
	before := make([]int64, x.tasks)
	for task := 1; task < x.tasks; task++ {
		before[task] = before[task-1] + x.rowsOf[task-1]
	}
	d.results[s] = result{x.weight, func() []*stream {
		numbered := d.reader(fromNumbered, s, x)
		numbered.source.Before = before
		return []*stream{numbered}
	}}
	return nil
}

func (t *task) numbered(s *stage.Stage) *stage.Stage {
	last, numbers := t.Source.Before[t.index], vector.New(s.Sink.Node.(*plan.Window).Calls[0].Column.Type)
	return t.fragment.Amend(t.received(s, ownRows, s.Sink.Columns).From, func(b *vector.Batch) {
		numbers.Reset(b.Size)
		values := vector.Values[int64](numbers)
		for _, row := range b.Rows {
			last++
			values[row] = last
		}
		b.Columns = append(slices.Clip(b.Columns), numbers)
	})
}

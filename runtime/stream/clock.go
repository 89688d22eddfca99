package stream

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// clock is the event time of one windowed aggregate, or of a script that has none.
type clock struct {
	// meters are where the times of its rows are made.
	meters []*meter
	size   int64 // of a window, in ticks
	// entrance keeps late rows out of the aggregate. It is nil if there is none.
	entrance *plan.Gate
	late     atomic.Int64
	// lateNames are the names of the entrance's Kept columns in a file of late rows.
	lateNames []string
}

// clockTime is where a clock stands, in ticks. It starts at 0, which closes no window.
type clockTime struct {
	Latest    int64 `json:"latest"`
	Watermark int64 `json:"watermark"`
}

func ticksOf(d time.Duration) int64 { return int64(d / 100) }

// firstOpen returns the earliest start of a window that ends after a watermark.
func (c *clock) firstOpen(watermark int64) int64 { return watermark - c.size + 1 }

// passer is what a Gate does with a batch, as exec.Stream's Pass.
type passer func(times *vector.Vector, rows, scratch []int32) []int32

// meter notes the latest time that passes a Gate.
type meter struct {
	limit int64 // later times are not believed

	mutex          sync.Mutex
	latest         int64
	untimed, ahead int64
}

func (m *meter) pass(column *vector.Vector, rows, scratch []int32) []int32 {
	times, timed := vector.Values[value.DateTime](column), column.NotNull(rows, &scratch)
	latest, ahead := int64(0), int64(0)
	for _, row := range timed {
		if ticks := times[row].Ticks(); ticks > m.limit {
			ahead++
		} else {
			latest = max(latest, ticks)
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.latest, m.untimed, m.ahead = max(m.latest, latest), m.untimed+int64(len(rows)-len(timed)), m.ahead+ahead
	return rows
}

// sift returns the rows that are late for windows that are open from firstOpen on, or else the others.
func sift(column *vector.Vector, rows, scratch []int32, firstOpen int64, late bool) []int32 {
	starts, earliest := vector.Values[value.DateTime](column), int64(math.MaxInt64)
	for _, row := range rows {
		earliest = min(earliest, starts[row].Ticks())
	}
	if !late && column.Nulls == nil && earliest >= firstOpen {
		return rows
	}
	for _, row := range rows {
		if (column.IsNull(row) || starts[row].Ticks() < firstOpen) == late {
			scratch = append(scratch, row)
		}
	}
	return scratch
}

package spread

import (
	"cmp"
	"math/bits"

	"github.com/usql/usql/runtime/cluster"
)

// sizes says how finely work is cut.
type sizes struct{ cluster.Capacity }

// newSizes fills in the defaults.
func newSizes(c cluster.Capacity, memoryLimit int64) sizes {
	const taskMemory, taskBytes, broadcastBytes = 1 << 30, 128 << 20, 128 << 20
	c.Slots, c.TaskMemory = max(1, c.Slots), cmp.Or(memoryLimit, c.TaskMemory, taskMemory)
	c.TaskBytes = cmp.Or(c.TaskBytes, min(taskBytes, max(c.TaskMemory/4, 4<<20)))
	c.BroadcastBytes = cmp.Or(c.BroadcastBytes, min(broadcastBytes, c.TaskMemory/8))
	return sizes{c}
}

// worthATask is the fewest bytes for which another task is started.
func (s sizes) worthATask() int64 { return max(1, s.TaskBytes/16) }

// partitionsFor returns a power of two, so that the top bits of a hash can choose among them.
func (s sizes) partitionsFor(bytes int64) int {
	const mostRounds, most = 8, 1 << 15
	slots := int64(s.Slots)
	wanted := max(1+bytes/s.TaskBytes, min(slots, bytes/s.worthATask()))
	return 1 << bits.Len64(uint64(min(wanted, mostRounds*slots, most)-1))
}

// shareSize returns the bytes for each task of a scan, such that the tasks fill whole rounds of the slots.
func (s sizes) shareSize(total int64) int64 {
	const mostRounds = 16
	slots := int64(s.Slots)
	rounds := min(1+total/(slots*s.TaskBytes), mostRounds)
	return max(1+total/(rounds*slots), s.worthATask())
}

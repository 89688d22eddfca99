//go:build !linux

package worker

import "os"

// measurable says that the server can see a worker's memory for itself.
const measurable = false

// family is a worker and the processes that it has started.
type family struct {
	leader               *os.Process
	extended, leaderOnly bool
}

func (*family) usage() (memory int64, cpuSeconds float64) { return 0, 0 }

func (f *family) kill() { killGroup(f.leader) }

func volunteer() {}

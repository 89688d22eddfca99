package worker

import (
	"os"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// measurable says that the server can see a worker's memory for itself.
const measurable = true

// family is a worker and the processes that it has started: its session.
type family struct {
	leader *os.Process
	// extended says that it may have members outside the leader's process
	// group. Finding those takes a look at every process, so it is done seldom.
	extended bool
	// leaderOnly leaves the others out of its usage: Spark's memory is set by Spark's settings.
	leaderOnly bool
	others     []int
	searched   time.Time
}

func (f *family) search() {
	f.others, f.searched = nil, time.Now()
	all, _ := procfs.AllProcs() // without /proc there is only the group
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.Session == f.leader.Pid && process.PID != f.leader.Pid {
			f.others = append(f.others, process.PID)
		}
	}
}

// usage returns the family's resident bytes and its CPU time so far.
func (f *family) usage() (memory int64, cpuSeconds float64) {
	if f.extended && !f.leaderOnly && time.Since(f.searched) > 250*time.Millisecond {
		f.search()
	}
	for _, id := range append([]int{f.leader.Pid}, f.others...) {
		process, err := procfs.NewProc(id)
		if err != nil {
			continue // it has just ended
		}
		if stat, err := process.Stat(); err == nil {
			memory, cpuSeconds = memory+int64(stat.ResidentMemory()), cpuSeconds+stat.CPUTime()
		}
	}
	return memory, cpuSeconds
}

func (f *family) kill() {
	if f.extended {
		f.search()
	}
	for _, id := range f.others {
		_ = syscall.Kill(id, syscall.SIGKILL) // fails if it has gone already
	}
	killGroup(f.leader)
}

// volunteer asks the kernel to take this process, and not the server, if the machine runs out of memory.
func volunteer() { _ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) }

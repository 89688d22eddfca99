package worker

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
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
	all, _ := os.ReadDir("/proc") // without it there is only the group
	for _, entry := range all {
		if id, err := strconv.Atoi(entry.Name()); err == nil && id != f.leader.Pid && readStat(id).session == f.leader.Pid {
			f.others = append(f.others, id)
		}
	}
}

// usage returns the family's resident bytes and its CPU time so far.
func (f *family) usage() (memory int64, cpuSeconds float64) {
	if f.extended && !f.leaderOnly && time.Since(f.searched) > 250*time.Millisecond {
		f.search()
	}
	for _, id := range append([]int{f.leader.Pid}, f.others...) {
		process := readStat(id)
		memory, cpuSeconds = memory+process.resident, cpuSeconds+process.cpuSeconds
	}
	return memory, cpuSeconds
}

// stat is what /proc/ID/stat says of a process. It is zero for one that has ended.
type stat struct {
	session    int
	resident   int64
	cpuSeconds float64
}

// readStat does without prometheus/procfs, which compiles its patterns at every start of usql.
func readStat(id int) stat {
	const state, session, userTicks, systemTicks, residentPages = 3, 6, 14, 15, 24 // as proc(5) numbers them
	const ticksPerSecond = 100
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:])) // the name before them may hold anything
	if len(fields) <= residentPages-state {
		return stat{}
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-state], 10, 64)
		return n
	}
	return stat{int(field(session)), field(residentPages) * int64(os.Getpagesize()), float64(field(userTicks)+field(systemTicks)) / ticksPerSecond}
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

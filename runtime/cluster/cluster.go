// Package cluster is what the engine needs of a cluster: something that runs
// waves of tasks, and moves blocks of bytes between them. It need know nothing
// of scripts or rows. Package spark is one.
//
// A task is a process that calls engine.RunTask. It may be run any number of
// times, also at once, as long as each reader gets all the blocks of just one attempt.
package cluster

import "context"

// Cluster runs jobs. Many threads can use one at once.
type Cluster interface {
	// Open starts a job. Every task gets the ticket, which may hold credentials.
	Open(ctx context.Context, ticket []byte) (Session, error)
}

// Session is one job. It runs one wave at a time, and keeps their blocks until it is closed.
type Session interface {
	Capacity() Capacity
	// Run runs a wave's tasks, and passes on the report of every attempt that
	// ends well. If a lost task of an earlier wave is run again, its report comes
	// too. Calls of report come one at a time, and none after Run returns.
	Run(ctx context.Context, wave Wave, report func(Report)) error
	Close()
}

// Capacity says how to cut a job's work. Zero is a default.
type Capacity struct {
	// Slots are the tasks that can run at once.
	Slots int `json:"slots"`
	// TaskMemory is the memory limit of a task, unless the job has its own.
	TaskMemory int64 `json:"taskMemory"`
	// TaskBytes is the input that one task should have.
	TaskBytes int64 `json:"taskBytes"`
	// BroadcastBytes is the largest side of a join that every task gets whole.
	BroadcastBytes int64 `json:"broadcastBytes"`
	// Connections are the tasks that may use one database at once. With none, only the driver is given its address.
	Connections int `json:"connections"`
	// Local says that tasks run on the driver's machine, so that a loopback address means the same to them.
	Local bool `json:"local"`
}

// Wave is tasks that can run at the same time.
type Wave struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Spec goes to every task. It may hold credentials, if the Capacity has Connections.
	Spec []byte `json:"spec"`
	// Tasks has an entry for each task, which goes to that task. If there are Reads, they are empty.
	Tasks [][]byte `json:"tasks"`
	// Reads are earlier waves with a partition for each task, whose blocks go to that task.
	Reads []int `json:"reads"`
	// Broadcasts are earlier waves, all of whose blocks go to every task.
	Broadcasts []int `json:"broadcasts"`
	// Partitions is the number among which the tasks divide their blocks, or 0 if they give none.
	Partitions int `json:"partitions"`
}

// Report is the last frame of a task.
type Report struct {
	Wave int    `json:"wave"`
	Task int    `json:"task"`
	Body []byte `json:"body"`
}

// Package worker compiles or runs one script, or previews one file, in a process
// of its own, so that neither can hang or crash the job server.
//
// Launcher is the server's side, and Serve the process's. The process reads a
// Task from its standard input, and writes each Update as a line of JSON. A
// further line of input asks it to stop; the end of its input means that the
// server has died, and it dies too. Its standard error is the job's log.
package worker

import (
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/runtime/engine"
)

// Mode is how far a task takes its script, or that it has none.
type Mode int

// The modes.
const (
	Parse Mode = iota
	Compile
	Run
	Preview
)

// Task is all that a worker is told.
type Task struct {
	Mode Mode
	// Submission has all its defaults filled in.
	Submission api.Submission
	Identity   engine.Identity
	Settings   config.File
	UserCode   bool
	// Mark is the file that a Run commits with its outputs.
	Mark Mark
	// Sample is what a Preview reads.
	Sample Sample
}

// stopDelay is how long a worker that was asked to stop has to tidy up.
func (t *Task) stopDelay() time.Duration {
	if t.onCluster() {
		return 45 * time.Second // Spark gives back its executors, and removes its files
	}
	return 5 * time.Second
}

func (t *Task) onCluster() bool { return t.Mode == Run && t.Submission.Cluster != "" }

// Update is the whole state of a task.
type Update struct {
	Report   api.Report
	Compiled time.Time // zero until it has
	// Memory is what the worker's own runtime holds, for systems on which the server cannot look.
	Memory     int64
	CPUSeconds float64
	// Stream is nil until a stream has read its checkpoint.
	Stream *api.StreamStatus
	// Preview is the result of that mode.
	Preview *api.Preview
	// Ending is set in the last update.
	Ending *Ending
}

// Ending is how a task ended. The zero value is a success.
type Ending struct {
	Fault api.Fault
	Error string
	// Stopped says that it was told to stop. Its Fault is then the environment's.
	Stopped bool
	// Overtaken says that another process has moved a stream's checkpoint.
	Overtaken bool
}

// Ceiling is the resident memory at which a job with some limit is killed.
// Below it there is room for the collector, the program's code and buffers.
func Ceiling(limit int64) int64 { return 2*limit + 128<<20 }

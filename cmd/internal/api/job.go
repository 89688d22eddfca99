package api

import "time"

// State is how far a job has come.
type State string

// The states. A job that is to be tried again goes back to Queued.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Values lists the states.
func (State) Values() []State { return []State{Queued, Running, Succeeded, Failed, Cancelled} }

// Ended reports whether a job in this state will change no more.
func (s State) Ended() bool { return s != Queued && s != Running }

// Fault is what a failure is blamed on.
type Fault string

// The faults. Only EnvironmentFault is ever retried.
const (
	ScriptFault      Fault = "script" // or its data
	LimitFault       Fault = "limit"  // of memory or time
	EnvironmentFault Fault = "environment"
)

// Values lists the faults.
func (Fault) Values() []Fault { return []Fault{ScriptFault, LimitFault, EnvironmentFault} }

// Kind is how a job runs. Each kind has a queue of its own.
type Kind string

// The kinds.
const (
	Batch  Kind = "batch"  // runs once, on the server's machine
	Stream Kind = "stream" // runs until it is stopped
	Spark  Kind = "spark"  // runs once, on a cluster
)

// Values lists the kinds.
func (Kind) Values() []Kind { return []Kind{Batch, Stream, Spark} }

// Priority orders the jobs that wait.
type Priority string

// The priorities.
const (
	Urgent Priority = "urgent"
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// Values lists the priorities, from the first to run to the last.
func (Priority) Values() []Priority { return []Priority{Urgent, High, Normal, Low} }

// Limits bound a job's process. In a request, 0 asks for the server's default.
type Limits struct {
	MemoryBytes int64   `json:"memoryBytes,omitempty" doc:"Operators spill to disk beyond this. The job fails at twice this plus 128 MiB."`
	Threads     int     `json:"threads,omitempty"`
	Seconds     float64 `json:"seconds,omitempty" doc:"How long one attempt may run. A stream has no such limit."`
}

// File is a source file that goes with a script.
type File struct {
	Name string `json:"name" doc:"Such as report.usql.cs. Its ending gives its language."`
	Text string `json:"text"`
}

// Submission is a script and how to run it.
type Submission struct {
	Name       string            `json:"name,omitempty" doc:"The job's name. By default, scriptName without its ending."`
	Script     string            `json:"script"`
	ScriptName string            `json:"scriptName,omitempty" doc:"The file name that diagnostics show. By default, script.usql."`
	CodeBehind []File            `json:"codeBehind,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty" doc:"Text for DECLARE EXTERNAL variables, by name without @."`
	Stream     *StreamOptions    `json:"stream,omitempty" doc:"Makes it a stream, which runs until it is cancelled."`
	Cluster    string            `json:"cluster,omitempty" doc:"The name of one of the server's Spark clusters, to run it there."`
	Priority   Priority          `json:"priority,omitempty"`
	Limits     Limits            `json:"limits,omitzero"`
}

// Kind says how the submission runs.
func (s *Submission) Kind() Kind {
	switch {
	case s.Stream != nil:
		return Stream
	case s.Cluster != "":
		return Spark
	}
	return Batch
}

// Job is a job as a list shows it.
type Job struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Kind      Kind     `json:"kind"`
	State     State    `json:"state"`
	Fault     Fault    `json:"fault,omitempty"`
	Error     string   `json:"error,omitempty" doc:"Why the last attempt failed, in one line."`
	Priority  Priority `json:"priority"`
	Submitter string   `json:"submitter" doc:"The name of the token that submitted it, or that made its schedule."`
	Schedule  string   `json:"schedule,omitempty"`
	Cluster   string   `json:"cluster,omitempty"`
	RerunOf   string   `json:"rerunOf,omitempty"`
	Attempts  int      `json:"attempts" doc:"How many times it has been started."`
	Revision  int64    `json:"revision" doc:"Grows with every change to the job."`

	Queued     time.Time `json:"queued"`
	Started    time.Time `json:"started,omitzero" doc:"When its last attempt left the queue and began to compile."`
	Compiled   time.Time `json:"compiled,omitzero" doc:"When that attempt had compiled, and began to run."`
	Ended      time.Time `json:"ended,omitzero"`
	Cancelling bool      `json:"cancelling,omitempty" doc:"It has been asked to stop, and has not yet."`
	CPUSeconds float64   `json:"cpuSeconds"`

	Stream *StreamStatus `json:"stream,omitempty"`
}

// JobDetail is all that is known of a job, but for its script and its log.
type JobDetail struct {
	Job
	Parameters map[string]string `json:"parameters,omitempty"`
	Limits     Limits            `json:"limits"`
	Server     string            `json:"server,omitempty" doc:"The server of its last attempt."`
	Efficiency float64           `json:"efficiency" doc:"cpuSeconds as a share of what its threads could have used, from 0 to 1. On a cluster it is 0."`
	Report
}

// Report is the work of a job's last attempt, so far. For a stream it is that of the latest batch.
type Report struct {
	Read         Amount       `json:"read"`
	Written      Amount       `json:"written"`
	InputBytes   int64        `json:"inputBytes" doc:"What read.bytes will reach, unless a FETCH ends a scan early."`
	PeakMemory   int64        `json:"peakMemory" doc:"The most bytes that its processes were seen to hold."`
	SpilledBytes int64        `json:"spilledBytes"`
	Stages       []Stage      `json:"stages,omitempty" doc:"The job graph, each stage after those that it needs."`
	Outputs      []Output     `json:"outputs,omitempty" doc:"What it committed: the first 1,000 files, and every table."`
	Diagnostics  []Diagnostic `json:"diagnostics,omitempty" doc:"The first 100 warnings (of a stream, the last), then the error if the script failed."`
}

// Amount is some data. Bytes are as stored.
type Amount struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
	Files int64 `json:"files"`
}

// Stage is a node of the job graph.
type Stage struct {
	ID        int      `json:"id" doc:"From 1, in running order."`
	Needs     []int    `json:"needs" doc:"The stages whose rows it reads."`
	Operators []string `json:"operators" doc:"Its sources, its steps and last its sink, in words."`
	Exchange  string   `json:"exchange" doc:"What its sink makes: groups, sorted ranges, sorted partitions, join table, shared rows or file."`
	Inputs    []string `json:"inputs,omitempty" doc:"The paths, patterns and tables that it reads."`
	Output    string   `json:"output,omitempty" doc:"The path, pattern or table that it writes."`

	State        State   `json:"state"`
	RowsIn       int64   `json:"rowsIn" doc:"The rows that its sources gave."`
	RowsOut      int64   `json:"rowsOut" doc:"The rows that its sink took."`
	BytesRead    int64   `json:"bytesRead"`
	BytesWritten int64   `json:"bytesWritten"`
	Seconds      float64 `json:"seconds" doc:"From its start until its end, or until now."`
}

// Output is a file or a table that a job wrote.
type Output struct {
	Path     string `json:"path,omitempty" doc:"A file's path, as a script would write it."`
	Table    string `json:"table,omitempty"`
	Database string `json:"database,omitempty" doc:"A table of a SQL database."`
	Stage    int    `json:"stage,omitempty" doc:"The stage that wrote it."`
	Rows     int64  `json:"rows"`
	Bytes    int64  `json:"bytes"`
	Report   string `json:"report,omitempty" doc:"What its outputter has to tell, such as how good a model is."`
}

// Diagnostic is an error or a warning about a script or its data.
type Diagnostic struct {
	Warning   bool   `json:"warning,omitempty"`
	Message   string `json:"message"`
	Fix       string `json:"fix,omitempty"`
	File      string `json:"file,omitempty" doc:"The script or code-behind that line and column are in."`
	Line      int    `json:"line,omitempty" doc:"From 1. For a place in a stored view or routine, the line of the call."`
	Column    int    `json:"column,omitempty" doc:"From 1, in Unicode code points."`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty" doc:"The column after its last character."`
	DataFile  string `json:"dataFile,omitempty"`
	DataLine  int64  `json:"dataLine,omitempty"`
	Text      string `json:"text" doc:"All of it, as usql run prints it."`
}

// Check is the outcome of compiling a script without running it.
type Check struct {
	OK          bool         `json:"ok"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	Stages      []Stage      `json:"stages,omitempty"`
}

// LogLine is a line of a job's log.
type LogLine struct {
	Number int64     `json:"number" doc:"From 1, through all attempts. A stream's log keeps only its last 2,000 lines."`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
}

// The names of server-sent events.
const (
	JobEvent = "job" // a JobDetail in one job's stream, and a Job in that of all jobs
	LogEvent = "log" // a LogLine
	EndEvent = "end" // the job has ended, and so does its stream
)

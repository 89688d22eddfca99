package api

import "time"

// Overlap is what a schedule does at a time when its previous job has not ended.
type Overlap string

// The rules for overlaps.
const (
	WaitOverlap  Overlap = "wait" // start when that job ends
	SkipOverlap  Overlap = "skip"
	AllowOverlap Overlap = "allow"
)

// Values lists the rules, the default first.
func (Overlap) Values() []Overlap { return []Overlap{WaitOverlap, SkipOverlap, AllowOverlap} }

// Missed is what a schedule does about the times that passed while no server ran.
type Missed string

// The rules for missed times.
const (
	RunNeeded Missed = "auto"
	RunLatest Missed = "latest"
	RunAll    Missed = "all"
	RunNone   Missed = "none"
)

// Values lists the rules, the default first.
func (Missed) Values() []Missed { return []Missed{RunNeeded, RunLatest, RunAll, RunNone} }

// ScheduleRequest says what to run, and when. With no cron, files or after, it runs only when asked.
type ScheduleRequest struct {
	Name     string     `json:"name" doc:"Letters, digits, dots, dashes and underscores."`
	Job      Submission `json:"job" doc:"Its parameters may use {time}, {time:yyyy-MM-dd}, {time-1d:yyyy-MM-dd} and, with files, {file}."`
	Cron     string     `json:"cron,omitempty" doc:"Five fields, six with seconds first, or such as @daily."`
	TimeZone string     `json:"timeZone,omitempty" doc:"An IANA name. By default, UTC."`
	Files    string     `json:"files,omitempty" doc:"A pattern such as /In/*.csv. Each file that arrives or changes starts a job."`
	After    []string   `json:"after,omitempty" doc:"Schedules that must all have succeeded since this one last ran."`
	Retries  int        `json:"retries,omitempty" doc:"How many more attempts follow a failure of the environment."`
	Overlap  Overlap    `json:"overlap,omitempty"`
	Missed   Missed     `json:"missed,omitempty" doc:"By default auto, which is all if a parameter of this schedule, or of one that runs after it, uses {time} or {utc}, and otherwise latest."`
	Paused   bool       `json:"paused,omitempty"`
}

// Schedule is a stored schedule. In a list, its job has no script or code-behind.
type Schedule struct {
	ScheduleRequest
	Owner   string    `json:"owner" doc:"The name of the token that made it. Only tokens of that name, and admins, may run or change it."`
	Updated time.Time `json:"updated"`
	Next    time.Time `json:"next,omitzero" doc:"When its cron fires next."`
	Recent  []Run     `json:"recent" doc:"Its last 10 runs, the newest first."`
}

// Trigger is what made a schedule run.
type Trigger string

// The triggers.
const (
	CronTrigger   Trigger = "cron"
	ManualTrigger Trigger = "manual"
	FileTrigger   Trigger = "file"
	AfterTrigger  Trigger = "after"
)

// Values lists the triggers.
func (Trigger) Values() []Trigger {
	return []Trigger{CronTrigger, ManualTrigger, FileTrigger, AfterTrigger}
}

// Run is an entry in a schedule's history.
type Run struct {
	ID      string    `json:"id"`
	Trigger Trigger   `json:"trigger"`
	Time    time.Time `json:"time" doc:"The scheduled time, which {time} gives."`
	File    string    `json:"file,omitempty" doc:"The file that arrived."`
	Skipped string    `json:"skipped,omitempty" doc:"Why it has no job, and will get none."`
	Job     *Job      `json:"job,omitempty" doc:"Absent if it was skipped, or waits for the run before it."`
}

// RunRequest asks a schedule to run now.
type RunRequest struct {
	Time time.Time `json:"time,omitzero" doc:"The scheduled time, to fill in a past one. By default, now."`
	File string    `json:"file,omitempty" doc:"The value of {file}."`
}

// Times are the next times at which a cron expression fires.
type Times struct {
	Times []time.Time `json:"times"`
}

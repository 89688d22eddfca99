package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
)

// Identity is what a script sees as @@JobInfo. By default a job has a new id,
// its script's name, this process's user, and the time at which it was compiled.
type Identity struct {
	ID              string // a Guid
	Name, Submitter string
	Submitted       time.Time
}

func (j *Job) identity() bind.Job {
	given := j.options.Identity
	job := bind.Job{
		Name:      cmp.Or(given.Name, strings.TrimSuffix(filepath.Base(j.script.Name), ".usql")),
		Submitter: cmp.Or(given.Submitter, os.Getenv("USER"), os.Getenv("USERNAME"), "user"),
		Submitted: cmp.Or(given.Submitted, j.now),
	}
	var ok bool
	if job.ID, ok = value.ParseGuid(given.ID); !ok {
		job.ID = builtin.NewGuid()
	}
	if !strings.Contains(job.Submitter, "@") {
		job.Submitter += "@local" // scripts cut it at the @
	}
	return job
}

package jobs

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

const (
	// liveStreams finds, by an index, the streams that run or wait to.
	liveStreams = "FROM usql_jobs WHERE checkpoint <> '' AND ended = 0"

	minStreamInterval = 100 * time.Millisecond
	maxStreamSeconds  = 100 * 365 * 24 * 3600 // well within a time.Duration
	maxRestartDelay   = 5 * time.Minute
	// steady is how long an attempt must last for the failures before it to be forgotten.
	steady = time.Minute
	// streamSaveInterval is longer than a batch job's, since a stream mostly waits.
	streamSaveInterval = time.Second
	// streamLogLines is how many of the latest lines a stream's log keeps.
	streamLogLines = 2000
)

func validStream(given api.Submission) error {
	options := given.Stream
	switch {
	case options == nil:
		return nil
	case given.Cluster != "":
		return api.Invalidf("a stream runs on the server's machine, so it takes no cluster")
	case given.Limits.Seconds != 0:
		return api.Invalidf("a stream runs until it is stopped, so it takes no time limit")
	case max(options.DelaySeconds, options.IntervalSeconds, options.SettleSeconds, options.MaxAheadSeconds) > maxStreamSeconds:
		return api.Invalidf("a stream's times are at most 100 years")
	case options.IntervalSeconds != 0 && options.IntervalSeconds < minStreamInterval.Seconds():
		return api.Invalidf("on a server, a stream's interval is at least %s", minStreamInterval)
	case options.WatermarkColumn == "" && options.DelaySeconds != 0:
		return api.Invalidf("a watermark's delay needs its column")
	}
	if err := options.Runtime().Validate(); err != nil {
		return api.Invalidf("%v", err)
	}
	return nil
}

// admitStream refuses a stream whose checkpoint is taken, or that is one too many.
// The most is for all servers together, so that one alone can run them all.
func (s *Service) admitStream(q *queries, options *api.StreamOptions) error {
	if options == nil {
		return nil
	}
	var rival string
	if q.row("SELECT id "+liveStreams+" AND checkpoint = $1", strings.ToLower(options.Checkpoint)).scan(&rival) {
		return api.Errorf(http.StatusConflict, "the stream %s has the checkpoint %s; stop it first, or use another checkpoint", rival, options.Checkpoint)
	}
	if q.count(liveStreams) >= s.MaxStreams {
		return api.Errorf(http.StatusTooManyRequests, "no more than %d streams may run; stop one, or raise the server's --max-streams", s.MaxStreams)
	}
	return nil
}

// restart queues a stream that has failed: at once the first time, and then
// after a delay that doubles for as long as its attempts fail quickly.
func (s *Service) restart(q *queries, job *api.Job) {
	var failures int
	if time.Since(job.Started) < steady {
		q.row("SELECT failures FROM usql_jobs WHERE id = $1", job.ID).scan(&failures)
	}
	q.exec("UPDATE usql_jobs SET failures = $2 WHERE id = $1", job.ID, failures+1)
	delay, when := time.Duration(0), "at once"
	if failures > 0 {
		delay = min(s.RestartDelay<<min(failures-1, 10), maxRestartDelay)
		job.Stream.Restart, when = time.Now().Add(delay).UTC(), "in "+delay.String()
	}
	s.requeue(q, job, delay, note("Attempt %d failed: %s. The stream starts again %s.", job.Attempts, job.Error, when))
}

// startedOver reports whether a job was told to start its stream over, and has committed that.
func (s *Service) startedOver(ctx context.Context, id string) (bool, error) {
	submission, err := s.Script(ctx, id)
	if err != nil || submission.Stream == nil || !submission.Stream.StartOver {
		return false, err
	}
	report, err := s.committed(ctx, id)
	return report != nil, err
}

// trimLog drops the old lines of a stream's log. The others keep their numbers.
func trimLog(q *queries, job *api.Job) {
	if job.Kind == api.Stream {
		q.exec("DELETE FROM usql_job_logs WHERE job = $1 AND number <= (SELECT max(number) FROM usql_job_logs WHERE job = $1) - $2", job.ID, streamLogLines)
	}
}

// lagging reads a stream's figures, with its lag as it is now: that of a stream that is stuck must grow.
type lagging struct{ status **api.StreamStatus }

func (l lagging) Scan(stored any) error {
	err := asJSON{l.status}.Scan(stored)
	if status := *l.status; status != nil && !status.Watermark.IsZero() {
		status.LagSeconds = max(0, float64(time.Now().UnixMilli()-status.Watermark.UnixMilli())/1000)
	}
	return err
}

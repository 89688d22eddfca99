package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"

	"github.com/usql/usql/cmd/internal/api"
)

// ticket is a job's place in River's queue. It is deleted when the job is claimed.
type ticket struct {
	Job string `json:"job"`
}

func (ticket) Kind() string { return "usql" }

// slots says how many jobs of each kind this server runs at once.
func (s *Service) slots() map[api.Kind]int {
	return map[api.Kind]int{api.Batch: s.Concurrency, api.Stream: s.MaxStreams, api.Spark: s.SparkConcurrency}
}

func (s *Service) newQueue() (*river.Client[*sql.Tx], error) {
	workers, queues := river.NewWorkers(), map[string]river.QueueConfig{}
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, t *river.Job[ticket]) error { return s.work(ctx, t.ID, t.Args.Job) }))
	for kind, slots := range s.slots() {
		queues[string(kind)] = river.QueueConfig{MaxWorkers: slots}
	}
	return river.NewClient(s.db.driver, &river.Config{
		Workers: workers, Queues: queues, Logger: warningsOf(s.Log),
		JobTimeout:    -1,     // each job has its own
		MaxAttempts:   10_000, // a ticket fails only if the database does
		FetchCooldown: time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
	})
}

// enqueue gives a job a ticket that is valid after a delay.
func (s *Service) enqueue(q *queries, job *api.Job, delay time.Duration) {
	options := &river.InsertOpts{Queue: string(job.Kind), Priority: 1 + slices.Index(job.Priority.Values(), job.Priority)}
	if delay > 0 {
		options.ScheduledAt = time.Now().Add(delay)
	}
	if q.err == nil {
		_, q.err = s.queue.InsertTx(q.ctx, q.tx, ticket{job.ID}, options)
	}
	q.afterCommit(func() { s.db.announce(options.Queue) })
}

// returnTickets puts back those that were fetched before a time by servers
// that then died, before they had claimed the job.
func (s *Service) returnTickets(ctx context.Context, before time.Time) error {
	fetched, err := s.queue.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(1000))
	if err != nil {
		return err
	}
	stale := slices.DeleteFunc(fetched.Jobs, func(t *rivertype.JobRow) bool { return t.AttemptedAt != nil && t.AttemptedAt.After(before) })
	if len(stale) == 0 {
		return nil
	}
	return s.db.write(ctx, func(q *queries) error {
		for _, t := range stale {
			q.exec("UPDATE river_job SET state = 'available' WHERE id = $1 AND state = 'running'", t.ID)
		}
		return nil
	})
}

// localDriver is River's SQLite driver for a database that only this process
// uses. That driver would poll a table to learn of tickets, which delays each
// job by 25 ms and keeps an idle server busy. This one is told.
type localDriver struct {
	*riversqlite.Driver
	news chan string
}

func newLocalDriver(driver *riversqlite.Driver) localDriver {
	return localDriver{driver, make(chan string, 16)}
}

func (d localDriver) announce(queue string) {
	select {
	case d.news <- queue:
	default: // it has enough to wake it
	}
}

func (localDriver) SupportsListenNotify() bool { return false }

func (d localDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return localListener{d.Driver.GetListener(params), d.news}
}

type localListener struct {
	riverdriver.Listener
	news <-chan string
}

func (l localListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case queue := <-l.news:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	}
}

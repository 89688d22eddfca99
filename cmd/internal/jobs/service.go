// Package jobs is the job server without its HTTP: the stored jobs, their
// queue, the processes that run them, schedules and tokens.
//
// The table of jobs is the truth. River holds a ticket for each job that waits,
// and hands tickets to free slots. A server that takes one holds the job by a
// lease; if that runs out, the job gets a new ticket. So a job may be started
// twice, and what keeps it from committing twice is its worker.Mark, or for
// a stream its checkpoint.
//
// An error that is an *api.Error blames the caller.
package jobs

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// Config is how a Service works. Start from Defaults.
type Config struct {
	// Database is the URL of PostgreSQL. Without one, SQLite is kept in StateDir.
	Database, StateDir string
	// Settings are what scripts can reach, and Root is their data root, open.
	Settings config.File
	Root     *storage.Root
	Launcher worker.Launcher
	UserCode bool
	Log      *slog.Logger

	// Concurrency is how many jobs this server runs at once, and MaxQueued how many may wait.
	Concurrency, MaxQueued int
	// SparkConcurrency is how many jobs it drives on clusters besides, and MaxStreams how many streams there may be.
	SparkConcurrency, MaxStreams int
	// Limits are a job's by default, and its most. MemoryBytes 0 shares the machine among the slots.
	Limits api.Limits
	// Lease is how long a server may be silent before its jobs go to another.
	Lease time.Duration
	// Grace is how long running jobs get to end when the server stops.
	Grace time.Duration
	// Keep is how long ended jobs are stored, and KeepJobs how many, besides those of the last day.
	Keep     time.Duration
	KeepJobs int
	// RetryDelay is the wait before a first retry, and RestartDelay before a stream's second restart. They double with each attempt.
	RetryDelay, RestartDelay time.Duration
	// FilePoll is the time between looks for arriving files.
	FilePoll time.Duration
}

// Defaults returns the settings that suit this machine.
func Defaults() Config {
	cores := runtime.GOMAXPROCS(0)
	return Config{
		Concurrency: max(2, cores/2), MaxQueued: 10_000, SparkConcurrency: 2, MaxStreams: 10,
		Limits: api.Limits{Threads: cores, Seconds: (24 * time.Hour).Seconds()},
		Lease:  30 * time.Second, Grace: 30 * time.Second, Keep: 90 * 24 * time.Hour, KeepJobs: 200_000,
		RetryDelay: 10 * time.Second, RestartDelay: time.Second, FilePoll: 5 * time.Second,
	}
}

// Validate refuses settings that cannot work, in the words of the command line.
func (c *Config) Validate() error {
	switch {
	case min(c.MaxQueued, c.KeepJobs) < 1:
		return errors.New("--max-queued and --keep-jobs must be at least 1")
	case min(c.MaxStreams, c.SparkConcurrency) < 1 || max(c.MaxStreams, c.SparkConcurrency) > river.QueueNumWorkersMax:
		return fmt.Errorf("--max-streams and --spark-concurrency must be from 1 to %d", river.QueueNumWorkersMax)
	case c.Lease < time.Second:
		return errors.New("--failover must be at least 1s")
	case c.Keep < keyLife: // a key stands for its job that long
		return errors.New("--keep must be at least 24h")
	}
	return nil
}

// Service is one server's share of the work. Many threads can use it at once.
type Service struct {
	Config
	db      *database
	queue   *river.Client[*sql.Tx]
	name    string // of this server
	marks   string // the folder of this database's marks
	linkKey string
	metrics *metrics

	watchers watchers
	checking chan struct{} // holds a value for each submission that is being compiled
	nudged   chan struct{} // wakes the scheduler
	attempts sync.Map      // the context.CancelCauseFunc of each job that runs here, by id
	// draining ends when the server begins to stop, and halted when the jobs that still run must be put back.
	draining, halted context.Context
	drain, halt      context.CancelFunc
}

// Open opens the database, and migrates it. Nothing runs until Run.
func Open(ctx context.Context, config Config) (s *Service, err error) {
	if config.Limits.MemoryBytes == 0 {
		config.Limits.MemoryBytes = max(minMemory, engine.DefaultMemoryLimit()/int64(config.Concurrency))
	}
	host, _ := os.Hostname() // it is only shown
	s = &Service{
		Config: config, name: fmt.Sprintf("%s:%d", host, os.Getpid()),
		checking: make(chan struct{}, max(4, runtime.GOMAXPROCS(0))), nudged: make(chan struct{}, 1),
	}
	if config.Database != "" {
		s.db, err = openPostgres(ctx, config.Database, config.Log)
	} else {
		s.db, err = openSQLite(ctx, config.StateDir, config.Log)
	}
	if err != nil {
		return nil, err
	}
	s.halted, s.halt = context.WithCancel(context.Background())
	s.draining, s.drain = context.WithCancel(s.halted)
	s.metrics = newMetrics(s)
	if err = s.outOfReach(); err == nil {
		s.queue, err = s.newQueue()
	}
	if err == nil {
		err = s.db.write(ctx, func(q *queries) error {
			s.marks, s.linkKey = storage.StateFolder+"/jobs/"+setting(q, "installation", newID()), setting(q, "link key", rand.Text()+rand.Text())
			return nil
		})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// setting returns a stored value, which the first server to ask decides.
func setting(q *queries, name, first string) (value string) {
	q.exec("INSERT INTO usql_settings VALUES ($1, $2) ON CONFLICT DO NOTHING", name, first)
	q.row("SELECT value FROM usql_settings WHERE name = $1", name).scan(&value)
	return value
}

// LinkKey is a secret that all the servers of a database share.
func (s *Service) LinkKey() []byte { return []byte(s.linkKey) }

// Close closes the database, after Run has returned.
func (s *Service) Close() error {
	s.halt()
	return s.db.close()
}

// Run runs jobs and schedules until ctx ends. Jobs that are then running get
// the grace period to end, and else go back to the queue. Streams go back at once.
func (s *Service) Run(ctx context.Context) error {
	lasting := context.WithoutCancel(ctx)
	if !s.db.shared { // so what seems to run was a dead server's
		if err := s.recover(lasting, true); err != nil {
			return err
		}
	}
	if err := s.queue.Start(lasting); err != nil {
		return err
	}
	var loops sync.WaitGroup
	repeat := func(what string, interval time.Duration, wake <-chan struct{}, do func(context.Context) error) {
		loops.Go(func() { s.repeat(ctx, what, interval, wake, do) })
	}
	repeat("recovering jobs", s.Lease/4, nil, func(ctx context.Context) error { return s.recover(ctx, false) })
	repeat("running schedules", 250*time.Millisecond, s.nudged, func(ctx context.Context) error { return s.advance(ctx, time.Now()) })
	repeat("looking for files", s.FilePoll, nil, (&lookout{Service: s}).look)
	repeat("removing marks", 30*time.Second, nil, s.removeMarks)
	repeat("removing old jobs", time.Hour, nil, func(ctx context.Context) error { return s.forget(ctx, time.Now()) })
	<-ctx.Done()
	s.drain()
	s.Log.Info("stopping", "grace", s.Grace.String())
	defer time.AfterFunc(s.Grace, s.halt).Stop()
	err := s.queue.Stop(lasting)
	loops.Wait()
	last, cancel := context.WithTimeout(lasting, 5*time.Second)
	defer cancel()
	_ = s.removeMarks(last) // or the next server does
	return err
}

func (s *Service) repeat(ctx context.Context, what string, interval time.Duration, wake <-chan struct{}, do func(context.Context) error) {
	for ticks, failing := time.Tick(interval), ""; ctx.Err() == nil; {
		switch err := do(ctx); {
		case err == nil:
			failing = ""
		case ctx.Err() == nil && err.Error() != failing: // one line for an outage, not several a second
			failing = err.Error()
			s.Log.Error(what+" failed", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-wake:
		}
	}
}

// Healthy returns why this server should get no more requests, if so.
func (s *Service) Healthy(ctx context.Context) error {
	if s.draining.Err() != nil {
		return errors.New("the server is stopping")
	}
	if s.db.read(ctx, func(q *queries) error { q.count("FROM usql_migrations"); return nil }) != nil {
		return errors.New("the database does not answer")
	}
	return nil
}

// newID returns a UUID that sorts after those before it.
func newID() string { return uuid.Must(uuid.NewV7()).String() } // crypto/rand does not fail

// idsFrom returns text that sorts before the ids of a time's millisecond, and after all earlier ones.
func idsFrom(t time.Time) string {
	milliseconds := max(0, t.UnixMilli())
	return fmt.Sprintf("%08x-%04x", milliseconds>>16, milliseconds&0xffff)
}

// Paging asks for a part of a list.
type Paging struct {
	Limit  int
	Cursor string // the Next of the page before, or ""
}

// page cuts items, of which one more than the limit was asked for.
func page[T any](items []T, paging Paging, cursor func(T) string) api.Page[T] {
	if len(items) <= paging.Limit {
		return api.Page[T]{Items: items}
	}
	return api.Page[T]{Items: items[:paging.Limit], Next: cursor(items[paging.Limit-1])}
}

package dotnet

import (
	"context"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/operator"
)

// Session runs a script's user code for one compilation or one run. It is safe
// for many threads, and starts a host whenever one finds none that is idle.
type Session struct {
	ctx    context.Context
	script *plan.Script
	files  operator.Files
	stderr io.Writer
	host   func() (*host, error)

	mutex     sync.Mutex
	all, idle []*worker

	// resident runs all the functions that keep state, so that they have one copy of each static field.
	resident  *worker
	residence sync.Mutex
}

// Forbid keeps the session from starting any host. The function that it returns
// reports whether one has been wanted since.
func (s *Session) Forbid() (wanted func() bool) {
	var asked atomic.Bool
	s.host = func() (*host, error) {
		asked.Store(true)
		return nil, bind.ErrUnknown
	}
	return asked.Load
}

// NewSession does no work. What user code prints goes to stderr, from many threads.
func NewSession(ctx context.Context, script *plan.Script, files operator.Files, stderr io.Writer) *Session {
	return &Session{
		ctx: ctx, script: script, files: files, stderr: stderr,
		host: sync.OnceValues(func() (*host, error) { return openHost(ctx) }),
	}
}

// Close ends the hosts, and returns when what they printed has been passed on.
func (s *Session) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var closing sync.WaitGroup
	for _, w := range s.all {
		closing.Go(w.process.Close)
	}
	closing.Wait()
}

// workerFor returns a worker to release. For code that keeps state it is a new
// one, whose static fields do not depend on what it has happened to run.
func (s *Session) workerFor(ctx context.Context, member *types.Member) (*worker, error) {
	if member.Stateful {
		return s.start(ctx)
	}
	return s.anyWorker(ctx)
}

// withWorker lends use the worker that is to call a function.
func (s *Session) withWorker(ctx context.Context, member *types.Member, use func(*worker) error) (err error) {
	if !member.Stateful {
		w, err := s.workerFor(ctx, member)
		if err != nil {
			return err
		}
		defer s.release(w)
		return use(w)
	}
	s.residence.Lock()
	defer s.residence.Unlock()
	if s.resident == nil {
		if s.resident, err = s.workerFor(ctx, member); err != nil {
			return err
		}
	}
	if err = use(s.resident); s.resident.busy {
		s.release(s.resident)
		s.resident = nil
	}
	return err
}

// load returns the number of a unit in a worker.
func (s *Session) load(ctx context.Context, w *worker, unit string) (number int, err error) {
	number, loaded := w.units[unit]
	if loaded {
		return number, nil
	}
	// While the script is compiled, it may have deployed more since the host started.
	if _, err = s.files.Folder(ctx); err == nil {
		_, err = w.request(ctx, frameDefine, appendString(nil, unit), nil)
	}
	if err != nil {
		return 0, err
	}
	number = len(w.units)
	w.units[unit] = number
	return number, nil
}

func (s *Session) anyWorker(ctx context.Context) (*worker, error) {
	s.mutex.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		defer s.mutex.Unlock()
		w := s.idle[last]
		s.idle = s.idle[:last]
		return w, nil
	}
	s.mutex.Unlock()
	return s.start(ctx)
}

func (s *Session) start(ctx context.Context) (*worker, error) {
	host, err := s.host()
	if err != nil {
		return nil, err
	}
	command := host.command("run")
	command.Env, command.Stderr = append(command.Env, "USQL_DIAGNOSTICS="+strconv.FormatBool(s.script.Diagnostics)), s.stderr
	if command.Dir, err = s.files.Folder(ctx); err != nil {
		return nil, err
	}
	process, err := child.Start(s.ctx, command)
	if err != nil {
		return nil, err
	}
	w := &worker{process: process, units: map[string]int{}}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.all = append(s.all, w)
	return w, nil
}

// release takes a worker back. One that is in the middle of a request is of no more use.
func (s *Session) release(w *worker) {
	if w.busy {
		w.process.Kill()
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, w)
}

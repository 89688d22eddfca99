package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/cmd/internal/api"
)

const (
	// The longest lines of a worker's updates and of its log. The rest of a line is dropped.
	maxUpdate  = 32 << 20
	maxLogLine = 4 << 10
)

var errTimeLimit = errors.New("the time limit has passed")

// Launcher starts workers.
type Launcher struct {
	// Command is a program that calls Serve, and its arguments.
	Command []string
	// Environment is all the variables that it gets.
	Environment []string
}

// Process is a worker that has been started.
type Process struct {
	done chan struct{}

	mutex sync.Mutex
	state Update
	peak  int64
	cpu   float64
}

// Start starts a task, which stops when ctx ends or it passes a limit. Log gets each line of its log.
func (l Launcher) Start(ctx context.Context, task *Task, log func(line string)) *Process {
	p := &Process{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		if limit := task.Submission.Limits.Seconds; limit > 0 {
			defer time.AfterFunc(api.Duration(limit), func() { cancel(errTimeLimit) }).Stop()
		}
		p.conclude(ctx, task, p.run(ctx, l, task, log))
	}()
	return p
}

// Done is closed when the worker and all that it started have gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// State returns what is known of the task. After Done, it has an Ending.
func (p *Process) State() Update {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	state := p.state
	state.Report.PeakMemory, state.CPUSeconds = max(p.peak, state.Memory), p.cpu // a quick job ends between two looks
	return state
}

func (p *Process) run(ctx context.Context, l Launcher, task *Task, log func(string)) error {
	command := exec.CommandContext(ctx, l.Command[0], l.Command[1:]...)
	command.Args[0] = os.Args[0] // so that it has the server's name
	updates := &lines{longest: maxUpdate, take: p.update}
	logged := &lines{longest: maxLogLine, take: func(line []byte) { log(string(line)) }}
	defer logged.flush()
	command.Env, command.Stdout, command.Stderr = append([]string{}, l.Environment...), updates, logged
	command.SysProcAttr, command.WaitDelay = ownGroup(), task.stopDelay()
	orders, err := command.StdinPipe()
	if err != nil {
		return err
	}
	stop := make(chan struct{})
	command.Cancel = func() error { close(stop); return nil }
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() { // on its own, since a worker that does not read would block it
		_ = json.NewEncoder(orders).Encode(task)
		select {
		case <-stop:
			_, _ = orders.Write([]byte("\n"))
		case <-exited:
		}
	}()
	var watching sync.WaitGroup
	family := &family{leader: command.Process, extended: task.UserCode || task.onCluster(), leaderOnly: task.onCluster()}
	watching.Go(func() { p.watch(family, Ceiling(task.Submission.Limits.MemoryBytes), exited) })
	err = command.Wait()
	close(exited)
	watching.Wait()
	family.kill()
	if exit := command.ProcessState; exit != nil {
		p.observe(0, (exit.UserTime() + exit.SystemTime()).Seconds())
	}
	return err
}

func (p *Process) update(line []byte) {
	var state Update
	if json.Unmarshal(line, &state) == nil { // else it died in the middle of a line
		p.mutex.Lock()
		p.state = state
		p.mutex.Unlock()
		if !measurable {
			p.observe(state.Memory, 0)
		}
	}
}

func (p *Process) observe(memory int64, cpu float64) (peak int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.peak, p.cpu = max(p.peak, memory), max(p.cpu, cpu)
	return p.peak
}

// watch kills a family that grows past a ceiling. It looks often enough that
// the family cannot take much more in between.
func (p *Process) watch(f *family, ceiling int64, exited <-chan struct{}) {
	for ticks := time.Tick(20 * time.Millisecond); ; {
		if p.observe(f.usage()) > ceiling {
			f.kill()
			return
		}
		select {
		case <-exited:
			return
		case <-ticks:
		}
	}
}

// conclude gives an Ending to a worker that gave none, and the real cause to one that was stopped.
func (p *Process) conclude(ctx context.Context, task *Task, exit error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	limits, said := task.Submission.Limits, p.state.Ending
	ending := Ending{Fault: api.EnvironmentFault}
	switch {
	case said != nil && said.Fault == "":
		return
	case p.peak > Ceiling(limits.MemoryBytes):
		ending = Ending{Fault: api.LimitFault, Error: fmt.Sprintf("out of memory: it held %s, far past its limit of %s; raise the limit, or hold less in one value, row or group",
			humanize.IBytes(uint64(p.peak)), humanize.IBytes(uint64(limits.MemoryBytes)))}
	case said != nil && !said.Stopped:
		return
	case errors.Is(context.Cause(ctx), errTimeLimit):
		ending = Ending{Fault: api.LimitFault, Error: fmt.Sprintf("out of time: it ran for longer than its limit of %g s", limits.Seconds)}
	case ctx.Err() != nil || said != nil:
		ending.Error, ending.Stopped = "it was interrupted", true
	default:
		ending.Error = fmt.Sprintf("its process failed: %v", exit)
	}
	p.state.Ending = &ending
}

// lines is a writer that hands on whole lines, cut to a length.
type lines struct {
	longest int
	take    func([]byte)
	pending []byte
}

func (l *lines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		text, whole := bytes.CutSuffix(line, []byte("\n"))
		if l.pending = append(l.pending, text[:min(len(text), l.longest-len(l.pending))]...); whole {
			l.take(bytes.TrimSuffix(l.pending, []byte("\r")))
			l.pending = l.pending[:0]
		}
	}
	return len(data), nil
}

func (l *lines) flush() {
	if len(l.pending) > 0 {
		l.take(l.pending)
	}
}

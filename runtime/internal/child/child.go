// Package child runs users' code in another process, and exchanges frames with it.
//
// A frame is a byte that gives its kind, a little-endian uint32 length, and that
// many bytes. Frames go to the child's standard input and come from its standard
// output, so a child points what users print at its standard error. It must
// end when its input does. What the kinds mean is between the child and its caller.
package child

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// MaxFrame is the most bytes that a frame carries.
const MaxFrame = 1 << 30

// Command describes a child.
type Command struct {
	// Name is what messages call it, such as "Python".
	Name string
	Path string
	Args []string
	// Dir is its working folder, and Env is added to this process's environment.
	Dir string
	Env []string
	// Stderr, if not nil, gets its standard error, from another goroutine.
	Stderr io.Writer
}

// Process is a running child. One goroutine may send while another receives.
type Process struct {
	name     string
	ctx      context.Context
	kill     context.CancelFunc
	in, out  *os.File
	writer   *bufio.Writer
	reader   *bufio.Reader
	received bytes.Buffer
	stderr   tail
	ended    chan struct{}
	state    string // how it ended, once ended is closed
}

// Exit is the error for a child that ended, or broke the exchange, before it had answered.
type Exit struct {
	Name string
	// State is how it ended, such as "exit status 3" or "signal: aborted".
	State string
	// Stderr is the end of what it wrote there, unless Command.Stderr has shown that.
	Stderr string
}

func (e *Exit) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s ended before its work was done (%s)\n%s", e.Name, e.State, e.Stderr))
}

// Start starts a child. It is killed when ctx ends, and on Linux when this
// process does, however busy it is. The caller must Close it.
func Start(ctx context.Context, command Command) (*Process, error) {
	childIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	out, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	defer childOut.Close()
	widen(in)
	widen(out)

	const buffer = 64 << 10
	p := &Process{
		name: command.Name, ctx: ctx, in: in, out: out, ended: make(chan struct{}),
		writer: bufio.NewWriterSize(in, buffer), reader: bufio.NewReaderSize(out, buffer),
	}
	alive, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(alive, command.Path, command.Args...)
	cmd.Dir, cmd.Env = command.Dir, append(os.Environ(), command.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.stderr
	cmd.WaitDelay = 200 * time.Millisecond // its own children may hold its standard error
	p.kill, p.stderr.next = kill, command.Stderr
	confine(cmd)
	started := make(chan error)
	go p.attend(cmd, started)
	if err := <-started; err != nil {
		kill()
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", command.Name, err), in.Close(), out.Close())
	}
	return p, nil
}

// attend starts the child and waits for its end.
func (p *Process) attend(cmd *exec.Cmd, started chan<- error) {
	runtime.LockOSThread() // Linux kills the child when the thread that started it ends
	defer runtime.UnlockOSThread()
	err := cmd.Start()
	if started <- err; err != nil {
		return
	}
	_ = cmd.Wait() // the state says it all
	sweep(cmd)
	p.state = cmd.ProcessState.String()
	close(p.ended)
}

// Send writes one frame, whose bytes are the parts end to end.
func (p *Process) Send(kind byte, parts ...[]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size > MaxFrame {
		return fmt.Errorf("%d bytes are too many to give to %s at once", size, p.name)
	}
	// A bufio.Writer keeps its first error for Flush.
	_, _ = p.writer.Write(binary.LittleEndian.AppendUint32(append(p.writer.AvailableBuffer(), kind), uint32(size)))
	for _, part := range parts {
		_, _ = p.writer.Write(part)
	}
	if p.writer.Flush() != nil {
		return p.failure()
	}
	return nil
}

// Receive reads one frame, whose bytes are valid until the next Receive.
// Its error, like that of Send, is an *Exit or the context's.
func (p *Process) Receive() (kind byte, payload []byte, err error) {
	switch kind, err = ReadFrame(p.reader, &p.received); {
	case errors.Is(err, errNoFrame):
		p.kill()
		return 0, nil, &Exit{Name: p.name, State: "it wrote to its standard output, which carries its results"}
	case err != nil:
		return 0, nil, p.failure()
	}
	return kind, p.received.Bytes(), nil
}

var errNoFrame = errors.New("this is not the start of a frame")

// ReadFrame puts a frame's bytes in payload, which grows as they come and not by what the header says.
func ReadFrame(from io.Reader, payload *bytes.Buffer) (kind byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return 0, err
	}
	size := int64(binary.LittleEndian.Uint32(header[1:]))
	if size > MaxFrame {
		return 0, errNoFrame
	}
	payload.Reset()
	_, err = io.CopyN(payload, from, size)
	return header[0], err
}

// failure says why a pipe broke.
func (p *Process) failure() error {
	p.await(5 * time.Second)
	if err := p.ctx.Err(); err != nil {
		return err
	}
	return &Exit{p.name, p.state, p.stderr.String()}
}

// await gives the child some time to end by itself, and then kills it.
func (p *Process) await(patience time.Duration) {
	timer := time.AfterFunc(patience, p.kill)
	<-p.ended
	timer.Stop()
}

// Kill ends the child at once. Any goroutine may call it, and Close must still follow.
func (p *Process) Kill() { p.kill() }

// Close ends the child's input, and kills it unless it ends within a second.
// It returns when the child is gone, and may be called again.
func (p *Process) Close() {
	_, _ = p.in.Close(), p.out.Close() // nothing is buffered
	p.await(time.Second)
	p.kill()
}

// tail passes a stream on or, if nothing takes it, keeps its end.
type tail struct {
	next io.Writer
	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(data []byte) (int, error) {
	if t.next != nil {
		_, _ = t.next.Write(data) // the child must not block on a log that nobody reads
		return len(data), nil
	}
	const most = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, data...)
	t.last = slices.Delete(t.last, 0, max(0, len(t.last)-most))
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.last), "")
}

// Package kernel serves a session to Jupyter's clients, in version 5.3 of its messaging protocol.
package kernel

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/usql/usql/cmd/internal/session"
)

// connection is the file in which Jupyter says where to listen.
type connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Scheme    string `json:"signature_scheme"`
	Key       string `json:"key"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	IOPub     int    `json:"iopub_port"`
	Stdin     int    `json:"stdin_port"`
	Heartbeat int    `json:"hb_port"`
}

func readConnection(path string) (c connection, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s is not a connection file: %w", path, err)
	}
	if c.Key == "" || c.Scheme != "hmac-sha256" {
		return c, fmt.Errorf("%s needs a key and the signature_scheme hmac-sha256, since a cell can run any code", path)
	}
	return c, nil
}

func (c connection) endpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("%sipc://%s-%d", guardedScheme, c.IP, port)
	}
	return guardedScheme + "tcp://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}

type kernel struct {
	wire
	session               *session.Session
	version               string
	log                   *log.Logger
	shell, control, iopub zmq4.Socket
	stop                  context.CancelFunc
	seen                  sync.Map // the signatures so far, against replays

	queue    chan *request // from the shell socket
	count    int           // of the cells that have run
	aborting int           // the requests at the head of the queue that were sent before a cell failed
}

// Serve answers the clients of a connection file, until one asks it to stop or ctx ends.
func Serve(ctx context.Context, file string, s *session.Session, version string, stderr io.Writer) error {
	const mostQueued = 10_000
	c, err := readConnection(file)
	if err = errors.Join(err, registerTransports()); err != nil {
		return err
	}
	k := &kernel{wire: wire{[]byte(c.Key), rand.Text()}, session: s, version: version, log: log.New(stderr, "usql kernel: ", 0), queue: make(chan *request, mostQueued)}
	open, logger := context.WithoutCancel(ctx), zmq4.WithLogger(k.log) // the last replies are sent after ctx ends
	k.shell, k.control, k.iopub = zmq4.NewRouter(open, logger), zmq4.NewRouter(open, logger), zmq4.NewPub(open, logger)
	stdin, heartbeat := zmq4.NewRouter(open, logger), zmq4.NewRouter(open, logger)
	for socket, port := range map[zmq4.Socket]int{k.shell: c.Shell, k.control: c.Control, k.iopub: c.IOPub, stdin: c.Stdin, heartbeat: c.Heartbeat} {
		defer socket.Close()
		if err := socket.Listen(c.endpoint(port)); err != nil {
			return err
		}
	}
	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()
	go k.listen(heartbeat, func(frames [][]byte) { _ = heartbeat.Send(zmq4.NewMsgFrom(frames...)) }) // a client that is gone needs no echo
	go k.listen(k.shell, k.checked(func(r *request) { k.queue <- r }))
	go k.listen(k.control, k.checked(k.answerControl))
	go k.followParent(ctx)
	for {
		select {
		case r := <-k.queue:
			k.answer(k.shell, r, func() object { return k.shellReply(ctx, r) })
		case <-ctx.Done():
			return nil
		}
	}
}

func (k *kernel) listen(socket zmq4.Socket, handle func(frames [][]byte)) {
	for {
		message, err := socket.Recv()
		if err != nil {
			if !errors.Is(err, context.Canceled) {
				k.log.Print(err)
			}
			return
		}
		handle(message.Frames)
	}
}

// checked passes on the requests that have the connection's key, once each.
func (k *kernel) checked(handle func(*request)) func([][]byte) {
	return func(frames [][]byte) {
		r, signature, err := k.decode(frames)
		if err != nil {
			k.log.Print("a message is ignored: ", err)
		} else if _, replayed := k.seen.LoadOrStore(signature, true); !replayed {
			handle(r)
		}
	}
}

// followParent stops a kernel whose Jupyter has died.
func (k *kernel) followParent(ctx context.Context) {
	for parent := os.Getppid(); os.Getenv("JPY_PARENT_PID") != "" && ctx.Err() == nil; time.Sleep(time.Second) {
		if os.Getppid() != parent {
			k.stop()
		}
	}
}

// answer sends a request's reply, if it has one, between the two messages of status.
func (k *kernel) answer(socket zmq4.Socket, r *request, reply func() object) {
	k.publish(r, "status", object{"execution_state": "busy"})
	if content := reply(); content != nil {
		k.send(socket, r.route, r, strings.TrimSuffix(r.kind, "_request")+"_reply", content)
	}
	k.publish(r, "status", object{"execution_state": "idle"})
	if r.kind == "shutdown_request" {
		k.stop()
	}
}

// answerControl answers at once, even while a cell runs.
func (k *kernel) answerControl(r *request) {
	k.answer(k.control, r, func() object { return k.commonReply(r) })
}

func (k *kernel) commonReply(r *request) object {
	switch r.kind {
	case "interrupt_request":
		k.session.Interrupt()
		return object{"status": "ok"}
	case "shutdown_request":
		return object{"status": "ok", "restart": r.content.Restart}
	case "kernel_info_request":
		return object{
			"status": "ok", "protocol_version": protocolVersion, "implementation": "usql", "implementation_version": k.version,
			"banner": "U-SQL, by usql " + k.version, "help_links": []object{}, "language_info": object{
				"name": "usql", "version": k.version, "mimetype": "text/x-sql", "file_extension": ".usql", "pygments_lexer": "tsql", "codemirror_mode": "sql",
			},
		}
	}
	return nil
}

func (k *kernel) publish(parent *request, kind string, content object) {
	k.send(k.iopub, [][]byte{[]byte(kind)}, parent, kind, content)
}

func (k *kernel) send(socket zmq4.Socket, route [][]byte, parent *request, kind string, content object) {
	frames, err := k.encode(route, parent.header, kind, content)
	if err == nil {
		err = socket.Send(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		k.log.Printf("sending %s: %v", kind, err)
	}
}

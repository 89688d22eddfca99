package kernel

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/transport"
)

// zmq4 trusts whoever connects: it waits without end for a greeting, during which it
// accepts nobody else, and allocates whatever a frame's header says. So the kernel's
// sockets use transports that bound both. Their schemes have this prefix.
const guardedScheme = "guarded-"

const (
	greetingBytes = 64
	greetingTime  = 10 * time.Second
	maxMessage    = 128 << 20 // room for the largest script, as JSON
)

var registerTransports = sync.OnceValue(func() error {
	return errors.Join(
		zmq4.RegisterTransport(guardedScheme+"tcp", guardedTransport{transport.New("tcp")}),
		zmq4.RegisterTransport(guardedScheme+"ipc", guardedTransport{transport.New("unix")}),
	)
})

type guardedTransport struct{ transport.Transport }

func (t guardedTransport) Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := t.Transport.Listen(ctx, address)
	return guardedListener{listener}, err
}

type guardedListener struct{ net.Listener }

func (l guardedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &guardedConn{Conn: conn, in: bufio.NewReader(conn), left: greetingBytes}, conn.SetReadDeadline(time.Now().Add(greetingTime))
}

// guardedConn follows the frames of ZMTP 3 as they are read. It closes at a failure, which zmq4 does not always do.
type guardedConn struct {
	net.Conn
	in     *bufio.Reader
	left   uint64 // of the greeting, or of the current frame with its header
	held   uint64 // by the earlier frames of the message
	frames int
}

func (c *guardedConn) Read(p []byte) (n int, err error) {
	if c.left == 0 {
		err = c.nextFrame()
	}
	if err == nil {
		n, err = c.in.Read(p[:min(uint64(len(p)), c.left)])
		c.left -= uint64(n)
	}
	if err != nil {
		_ = c.Close() // the cause says more
	}
	return n, err
}

func (c *guardedConn) nextFrame() error {
	const more, long, bookkeeping = 1, 2, 64
	if c.frames++; c.frames == 2 { // the first ends the handshake
		_ = c.SetReadDeadline(time.Time{}) // fails only on a connection that has closed
	}
	header, err := c.in.Peek(2)
	if err == nil && header[0]&long != 0 {
		header, err = c.in.Peek(9)
	}
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&long != 0 {
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > maxMessage || c.held+size > maxMessage {
		return errors.New("a message is too large")
	}
	if c.left, c.held = uint64(len(header))+size, c.held+size+bookkeeping; header[0]&more == 0 {
		c.held = 0
	}
	return nil
}

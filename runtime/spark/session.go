package spark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/usql/usql/runtime/cluster"
)

// message is a line in either direction.
type message struct {
	Conf     map[string]string `json:"conf,omitzero"`
	Ticket   []byte            `json:"ticket,omitzero"`
	Wave     *cluster.Wave     `json:"wave,omitzero"`
	Cancel   bool              `json:"cancel,omitzero"`
	Capacity cluster.Capacity  `json:"capacity,omitzero"`
	Report   *cluster.Report   `json:"report,omitzero"`
	Error    string            `json:"error,omitzero"`
}

// session is a connection to the driver.
type session struct {
	connection net.Conn
	decoder    *json.Decoder
	untie      func() bool // from the context of dial
	capacity   cluster.Capacity
}

var errDriverEnded = errors.New("the Spark driver has ended\n  fix: look for the cause in Spark's log, which --spark-log keeps")

// dial returns a session that is closed when ctx ends.
func dial(ctx context.Context, address string) (*session, error) {
	port, token, _ := strings.Cut(address, ":")
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return nil, fmt.Errorf("cannot reach the Spark driver: %w", err)
	}
	s := &session{connection: connection, decoder: json.NewDecoder(connection)}
	s.untie = context.AfterFunc(ctx, func() { _ = connection.Close() })
	if err := s.send(token); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *session) send(line any) error {
	if json.NewEncoder(s.connection).Encode(line) != nil {
		return errDriverEnded
	}
	return nil
}

func (s *session) receive() (m message, err error) {
	if s.decoder.Decode(&m) != nil {
		return m, errDriverEnded
	}
	return m, nil
}

func (s *session) ask(m message) (message, error) {
	if err := s.send(m); err != nil {
		return message{}, err
	}
	return s.receive()
}

func (s *session) Capacity() cluster.Capacity { return s.capacity }

func (s *session) Run(ctx context.Context, wave cluster.Wave, report func(cluster.Report)) error {
	if err := s.send(message{Wave: &wave}); err != nil {
		return err
	}
	sent := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		_ = s.send(message{Cancel: true}) // receive fails too
		close(sent)
	})
	defer func() {
		if !keep() {
			<-sent // so that it cannot cancel the next wave
		}
	}()
	for {
		switch m, err := s.receive(); {
		case err != nil:
			return err
		case m.Report != nil:
			report(*m.Report)
		case m.Error != "":
			return fmt.Errorf("%s failed on Spark: %s", wave.Name, cause(m.Error))
		default:
			return nil
		}
	}
}

func (s *session) Close() {
	s.untie()
	_ = s.connection.Close() // nothing is buffered
}

// cause picks from an exception what a task has said, or else its lines that are no stack frames.
func cause(exception string) string {
	const opening, closing = "RuntimeError: [usql task]", "[/usql task]"
	if _, rest, ok := strings.Cut(exception, opening); ok {
		said, _, _ := strings.Cut(rest, closing)
		return strings.TrimPrefix(said, "usql: ")
	}
	const most = 6
	lines := withoutFrames(exception)
	return strings.Join(lines[:min(most, len(lines))], "\n")
}

func withoutFrames(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '\t' && line[0] != ' ' {
			lines = append(lines, line)
		}
	}
	return lines
}

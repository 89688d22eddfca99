package databasetest

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/usql/usql/internal/need"
)

var errNotInstalled = errors.New("the server is not installed")

// guard runs a server until its own standard input closes, which happens
// however the test process ends. Its arguments are a signal and a command.
const guard = `signal=$1; shift; trap '' INT
exec 3<&0; "$@" & server=$!
(read -r _ <&3; kill -s "$signal" "$server") &
wait "$server"`

// server is one kind of database server.
type server struct {
	program string // must be on PATH
	driver  string // of database/sql
	signal  string // stops it at once
	system  string // a database that always exists

	url, source func(port, database string) string // for usql, and for the driver
	// prepare fills dir, and returns the command that serves it on port.
	prepare func(*server) ([]string, error)

	once      sync.Once
	err       error
	dir, port string
	lifeline  io.Closer
	ended     chan struct{}
	admin     *sql.DB
	databases atomic.Int64
}

func (s *server) database(t testing.TB) Database {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: no database server is started")
	}
	s.once.Do(func() { s.err = s.start() })
	if errors.Is(s.err, errNotInstalled) {
		need.Missing(t, s.err)
	}
	if s.err != nil {
		t.Fatal(s.err)
	}
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	if _, err := s.admin.ExecContext(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open(s.driver, s.source(s.port, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return Database{URL: s.url(s.port, name), DB: db}
}

func (s *server) start() (err error) {
	for _, program := range []string{s.program, "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w: %w", errNotInstalled, err)
		}
	}
	if s.dir, err = os.MkdirTemp("", "usql-db-"); err != nil {
		return err
	}
	if err := handOver(s.dir); err != nil {
		return err
	}
	// Another process may take the port before the server does.
	for range 3 {
		if err = s.launch(); !errors.Is(err, errEnded) {
			break
		}
	}
	return err
}

var errEnded = errors.New("the server ended")

func (s *server) launch() (err error) {
	s.halt()
	if err := os.RemoveAll(filepath.Join(s.dir, "data")); err != nil {
		return err
	}
	if s.port, err = freePort(); err != nil {
		return err
	}
	command, err := s.prepare(s)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := s.command("sh", append([]string{"-c", guard, "sh", s.signal}, command...)...)
	cmd.Stdout, cmd.Stderr = log, log
	// Not StdinPipe, which Wait would close.
	in, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin = in
	if err := errors.Join(cmd.Start(), in.Close()); err != nil {
		return errors.Join(err, lifeline.Close())
	}
	ended := make(chan struct{})
	s.lifeline, s.ended = lifeline, ended
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	if err := s.await(); err != nil {
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s: %w\n%s", command[0], err, said)
	}
	return nil
}

// await waits until the server answers.
func (s *server) await() (err error) {
	if s.admin, err = sql.Open(s.driver, s.source(s.port, s.system)); err != nil {
		return err
	}
	deadline := time.After(5 * time.Minute)
	for {
		if err = s.admin.Ping(); err == nil {
			return nil
		}
		select {
		case <-s.ended:
			return errEnded
		case <-deadline:
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *server) halt() {
	if s.admin != nil {
		_ = s.admin.Close()
	}
	if s.lifeline != nil {
		_ = s.lifeline.Close()
		<-s.ended
	}
}

func (s *server) stop() {
	s.halt()
	if s.dir != "" {
		_ = os.RemoveAll(s.dir)
	}
}

func (s *server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	dropRoot(cmd)
	return cmd
}

func (s *server) run(program string, args ...string) error {
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// Package spark is a cluster.Cluster on Apache Spark. docs/spark.md describes its use.
//
// It starts driver.py through spark-submit, on this machine. The driver listens
// on the loopback address, and each job is one connection, on which each line is JSON:
//
//	to the driver                 from it
//	"the token"
//	{"ticket": bytes}             {"capacity": cluster.Capacity}
//	{"wave": cluster.Wave}        {"report": cluster.Report}, for each attempt
//	{"cancel": true}, or nothing  {"done": true, "error": text, if it failed}
//
// The first connection has {"conf": settings} in place of a ticket. The
// application ends when that one does, so it never outlives its owner.
package spark

import (
	"context"
	"io"
	"sync"

	"github.com/usql/usql/runtime/cluster"
)

// Config says how to start a Spark application.
type Config struct {
	// Master is as for spark-submit, such as yarn or spark://host:7077.
	Master string
	// Name is what Spark calls the application.
	Name string
	// Conf has Spark's settings. Those that look like secrets stay out of command lines.
	Conf map[string]string
	// Binary is the program that executors run with the arguments `spark task`,
	// for which it must call engine.RunTask. It defaults to this one.
	Binary string
	// Log, if not nil, gets all that spark-submit prints.
	Log io.Writer
}

// Application is one Spark application, in which any number of jobs can run at once.
type Application struct {
	config Config

	mutex   sync.Mutex
	address string
	process *process // nil unless it was started here
}

// New returns an application that starts when it is first needed. The caller must Close it.
func New(config Config) *Application { return &Application{config: config} }

// AddressVariable is the environment variable in which a process can be given an Address.
const AddressVariable = "USQL_SPARK_DRIVER"

// Attach returns the application that another process on this machine has started.
func Attach(address string) *Application { return &Application{address: address} }

// Address starts the application unless it is running, and returns what Attach needs. That is a secret.
func (a *Application) Address(ctx context.Context) (_ string, err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.process != nil && a.process.hasEnded() {
		a.stop()
	}
	if a.address == "" {
		if a.process, err = submit(a.config); err != nil {
			return "", err
		}
		if a.address, err = a.process.connect(ctx); err != nil {
			a.stop()
		}
	}
	return a.address, err
}

// Open implements cluster.Cluster. The session ends with ctx.
func (a *Application) Open(ctx context.Context, ticket []byte) (cluster.Session, error) {
	address, err := a.Address(ctx)
	if err != nil {
		return nil, err
	}
	s, err := dial(ctx, address)
	if err != nil {
		return nil, err
	}
	answer, err := s.ask(message{Ticket: ticket})
	if err != nil {
		s.Close()
		return nil, err
	}
	s.capacity = answer.Capacity
	return s, nil
}

// Close ends the application, if it was started here, and waits for that.
func (a *Application) Close() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.process != nil {
		a.stop()
	}
}

func (a *Application) stop() {
	a.process.stop()
	a.process, a.address = nil, ""
}

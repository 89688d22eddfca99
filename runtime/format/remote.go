package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/diag"
)

// Connections gives the address that the user has configured under a name, or
// "" if there is none. An address may hold a password, so no message repeats it.
type Connections func(name string) (address string, err error)

// Destination is the Outputter of a Remote factory. The engine makes one for
// each run of an OUTPUT, and writes the bytes that a file would get to what Open returns.
type Destination interface {
	Outputter
	// Open is called before any other method. The writer is for one thread at a
	// time, and is closed after a failure too: only a Participant makes anything last.
	Open(ctx context.Context, target Target) (io.WriteCloser, error)
}

// Target is what an OUTPUT to a Destination writes.
type Target struct {
	// Name is the text after TO, and At its place in the script.
	Name string
	At   diag.Span
	// Order is the place of the OUTPUT among the script's, which may run in any order, or at once.
	Order int
	// Alone says that the script has no other remote source or destination,
	// which the locks of this one could block.
	Alone       bool
	Transaction *Transaction
}

// Participant is a run's work in one remote system.
type Participant interface {
	// String names it in messages.
	fmt.Stringer
	// Prepare does all that may fail, short of committing. Every writer is closed by then.
	Prepare(ctx context.Context) error
	// Commit is called once all participants are prepared.
	Commit(ctx context.Context) error
	// Close undoes what was not committed. After a cancelled run, writers may still be in use.
	Close()
}

// Appender is a Participant whose work may add to that of an earlier run, rather than replace it.
type Appender interface {
	// Appends reports whether doing the same work again would repeat rows.
	Appends() bool
}

// ErrInDoubt is in the error of a Participant's commit that got no answer.
var ErrInDoubt = errors.New("it may have committed all the same")

// Transaction is the Participants of one run. Many threads may Join it; the
// other methods are the engine's.
type Transaction struct {
	mutex        sync.Mutex
	keys         []any
	participants []Participant
	committed    int
	closed       bool
}

// Join returns the participant with a key, which begin makes if it is the first to ask.
func (t *Transaction) Join(key any, begin func() Participant) (Participant, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.closed {
		return nil, errors.New("the run has ended")
	}
	if !slices.Contains(t.keys, key) {
		t.keys, t.participants = append(t.keys, key), append(t.participants, begin())
	}
	return t.participants[slices.Index(t.keys, key)], nil
}

// Empty reports whether nothing has joined.
func (t *Transaction) Empty() bool { return len(t.participants) == 0 }

// Appends reports whether any participant does.
func (t *Transaction) Appends() bool {
	return slices.ContainsFunc(t.participants, func(p Participant) bool {
		appender, ok := p.(Appender)
		return ok && appender.Appends()
	})
}

// Committed reports whether any participant has.
func (t *Transaction) Committed() bool { return t.committed > 0 }

// Prepare prepares each participant.
func (t *Transaction) Prepare(ctx context.Context) error {
	for _, p := range t.participants {
		if err := p.Prepare(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Commit commits each participant that has not yet committed.
func (t *Transaction) Commit(ctx context.Context) error {
	for ; t.committed < len(t.participants); t.committed++ {
		if err := t.participants[t.committed].Commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the transaction of a run that ended with this error, or with
// none, and returns the error with a word on what had committed by then.
func (t *Transaction) Close(failure error) error {
	t.mutex.Lock()
	t.closed = true
	t.mutex.Unlock()
	var names []string
	for i, p := range t.participants {
		if p.Close(); i < t.committed {
			names = append(names, p.String())
		}
	}
	if failure == nil || names == nil {
		return failure
	}
	// It wraps nothing, since a front end may show a wrapped diagnostic by itself.
	return fmt.Errorf("%v\n  note: %s had already committed, so a second run would append the same rows again", failure, strings.Join(names, " and "))
}

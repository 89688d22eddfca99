package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// headName is the one object that is changed, and only by conditional writes.
// A commit has happened once the head holds it. No other can start until its
// moves are made, so any process that finds it there may make them: there is no
// lock for a dead one to keep.
const headName = StateFolder + "/commit"

const headVersion = 1

// turn is a commit. The zero turn is none.
type turn struct {
	Run   cloudRun    `json:"run,omitempty"`
	Moves []cloudMove `json:"moves,omitempty"`
	// Planned says that the moves know what they replace.
	Planned bool `json:"planned,omitempty"`
}

type cloudMove struct {
	move
	Size int64 `json:"size"`
	// Replaces is the version at To, or "". It keeps a late copy from undoing a later commit.
	Replaces string `json:"replaces,omitempty"`
}

type head struct {
	Version int    `json:"version"`
	Nonce   string `json:"nonce"` // S3 gives equal bytes equal versions
	turn
	stored string // the object's version, or "" before the first commit
}

func (h head) idle() bool { return len(h.Moves) == 0 }

// holds reports whether it is some run's turn.
func (h head) holds(r cloudRun) bool { return !h.idle() && h.Run == r }

func (t turn) valid() bool {
	return !slices.ContainsFunc(t.Moves, func(m cloudMove) bool {
		return !fs.ValidPath(m.From) || !fs.ValidPath(m.To) || !strings.HasPrefix(m.From, t.Run.staged())
	}) && !strings.ContainsAny(string(t.Run), `/\.`)
}

func (c *cloud) readHead(ctx context.Context) (h head, err error) {
	text, found, err := c.bucket.ReadAll(ctx, c.key(headName))
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	if err == nil && (json.Unmarshal(text, &h) != nil || h.Version != headVersion || !h.valid()) {
		err = errors.New("it is damaged, or another version of usql wrote it\n  fix: use that version, or delete it while no script runs")
	}
	h.stored = found.Version
	return h, c.failed("read", headName, err)
}

// swapHead replaces the head, unless that has changed. If an answer is lost, it may have done so despite an error.
func (c *cloud) swapHead(ctx context.Context, last head, t turn) (head, error) {
	next := head{Version: headVersion, Nonce: rand.Text(), turn: t}
	text, err := json.Marshal(next)
	if err == nil {
		next.stored, err = c.bucket.Put(ctx, c.key(headName), text, object.Replacing(last.stored))
	}
	return next, c.failed("write", headName, err)
}

func (c *cloud) idleHead(ctx context.Context) (h head, err error) {
	for h, err = c.readHead(ctx); err == nil && !h.idle(); {
		h, err = c.settle(ctx, h)
	}
	return h, err
}

// settle waits a little for the commit in a head to end, and else finishes it. It returns a later head.
func (c *cloud) settle(ctx context.Context, h head) (_ head, err error) {
	r := h.Run
	for start, waits := time.Now(), 0; h.holds(r) && time.Since(start) < c.patience && !r.diedHere(); waits++ {
		if err := object.Pause(ctx, min(waits, 3)); err != nil {
			return h, err
		}
		if h, err = c.readHead(ctx); err != nil {
			return h, err
		}
	}
	if !h.holds(r) {
		return h, nil
	}
	if h, err = c.carryOut(ctx, h); err == nil && h.holds(r) {
		h, err = c.clear(ctx, h)
	}
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot finish the commit of an interrupted run: %w\n"+
			"  fix: clear the cause and run again, or delete %s to give up the rest of its outputs", err, c.uri(headName))
	}
	return h, err
}

// carryOut makes the moves of a head, unless it finds that others have. It returns the last head that it saw.
func (c *cloud) carryOut(ctx context.Context, h head) (head, error) {
	for r := h.Run; !h.Planned; {
		planned, err := c.plan(ctx, h.turn)
		if err != nil {
			return h, err
		}
		next, err := c.swapHead(ctx, h, planned)
		if errors.Is(err, object.ErrChanged) {
			next, err = c.readHead(ctx)
		}
		if err != nil {
			return h, err
		}
		if h = next; !h.holds(r) {
			return h, nil
		}
	}
	last := len(h.Moves) - 1 // readers may learn of the others from it
	if err := each(ctx, h.Moves[:last], func(m cloudMove) error { return c.move(ctx, m) }); err != nil {
		return h, err
	}
	return h, c.move(ctx, h.Moves[last])
}

// plan notes what the moves replace. That is done within a turn, so that a large
// commit need not start again whenever a small one overtakes it.
func (c *cloud) plan(ctx context.Context, t turn) (turn, error) {
	t.Moves, t.Planned = slices.Clone(t.Moves), true
	return t, each(ctx, pointers(t.Moves), func(m *cloudMove) (err error) {
		if !strings.HasPrefix(m.To, StateFolder+"/") {
			m.Replaces, err = c.bucket.VersionOf(ctx, c.key(m.To))
		}
		return c.failed("write", m.To, err)
	})
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

// move copies a staged file to its target, unless that was done before: by
// another process, or by a try whose answer was lost.
func (c *cloud) move(ctx context.Context, m cloudMove) error {
	err := c.bucket.Copy(ctx, c.key(m.From), c.key(m.To), m.Size, object.Replacing(m.Replaces))
	if err == nil || object.Transient(err) {
		return c.failed("write", m.To, err)
	}
	if now, statErr := c.bucket.VersionOf(ctx, c.key(m.To)); statErr == nil && now != m.Replaces {
		return nil
	}
	if source, statErr := c.bucket.VersionOf(ctx, c.key(m.From)); statErr == nil && source == "" {
		return nil
	}
	return c.failed("write", m.To, err)
}

// clear ends a turn whose moves are made. The staged files go first: that stops
// late copies, and tells a run which has lost an answer that its turn has come and gone.
func (c *cloud) clear(ctx context.Context, h head) (head, error) {
	err := each(ctx, h.Moves, func(m cloudMove) error { return c.removeState(ctx, []string{m.From}) })
	if err != nil {
		return h, err
	}
	next, err := c.swapHead(ctx, h, turn{})
	if errors.Is(err, object.ErrChanged) {
		return c.readHead(ctx)
	}
	return next, err
}

var errOvertaken = errors.New("another commit came first")

// takeTurn puts a commit in the head, and returns the head that follows. An error
// is errOvertaken if it can be tried again, and ErrUnfinished if it may have happened.
func (c *cloud) takeTurn(ctx context.Context, last head, t turn) (head, error) {
	h, failure := c.swapHead(ctx, last, t)
	if failure == nil {
		return h, nil
	}
	unknown := fmt.Errorf("%v; it may have been written, and if so %w", failure, ErrUnfinished)
	overtaken := errors.Is(failure, object.ErrChanged)
	if !overtaken {
		_, _ = c.swapHead(ctx, last, turn{}) // so that a delayed request cannot arrive later
	}
	h, err := c.readHead(ctx)
	switch {
	case err == nil && h.holds(t.Run):
		return h, nil
	case err != nil || h.stored == last.stored && object.Transient(failure):
		return h, unknown
	}
	source, err := c.bucket.VersionOf(ctx, c.key(t.Moves[0].From))
	switch {
	case err != nil || source == "" && c.checkLease(ctx, t.Run) != nil:
		return h, unknown
	case source == "":
		return h, nil // others have finished it
	case overtaken:
		return h, errOvertaken
	}
	return h, failure
}

// publish takes a turn for the moves that next gives, and makes them. It calls
// next again whenever another commit comes first, and then sees its results.
func (c *cloud) publish(ctx context.Context, next func() (turn, error)) error {
	const mostTries = 200
	for tries := 0; tries < mostTries; tries++ {
		last, err := c.idleHead(ctx)
		if err != nil {
			return err
		}
		t, err := next()
		if errors.Is(err, fs.ErrExist) {
			if now, readErr := c.readHead(ctx); readErr == nil && now.stored != last.stored {
				continue // next may choose another name, once it has seen that commit
			}
		}
		if err = cmp.Or(err, ctx.Err()); err != nil || len(t.Moves) == 0 {
			return err
		}
		h, err := c.takeTurn(context.WithoutCancel(ctx), last, t)
		if err == nil && h.holds(t.Run) {
			return c.finishOwn(context.WithoutCancel(ctx), h)
		}
		if err != errOvertaken {
			return err
		}
		if err := object.Pause(ctx, min(tries, 4)); err != nil {
			return err
		}
	}
	return errors.New("other runs kept committing to " + c.uri(".") + " first, so this one has changed nothing\n  fix: run it again")
}

func (c *cloud) finishOwn(ctx context.Context, h head) error {
	r := h.Run
	h, err := c.carryOut(ctx, h)
	if err == nil && h.holds(r) {
		_, _ = c.clear(ctx, h) // all is in place, and the next run can do this
	}
	if err == nil || !object.Transient(err) && c.withdraw(ctx, h) {
		return err
	}
	return fmt.Errorf("%w; %w", err, ErrUnfinished)
}

// withdraw gives up a turn if none of its moves is made, so that a run which
// the store refuses does not stand in the way of all others.
func (c *cloud) withdraw(ctx context.Context, h head) bool {
	err := each(ctx, h.Moves, func(m cloudMove) error {
		if !h.Planned {
			return nil
		}
		now, err := c.bucket.VersionOf(ctx, c.key(m.To))
		if err == nil && now != m.Replaces {
			return object.ErrChanged
		}
		return err
	})
	if err == nil {
		_, err = c.swapHead(ctx, h, turn{})
	}
	return err == nil
}

package storage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// cloudRun names the objects of one transaction, all in StateFolder. None has a
// folder of its own, which a hierarchical namespace would keep when it is empty.
//
//	runs/ID          its lease, renewed while it lives; made first
//	runs/ID.holds-N  the oldest version of the state that it needs
//	runs/ID.pledge   its moves, while they wait for a data root's decision
//	staged/ID-…      its staged files, and their parts
type cloudRun string

const (
	runsFolder   = StateFolder + "/runs"
	stagedFolder = StateFolder + "/staged"
	holdsInfix   = ".holds-"
	pledgeSuffix = ".pledge"
)

func (r cloudRun) lease() string  { return runsFolder + "/" + string(r) }
func (r cloudRun) pledge() string { return r.lease() + pledgeSuffix }
func (r cloudRun) staged() string { return stagedFolder + "/" + string(r) + "-" }

// pulse is a local file that is locked while the run lives. It lets a process on
// the same machine see at once that the run is dead.
func (r cloudRun) pulse() string { return filepath.Join(os.TempDir(), "usql-run-"+string(r)) }

func (r cloudRun) diedHere() bool {
	lock := flock.New(r.pulse(), flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	dead, _ := lock.TryLock()
	return dead
}

// runOf returns the run that an object in runsFolder or stagedFolder belongs to.
func runOf(key string) cloudRun {
	name := path.Base(key)
	return cloudRun(name[:strings.IndexAny(name+".", ".-")])
}

func (c *cloud) held(ctx context.Context) (versions []int64, err error) {
	names, err := c.listState(ctx, runsFolder)
	for _, name := range names {
		if _, digits, ok := strings.Cut(name, holdsInfix); ok {
			version, _ := strconv.ParseInt(digits, 10, 64) // one that cannot be read holds everything
			versions = append(versions, version)
		}
	}
	return versions, err
}

// tidy finishes a commit that was cut short, and removes what dead runs left.
// A root whose own files may not be read or removed can still be used.
func (c *cloud) tidy(ctx context.Context) error {
	var runs, staged []object.Object
	var lists errgroup.Group
	lists.Go(func() (err error) { runs, err = c.bucket.List(ctx, c.under(runsFolder), 0); return err })
	// The staged files of a live run may be countless, and any others will show once those are gone.
	lists.Go(func() (err error) { staged, err = c.bucket.List(ctx, c.under(stagedFolder), 1000); return err })
	last, err := c.readHead(ctx)
	listErr := lists.Wait()
	if err == nil {
		_, err = c.settle(ctx, last)
	} else if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err != nil || listErr != nil {
		return err
	}
	suspects := map[cloudRun]bool{}
	for _, o := range slices.Concat(runs, staged) {
		suspects[runOf(o.Key)] = !o.Folder && !strings.HasSuffix(o.Key, "/")
	}
	for _, o := range runs {
		if r := runOf(o.Key); o.Key == c.key(r.pledge()) || o.Key == c.key(r.lease()) && !c.lapsed(r, o) {
			suspects[r] = false
		}
	}
	for _, r := range slices.Sorted(maps.Keys(suspects)) {
		if suspects[r] {
			if dead, _ := c.revoke(ctx, r); dead {
				_ = c.sweep(ctx, r) // what stays only takes room
			}
		}
	}
	return ctx.Err()
}

func (c *cloud) lapsed(r cloudRun, lease object.Object) bool {
	return time.Since(lease.Modified) > c.lapse || r.diedHere()
}

// revoke makes sure that a run which seems dead can never commit, unless it has already.
func (c *cloud) revoke(ctx context.Context, r cloudRun) (dead bool, err error) {
	lease, err := c.bucket.Stat(ctx, c.key(r.lease()))
	if err == nil && !c.lapsed(r, lease) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	// Only the lease tells of uploads that never became objects.
	if err := c.bucket.AbortUploads(ctx, c.key(r.staged())); err != nil {
		return false, err
	}
	if err := c.removeState(ctx, []string{r.lease()}); err != nil {
		return false, err
	}
	// A run looks at its lease after it reads the head. If it has just done so, a new head stops it.
	for {
		last, err := c.idleHead(ctx)
		if err == nil {
			_, err = c.swapHead(ctx, last, turn{})
		}
		if !errors.Is(err, object.ErrChanged) {
			return err == nil, err
		}
	}
}

// sweep removes the objects of a run that will not commit, unless it has pledged them.
func (c *cloud) sweep(ctx context.Context, r cloudRun) error {
	var names []string
	for _, start := range []string{r.lease() + ".", r.staged()} {
		objects, err := c.bucket.List(ctx, c.key(start), 0)
		if err != nil {
			return c.failed("list", path.Dir(start), err)
		}
		for _, o := range objects {
			names = append(names, path.Dir(start)+"/"+path.Base(o.Key))
		}
	}
	if slices.Contains(names, r.pledge()) {
		return nil
	}
	if err := c.bucket.AbortUploads(ctx, c.key(r.staged())); err != nil {
		return c.failed("abort the uploads in", stagedFolder, err)
	}
	if err := c.removeState(ctx, names); err != nil {
		return err
	}
	return c.release(ctx, r)
}

// release removes a run's last traces.
func (c *cloud) release(ctx context.Context, r cloudRun) error {
	err := c.removeState(ctx, []string{r.lease()})
	if err == nil {
		_ = os.Remove(r.pulse()) // it may be on another machine
	}
	return err
}

// lease keeps a run's objects from being taken for a dead one's.
type lease struct {
	pulse *flock.Flock
	stop  context.CancelFunc
	ended chan struct{}
}

// takeLease returns a lease that must be dropped, even with an error.
func (c *cloud) takeLease(ctx context.Context, r cloudRun) (*lease, error) {
	l := &lease{pulse: flock.New(r.pulse()), ended: make(chan struct{})}
	if locked, _ := l.pulse.TryLock(); !locked {
		_ = os.Remove(r.pulse()) // then only time tells
	}
	// Other objects may follow even if this caller gives up.
	version, err := c.bucket.Put(context.WithoutCancel(ctx), c.key(r.lease()), nil, object.Condition{})
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(l.ended)
		for ticks := time.Tick(c.renewal); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				version = c.renew(ctx, r, version)
			}
		}
	}()
	return l, c.failed("write", r.lease(), err)
}

// renew never brings back a lease that was revoked. It returns the version to replace next.
func (c *cloud) renew(ctx context.Context, r cloudRun, version string) string {
	if version == "" {
		if version, _ = c.bucket.VersionOf(ctx, c.key(r.lease())); version == "" {
			return ""
		}
	}
	version, _ = c.bucket.Put(ctx, c.key(r.lease()), nil, object.Replacing(version)) // many more tries follow before it lapses
	return version
}

// drop stops renewing the lease. From then on the run is dead to its machine.
func (l *lease) drop() {
	l.stop()
	<-l.ended
	_ = l.pulse.Close()
}

// checkLease fails if others have taken the run for dead.
func (c *cloud) checkLease(ctx context.Context, r cloudRun) error {
	_, err := c.bucket.Stat(ctx, c.key(r.lease()))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("the run lost touch with " + c.uri(".") + " for so long that its staged files were removed\n  fix: run it again")
	}
	return c.failed("read", r.lease(), err)
}

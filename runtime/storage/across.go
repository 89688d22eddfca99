package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// A commit across stores has two phases. Each mount first pledges its staged
// files, which keeps them even if the run dies. The data root then commits its
// own, with a file in decidedFolder whose presence means that the pledges are due.
const decidedFolder = StateFolder + "/decided"

// pledge is a run's promise to commit if a data root decides so.
type pledge struct {
	Root     string `json:"root"`     // redacted
	Decision string `json:"decision"` // a name in its decidedFolder
}

// pledged is a run that has made a pledge.
type pledged struct {
	pledge
	run  string
	dead bool
}

// pledgeStore is a store's side of the pledges that other processes have made.
type pledgeStore interface {
	pledges(ctx context.Context) ([]pledged, error)
	// redeem ends a pledge, after putting its files in place if it is due. It
	// skips those that were replaced since, so that no newer result is lost.
	redeem(ctx context.Context, run pledged, due bool) error
}

// commitAcross commits the data root's staging and then the others.
func (r *Root) commitAcross(ctx context.Context, own staging, others []staging, conclude Conclusion) (err error) {
	promise := pledge{Redact(r.config.DataRoot), rand.Text()}
	decision := decidedFolder + "/" + promise.Decision
	for _, other := range others {
		if err == nil {
			err = other.pledge(ctx, promise)
		}
	}
	if err == nil {
		err = stageState(ctx, own, StateFile{decision, []byte(strings.Join(r.volumesInUse(), "\n"))})
	}
	if err == nil {
		err = own.commit(ctx, conclude)
	}
	if errors.Is(err, ErrUnfinished) {
		return err // the pledges stay
	}
	decided, ctx := err == nil, context.WithoutCancel(ctx)
	for _, other := range others {
		if decided {
			if failure := other.commit(ctx, nil); failure != nil {
				err = fmt.Errorf("%v; %w", failure, ErrUnfinished)
				continue
			}
		}
		other.unpledge(ctx)
	}
	if err == nil {
		_ = r.store.removeState(ctx, []string{decision}) // else the next run removes it
	}
	return err
}

func stageState(ctx context.Context, s staging, file StateFile) error {
	if err := admitState(ctx, file.Path); err != nil {
		return err
	}
	to, err := s.createState(ctx, file.Path)
	if err != nil {
		return err
	}
	_, _ = to.Write(file.Data) // Close repeats the error
	return to.Close()
}

func (r *Root) volumesInUse() (locations []string) {
	for _, v := range r.volumes {
		v.mutex.Lock()
		if v.store != nil {
			locations = append(locations, Redact(v.location))
		}
		v.mutex.Unlock()
	}
	return locations
}

// redeem settles the pledges to this root in a mount's store, and returns the decisions that live runs still need.
func (r *Root) redeem(ctx context.Context, s store) (needed []string, err error) {
	runs, err := s.pledges(ctx)
	runs = slices.DeleteFunc(runs, func(run pledged) bool { return run.Root != Redact(r.config.DataRoot) })
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	// A run that was dead above can no longer decide, once its commit here is finished.
	if err := r.store.tidy(ctx); err != nil {
		return nil, err
	}
	decisions, err := r.store.listState(ctx, decidedFolder)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		due := slices.Contains(decisions, run.Decision)
		if !run.dead {
			needed = append(needed, run.Decision)
		}
		if due || run.dead {
			if err := s.redeem(ctx, run, due); err != nil {
				return nil, fmt.Errorf("cannot finish the commit of an interrupted run in %s: %w", Redact(s.where()), err)
			}
		}
	}
	return needed, nil
}

// finishDecided finishes the commits that had been decided, but had not reached all their mounts.
func (r *Root) finishDecided(ctx context.Context) error {
	if len(r.volumes) == 0 {
		return nil
	}
	decisions, err := r.store.listState(ctx, decidedFolder)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	for _, decision := range decisions {
		if err := r.finishDecision(ctx, decision); err != nil {
			return err
		}
	}
	return err
}

func (r *Root) finishDecision(ctx context.Context, decision string) error {
	name := decidedFolder + "/" + decision
	file, err := r.store.openState(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // its run has just ended
	}
	if err != nil {
		return err
	}
	text := make([]byte, file.Info().Size)
	_, err = file.ReadAt(text, 0)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	finished := true
	for location := range strings.SplitSeq(string(text), "\n") {
		i := slices.IndexFunc(r.volumes, func(v *volume) bool { return Redact(v.location) == location })
		if i < 0 {
			finished = false // a root that has this mount must do it
			continue
		}
		s, err := r.openVolume(ctx, r.volumes[i])
		if err != nil {
			return err
		}
		needed, err := r.redeem(ctx, s)
		if err != nil {
			return err
		}
		finished = finished && !slices.Contains(needed, decision)
	}
	if finished {
		_ = r.store.removeState(ctx, []string{name}) // it only takes room
	}
	return nil
}

package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/usql/usql/runtime/storage/internal/object"
)

func (s *cloudStaging) commit(ctx context.Context, conclude Conclusion) error {
	if len(s.files) == 0 && conclude == nil {
		return ctx.Err()
	}
	if conclude == nil && len(s.files) == 1 {
		if lone := s.files[0]; lone.closed && lone.writer != nil && lone.checked && lone.err == nil && ctx.Err() == nil {
			return s.putLone(context.WithoutCancel(ctx), lone)
		}
	}
	if err := s.seal(ctx, s.files); err != nil || s.direct {
		return err
	}
	own := len(s.files)
	err := s.publish(ctx, func() (turn, error) {
		s.litter = s.litter || len(s.files) > own
		s.files = s.files[:own]
		if err := s.conclude(ctx, conclude); err != nil {
			return turn{}, err
		}
		return s.turn(), s.checkTurn(ctx)
	})
	if s.kept = errors.Is(err, ErrUnfinished); err == nil {
		s.files = nil
	}
	return err
}

// putLone commits a small file with one request, which is atomic by itself.
func (s *cloudStaging) putLone(ctx context.Context, lone *stagedObject) error {
	s.files = nil
	err := cmp.Or(lone.writer.CloseAs(s.key(lone.To)), s.uploads.Wait(ctx))
	if object.Transient(err) {
		return fmt.Errorf("%w; the file is whole, but may be the old or the new one", err)
	}
	return err
}

func (s *cloudStaging) prepare(ctx context.Context) error {
	if err := s.seal(ctx, s.files); err != nil || len(s.files) == 0 {
		return err
	}
	return s.checkLease(ctx, s.run)
}

// seal waits until some files are whole in the store, and checks their targets.
func (s *cloudStaging) seal(ctx context.Context, files []*stagedObject) error {
	var targets []string
	for _, file := range files {
		if !file.closed {
			return fmt.Errorf("storage: %s is still open at the commit", file.To)
		}
		if file.send(); file.err != nil {
			return file.err
		}
		if !file.fresh && !file.checked && !s.direct {
			targets, file.checked = append(targets, file.To), true
		}
	}
	if err := s.checkTargets(ctx, targets); err != nil {
		return err
	}
	return s.uploads.Wait(ctx)
}

func (s *cloudStaging) conclude(ctx context.Context, conclude Conclusion) error {
	if conclude == nil {
		return nil
	}
	files, err := conclude()
	first := len(s.files)
	for _, file := range files {
		if err == nil {
			err = stageState(ctx, s, file)
		}
	}
	if err != nil {
		return err
	}
	return s.seal(ctx, s.files[first:])
}

func (s *cloudStaging) turn() turn {
	t := turn{Run: s.run}
	for _, file := range s.files {
		t.Moves = append(t.Moves, file.cloudMove)
	}
	return t
}

// checkTurn makes sure that the run still has its staged files, and that the names of its State files are free.
func (s *cloudStaging) checkTurn(ctx context.Context) error {
	checks := []func() error{func() error { return s.checkLease(ctx, s.run) }}
	for _, file := range s.files {
		if file.fresh {
			checks = append(checks, func() error {
				taken, err := s.bucket.VersionOf(ctx, s.key(file.To))
				if taken != "" {
					err = fs.ErrExist
				}
				return s.failed("write", file.To, err)
			})
		}
	}
	return each(ctx, checks, func(check func() error) error { return check() })
}

// cloudPledge is a turn that waits for a data root's decision.
type cloudPledge struct {
	pledge
	turn
}

func (s *cloudStaging) pledge(ctx context.Context, promise pledge) error {
	if err := s.seal(ctx, s.files); err != nil {
		return err
	}
	t, err := s.plan(ctx, s.turn())
	if err != nil {
		return err
	}
	text, err := json.Marshal(cloudPledge{promise, t})
	if s.pledged = true; err == nil {
		_, err = s.bucket.Put(ctx, s.key(s.run.pledge()), text, object.Condition{})
	}
	if err != nil {
		return s.failed("write", s.run.pledge(), err)
	}
	return s.checkLease(ctx, s.run) // from here on, nobody takes its files away
}

func (s *cloudStaging) unpledge(ctx context.Context) {
	s.pledged = s.pledged && s.removeState(ctx, []string{s.run.pledge()}) != nil
}

// readPledge gives no moves if the pledge has ended.
func (c *cloud) readPledge(ctx context.Context, r cloudRun) (record cloudPledge, err error) {
	text, _, err := c.bucket.ReadAll(ctx, c.key(r.pledge()))
	if err == nil && (json.Unmarshal(text, &record) != nil || record.Run != r || !record.valid()) {
		err = errors.New("it is damaged")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return record, nil
	}
	return record, c.failed("read", r.pledge(), err)
}

func (c *cloud) pledges(ctx context.Context) (found []pledged, err error) {
	names, err := c.listState(ctx, runsFolder)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, pledgeSuffix) }) {
		r := runOf(name)
		record, err := c.readPledge(ctx, r)
		if err != nil {
			return nil, err
		}
		dead, err := c.revoke(ctx, r)
		if err != nil {
			return nil, err
		}
		found = append(found, pledged{record.pledge, string(r), dead})
	}
	return found, unlessHidden(err)
}

// redeem does not wait for the run to be known as dead, which may take long. Its moves can be made twice.
func (c *cloud) redeem(ctx context.Context, p pledged, due bool) error {
	r := cloudRun(p.run)
	if due {
		err := c.publish(ctx, func() (turn, error) {
			record, err := c.readPledge(ctx, r)
			return record.turn, err
		})
		if err != nil {
			return err
		}
	}
	if err := c.removeState(ctx, []string{r.pledge()}); err != nil || !p.dead {
		return err
	}
	return c.sweep(ctx, r)
}

package storage

import (
	"context"
	"encoding/json"
	"slices"
)

// diskPledge is an intent that waits for a data root's decision.
type diskPledge struct {
	pledge
	intent
}

func (s *diskStaging) pledge(ctx context.Context, promise pledge) error {
	if err := s.seal(ctx, s.files, true); err != nil {
		return err
	}
	return s.locked(ctx, func() error {
		record, err := s.plan()
		if err != nil {
			return err
		}
		return s.writeRecord(s.run.pledge(), diskPledge{promise, *record})
	})
}

func (s *diskStaging) unpledge(context.Context) {
	_ = s.remove(s.run.pledge()) // else the next run that has this mount does
}

// writeRecord makes a small file of StateFolder durable.
func (d *disk) writeRecord(name string, record any) error {
	text, err := json.Marshal(record)
	if err == nil {
		err = d.appendTo(name, text)
	}
	if err == nil {
		err = d.syncFile(name, nil)
	}
	if err != nil {
		return writeError(name, err)
	}
	return d.syncFolders([]string{StateFolder})
}

func (d *disk) readPledge(r run) (record diskPledge, ok bool) {
	text, err := d.root.ReadFile(r.pledge())
	return record, err == nil && json.Unmarshal(text, &record) == nil
}

func (d *disk) pledges(ctx context.Context) (found []pledged, err error) {
	runs := slices.DeleteFunc(d.runs(), func(r run) bool { _, ok := d.readPledge(r); return !ok })
	if len(runs) == 0 {
		return nil, nil
	}
	err = d.locked(ctx, func() error {
		for _, r := range runs {
			if record, ok := d.readPledge(r); ok {
				lock := d.newLock(r.lock())
				dead, _ := lock.TryLock()
				_ = lock.Close()
				found = append(found, pledged{record.pledge, string(r), dead})
			}
		}
		return nil
	})
	return found, err
}

func (d *disk) redeem(ctx context.Context, p pledged, due bool) error {
	if !p.dead {
		return nil // it is about to do that itself
	}
	return d.locked(ctx, func() error {
		if err := d.recoverRuns(); err != nil {
			return err
		}
		r := run(p.run)
		if record, ok := d.readPledge(r); ok && due {
			made, err := d.root.Stat(r.pledge())
			if err != nil {
				return err
			}
			record.Moves = slices.DeleteFunc(record.Moves, func(m move) bool {
				target, err := d.root.Stat(m.To)
				return err == nil && target.ModTime().After(made.ModTime())
			})
			if err := d.writeRecord(r.intent(), record.intent); err != nil {
				return err
			}
		}
		if err := d.remove(r.pledge()); err != nil {
			return err
		}
		return d.recoverRuns()
	})
}

package jobs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/trigger"
)

// arrival is a file at some size and time. It starts one run.
type arrival struct {
	trigger.File
	version string
}

// note remembers an arrival, and reports whether it is new.
func (a arrival) note(q *queries, schedule string) bool {
	return q.exec("INSERT INTO usql_arrivals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", schedule, a.version, time.Now()) > 0
}

// matches lists the files of a pattern, the oldest first.
func (s *Service) matches(ctx context.Context, pattern string) (present []arrival, err error) {
	if pattern == "" {
		return nil, nil
	}
	files, err := trigger.Match(ctx, s.Root, pattern)
	slices.SortStableFunc(files, func(a, b trigger.File) int { return a.Modified.Compare(b.Modified) })
	for _, file := range files {
		present = append(present, arrival{file, digest(fmt.Sprintln(file.Path, file.Size, file.Modified.UnixNano()))[:32]})
	}
	return present, err
}

// lookout looks for arriving files. One has arrived when two looks in a row
// find it the same, so that a job does not start on half a file.
type lookout struct {
	*Service
	// candidates are the new versions that the last look found, by schedule.
	candidates map[string]map[string]bool
}

func (l *lookout) look(ctx context.Context) error {
	var active []schedule
	err := l.db.read(ctx, func(q *queries) error {
		active = all(q, (*schedule).fields, "SELECT "+scheduleColumns+" FROM usql_schedules WHERE paused = 0")
		return nil
	})
	before := l.candidates
	l.candidates = map[string]map[string]bool{}
	for _, watcher := range active {
		if watcher.Files == "" {
			continue
		}
		if failure := l.lookFor(ctx, &watcher, before[watcher.Name]); failure != nil {
			err = errors.Join(err, fmt.Errorf("schedule %s: %w", watcher.Name, failure))
		}
	}
	return err
}

func (l *lookout) lookFor(ctx context.Context, watcher *schedule, before map[string]bool) error {
	present, err := l.matches(ctx, watcher.Files)
	if err != nil {
		return err
	}
	noted, err := l.noted(ctx, watcher.Name)
	if err != nil {
		return err
	}
	var arrived []arrival
	candidates := map[string]bool{}
	for _, file := range present {
		if _, known := noted[file.version]; known {
			delete(noted, file.version)
		} else if candidates[file.version] = true; before[file.version] {
			arrived = append(arrived, file)
		}
	}
	l.candidates[watcher.Name] = candidates
	// A file that has gone is forgotten only when it is old, since another server may have seen it after this look began.
	// If all have gone, their disk may only be unmounted, and they must not arrive again.
	maps.DeleteFunc(noted, func(_ string, at time.Time) bool { return present == nil || time.Since(at) < l.Keep })
	if arrived == nil && len(noted) == 0 {
		return nil
	}
	return l.db.write(ctx, func(q *queries) error {
		current, err := findSchedule(q, watcher.Name)
		if err != nil || current.Files != watcher.Files {
			return nil // it has changed meanwhile
		}
		for version := range noted {
			q.exec("DELETE FROM usql_arrivals WHERE schedule = $1 AND version = $2", watcher.Name, version)
		}
		// A file is never skipped. Those for which there is no room are found again.
		for _, file := range arrived[:min(len(arrived), max(0, maxWaiting-current.waiting(q)))] {
			if file.note(q, watcher.Name) {
				addRun(q, watcher.Name, storedRun{Run: api.Run{Trigger: api.FileTrigger, Time: file.Modified, File: file.Path}})
			}
		}
		q.afterCommit(l.nudge)
		return nil
	})
}

// noted returns when each version of a file was first seen.
func (l *lookout) noted(ctx context.Context, schedule string) (map[string]time.Time, error) {
	type row struct {
		version string
		at      time.Time
	}
	noted := map[string]time.Time{}
	return noted, l.db.read(ctx, func(q *queries) error {
		for _, r := range all(q, func(r *row) []any { return []any{&r.version, &r.at} }, "SELECT version, noted FROM usql_arrivals WHERE schedule = $1", schedule) {
			noted[r.version] = r.at
		}
		return nil
	})
}

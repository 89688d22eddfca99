package jobs

import (
	"context"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
)

// removeMarks removes the marks that no attempt can need any more. While a job
// has had one attempt, its end says so. After several, one that was given up
// for lost may yet wake, so the mark stays for as long as the job is stored.
func (s *Service) removeMarks(ctx context.Context) error {
	names, err := s.Root.State().List(ctx, s.marks)
	if err != nil {
		return err
	}
	var spent []string
	err = s.db.read(ctx, func(q *queries) error {
		for _, name := range names {
			if job, err := findJob(q, strings.TrimSuffix(name, worker.ClaimSuffix)); err != nil || job.State == api.Succeeded && job.Attempts == 1 {
				spent = append(spent, string(s.mark(name)))
			}
		}
		return nil
	})
	if err != nil || spent == nil {
		return err
	}
	return s.Root.State().Remove(ctx, spent...)
}

// forget deletes what is too old or too much to keep, a little at a time so that others get their turns.
func (s *Service) forget(ctx context.Context, now time.Time) error {
	cutoff, oldest := now.Add(-s.Keep), ""
	err := s.db.read(ctx, func(q *queries) error {
		q.row("SELECT id FROM usql_jobs ORDER BY id DESC LIMIT 1 OFFSET $1", s.KeepJobs-1).scan(&oldest)
		return nil
	})
	for deleted := int64(1); deleted > 0 && err == nil; {
		err = s.db.write(ctx, func(q *queries) error {
			// The latest change stays, so that revisions never go back.
			deleted = q.exec(`DELETE FROM usql_jobs WHERE id IN (SELECT id FROM usql_jobs
				WHERE id < $1 AND ended > 0 AND (ended < $2 OR id < $3 AND ended < $4) AND revision + 1 < `+nextRevision+` LIMIT 200)`,
				max(idsFrom(cutoff), oldest), cutoff, oldest, now.Add(-keyLife))
			if deleted == 0 {
				q.exec("DELETE FROM usql_runs WHERE id < $1 AND skipped <> ''", idsFrom(cutoff))
				q.exec("DELETE FROM usql_requests WHERE created < $1", now.Add(-keyLife))
				q.exec("DELETE FROM usql_sessions WHERE expires < $1", now)
			}
			return nil
		})
	}
	return err
}

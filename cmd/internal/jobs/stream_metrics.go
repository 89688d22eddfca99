package jobs

import (
	"context"
	"fmt"
	"time"

	prometheus "github.com/VictoriaMetrics/metrics"

	"github.com/usql/usql/cmd/internal/api"
)

// streamMetrics gives the figures of the live streams of all servers, by checkpoint.
func (s *Service) streamMetrics() *prometheus.Set {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	set := prometheus.NewSet()
	_ = s.db.read(ctx, func(q *queries) error { // if it fails, usql_jobs is NaN
		for _, job := range all(q, jobFields, "SELECT "+jobColumns+" "+liveStreams) {
			measureStream(set, job)
		}
		return nil
	})
	return set
}

func measureStream(set *prometheus.Set, job api.Job) {
	status, running := job.Stream, 0.0
	series := func(name string) string { return fmt.Sprintf("usql_stream_%s{checkpoint=%q}", name, status.Checkpoint) }
	gauge := func(name string, value float64) { set.GetOrCreateGauge(series(name), nil).Set(value) }
	counter := func(name string, value float64) { set.GetOrCreateFloatCounter(series(name)).Set(value) }
	if job.State == api.Running {
		running = 1
	}
	gauge("running", running)
	counter("restarts_total", float64(max(0, job.Attempts-1)))
	counter("late_rows_total", float64(status.LateRows))
	gauge("open_windows", float64(status.OpenWindows))
	if !status.Watermark.IsZero() {
		gauge("watermark_timestamp_seconds", float64(status.Watermark.UnixMilli())/1000)
		gauge("lag_seconds", status.LagSeconds)
	}
	if last := status.LastBatch; last != nil {
		counter("batches_total", float64(last.Number))
		gauge("last_batch_timestamp_seconds", float64(last.Committed.UnixMilli())/1000)
		gauge("last_batch_seconds", last.Seconds)
		gauge("last_batch_rows", float64(last.Read.Rows))
	}
}

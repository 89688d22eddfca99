package jobs

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/usql/usql/cmd/internal/api"
)

// streamCollector gives the figures of the live streams of all servers, by checkpoint.
type streamCollector struct{ *Service }

// Describe describes nothing, as the streams come and go.
func (streamCollector) Describe(chan<- *prometheus.Desc) {}

func (c streamCollector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = c.db.read(ctx, func(q *queries) error { // if it fails, usql_jobs is NaN
		for _, job := range all(q, jobFields, "SELECT "+jobColumns+" "+liveStreams) {
			collectStream(to, job)
		}
		return nil
	})
}

func collectStream(to chan<- prometheus.Metric, job api.Job) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	status, running := job.Stream, 0.0
	add := func(kind prometheus.ValueType, name, help string, value float64) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("usql_stream_"+name, help, []string{"checkpoint"}, nil), kind, value, status.Checkpoint)
	}
	if job.State == api.Running {
		running = 1
	}
	add(gauge, "running", "1 while the stream runs, and 0 while it waits to.", running)
	add(counter, "restarts_total", "How many times its job has started again.", float64(max(0, job.Attempts-1)))
	add(counter, "late_rows_total", "The rows that came too late for their window.", float64(status.LateRows))
	add(gauge, "open_windows", "The windows that it has not yet written.", float64(status.OpenWindows))
	if !status.Watermark.IsZero() {
		add(gauge, "watermark_timestamp_seconds", "Its watermark.", float64(status.Watermark.UnixMilli())/1000)
		add(gauge, "lag_seconds", "How far its watermark is behind the clock.", status.LagSeconds)
	}
	if last := status.LastBatch; last != nil {
		add(counter, "batches_total", "The batches that its checkpoint has committed.", float64(last.Number))
		add(gauge, "last_batch_timestamp_seconds", "When its last batch was committed.", float64(last.Committed.UnixMilli())/1000)
		add(gauge, "last_batch_seconds", "How long that batch took.", last.Seconds)
		add(gauge, "last_batch_rows", "The rows that it read.", float64(last.Read.Rows))
	}
}

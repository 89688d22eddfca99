package jobs

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	prometheus "github.com/VictoriaMetrics/metrics"

	"github.com/usql/usql/cmd/internal/api"
)

// metrics count this server's work. The gauges count the jobs of all servers.
//
// The library is not Prometheus's own, which would add a millisecond to every start of usql.
type metrics struct {
	set          *prometheus.Set
	cpu          *prometheus.FloatCounter
	waits, takes *prometheus.PrometheusHistogram
}

// Metrics returns the service's metrics.
func (s *Service) Metrics() *prometheus.Set { return s.metrics.set }

func newMetrics(s *Service) *metrics {
	set, seconds := prometheus.NewSet(), prometheus.ExponentialBuckets(0.025, 4, 11)
	m := &metrics{
		set:   set,
		cpu:   set.NewFloatCounter("usql_job_cpu_seconds_total"),
		waits: set.NewPrometheusHistogramExt("usql_job_wait_seconds", seconds),
		takes: set.NewPrometheusHistogramExt("usql_job_run_seconds", seconds),
	}
	set.NewGauge("usql_job_slots", nil).Set(float64(s.Concurrency))
	for _, state := range []api.State{api.Queued, api.Running} {
		set.NewGauge(fmt.Sprintf("usql_jobs{state=%q}", state), func() float64 { return s.gauge(state) })
	}
	set.RegisterMetricsWriter(func(to io.Writer) { s.streamMetrics().WritePrometheus(to) })
	m.ends(api.Succeeded, "")
	for _, fault := range api.ScriptFault.Values() { // so that a first failure shows as a rise
		m.ends(api.Failed, string(fault))
	}
	return m
}

func (m *metrics) ends(state api.State, fault string) *prometheus.Counter {
	return m.set.GetOrCreateCounter(fmt.Sprintf("usql_jobs_ended_total{fault=%q,state=%q}", fault, state))
}

func (s *Service) gauge(state api.State) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var n int
	if s.db.read(ctx, func(q *queries) error { n = q.count("FROM usql_jobs WHERE state = $1", state); return nil }) != nil {
		return math.NaN()
	}
	return float64(n)
}

func (m *metrics) started(job *api.Job) {
	if job.Attempts == 1 {
		m.waits.Update(job.Started.Sub(job.Queued).Seconds())
	}
}

func (m *metrics) ended(job *api.Job) {
	m.ends(job.State, string(job.Fault)).Inc()
	if m.cpu.Add(job.CPUSeconds); !job.Started.IsZero() && job.Kind != api.Stream {
		m.takes.Update(job.Ended.Sub(job.Started).Seconds())
	}
}

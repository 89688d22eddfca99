package jobs

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/usql/usql/cmd/internal/api"
)

// metrics count this server's work. The gauges count the jobs of all servers.
type metrics struct {
	registry     *prometheus.Registry
	ends         *prometheus.CounterVec
	cpu          prometheus.Counter
	waits, takes prometheus.Histogram
}

// Metrics returns the registry that has the service's metrics.
func (s *Service) Metrics() *prometheus.Registry { return s.metrics.registry }

func newMetrics(s *Service) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	add, seconds := promauto.With(m.registry), prometheus.ExponentialBuckets(0.025, 4, 11)
	m.ends = add.NewCounterVec(prometheus.CounterOpts{Name: "usql_jobs_ended_total", Help: "Jobs that have ended."}, []string{"state", "fault"})
	m.cpu = add.NewCounter(prometheus.CounterOpts{Name: "usql_job_cpu_seconds_total", Help: "The CPU time of jobs that have ended."})
	m.waits = add.NewHistogram(prometheus.HistogramOpts{Name: "usql_job_wait_seconds", Help: "The time from submission to the first attempt.", Buckets: seconds})
	m.takes = add.NewHistogram(prometheus.HistogramOpts{Name: "usql_job_run_seconds", Help: "The time that a job's last attempt took.", Buckets: seconds})
	add.NewGauge(prometheus.GaugeOpts{Name: "usql_job_slots", Help: "How many jobs this server runs at once."}).Set(float64(s.Concurrency))
	for _, state := range []api.State{api.Queued, api.Running} {
		options := prometheus.GaugeOpts{Name: "usql_jobs", Help: "Jobs that have not ended, on all servers.", ConstLabels: prometheus.Labels{"state": string(state)}}
		add.NewGaugeFunc(options, func() float64 { return s.gauge(state) })
	}
	m.registry.MustRegister(streamCollector{s})
	m.ends.WithLabelValues(string(api.Succeeded), "")
	for _, fault := range api.ScriptFault.Values() { // so that a first failure shows as a rise
		m.ends.WithLabelValues(string(api.Failed), string(fault))
	}
	return m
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
		m.waits.Observe(job.Started.Sub(job.Queued).Seconds())
	}
}

func (m *metrics) ended(job *api.Job) {
	m.ends.WithLabelValues(string(job.State), string(job.Fault)).Inc()
	if m.cpu.Add(job.CPUSeconds); !job.Started.IsZero() && job.Kind != api.Stream {
		m.takes.Observe(job.Ended.Sub(job.Started).Seconds())
	}
}

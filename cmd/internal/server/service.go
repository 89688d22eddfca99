package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/usql/usql/cmd/internal/api"
)

// serviceRoutes describe the server itself.
func (s *Server) serviceRoutes() []route {
	return []route{{
		method: http.MethodGet, path: api.Prefix + "/openapi.json",
		id: "getOpenAPI", summary: "Get this document.", response: object{},
		handle: func(http.ResponseWriter, *http.Request) (any, error) { return openAPI(s.routes()), nil },
	}, {
		method: http.MethodGet, path: "/healthz",
		id: "getHealth", summary: "Learn whether the server can take requests. If not, the status is 503.", response: api.Health{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
			defer cancel()
			if err := s.Jobs.Healthy(ctx); err != nil {
				return nil, api.Errorf(http.StatusServiceUnavailable, "%v", err)
			}
			return api.Health{Status: "ok"}, nil
		},
	}, {
		method: http.MethodGet, path: "/metrics", role: api.Reader,
		id: "getMetrics", summary: "Get the metrics, for Prometheus.", response: media("text/plain"),
		handle: func(w http.ResponseWriter, r *http.Request) (any, error) {
			promhttp.HandlerFor(s.Jobs.Metrics(), promhttp.HandlerOpts{}).ServeHTTP(w, r)
			return nil, nil
		},
	}}
}

// measureRequests adds the metrics of the process and of its answers.
func (s *Server) measureRequests() func(pattern string, status int, elapsed time.Duration) {
	registry := s.Jobs.Metrics()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	seconds := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "usql_http_request_seconds", Help: "The time that answers took.", Buckets: prometheus.ExponentialBuckets(0.001, 5, 7),
	}, []string{"route", "status"})
	return func(pattern string, status int, elapsed time.Duration) {
		seconds.WithLabelValues(pattern, strconv.Itoa(status)).Observe(elapsed.Seconds())
	}
}

package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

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
		handle: func(w http.ResponseWriter, _ *http.Request) (any, error) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
			s.Jobs.Metrics().WritePrometheus(w)
			metrics.WriteProcessMetrics(w)
			metrics.WriteFDMetrics(w)
			return nil, nil
		},
	}}
}

// measureRequests adds the metrics of the server's answers.
func (s *Server) measureRequests() func(pattern string, status int, elapsed time.Duration) {
	metrics.ExposeMetadata(true)
	seconds := metrics.ExponentialBuckets(0.001, 5, 7)
	return func(pattern string, status int, elapsed time.Duration) {
		series := fmt.Sprintf(`usql_http_request_seconds{route=%q,status="%d"}`, pattern, status)
		s.Jobs.Metrics().GetOrCreatePrometheusHistogramExt(series, seconds).Update(elapsed.Seconds())
	}
}

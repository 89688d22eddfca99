package server

import (
	"net/http"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs"
)

func (s *Server) jobRoutes() []route {
	const all, one = api.Prefix + "/jobs", api.Prefix + "/jobs/{id}"
	return []route{{
		method: http.MethodGet, path: all, role: api.Reader,
		id: "listJobs", summary: "List jobs, the newest first.", response: api.Page[api.Job]{},
		query: pagingQuery(
			parameter{"state", "One or more states, with commas between them."},
			parameter{"kind", "One of batch, stream and spark."},
			parameter{"name", "A part of the name, in any letter case."},
			parameter{"submitter", "The name of a token."},
			parameter{"schedule", "The name of a schedule."},
			parameter{"since", "Queued at or after this RFC 3339 time."},
			parameter{"until", "Queued before this RFC 3339 time."},
		),
		handle: paged(s.listJobs),
	}, {
		method: http.MethodPost, path: all, role: api.Submitter, status: http.StatusCreated, headers: idempotent(),
		id: "submitJob", summary: "Compile a script and queue it. The status is 422 if it does not compile, 409 if another stream has its checkpoint, and 429 if the queue is full.",
		request: api.Submission{}, response: api.JobDetail{},
		handle: taking(func(r *http.Request, submission api.Submission) (any, error) {
			return s.Jobs.Submit(r.Context(), requester(r), submission)
		}),
	}, {
		method: http.MethodPost, path: api.Prefix + "/check", role: api.Submitter,
		id: "checkScript", summary: "Compile a script without running it.", request: api.Submission{}, response: api.Check{},
		handle: taking(func(r *http.Request, submission api.Submission) (any, error) {
			return s.Jobs.Check(r.Context(), caller(r), submission)
		}),
	}, {
		method: http.MethodGet, path: one, role: api.Reader,
		id: "getJob", summary: "Get a job, with its graph, outputs and diagnostics.", response: api.JobDetail{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.Job(r.Context(), r.PathValue("id"))
		},
	}, {
		method: http.MethodGet, path: one + "/script", role: api.Reader,
		id: "getJobScript", summary: "Get what was submitted.", response: api.Submission{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.Script(r.Context(), r.PathValue("id"))
		},
	}, {
		method: http.MethodGet, path: one + "/log", role: api.Reader,
		id: "getJobLog", summary: "Get a job's log. A line's number is the cursor of what follows it.", query: pagingQuery(), response: api.Page[api.LogLine]{},
		handle: paged(func(r *http.Request, paging jobs.Paging) (any, error) {
			return s.Jobs.JobLog(r.Context(), r.PathValue("id"), paging)
		}),
	}, {
		method: http.MethodPost, path: one + "/cancel", role: api.Submitter,
		id: "cancelJob", summary: "Ask a job or a stream to stop, as its submitter or an admin. One that has ended stays as it is.", response: api.JobDetail{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.Cancel(r.Context(), caller(r), r.PathValue("id"))
		},
	}, {
		method: http.MethodPost, path: one + "/rerun", role: api.Submitter, status: http.StatusCreated, headers: idempotent(),
		id: "rerunJob", summary: "Queue a new job with the script and parameters of one that has ended. A stream goes on from its checkpoint.", response: api.JobDetail{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.Rerun(r.Context(), requester(r), r.PathValue("id"))
		},
	}}
}

func idempotent() []parameter {
	return []parameter{{api.IdempotencyKey, "For a day, a request with the same token and key gets the result of the first, and makes nothing new."}}
}

func requester(r *http.Request) jobs.Request {
	return jobs.Request{Token: caller(r), Key: r.Header.Get(api.IdempotencyKey)}
}

func (s *Server) listJobs(r *http.Request, paging jobs.Paging) (_ any, err error) {
	query := r.URL.Query()
	filter := jobs.Filter{Kind: api.Kind(query.Get("kind")), Name: query.Get("name"), Submitter: query.Get("submitter"), Schedule: query.Get("schedule")}
	for state := range strings.FieldsFuncSeq(strings.Join(query["state"], ","), func(c rune) bool { return c == ',' }) {
		filter.States = append(filter.States, api.State(state))
	}
	for name, bound := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if text := query.Get(name); text != "" {
			if *bound, err = time.Parse(time.RFC3339, text); err != nil {
				return nil, api.Invalidf("write %s as a time like 2026-01-31T08:00:00Z", name)
			}
		}
	}
	return s.Jobs.Jobs(r.Context(), filter, paging)
}

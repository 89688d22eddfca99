package server

import (
	"cmp"
	"net/http"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs"
)

func (s *Server) scheduleRoutes() []route {
	const all, one = api.Prefix + "/schedules", api.Prefix + "/schedules/{name}"
	return []route{{
		method: http.MethodGet, path: all, role: api.Reader,
		id: "listSchedules", summary: "List the schedules by name.", query: pagingQuery(), response: api.Page[api.Schedule]{},
		handle: paged(func(r *http.Request, paging jobs.Paging) (any, error) { return s.Jobs.Schedules(r.Context(), paging) }),
	}, {
		method: http.MethodPost, path: all, role: api.Submitter, status: http.StatusCreated,
		id: "createSchedule", summary: "Make a schedule. The status is 409 if its name is taken.", request: api.ScheduleRequest{}, response: api.Schedule{},
		handle: taking(func(r *http.Request, request api.ScheduleRequest) (any, error) {
			return s.Jobs.SaveSchedule(r.Context(), caller(r), request, false)
		}),
	}, {
		method: http.MethodGet, path: one, role: api.Reader,
		id: "getSchedule", summary: "Get a schedule, with its script.", response: api.Schedule{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.Schedule(r.Context(), r.PathValue("name"))
		},
	}, {
		method: http.MethodPut, path: one, role: api.Submitter,
		id: "putSchedule", summary: "Make or replace a schedule. Its history stays.", request: api.ScheduleRequest{}, response: api.Schedule{},
		handle: taking(func(r *http.Request, request api.ScheduleRequest) (any, error) {
			if request.Name = cmp.Or(request.Name, r.PathValue("name")); request.Name != r.PathValue("name") {
				return nil, api.Invalidf("a schedule cannot be renamed; make a new one, and delete this")
			}
			return s.Jobs.SaveSchedule(r.Context(), caller(r), request, true)
		}),
	}, {
		method: http.MethodDelete, path: one, role: api.Submitter,
		id: "deleteSchedule", summary: "Delete a schedule and its history. Its jobs stay.",
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return nil, s.Jobs.DeleteSchedule(r.Context(), caller(r), r.PathValue("name"))
		},
	}, {
		method: http.MethodPost, path: one + "/run", role: api.Submitter, status: http.StatusCreated, headers: idempotent(),
		id: "runSchedule", summary: "Run a schedule now, even a paused one.", request: api.RunRequest{}, response: api.Run{},
		handle: taking(func(r *http.Request, request api.RunRequest) (any, error) {
			return s.Jobs.RunNow(r.Context(), requester(r), r.PathValue("name"), request)
		}),
	}, {
		method: http.MethodPost, path: one + "/pause", role: api.Submitter,
		id: "pauseSchedule", summary: "Pause a schedule.", response: api.Schedule{},
		handle: s.pause(true),
	}, {
		method: http.MethodPost, path: one + "/resume", role: api.Submitter,
		id: "resumeSchedule", summary: "Resume a schedule. The times that have passed meanwhile do not fire.", response: api.Schedule{},
		handle: s.pause(false),
	}, {
		method: http.MethodGet, path: one + "/runs", role: api.Reader,
		id: "listRuns", summary: "List a schedule's runs, the newest first.", query: pagingQuery(), response: api.Page[api.Run]{},
		handle: paged(func(r *http.Request, paging jobs.Paging) (any, error) {
			return s.Jobs.History(r.Context(), r.PathValue("name"), paging)
		}),
	}, {
		method: http.MethodGet, path: one + "/runs/{id}", role: api.Reader,
		id: "getRun", summary: "Get a run of a schedule.", response: api.Run{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return s.Jobs.ScheduleRun(r.Context(), r.PathValue("name"), r.PathValue("id"))
		},
	}, {
		method: http.MethodGet, path: api.Prefix + "/cron", role: api.Reader,
		id: "getCronTimes", summary: "Get the next five times of a cron expression.", response: api.Times{},
		query: []parameter{{"cron", "The expression."}, {"timeZone", "An IANA name. By default, UTC."}},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			times, err := jobs.Upcoming(r.URL.Query().Get("cron"), r.URL.Query().Get("timeZone"), 5)
			return api.Times{Times: times}, err
		},
	}}
}

func (s *Server) pause(paused bool) handler {
	return func(_ http.ResponseWriter, r *http.Request) (any, error) {
		return s.Jobs.Pause(r.Context(), caller(r), r.PathValue("name"), paused)
	}
}

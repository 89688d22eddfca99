package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs"
)

const (
	// keepAlive is the time between the comments that keep proxies from closing a
	// quiet stream. At each, the caller's token is checked again.
	keepAlive = 15 * time.Second
	// listPause lets changes gather between the events of all jobs.
	listPause = 100 * time.Millisecond
)

func (s *Server) eventRoutes() []route {
	resume := []parameter{{"Last-Event-ID", "The id of the last event that was received, to go on from there."}}
	return []route{{
		method: http.MethodGet, path: api.Prefix + "/jobs/{id}/events", role: api.Reader, headers: resume,
		id: "watchJob", response: media("text/event-stream"),
		summary: "Follow a job: a job event with a JobDetail now and at each change, a log event for each LogLine, and last an end event.",
		handle:  s.watchJob,
	}, {
		method: http.MethodGet, path: api.Prefix + "/events", role: api.Reader, headers: resume,
		id: "watchJobs", response: media("text/event-stream"),
		summary: "Follow all jobs: a job event with a Job for each that changes. Quick changes may come as one.",
		handle:  s.watchJobs,
	}}
}

// watchJob's events have as their id the number of the last line of the log.
func (s *Server) watchJob(w http.ResponseWriter, r *http.Request) (any, error) {
	id, events, revision := r.PathValue("id"), newEventStream(w, r), int64(0)
	return nil, s.stream(r, events, id, 0, func() (more bool, err error) {
		job, err := s.Jobs.Job(r.Context(), id) // before the log, which is then whole if it has ended
		if err != nil || job.Revision == revision {
			return true, err
		}
		revision = job.Revision
		for full := true; full; {
			lines, err := s.Jobs.JobLog(r.Context(), id, jobs.Paging{Limit: maxPage, Cursor: fmt.Sprint(events.id)})
			if err != nil {
				return false, err
			}
			for _, line := range lines.Items {
				events.send(api.LogEvent, line.Number, line)
			}
			full = lines.Next != ""
		}
		if events.send(api.JobEvent, events.id, job); job.State.Ended() {
			events.send(api.EndEvent, events.id, job.State)
		}
		return !job.State.Ended(), nil
	})
}

// watchJobs' events have as their id the job's revision.
func (s *Server) watchJobs(w http.ResponseWriter, r *http.Request) (_ any, err error) {
	events := newEventStream(w, r)
	if events.id == 0 {
		if events.id, err = s.Jobs.Revision(r.Context()); err != nil {
			return nil, err
		}
	}
	return nil, s.stream(r, events, jobs.AllJobs, listPause, func() (more bool, err error) {
		for {
			changed, err := s.Jobs.Changed(r.Context(), events.id, maxPage)
			for _, job := range changed {
				events.send(api.JobEvent, job.Revision, job)
			}
			if len(changed) < maxPage {
				return true, err
			}
		}
	})
}

// stream calls update now and whenever a job may have changed, until it has no more to say.
func (s *Server) stream(r *http.Request, events *eventStream, job string, pause time.Duration, update func() (more bool, err error)) error {
	changes, alive := s.Jobs.Watch(r.Context(), job), time.Tick(keepAlive)
	for closing := false; ; time.Sleep(pause) {
		more, err := update()
		if err != nil {
			return err
		}
		if !events.flush() || !more || closing {
			return nil
		}
		select {
		case <-changes:
		case <-alive:
			if _, err := s.identify(r); err != nil {
				return err
			}
			events.write(":\n\n")
		case <-s.closing:
			closing = true // after one more update, for a job that has just ended
		case <-r.Context().Done():
			return nil
		}
	}
}

// eventStream writes server-sent events. Its header is sent with the first, so an error can still take its place.
type eventStream struct {
	w     http.ResponseWriter
	id    int64 // of the last event
	begun bool
}

func newEventStream(w http.ResponseWriter, r *http.Request) *eventStream {
	id, _ := strconv.ParseInt(r.Header.Get("Last-Event-ID"), 10, 64) // with none it starts afresh
	return &eventStream{w: w, id: id}
}

func (e *eventStream) send(name string, id int64, data any) {
	text, _ := json.Marshal(data) // it is one of api's types, and is one line
	e.id = id
	e.write(fmt.Sprintf("event: %s\nid: %d\ndata: %s\n\n", name, id, text))
}

// write leaves a failure for flush to find.
func (e *eventStream) write(text string) {
	if !e.begun {
		e.begun = true
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	}
	_, _ = e.w.Write([]byte(text))
}

// flush reports whether the client is still there.
func (e *eventStream) flush() bool {
	if !e.begun {
		e.write(":\n\n")
	}
	return http.NewResponseController(e.w).Flush() == nil
}

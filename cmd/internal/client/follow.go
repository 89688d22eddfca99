package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

// Follower is told of a job's events. Either function may be nil.
type Follower struct {
	Job func(*api.JobDetail)
	Log func(api.LogLine)
}

// Follow waits for a job to end, and returns it. It outlasts a restart of the server.
func (c *Client) Follow(ctx context.Context, id string, follower Follower) (*api.JobDetail, error) {
	f := &following{Follower: follower, heard: time.Now()}
	for {
		err := f.listen(ctx, c, id)
		if err == nil {
			return f.job, nil
		}
		if !passing(err) || !c.answered.Load() || time.Since(f.heard) > patience || !pause(ctx) {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
}

type following struct {
	Follower
	job    *api.JobDetail
	lastID string
	heard  time.Time // from the server, last
}

// listen reads one stream of events. It returns nil once the job has ended.
func (f *following) listen(ctx context.Context, c *Client, id string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(time.Minute, cancel) // the server says something every few seconds
	defer silence.Stop()
	response, err := c.send(ctx, http.MethodGet, Path("jobs", id, "events"), nil, http.Header{"Last-Event-Id": {f.lastID}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for lines, fields := bufio.NewReader(response.Body), map[string]string{}; ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return c.broken(err)
		}
		f.heard = time.Now()
		silence.Reset(time.Minute)
		if name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); name != "" {
			fields[name] = value
			continue
		}
		if fields["event"] == api.EndEvent {
			return nil
		}
		if err := f.dispatch(fields["event"], []byte(fields["data"])); err != nil {
			return err
		}
		f.lastID = cmp.Or(fields["id"], f.lastID)
		clear(fields)
	}
}

func (f *following) dispatch(event string, data []byte) (err error) {
	switch event {
	case api.JobEvent:
		f.job = &api.JobDetail{}
		if err = json.Unmarshal(data, f.job); err == nil && f.Job != nil {
			f.Job(f.job)
		}
	case api.LogEvent:
		var line api.LogLine
		if err = json.Unmarshal(data, &line); err == nil && f.Log != nil {
			f.Log(line)
		}
	}
	return err
}

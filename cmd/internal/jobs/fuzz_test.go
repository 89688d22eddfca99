package jobs

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/trigger"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// FuzzRequests takes its input as a request's body, a cron expression, a parameter's template and a pattern of files.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		`{"name": "a", "cron": "@daily", "timeZone": "Asia/Tehran", "after": ["b"], "retries": 2, "overlap": "skip", "job": {"script": "x", "parameters": {"d": "{utc}"}}}`,
		`{"job": {"script": "x", "priority": "low", "codeBehind": [{"name": "a.cs"}], "limits": {"seconds": 1e3, "threads": 1}, "stream": {"checkpoint": "c", "intervalSeconds": 0.5}}}`,
		"30 2 * * *", "*/7 0-59/5 22-3 L,15W JAN-MAR FRI#3", "0 0 29 2 MON#L", "{time-1M:yyyy/MM/dd} {{file}} {file} {utc+3h:'a'\\fF}", "/In/*/[a-c]?.csv",
	} {
		f.Add(seed, uint32(1_774_746_000), uint8(1))
	}
	folder := f.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{"In/x/a1.csv": {}, "In/.hidden": {}}); err != nil {
		f.Fatal(err)
	}
	root, err := storage.Config{DataRoot: folder}.Open(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	defer root.Close()
	var zones []*time.Location
	for _, name := range []string{"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia", "America/Santiago"} {
		zone, _ := trigger.Zone(name)
		zones = append(zones, zone)
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32, zone uint8) {
		now := time.Unix(int64(seconds), 0).In(zones[int(zone)%len(zones)])
		checkRequest(t, text)
		checkCron(t, text, now)
		if filled, _ := trigger.Expand(text, now, "/f"); !strings.Contains(text, "{") && filled != text || len(filled) > 40*len(text) {
			t.Fatalf("the template gives %q", filled)
		}
		if strings.HasPrefix(text, "/") {
			files, err := trigger.Match(t.Context(), root, text)
			if _, blamed := errors.AsType[*diag.Diagnostic](err); err != nil && !blamed || len(files) > 1 {
				t.Fatalf("the pattern gives %v, %v", files, err)
			}
		}
	})
}

// checkRequest holds that a request is refused as the caller's mistake, or else can be stored and is within the limits.
func checkRequest(t *testing.T, body string) {
	var given schedule
	if json.Unmarshal([]byte(body), &given.ScheduleRequest) != nil {
		return
	}
	s := &Service{Config: Defaults()}
	for _, err := range []error{given.validate(), s.validate(given.Job)} {
		if _, blamed := errors.AsType[*api.Error](err); err != nil && !blamed {
			t.Fatalf("the refusal is no answer: %v", err)
		}
	}
	if s.validate(given.Job) != nil {
		return
	}
	filled := s.withDefaults(given.Job)
	if _, err := json.Marshal(filled); err != nil || filled.Limits.Threads < 1 || filled.Limits.Threads > s.Limits.Threads || api.Duration(filled.Limits.Seconds) < 0 {
		t.Fatalf("the limits are %+v: %v", filled.Limits, err)
	}
}

// checkCron holds that times advance, and that the next does not depend on where in the gap one asks.
func checkCron(t *testing.T, expression string, now time.Time) {
	cron, err := trigger.ParseCron(expression, now.Location())
	if err != nil {
		return
	}
	for range 3 {
		next := cron.Next(now)
		if next.IsZero() {
			return
		}
		if !next.After(now) || !cron.Next(now.Add(next.Sub(now)/2)).Equal(next) || !cron.Next(next.Add(-time.Second)).Equal(next) {
			t.Fatalf("after %v comes %v, but not from between them", now, next)
		}
		now = next
	}
}

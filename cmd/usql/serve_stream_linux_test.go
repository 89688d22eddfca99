package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/database/databasetest"
)

const countsOfClicks = `DECLARE @size = TimeSpan.FromMinutes(10);
@e = EXTRACT t DateTime FROM "/in/{*}.csv" USING Extractors.Csv();
@w = SELECT Window.Tumble(t, @size) AS start, COUNT(*) AS n FROM @e GROUP BY Window.Tumble(t, @size);
@r = SELECT start.ToString("HH:mm") AS start, n FROM @w;
OUTPUT @r TO "/out/{*}.csv" USING Outputters.Csv(quoting: false);`

// clicks adds a file with a row for each time, and waits until the stream has read it.
func (s *server) clicks(id string, batch int64, times ...string) (job api.JobDetail) {
	s.t.Helper()
	check(os.MkdirAll(filepath.Join(s.root, "in"), 0o777))
	check(os.Rename(writeFile(s.root, "arriving", "2024-03-01 "+strings.Join(times, "\n2024-03-01 ")+"\n"), fmt.Sprintf("%s/in/%d.csv", s.root, batch)))
	s.until("the batch shows", func() bool {
		job = s.job(id)
		return job.Stream.LastBatch != nil && job.Stream.LastBatch.Number == batch
	})
	return job
}

func (s *site) submitStream() string {
	return s.run(0, "", "submit", writeFile(s.home, "clicks.usql", countsOfClicks), "--checkpoint", "clicks", "--watermark", "t=1m", "--interval", "100ms")
}

func TestAStreamFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	id := s.submitStream()
	s.clicks(id, 1, "10:01", "10:25")
	const late = ".usql/streams/clicks/late/clicks-0000000002.csv"
	if got := s.clicks(id, 2, "10:02", "10:26").Stream.LastBatch; got.LateFiles != late {
		t.Errorf("got %+v", got)
	}
	shown := strings.Join(strings.Fields(s.run(0, "", "job", "show", id)), " ")
	_, metrics := s.request("GET", "/metrics", "")
	for _, phrase := range []string{
		"Checkpoint: clicks Watermark: 2024-03-01 10:25:00 Lag: ", "Late rows: 1 Last batch: 2, at ", "read 2 rows in 1 file, wrote 0 rows",
		`usql_stream_running{checkpoint="clicks"} 1`, `usql_stream_late_rows_total{checkpoint="clicks"} 1`, `usql_stream_batches_total{checkpoint="clicks"} 2`,
		fmt.Sprintf(`usql_stream_watermark_timestamp_seconds{checkpoint="clicks"} %d`, time.Date(2024, 3, 1, 10, 25, 0, 0, time.UTC).Unix()),
		`usql_stream_lag_seconds{checkpoint="clicks"} `, `usql_stream_last_batch_timestamp_seconds{checkpoint="clicks"} `,
	} {
		if !strings.Contains(shown+metrics, phrase) {
			t.Errorf("no %q in:\n%s", phrase, shown)
		}
	}
	s.run(0, id, "job", "list", "--kind", "stream")
	s.run(2, "has the checkpoint clicks", "submit", "clicks.usql", "--checkpoint", "clicks", "--watermark", "t=1m")
	s.run(2, "name its checkpoint", "submit", "clicks.usql", "--watermark", "t=1m")
	s.run(0, "Cancelled", "job", "stop", id)
	s.run(0, "Batch 2: read 2 rows in 1 file, wrote 0 rows, left out 1 late row (kept in "+late+")", "job", "logs", id)
	if kept := string(must(os.ReadFile(filepath.Join(s.root, late)))); !strings.Contains(kept, "2024-03-01T10:02") {
		t.Errorf("the late rows are %q", kept)
	}
	s.run(1, "has changed", "submit", writeFile(s.home, "other.usql", strings.Replace(countsOfClicks, "(10)", "(5)", 1)), "--checkpoint", "clicks", "--watermark", "t=1m")
	if job := s.clicks(s.run(0, "", "job", "start", id), 3, "10:45"); job.Stream.LastBatch.WrittenRows != 1 {
		t.Errorf("got %+v", job.Stream.LastBatch)
	}
}

func TestAStreamOutlivesItsServers(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]int{"SQLite": 1, "PostgreSQL": 3} {
		t.Run(name, func(t *testing.T) {
			site, args := newSite(t), []string{}
			if name == "PostgreSQL" {
				args = []string{"--database", databasetest.Postgres(t).URL, "--failover", "4s"}
			}
			servers, families := make([]*server, count), make([]string, count)
			for i := range servers {
				servers[i], families[i] = site.marked(args...)
			}
			id := servers[0].submitStream()
			runners := func() (found []int) {
				for i, s := range servers {
					for range descendants(families[i], s.process.Process.Pid) {
						found = append(found, i)
					}
				}
				return found
			}
			for round := range int64(3) {
				servers[0].clicks(id, round+1, fmt.Sprintf("10:%d5", round), fmt.Sprintf("10:%d6", round))
				var running []int
				site.until("one process runs the stream", func() bool { running = runners(); return len(running) == 1 })
				if i := running[0]; round < 2 {
					servers[i].stop(syscall.SIGKILL)
					site.until("no orphan remains", func() bool { return len(descendants(families[i], 0)) == 0 })
					servers[i], families[i] = site.marked(args...)
				}
			}
			if got := (lake{root: site.root}).lines("out"); !slices.Equal(got, []string{"10:00,2\r\n", "10:10,2\r\n"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

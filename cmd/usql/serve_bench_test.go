//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/database/databasetest"
)

// onBoth measures a server on SQLite and on PostgreSQL, given a function that runs a job and waits for it.
func onBoth(b *testing.B, measure func(b *testing.B, run func(out int))) {
	b.Run("SQLite", func(b *testing.B) { measure(b, benchServer(b, "")) })
	b.Run("PostgreSQL", func(b *testing.B) { measure(b, benchServer(b, databasetest.Postgres(b).URL)) })
}

// benchServer's jobs group 1,000 rows of a file.
func benchServer(b *testing.B, database string) (run func(out int)) {
	site := newSite(b)
	writeFile(site.root, "in.csv", strings.Repeat("a,1\nb,2\n", 500))
	s := site.startServer("--database", database)
	const script = `DECLARE EXTERNAL @out = "";
		@in = EXTRACT k string, n int FROM "/in.csv" USING Extractors.Csv();
		@sums = SELECT k, SUM(n) AS total FROM @in GROUP BY k;
		OUTPUT @sums TO "/out/" + @out + ".csv" USING Outputters.Csv();`
	return func(out int) {
		job := s.await(s.submit(api.Submission{Script: script, Parameters: map[string]string{"out": fmt.Sprint(out)}}))
		if job.State != api.Succeeded || job.Written.Rows != 2 {
			b.Errorf("got %+v", job)
		}
	}
}

// BenchmarkSubmitToDone times a small job from its request until its client knows that it is done.
func BenchmarkSubmitToDone(b *testing.B) {
	onBoth(b, func(b *testing.B, run func(int)) {
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			run(len(times))
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms-median")
		b.ReportMetric(times[len(times)-1].Seconds()*1000, "ms-worst")
	})
}

// BenchmarkThousandJobs has 50 clients run 20 small jobs each.
func BenchmarkThousandJobs(b *testing.B) {
	onBoth(b, func(b *testing.B, run func(int)) {
		for b.Loop() {
			var clients sync.WaitGroup
			for c := range 50 {
				clients.Go(func() {
					for n := range 20 {
						run(20*c + n)
					}
				})
			}
			clients.Wait()
		}
	})
}

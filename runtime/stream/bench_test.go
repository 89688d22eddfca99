package stream_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/runtime/stream"
)

const readings = `@e = EXTRACT t DateTime, sensor string, n int, price decimal FROM "/in/{*}.csv" USING Extractors.Csv();` + "\n"

// writeReadings writes two million rows, ten to a second.
func (l *lake) writeReadings(files, sensors int) {
	const rows = 2_000_000
	dice, now := rand.New(rand.NewPCG(1, 1)), time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	for file := range files {
		var text []byte
		for range rows / files {
			now = now.Add(time.Second / 10)
			text = fmt.Appendf(now.AppendFormat(text, time.DateTime), ",s%d,%d,%d.%02d\n", dice.IntN(sensors), dice.IntN(1000), dice.IntN(100), dice.IntN(100))
		}
		l.write(fmt.Sprintf("in/%04d.csv", file), string(text))
	}
}

// BenchmarkBacklog runs a new stream and an ordinary job in turn, and compares their best times.
func BenchmarkBacklog(b *testing.B) {
	const tumbling = `@r = SELECT Window.Tumble(t, TimeSpan.FromMinutes(10)) AS start, sensor, COUNT(*) AS c, SUM(price) AS total, MAX(n) AS most
		FROM @e GROUP BY Window.Tumble(t, TimeSpan.FromMinutes(10)), sensor;`
	for _, c := range []struct {
		name, query    string
		files, sensors int
	}{
		{"tumble", tumbling, 20, 100},
		{"tumble-2000-files", tumbling, 2000, 100},
		{"tumble-30000-files", tumbling, 30_000, 100},
		{"tumble-many-groups", tumbling, 20, 100_000},
		{"hop", `@r = SELECT start, sensor, AVG(n) AS mean
			FROM @e CROSS APPLY EXPLODE(Window.Hop(t, TimeSpan.FromMinutes(10), TimeSpan.FromMinutes(5))) AS w(start) GROUP BY start, sensor;`, 20, 100},
		{"filter", `@r = SELECT t, sensor FROM @e WHERE n < 100;`, 20, 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			l := newLake(b, readings+c.query+`OUTPUT @r TO "/out/{*}.csv" USING Outputters.Csv();`)
			l.compiler.Stress.CheckPlans, l.options.Settle = false, 0
			l.writeReadings(c.files, c.sensors)
			timed := func(run func()) time.Duration {
				check(errors.Join(os.RemoveAll(l.path("out")), os.RemoveAll(l.path(folder))))
				start := time.Now()
				run()
				return time.Since(start)
			}
			whole, streamed := time.Hour, time.Hour
			for b.Loop() {
				whole, streamed = min(whole, timed(func() { l.batch(l.script) })), min(streamed, timed(func() { l.once() }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(whole.Seconds()*1000, "batch-ms")
			b.ReportMetric(streamed.Seconds()*1000, "stream-ms")
			b.ReportMetric(100*whole.Seconds()/streamed.Seconds(), "%-of-batch-speed")
		})
	}
}

// BenchmarkLatency adds each file just after a batch, which is the worst moment,
// and reports the longest wait for its window beyond one interval.
func BenchmarkLatency(b *testing.B) {
	for extension, pack := range map[string]func(string) string{"csv": strings.Clone, "csv.gz": gzipped} {
		b.Run(extension, func(b *testing.B) {
			l := newLake(b, sums)
			l.options.Once, l.options.Interval, l.options.Settle = false, 200*time.Millisecond, 0
			ctx, cancel := context.WithCancel(b.Context())
			batches, ended := make(chan stream.Batch), make(chan error, 1)
			go func() { ended <- l.run(ctx, func(batch stream.Batch) { batches <- batch }) }()
			now, worst := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), time.Duration(0)
			for b.Loop() {
				now = now.Add(time.Hour)
				start := time.Now()
				l.raw(fmt.Sprint("in/", now.Unix(), ".", extension), pack(now.Format(time.DateTime)+",1\n"+now.Add(30*time.Minute).Format(time.DateTime)+",1\n"))
				select {
				case err := <-ended:
					b.Fatal(err)
				case batch := <-batches:
					if worst = max(worst, time.Since(start)); batch.Written == 0 {
						b.Fatalf("no window was written by %+v", batch)
					}
				}
			}
			cancel()
			<-ended
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((worst-l.options.Interval).Seconds()*1000, "ms-past-interval")
		})
	}
}

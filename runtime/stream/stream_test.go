package stream_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/ml"
	"github.com/usql/usql/runtime/stream"
)

func TestWindowsCloseOnce(t *testing.T) {
	l := newLake(t, sums)
	l.options.Late = "/late/{*}.csv"
	if batch := l.once(); batch.Number != 0 {
		t.Fatalf("with no files, it committed %+v", batch)
	}
	l.write("in/a", "~10:14:59,1\n~10:01,2\n")
	l.once()
	if _, err := os.Stat(l.path("out")); err == nil {
		t.Fatal("a batch with no rows to write left a file")
	}
	l.write("in/b", "~10:09,4\n~10:15,-1\n") // a row that is filtered out still tells the time
	l.once()
	l.want("out", "10:00,6")
	l.write("in/c", "~10:09:59,8\n~10:10,16\n,32\n~10:31,64\n")
	got := l.once()
	l.want("out", "10:00,6", "10:10,17")
	l.want("late", `"t","n","window"`, ",32,", "2024-03-01T10:09:59.0000000,8,2024-03-01T10:00:00.0000000")
	l.wantWarning("the t of 1 row is null")
	watermark := time.Date(2024, 3, 1, 10, 26, 0, 0, time.UTC)
	want := stream.Batch{
		Number: 3, Files: 1, Rows: 4, Bytes: 66, Written: 1, LateRows: 2, TotalLateRows: 2, LateFiles: "late/s-0000000003.csv", OpenWindows: 1,
		Watermark: watermark, Lag: got.Committed.Sub(watermark), Committed: got.Committed, Elapsed: got.Elapsed,
	}
	if last := must(stream.Last(t.Context(), l.root, "s")); got != want || last != want {
		t.Errorf("got %+v and %+v, want %+v", got, last, want)
	}
	if batch := l.once(); batch.Number != 0 {
		t.Errorf("with nothing new, it committed %+v", batch)
	}
}

func TestBacklogInAnyOrderHasNoLateRows(t *testing.T) {
	l := newLake(t, sums)
	l.write("in/a", "~12:00,1\n~10:00,2\n")
	l.write("in/b", "~09:00,4\n~10:05,8\n")
	l.once()
	l.want("out", "09:00,4", "10:00,10")
}

func TestFarFutureDoesNotCloseWindows(t *testing.T) {
	l := newLake(t, sums)
	l.write("in/a", "~10:00,1\n9999-12-31 23:59:59,2\n0001-01-01,8\n")
	l.once()
	l.wantWarning("the t of 1 row is more than 24h0m0s ahead")
	l.write("in/b", "~10:01,4\n~11:00,0\n")
	l.once()
	l.want("out", "00:00,8", "10:00,5")
}

func TestWatermarkWithoutWindows(t *testing.T) {
	l := newLake(t, copies)
	l.options.Watermark.Column = "T"
	l.wantError("no file set gives a DateTime column")
	l.options.Watermark.Column = "t"
	l.write("in/a", "~10:00,1\n")
	l.once()
	l.write("in/b", "~09:00,2\n")
	if batch := l.once(); batch.Watermark.Hour() != 10 {
		t.Errorf("the watermark is %s", batch.Watermark)
	}
	l.want("out", "09:00,2", "10:00,1")
}

func TestInsertsIntoTables(t *testing.T) {
	l := newLake(t, `CREATE TABLE IF NOT EXISTS Totals(start DateTime?, total long?, INDEX i CLUSTERED(start) DISTRIBUTED BY HASH(start));
		CREATE TABLE IF NOT EXISTS Parts(n int, odd bool, INDEX i CLUSTERED(n) PARTITIONED BY (odd) DISTRIBUTED BY HASH(n));
		ALTER TABLE Parts ADD IF NOT EXISTS PARTITION (true), PARTITION (false);
		`+sums+`INSERT INTO Totals SELECT * FROM @w;
		INSERT INTO Parts(n, odd) ON INTEGRITY VIOLATION IGNORE SELECT n, n % 2 == 1 AS odd FROM @e;`)
	for i := range 3 {
		l.write(fmt.Sprint("in/", i), fmt.Sprintf("~1%d:00,%d\n", i, i+1))
		l.once()
	}
	l.batch(`OUTPUT Totals` + strings.ReplaceAll(toOut, "/out/", "/totals/") + `OUTPUT Parts` + strings.ReplaceAll(toOut, "/out/", "/parts/"))
	l.want("totals", "10:00,1", "11:00,2")
	l.want("parts", "1,True", "2,False", "3,True")
}

func TestPredicts(t *testing.T) {
	l := newLake(t, events+`@p = PROCESS @e PRODUCE t, prediction string READONLY t USING ML.Predict("/m.model");
		@w = SELECT prediction, COUNT(*) AS n FROM @p GROUP BY prediction, Window.Tumble(t, TimeSpan.FromHours(1));
		OUTPUT @w`+toOut)
	l.compiler.Outputters, l.compiler.Processors = append(l.compiler.Outputters, ml.Outputters()...), ml.Processors()
	l.write("known.csv", strings.Repeat("1,small\n100,large\n", 100))
	l.batch(`@k = EXTRACT n int, size string FROM "/known.csv" USING Extractors.Csv(); OUTPUT @k TO "/m.model" USING ML.Train(label: "size");`)
	for i, rows := range []string{"~10:00,1\n~10:01,100\n", "~10:30,100\n~12:00,1\n"} {
		l.write(fmt.Sprint("in/", i), rows)
		l.once()
	}
	l.want("out", "large,2", "small,1")
}

// TestRefusals runs each script of a file, which has on some line what the error there must say.
func TestRefusals(t *testing.T) {
	expectation := regexp.MustCompile(`// error: (.*)`)
	head, scripts, _ := strings.Cut(string(must(os.ReadFile("testdata/refused.usql"))), "---\n")
	for script := range strings.SplitSeq(scripts, "---\n") {
		l := newLake(t, head+script)
		l.options.Watermark.Column = "t"
		match := expectation.FindStringSubmatchIndex(l.script)
		place, want := fmt.Sprintf("job.usql:%d:", 1+strings.Count(l.script[:match[0]], "\n")), l.script[match[2]:match[3]]
		err := stream.Check(t.Context(), l.root, engine.Script{Name: "job.usql", Text: []byte(l.script)}, l.compiler, l.options)
		if blame, ok := errors.AsType[*diag.Diagnostic](err); !ok || !strings.HasPrefix(err.Error(), place) || !strings.Contains(blame.Message, want) {
			t.Errorf("got %v\nwant %s %s", err, place, want)
		}
	}
	l := newLake(t, sums)
	l.options.Watermark = stream.Watermark{}
	l.wantError("--watermark t=10m")
}

func TestRemoteOutputIsRefused(t *testing.T) {
	l := newLake(t, events+`OUTPUT @e TO "events" USING Outputters.Remote();`)
	remote := l.compiler.Outputters[0]
	remote.Name, remote.Remote = "Outputters.Remote", true
	l.compiler.Outputters = append(l.compiler.Outputters, remote)
	l.wantError("commits apart from the checkpoint")
}

func TestProceduresCannotRemoveRows(t *testing.T) {
	l := newLake(t, "Wipe();\n"+events+"INSERT INTO T SELECT n FROM @e;")
	l.batch(`CREATE TABLE T(n int, INDEX i CLUSTERED(n) DISTRIBUTED BY HASH(n)); INSERT INTO T VALUES (1);
		CREATE PROCEDURE Wipe() AS BEGIN TRUNCATE TABLE T; END;`)
	l.wantError("may only add rows")
}

// TestBatchesMatchOneRun deals rows that are a little out of order into files
// and batches at random, and compares all that is written with an ordinary run.
func TestBatchesMatchOneRun(t *testing.T) {
	script := string(must(os.ReadFile("testdata/shapes.usql")))
	for seed, stress := range []engine.Stress{{}, {BatchRows: 2, ForceSpill: true}, {NoOptimizer: true}, {}} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l, dice := newLake(t, script), rand.New(rand.NewPCG(uint64(seed), 1))
			l.compiler.Stress, l.compiler.Threads, l.options.Late = stress, 1+seed, "/late/{*}.csv"
			l.write("names.csv", "a,Ann\nb,Bo\n")
			now, file := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), 0
			for range 12 {
				var rows strings.Builder
				for range dice.IntN(40) {
					now = now.Add(time.Duration(dice.IntN(30)) * time.Second)
					at := now.Add(-time.Duration(dice.IntN(300)) * time.Second)
					fmt.Fprintf(&rows, "%s,%c,%d,%d.%s\n", at.Format(time.DateTime), 'a'+dice.IntN(3), dice.IntN(9), dice.IntN(3), "500"[:1+dice.IntN(3)])
				}
				file += dice.IntN(2)
				if l.append(fmt.Sprintf("in/%02d.csv", file), rows.String()); dice.IntN(4) > 0 {
					l.compiler.Stress.NoOptimizer = stress.NoOptimizer != (seed == 3 && file%2 == 0) // a checkpoint suits any plan
					l.once()
				}
			}
			l.write("in/99.csv", "2024-03-09,end,0,0\n")
			l.once()
			l.batch(strings.ReplaceAll(script, `"/out/`, `"/whole/`))
			for _, name := range []string{"tumbled", "hopped", "distinct", "rows"} {
				want := l.rows("whole/" + name)
				if len(want) < 5 {
					t.Fatalf("the run wrote only %q to %s", want, name)
				}
				l.want("out/"+name, want...)
			}
			l.want("late")
		})
	}
}

func TestManyOpenGroups(t *testing.T) {
	const groups = 100_000 // enough for the threads to share partitions
	script := events + `@w = SELECT n, COUNT(*) AS c FROM @e GROUP BY n, Window.Tumble(t, TimeSpan.FromHours(1));
		@twice = SELECT n FROM @w WHERE c == 2; OUTPUT @twice` + toOut
	var rows strings.Builder
	for n := range groups {
		fmt.Fprintf(&rows, "~10:00,%d\n", n)
	}
	l := newLake(t, script)
	for i, text := range []string{rows.String(), rows.String(), "~12:00,0\n"} {
		l.write(fmt.Sprint("in/", i), text)
		l.compiler.MemoryLimit = int64(i%2) << 21
		l.once()
	}
	if got := len(l.rows("out")); got != groups {
		t.Errorf("%d groups have both their rows, want %d", got, groups)
	}
}

func TestRunsUntilCancelled(t *testing.T) {
	l := newLake(t, copies)
	l.options.Once, l.options.Interval = false, time.Millisecond
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	l.write("in/a", "~10:00,0\n")
	err := l.run(ctx, func(batch stream.Batch) {
		if l.append("in/a", fmt.Sprintf("~10:00,%d\n", batch.Number)); batch.Number == 3 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
	l.want("out", "10:00,0", "10:00,1", "10:00,2")
}

package spread_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	readavro "github.com/usql/usql/extractors/avro"
	readjson "github.com/usql/usql/extractors/json"
	readparquet "github.com/usql/usql/extractors/parquet"
	readtext "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/outputters/avro"
	writejson "github.com/usql/usql/outputters/json"
	writeparquet "github.com/usql/usql/outputters/parquet"
	writetext "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/outputters/xml"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func formats([]byte) (engine.Options, error) {
	return engine.Options{
		Extractors: slices.Concat(readtext.Factories(), readjson.Factories(), readparquet.Factories(), readavro.Factories()),
		Outputters: slices.Concat(writetext.Factories(), writejson.Factories(), writeparquet.Factories(), avro.Factories(), xml.Factories()),
	}, nil
}

func task(ctx context.Context, in io.Reader, out io.Writer) error {
	return engine.RunTask(ctx, engine.TaskHost{Options: formats}, in, out)
}

// lake is a data root, and a cluster that notes its waves.
type lake struct {
	*testing.T
	folder  string
	cluster clustertest.Cluster
	waves   []cluster.Wave
	sizes   [][]int
}

func newLake(t *testing.T, files map[string]string) *lake {
	t.Parallel()
	l := &lake{T: t, folder: t.TempDir()}
	l.cluster = clustertest.Cluster{Capacity: cluster.Capacity{Slots: 2, TaskBytes: 256 << 10, BroadcastBytes: 64 << 10}, Task: task}
	l.cluster.Watch = func(wave cluster.Wave, sizes []int) { l.waves, l.sizes = append(l.waves, wave), append(l.sizes, sizes) }
	for name, text := range files {
		check(os.WriteFile(filepath.Join(l.folder, name), []byte(text), 0o666))
	}
	return l
}

// run returns what a script wrote to /out*, and removes that.
func (l *lake) run(ctx context.Context, script string, change func(*engine.Options)) (string, *engine.Result, error) {
	root, options := must(storage.Open(ctx, l.folder)), must(formats(nil))
	defer root.Close()
	options.Profile = true
	change(&options)
	result, err := must(engine.Compile(ctx, root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(ctx)
	var out []byte
	for _, name := range must(filepath.Glob(filepath.Join(l.folder, "out*"))) {
		out = append(out, must(os.ReadFile(name))...)
		check(os.Remove(name))
	}
	return string(out), result, err
}

func local(*engine.Options) {}

func (l *lake) spread(o *engine.Options) { l.waves, l.sizes, o.Cluster = nil, nil, &l.cluster }

// same checks that the cluster writes or says what one machine does, and returns that.
func (l *lake) same(script string) string {
	l.Helper()
	want, wanted, wantErr := l.run(l.Context(), script, local)
	got, result, err := l.run(l.Context(), script, l.spread)
	if err != nil || wantErr != nil {
		if fmt.Sprint(err) != fmt.Sprint(wantErr) {
			l.Fatalf("the cluster says %v\none machine says %v", err, wantErr)
		}
		return err.Error()
	}
	if got != want || got == "" {
		l.Fatalf("the cluster wrote %d bytes, and one machine %d others\n%.300s\n%.300s", len(got), len(want), got, want)
	}
	if result.Read.Rows != wanted.Read.Rows || result.Read.Files != wanted.Read.Files || result.Written != wanted.Written {
		l.Errorf("the cluster read %v and wrote %v, and one machine %v and %v", result.Read, result.Written, wanted.Read, wanted.Written)
	}
	return got
}

// writingTasks counts those of the last wave but one, whose parts the last has made a file of.
func (l *lake) writingTasks() int { return len(l.waves[len(l.waves)-2].Tasks) }

func lines(n int, line func(i int, random *rand.Rand) string) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(3, 4))
	for i := range n {
		text.WriteString(line(i, random) + "\n")
	}
	return text.String()
}

const (
	readRows = `@r = EXTRACT id int, k int, s string FROM "/in.csv" USING Extractors.Csv();`
	writeOut = `OUTPUT @o TO "/out" USING Outputters.Csv(outputHeader: true);`
)

func rows(n int, key func(i int, random *rand.Rand) int) string {
	return lines(n, func(i int, random *rand.Rand) string {
		return fmt.Sprintf("%d,%d,text %d", i, key(i, random), random.IntN(1000))
	})
}

func anyKey(_ int, random *rand.Rand) int { return random.IntN(30_000) }

func TestFilesAreCutWhereRowsEnd(t *testing.T) {
	quoted := func(i int, random *rand.Rand) string {
		return fmt.Sprintf("\"%s\",%d", strings.Repeat("a,1\r\n\"\"b\"\",", random.IntN(9)), i)
	}
	// A field longer than several parts, which reads as rows, defeats every guess within it.
	deceptive := "s,id\n" + lines(20_000, quoted) + `"` + strings.Repeat("x,1\n", 300_000) + "\",7\n" + lines(20_000, quoted)
	record := func(i int, _ *rand.Rand) string {
		return fmt.Sprintf(`{"id":%d,"s":"{\"id\":1}","n":[{"id":2},{"id":3}]}`, i)
	}
	for name, c := range map[string]struct{ text, using string }{
		"quoted":     {"\uFEFFs,id\n" + lines(40_000, quoted), "Extractors.Csv(header: true)"},
		"deceptive":  {deceptive, "Extractors.Csv(header: true)"},
		"skipped":    {lines(90_000, func(i int, _ *rand.Rand) string { return fmt.Sprint(i, ",some text") }), "Extractors.Csv(skipFirstNRows: 60000)"},
		"json lines": {lines(30_000, record), "Extractors.Json()"},
		"json array": {"[" + strings.ReplaceAll(lines(30_000, record), "}\n", "},\n") + `{"id":0}]`, "Extractors.Json()"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, map[string]string{"in": c.text})
			read := `@r = EXTRACT id int, s string FROM "/in" USING ` + c.using + ";"
			if l.same(read + "@o = SELECT * FROM @r;" + writeOut); l.writingTasks() < 4 {
				t.Errorf("the file was read by %d tasks", l.writingTasks())
			}
			last := fmt.Sprint(map[bool]int{true: 89_000, false: 19_000}[name == "skipped"])
			if said := l.same(read + "@o = SELECT 1 / (id - " + last + ") AS x FROM @r;" + writeOut); !strings.Contains(said, "row: in:") {
				t.Errorf("the error has no line: %.300s", said)
			}
		})
	}
}

func TestTheEarliestFaultIsReported(t *testing.T) {
	text := rows(30_000, anyKey) + "bad\n" + rows(30_000, anyKey) + "\"open\n" + rows(30_000, anyKey)
	l := newLake(t, map[string]string{"in.csv": text})
	if said := l.same(readRows + `OUTPUT @r TO "/out" ORDER BY s USING Outputters.Csv();`); !strings.HasPrefix(said, "in.csv:30001:") {
		t.Error(said)
	}
}

func TestQueries(t *testing.T) {
	queries := map[string]string{
		"many groups": "SELECT id / 2 AS h, k, COUNT(*) AS n, ANY_VALUE(s) AS s FROM @r GROUP BY id / 2, k",
		"few groups":  `SELECT s, string.Join("", ARRAY_AGG(id)) AS ids, COUNT(DISTINCT k) AS n FROM @r GROUP BY s`,
		"window":      "SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY s) AS n FROM @r",
		"top":         "SELECT * FROM @r ORDER BY s DESC OFFSET 10 ROWS FETCH 3000 ROWS ONLY",
		"sample":      "SELECT * FROM @r SAMPLE UNIFORM (0.01)",
		"one window":  "SELECT id, LAG(k) OVER (ORDER BY k) AS before, ROW_NUMBER() OVER () AS n FROM @r",
		"scales":      "SELECT d, SUM(d) AS total FROM (SELECT (id % 2 == 0 ? k * 1.0m : k * 1.000m) AS d FROM @r) AS t GROUP BY d",
		"except":      "SELECT k FROM @r EXCEPT ALL SELECT id AS k FROM @r",
	}
	for _, kind := range []string{"INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"} {
		queries[kind] = "SELECT a.id, b.s FROM @r AS a " + kind + " (SELECT k + 9000 AS k, s FROM @r WHERE id % 9 == 0) AS b ON a.k == b.k"
		queries["small "+kind] = "SELECT a.id, b.s FROM @r AS a " + kind + " (SELECT k * 2 AS k, s FROM @r WHERE id % 900 == 0) AS b ON a.k == b.k"
	}
	input := rows(90_000, anyKey)
	for name, query := range queries {
		t.Run(name, func(t *testing.T) {
			newLake(t, map[string]string{"in.csv": input}).same(readRows + "@o = " + query + ";" + writeOut)
		})
	}
}

func TestErrorsKeepTheirLinesThroughPartitionedJoins(t *testing.T) {
	const fault, joined = "1 / (a.id - 21001 + b.id * 0)", " FROM @r AS a LEFT JOIN @n AS b ON a.k % 4000 == b.id"
	input := rows(40_000, anyKey)
	for name, query := range map[string]string{
		"after":     "SELECT " + fault + " AS x" + joined + " WHERE a.id % 2 == 1",
		"grouped":   "SELECT a.s, SUM(" + fault + ") AS x" + joined + " GROUP BY a.s",
		"two joins": "SELECT " + fault + " + c.id AS x" + joined + " FULL JOIN @n AS c ON b.k == c.id",
		"condition": "SELECT a.id FROM @r AS a JOIN @n AS b ON a.k % 4000 == b.id WHERE " + fault + " < 5",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, map[string]string{"in.csv": input, "names.csv": rows(4000, anyKey)})
			said := l.same(readRows + `@n = EXTRACT id int, k int, s string FROM "/names.csv" USING Extractors.Csv(); @o = ` + query + ";" + writeOut)
			if !strings.Contains(said, "row: in.csv:21002") {
				t.Errorf("the error has no line: %.300s", said)
			}
		})
	}
}

func TestRowsAreNumberedByManyTasks(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	if l.same(readRows + "@o = SELECT s, ROW_NUMBER() OVER () AS n FROM @r WHERE k % 3 == 0;" + writeOut); l.writingTasks() < 4 {
		t.Errorf("%d tasks numbered the rows", l.writingTasks())
	}
}

func TestTasksThatSpillRepeatThemselves(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(90_000, anyKey)})
	l.cluster.Capacity.TaskMemory = 600 << 10
	l.same(readRows + `@j = SELECT a.id, b.s FROM @r AS a FULL JOIN @r AS b ON a.k == b.id;
		@o = SELECT s, id, ROW_NUMBER() OVER (PARTITION BY s) AS n FROM @j;` + writeOut)
}

func TestGroupsThatDoNotShrinkPassAsRows(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(200_000, anyKey)})
	l.cluster.Capacity.TaskBytes = 4 << 20
	l.same(readRows + "@o = SELECT id % 150000 AS h, ANY_VALUE(s) AS s, SUM(k) AS k FROM @r GROUP BY id % 150000;" + writeOut)
}

// largestShare returns the share of the largest partition, in the last exchange that had so many bytes.
func (l *lake) largestShare(least int) float64 {
	for _, sizes := range slices.Backward(l.sizes) {
		total := 0
		for _, size := range sizes {
			total += size
		}
		if total >= least {
			return float64(slices.Max(sizes)) / float64(total)
		}
	}
	return 1
}

func TestSortsAreEven(t *testing.T) {
	const write = `OUTPUT @r TO "/out" ORDER BY k USING Outputters.Csv(outputHeader: true);`
	t.Run("equal keys", func(t *testing.T) {
		l := newLake(t, map[string]string{"in.csv": rows(90_000, func(int, *rand.Rand) int { return 1 })})
		if l.same(readRows + write); l.largestShare(100_000) > 0.35 {
			t.Errorf("the partitions have %v bytes", l.sizes)
		}
	})
	t.Run("misleading first rows", func(t *testing.T) {
		l := newLake(t, map[string]string{"in.csv.gz": packed(rows(200_000, func(i int, _ *rand.Rand) int { return i })), "none.csv": ""})
		read := `@r = EXTRACT id int, k int, s string FROM "/in.csv.gz", "/none.csv" USING Extractors.Csv();`
		if l.same(read + write); l.largestShare(100_000) > 0.35 {
			t.Errorf("the partitions have %v bytes", l.sizes)
		}
	})
}

func packed(text string) string {
	var buffer bytes.Buffer
	to, _ := storage.Compress("a.gz", &buffer)
	must(io.WriteString(to, text))
	check(to.Close())
	return buffer.String()
}

func TestAHotKeyIsDealtOut(t *testing.T) {
	l := newLake(t, map[string]string{
		"in.csv":    rows(150_000, func(i int, random *rand.Rand) int { return random.IntN(5000) * (i % 5 / 4) }),
		"names.csv": rows(4000, func(i int, _ *rand.Rand) int { return i }),
	})
	l.same(readRows + `@n = EXTRACT id int, k int, s string FROM "/names.csv" USING Extractors.Csv();
		@o = SELECT n.s, SUM(r.id) AS total, MAX(r.s) AS most FROM @r AS r LEFT JOIN @n AS n ON r.k == n.k GROUP BY n.s;` + writeOut)
	if l.largestShare(1_000_000) > 0.2 {
		t.Errorf("the partitions have %v bytes", l.sizes)
	}
}

func TestTablesAndParquetAreReadAndWrittenInParts(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(90_000, anyKey)})
	_, result, err := l.run(t.Context(), readRows+`
		CREATE TABLE T (id int, k int, s string, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k));
		INSERT INTO T SELECT * FROM @r;
		OUTPUT @r TO "/a.parquet" USING Outputters.Parquet(rowGroupRows: 10000);`, l.spread)
	if err != nil || result.Tables[0].Files < 4 || result.Tables[0].Rows != 90_000 {
		t.Fatal(result, err)
	}
	sorted := l.same(readRows + `@o = SELECT * FROM @r WHERE k < 9000; OUTPUT @o TO "/out" ORDER BY k, id USING Outputters.Csv();`)
	if stored := l.same(`@o = SELECT * FROM T WHERE k < 9000; OUTPUT @o TO "/out" ORDER BY k, id USING Outputters.Csv();`); stored != sorted {
		t.Error("the table does not have the rows that were inserted")
	}
	if l.same(`@o = EXTRACT id int, s string FROM "/a.parquet" USING Extractors.Parquet(); OUTPUT @o TO "/out" USING Outputters.Json();`); l.writingTasks() < 2 {
		t.Error("one task read all row groups")
	}
}

// The cluster mixes the blocks of two attempts, so only values that repeat keep each row once.
func TestRandomValuesRepeatInEachAttempt(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(40_000, anyKey)})
	got, _, err := l.run(t.Context(), readRows+`
		DECLARE @run = Guid.NewGuid();
		@g = SELECT id, Guid.NewGuid() AS g, new Random().Next() AS n, @run AS run FROM @r;
		@j = SELECT a.id, a.g, b.run FROM @g AS a JOIN @g AS b ON a.g == b.g AND a.n == b.n;
		@o = SELECT COUNT(*) AS n, COUNT(DISTINCT id) AS ids, COUNT(DISTINCT g) AS guids, COUNT(DISTINCT run) AS runs FROM @j;
		OUTPUT @o TO "/out" USING Outputters.Csv();`, l.spread)
	if err != nil || strings.TrimSpace(got) != "40000,40000,40000,1" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAttemptsThatDifferWriteNothing(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	var attempts atomic.Int32
	withChance := func(o *engine.Options) {
		attempt := attempts.Add(1)
		o.Functions = []operator.Function{{
			Name: "Test.Chance", Result: types.Int, Impure: true,
			Call: func(_ context.Context, out *vector.Vector, _ []*vector.Vector, rows []int32) error {
				for _, row := range rows {
					out.Set(row, attempt)
				}
				return nil
			},
		}}
	}
	l.cluster.Task = func(ctx context.Context, in io.Reader, out io.Writer) error {
		options := must(formats(nil))
		withChance(&options)
		return engine.RunTask(ctx, engine.TaskHost{Options: func([]byte) (engine.Options, error) { return options, nil }}, in, out)
	}
	got, _, err := l.run(t.Context(), readRows+"@o = SELECT DISTINCT k + Test.Chance() AS k FROM @r;"+writeOut, func(o *engine.Options) {
		withChance(o)
		l.spread(o)
	})
	if got != "" || err == nil || !strings.Contains(err.Error(), "gave different rows") {
		t.Errorf("got %.100q, %v", got, err)
	}
}

// The new file has the same size and the same ends of rows, so nothing but its version gives it away.
func TestAFileThatIsReplacedInMidJobWritesNothing(t *testing.T) {
	text := rows(60_000, anyKey)
	l := newLake(t, map[string]string{"in.csv": text, "new.csv": strings.ReplaceAll(text, "text", "TEXT")})
	check(os.Chtimes(filepath.Join(l.folder, "in.csv"), time.Time{}, time.Now().Add(-time.Hour)))
	l.cluster.Watch = func(wave cluster.Wave, _ []int) {
		if wave.ID == 0 {
			check(os.Rename(filepath.Join(l.folder, "new.csv"), filepath.Join(l.folder, "in.csv")))
		}
	}
	got, _, err := l.run(t.Context(), readRows+"@o = SELECT * FROM @r;"+writeOut, l.spread)
	if got != "" || err == nil || !strings.Contains(err.Error(), `in.csv" changed while`) {
		t.Errorf("got %.100q, %v", got, err)
	}
}

func TestProfileAndProgressHaveTheRowsOfALocalRun(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	script := readRows + `@g = SELECT k, COUNT(*) AS n FROM @r WHERE id > 9 GROUP BY k;
		@o = SELECT r.s, g.n FROM @r AS r JOIN @g AS g ON r.k == g.k; OUTPUT @o TO "/out" ORDER BY s USING Outputters.Csv();`
	figures := func(change func(*engine.Options)) (text string) {
		var last engine.Progress
		_, result, err := l.run(t.Context(), script, func(o *engine.Options) {
			change(o)
			o.Progress = func(p engine.Progress) { last = p }
		})
		check(err)
		for _, operator := range result.Profile {
			text += fmt.Sprintln(operator.Stage, operator.Description, operator.Rows)
		}
		for _, s := range last.Graph {
			text += fmt.Sprintln(s.ID, s.Ended, s.RowsIn, s.RowsOut, s.BytesRead, s.BytesWritten)
		}
		return text + fmt.Sprintln(last.Read, last.Written, last.InputBytes, result.Read, result.Written)
	}
	if got, want := figures(l.spread), figures(local); got != want {
		t.Errorf("the cluster has\n%s\none machine has\n%s", got, want)
	}
}

func TestCancellingLeavesNothing(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	ctx, cancel := context.WithCancel(t.Context())
	l.cluster.Watch = func(cluster.Wave, []int) {
		if len(must(filepath.Glob(l.folder+"/.usql/*/*"))) > 0 { // parts have been written
			cancel()
		}
	}
	_, _, err := l.run(ctx, readRows+"@o = SELECT * FROM @r;"+writeOut, l.spread)
	if left := must(os.ReadDir(l.folder)); !errors.Is(err, context.Canceled) || len(left) != 1 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

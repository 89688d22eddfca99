package spread_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestMain(m *testing.M) { os.Exit(storagetest.Main(m)) }

// variedRows have columns whose form in a file only their last values decide.
const variedRows = readRows + `@o = SELECT id, k, s, (id % 7 == 0 ? null : id < 20000 ? "" : s + s) AS sparse, k % 3 == 0 AS flag,
	(id == 59000 ? 1234567890123456789012.345m : k * 0.5m) AS d, new DateTime(2020, 1, 1).AddTicks(id == 59001 ? 1L : id * 10L) AS t,
	new SQL.ARRAY<string>(s.Split(' ').Take(k % 3)) AS words, (double?) null AS nothing FROM @r`

func TestOneFileIsWrittenByManyTasks(t *testing.T) {
	input := rows(60_000, anyKey)
	for name, c := range map[string]struct{ path, order, using string }{
		"parquet by rows":  {"out", "", "Parquet(rowGroupRows: 7000)"},
		"parquet by bytes": {"out", "ORDER BY k DESC", "Parquet(rowGroupSize: 1, exact: true)"},
		"avro":             {"out", "", "Avro()"},
		"sorted avro":      {"out", "ORDER BY s", `Avro(compression: "snappy")`},
		"json array":       {"out", "ORDER BY k", "Json(array: true)"},
		"packed array":     {"out.gz", "", "Json(array: true)"},
		"zstandard":        {"out.zst", "", "Json()"},
		"packed lines":     {"out.gz", "ORDER BY s", "Json()"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, map[string]string{"in.csv": input})
			write := fmt.Sprintf(`; OUTPUT @o TO "/%s" %s USING Outputters.%s;`, c.path, c.order, c.using)
			if said := l.same(variedRows + write); len(said) < 10_000 || l.writingTasks() < 3 {
				t.Errorf("%d tasks wrote %.200q", l.writingTasks(), said)
			}
			l.same(variedRows + " WHERE id > 59990" + write)
			l.same(variedRows + " WHERE id < 0" + write)
		})
	}
}

func TestValuesThatNoOneFileHolds(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	for _, using := range []string{"Parquet", "Avro"} {
		said := l.same(readRows + `@o = SELECT s, new DateTime(id == 0 ? 1000 : 2020, 1, 1).AddTicks(id == 59000 ? 1 : 0) AS t FROM @r;
			OUTPUT @o TO "/out" USING Outputters.` + using + "();")
		if !strings.Contains(said, "timestamp holds both") {
			t.Errorf("%s: %.200q", using, said)
		}
	}
}

// recordTasks returns what runs each attempt so far again, and counts those that fail.
func (l *lake) recordTasks() (again func() (failed int)) {
	var inputs []*bytes.Buffer
	l.cluster.Task = func(ctx context.Context, in io.Reader, out io.Writer) error {
		var input bytes.Buffer
		for frame := (cluster.Frame{}); frame.Tag != cluster.End; check(frame.Write(&input)) {
			frame = must(cluster.ReadFrame(in))
		}
		inputs = append(inputs, &input)
		return task(ctx, io.MultiReader(bytes.NewReader(input.Bytes()), in), out)
	}
	return func() (failed int) {
		wanted, done := io.Pipe()
		defer done.Close()
		for _, input := range inputs {
			if task(l.Context(), io.MultiReader(input, wanted), io.Discard) != nil {
				failed++
			}
		}
		return failed
	}
}

// Each task of the job runs once more after the commit.
func TestLateAttemptsChangeNothing(t *testing.T) {
	l := newLake(t, map[string]string{"in.csv": rows(60_000, anyKey)})
	late := l.recordTasks()
	root, options := must(storage.Open(t.Context(), l.folder)), must(formats(nil))
	defer root.Close()
	l.spread(&options)
	script := readRows + `OUTPUT @r TO "/a.csv" USING Outputters.Csv(); OUTPUT @r TO "/b.gz" USING Outputters.Csv();
		OUTPUT @r TO "/c.parquet" USING Outputters.Parquet(rowGroupRows: 9000);`
	must(must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(t.Context()))
	files := func() (text string) {
		for _, name := range must(filepath.Glob(l.folder + "/*")) {
			text += fmt.Sprintln(name, must(os.Stat(name)).ModTime(), string(must(os.ReadFile(name))))
		}
		return text
	}
	committed := files()
	if failed := late(); failed == 0 || files() != committed {
		t.Errorf("%d late attempts failed, and the files are now %v", failed, must(filepath.Glob(l.folder+"/*")))
	}
}

// weighed is a cluster that counts what passes through the driver: all that this process reads
// and writes between waves, the descriptions and reports of tasks, and broadcast blocks.
type weighed struct {
	clustertest.Cluster
	cluster.Session
	sizes map[int]int
	bytes int64
}

// traffic returns the bytes of this process's reads and writes so far: of files, of sockets, and within the kernel.
func traffic() int64 {
	fields := strings.Fields(string(must(os.ReadFile("/proc/self/io"))))
	return must(strconv.ParseInt(fields[1], 10, 64)) + must(strconv.ParseInt(fields[3], 10, 64))
}

func (w *weighed) Capacity() cluster.Capacity { return w.Cluster.Capacity }

func (w *weighed) Open(ctx context.Context, ticket []byte) (_ cluster.Session, err error) {
	w.sizes = map[int]int{}
	w.Watch = func(wave cluster.Wave, sizes []int) {
		for _, size := range sizes {
			w.sizes[wave.ID] += size
		}
	}
	w.Session, err = w.Cluster.Open(ctx, ticket)
	return w, err
}

func (w *weighed) Run(ctx context.Context, wave cluster.Wave, report func(cluster.Report)) error {
	w.bytes += traffic() + int64(len(wave.Spec))
	for _, own := range wave.Tasks {
		w.bytes += int64(len(own))
	}
	for _, from := range wave.Broadcasts {
		w.bytes, w.sizes[from] = w.bytes+int64(w.sizes[from]), 0
	}
	reported := map[int]bool{} // attempts at random would blur the count
	err := w.Session.Run(ctx, wave, func(r cluster.Report) {
		if report(r); !reported[r.Task] {
			w.bytes, reported[r.Task] = w.bytes+int64(len(r.Body)), true
		}
	})
	w.bytes -= traffic()
	return err
}

// It is not parallel, since it counts for the whole process.
func TestTheDriversBytesDoNotGrowWithTheRows(t *testing.T) {
	if _, err := os.Stat("/proc/self/io"); err != nil {
		t.Skip("this system does not count a process's bytes")
	}
	const script = `@r = EXTRACT id int, k int, s string FROM "/in.csv" USING Extractors.Csv(rejects: "/rejects.csv");
		@j = SELECT a.id, b.s FROM @r AS a JOIN @r AS b ON a.k == b.id;
		@p = SELECT id, s, k % 3 AS part FROM @r;
		OUTPUT @j TO "/joined.csv" USING Outputters.Csv();
		OUTPUT @r TO "/sorted.csv" ORDER BY k USING Outputters.Csv();
		OUTPUT @r TO "/a.csv.gz" USING Outputters.Csv();
		OUTPUT @r TO "/a.json" USING Outputters.Json(array: true);
		OUTPUT @r TO "/a.parquet" USING Outputters.Parquet(rowGroupRows: 1000);
		OUTPUT @r TO "/a.avro" USING Outputters.Avro();
		OUTPUT @p TO "/set/{part}.csv" USING Outputters.Csv();
		CREATE TABLE T (id int, k int, s string, INDEX i CLUSTERED (k) DISTRIBUTED BY HASH (k));
		INSERT INTO T SELECT * FROM @r;`
	weigh := func(t *testing.T, location string, n int) (driver, written int64) {
		ctx, options := t.Context(), must(formats(nil))
		root := must(storage.Open(ctx, location))
		defer root.Close()
		transaction := must(root.Begin(ctx))
		file := must(transaction.Create(ctx, "in.csv"))
		must(file.Write([]byte(lines(n, func(i int, random *rand.Rand) string {
			return fmt.Sprintf("%d,%s,%x%x%x", i, []string{"bad", strconv.Itoa(random.IntN(n))}[min(i%4, 1)], random.Uint64(), random.Uint64(), random.Uint64())
		}))))
		check(file.Close())
		check(transaction.Commit(ctx))
		// Tasks grow with the rows, as they do beyond 16 for each slot, so that their number stays.
		on := &weighed{Cluster: clustertest.Cluster{Capacity: cluster.Capacity{Slots: 2, TaskBytes: int64(n) * 20, BroadcastBytes: 64 << 10}, Task: task}}
		options.Cluster, on.bytes = on, -traffic()
		result := must(must(engine.Compile(ctx, root, engine.Script{Name: "a.usql", Text: []byte(script)}, options)).Run(ctx))
		return on.bytes + traffic(), result.Written.Bytes
	}
	for name, location := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "s3": storagetest.S3} {
		t.Run(name, func(t *testing.T) {
			small, wroteSmall := weigh(t, location(t), 20_000)
			large, wroteLarge := weigh(t, location(t), 80_000)
			t.Logf("the driver had %d bytes for outputs of %d, and %d for %d", small, wroteSmall, large, wroteLarge)
			// The smallest output, the rejects, grows by a megabyte. Samples of keys vary a little.
			if large-small > 200<<10 || wroteLarge < 3*wroteSmall {
				t.Error("the driver's bytes grow with the rows")
			}
		})
	}
}

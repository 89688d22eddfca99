package storage_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/storage/storagetest"
)

func runAt(t *testing.T, location, script string) error {
	root, err := storage.Open(t.Context(), location)
	if err != nil {
		return err
	}
	defer root.Close()
	withText := options
	withText.Extractors = slices.Concat(options.Extractors, textextractors.Factories())
	job, err := engine.Compile(t.Context(), root, engine.Script{Name: "job.usql", Text: []byte(script)}, withText)
	if err == nil {
		_, err = job.Run(t.Context())
	}
	return err
}

func mustRun(t *testing.T, location, script string) {
	t.Helper()
	if err := runAt(t, location, script); err != nil {
		t.Fatal(err)
	}
}

func textAt(t *testing.T, location, path string) string {
	root, err := storage.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	file, err := root.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Info().Size))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// loadScript writes a file of two parts, a small one and a row of a table, which all tell of its run.
func loadScript(run int) string {
	return fmt.Sprintf(`
		@in = EXTRACT text string FROM "/in.csv" USING Extractors.Csv();
		@big = SELECT %[1]d AS run, text FROM @in;
		@small = SELECT %[1]d AS run, COUNT(*) AS n FROM @in;
		OUTPUT @big TO "/big.csv" USING Outputters.Csv(quoting: false);
		OUTPUT @small TO "/small.csv" USING Outputters.Csv();
		INSERT INTO Runs VALUES (%[1]d);`, run)
}

const loadRows = 9000

var loadRow = strings.Repeat("x", 1000) + "\r\n"

func prepareLoad(t *testing.T, store storagetest.Store) {
	store.Put("in.csv", []byte(strings.Repeat(loadRow, loadRows)), nil)
	mustRun(t, store.URL(), "CREATE TABLE Runs (run int);"+loadScript(0))
}

// lastLoad checks that the files and the table tell of one run, and returns it.
func lastLoad(t *testing.T, store storagetest.Store) int {
	mustRun(t, store.URL(), `@last = SELECT MAX(run) AS run FROM Runs; OUTPUT @last TO "/last.csv" USING Outputters.Csv();`)
	run := strings.TrimSpace(textAt(t, store.URL(), "last.csv"))
	if small := textAt(t, store.URL(), "small.csv"); small != fmt.Sprintf("%s,%d\r\n", run, loadRows) ||
		textAt(t, store.URL(), "big.csv") != strings.Repeat(run+","+loadRow, loadRows) {
		t.Fatalf("the table is of run %s, but the files are not; the small one has %q", run, small)
	}
	staged := slices.ContainsFunc(store.Keys(), func(key string) bool { return strings.HasPrefix(key, ".usql/staged/") && !strings.HasSuffix(key, "/") })
	if uploads := store.OpenUploads(); len(uploads) > 0 || staged {
		t.Fatalf("left the uploads %q and the objects %q", uploads, store.Keys())
	}
	n, _ := strconv.Atoi(run)
	return n
}

func TestCloudJobEndsRightOrChangesNothing(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		prepareLoad(t, store)
		proxy, last := store.Proxy(), 0
		for run, retries := range []int{30, 30, 1, 1, 0, 0} {
			proxy.Storm(uint64(run), min(0.15, 0.03+0.1*float64(retries)))
			err := runAt(t, proxy.URL()+"&retries="+strconv.Itoa(retries), loadScript(run+1))
			proxy.Drain()
			now := lastLoad(t, store)
			if err == nil && now != run+1 || err != nil && (retries > 1 || now != last && !errors.Is(err, storage.ErrUnfinished)) {
				t.Errorf("run %d left the results of %d, with the error %v", run+1, now, err)
			}
			last = now
		}
	})
}

func TestCloudJobIsKilled(t *testing.T) {
	const rootVariable, scriptVariable = "USQL_TEST_VICTIM", "USQL_TEST_SCRIPT"
	if location := os.Getenv(rootVariable); location != "" {
		mustRun(t, location, os.Getenv(scriptVariable))
		return
	}
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		prepareLoad(t, store)
		proxy := store.Proxy()
		for want, fatal := range []func(*http.Request) bool{
			func(r *http.Request) bool { return r.URL.Query().Has("partNumber") || r.URL.Query().Has("blockid") },
			func(r *http.Request) bool {
				return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/big.csv")
			},
		} {
			victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestCloudJobIsKilled$")
			victim.Env = append(os.Environ(), rootVariable+"="+proxy.URL(), scriptVariable+"="+loadScript(1))
			doomed := make(chan struct{})
			doom, struck := sync.OnceFunc(func() { close(doomed) }), false
			proxy.Inject(func(r *http.Request) storagetest.Fault {
				if struck = struck || fatal(r); struck {
					doom()
					return storagetest.CutBefore
				}
				return storagetest.None
			})
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error)
			go func() { ended <- victim.Wait() }()
			select {
			case err := <-ended:
				t.Fatalf("it has ended by itself, with %v", err)
			case <-doomed:
				_ = victim.Process.Kill()
				<-ended
			}
			proxy.Drain()
			if got := lastLoad(t, store); got != want {
				t.Errorf("kill %d left the results of run %d", want, got)
			}
		}
	})
}

func TestCloudInsertsMerge(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		mustRun(t, store.URL(), "CREATE TABLE T (n int);")
		var inserting sync.WaitGroup
		for n := range 4 {
			inserting.Go(func() {
				if err := runAt(t, store.URL(), fmt.Sprintf("INSERT INTO T VALUES (%d);", n)); err != nil {
					t.Error(err)
				}
			})
		}
		inserting.Wait()
		mustRun(t, store.URL(), `@all = SELECT n FROM T; OUTPUT @all TO "/all.csv" ORDER BY n USING Outputters.Csv();`)
		if got := strings.Fields(textAt(t, store.URL(), "all.csv")); !slices.Equal(got, []string{"0", "1", "2", "3"}) {
			t.Errorf("the table has %q", got)
		}
	})
}

func TestCloudParquetFetchesOnlyItsColumns(t *testing.T) {
	t.Parallel()
	store := storagetest.NewS3(t)
	store.Put("in.csv", []byte(strings.Repeat("1\n", 400_000)), nil)
	mustRun(t, store.URL(), `
		@in = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
		@wide = SELECT Guid.NewGuid().ToString() AS a, n, Guid.NewGuid().ToString() AS b FROM @in;
		OUTPUT @wide TO "/wide.parquet" USING Outputters.Parquet();`)
	proxy := store.Proxy()
	mustRun(t, proxy.URL(), `
		@in = EXTRACT a string, n int, b string FROM "/wide.parquet" USING Extractors.Parquet();
		@sum = SELECT SUM(n) AS n FROM @in;
		OUTPUT @sum TO "/sum.csv" USING Outputters.Csv();`)
	// The two columns of random text take at least 12 MB.
	if sum := textAt(t, store.URL(), "sum.csv"); sum != "400000\r\n" || proxy.Downloaded.Load() > 3<<20 {
		t.Errorf("the sum is %q, from %d bytes", sum, proxy.Downloaded.Load())
	}
}

package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/cmd/internal/transfer"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestMain(m *testing.M) { os.Exit(storagetest.Main(m)) }

func TestCasesInObjectStores(t *testing.T) {
	cases := must(golden.Find(repository + "/testdata/cases"))
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		runner := newJob().runner(false)
		runner.Store = store.URL()
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				for _, problem := range runner.Test(t.Context(), c).Problems {
					t.Error(problem)
				}
			})
		}
	})
}

func TestSettingsAreFoundAbove(t *testing.T) {
	enter(t, map[string]string{
		"usql.toml":        "data-root = \"${LAKE}\"\n[mounts]\n\"adl://old.azuredatalakestore.net\" = \"archive\"\n'D:\\Out' = \"lake/Out\"",
		"other.toml":       `data-root = "archive/In"`,
		"archive/In/1.csv": "1\n", "archive/In/in.csv": "2\n", "lake/.keep": "",
		"jobs/copy.usql": copyScript,
		"jobs/old.usql": `@rows = EXTRACT n int, uri = FILE.URI() FROM "adl://old.azuredatalakestore.net/In/{*}.csv" USING Extractors.Csv();
			OUTPUT @rows TO @"d:\out\all.csv" USING Outputters.Csv(quoting: false);
			OUTPUT @rows TO "adl://old.azuredatalakestore.net/Out/all.csv" USING Outputters.Csv();`,
	})
	t.Chdir("jobs")
	usql(t, "run old.usql", exitUsage, "data-root: the environment variable LAKE is not set")
	t.Setenv("LAKE", "lake")
	usql(t, "run old.usql", exitSuccess, "  adl://old.azuredatalakestore.net/Out/all.csv (2 rows)")
	wantFile(t, "../lake/Out/all.csv", "1,adl://old.azuredatalakestore.net/In/1.csv\r\n2,adl://old.azuredatalakestore.net/In/in.csv\r\n")
	usql(t, "ls adl://old.azuredatalakestore.net/Out", exitSuccess, "all.csv")
	usql(t, "preview adl://old.azuredatalakestore.net/In/1.csv", exitSuccess, `FROM "adl://old.azuredatalakestore.net/In/1.csv"`)
	usql(t, "run copy.usql --config ../other.toml", exitSuccess)
	wantFile(t, "../archive/In/out.csv", "2\r\n")
	usql(t, "run old.usql --config ../other.toml", exitScript, "old.usql:1:", "[mounts]", `"adl://old.azuredatalakestore.net" = "."`)
	usql(t, "run copy.usql --config ../other.toml --data-root ../lake", exitScript, `"/in.csv" does not exist`)
	usql(t, "run copy.usql --config none.toml", exitUsage, "none.toml does not exist")
	usql(t, "run copy.usql --data-root gs://lake", exitUsage, "s3://BUCKET/PREFIX")
}

func TestOnlyItsOwnScriptsNeedAPassword(t *testing.T) {
	enter(t, map[string]string{
		"usql.toml": "[connections]\nwarehouse = 'postgres://me:${UNSET_PASSWORD}@127.0.0.1:1/db'", "in.csv": "1\n", "copy.usql": copyScript,
		"load.usql": `OUTPUT (SELECT * FROM (VALUES (1)) AS v(n)) TO "t" USING Outputters.Sql(connection: "warehouse", mode: "append");`,
	})
	usql(t, "ls", exitSuccess, "in.csv")
	usql(t, "run copy.usql", exitSuccess)
	usql(t, "run load.usql", exitEnvironment, "connections.warehouse: the environment variable UNSET_PASSWORD is not set")
}

func listedNames(t *testing.T, line string) string {
	t.Helper()
	var files fileList
	check(json.Unmarshal([]byte(usql(t, line+" --format json", exitSuccess)), &files))
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	return strings.Join(names, " ")
}

func wantNames(t *testing.T, line, want string) {
	t.Helper()
	if got := listedNames(t, line); got != want {
		t.Errorf("usql %s gives %q, want %q", line, got, want)
	}
}

func TestListAndCopyLocalFiles(t *testing.T) {
	enter(t, map[string]string{"In/a.csv": "1\n", "In/b%20.txt": "", "In/sub/c.csv": "3\n", "lake/x": "x"})
	_ = os.Symlink("..", "In/sub/up") // where links can be made, this one must not be followed for ever
	wantNames(t, "ls", "In lake")
	wantNames(t, "ls /In", "a.csv b%20.txt sub")
	wantNames(t, "ls -r In", "a.csv b%20.txt sub/c.csv")
	wantNames(t, "ls In/*/{*}.csv", "sub/c.csv")
	wantNames(t, "ls --data-root lake", "x")
	usql(t, "ls In", exitSuccess, " 2 B  a.csv\n", " sub/\n")
	usql(t, "ls none", exitUsage, "nothing at none")
	usql(t, "ls In --data-root lake", exitUsage, "not in the data root lake", "file://")

	usql(t, "cp In new", exitUsage, "add -r")
	usql(t, "cp -r In new/er", exitSuccess, "Copied 4 B in 3 files")
	wantNames(t, "ls -r new", "er/a.csv er/b%20.txt er/sub/c.csv")
	usql(t, "cp In/a.csv renamed.csv", exitSuccess)
	wantFile(t, "renamed.csv", "1\n")
	usql(t, "cp ./In/*.csv file://"+filepath.ToSlash(must(filepath.Abs("In/sub/c.csv")))+" /Both --data-root lake", exitSuccess)
	wantNames(t, "ls -r lake", "Both/a.csv Both/c.csv x")
	usql(t, "cp In/a.csv new/er/a.csv lake", exitScript, "written twice")
	wantNames(t, "ls lake", "Both x")
}

func TestWait(t *testing.T) {
	enter(t, map[string]string{"In/a.csv": "12345", "In/empty.csv": "", "In/.b.csv.part": "12345"})
	usql(t, "wait In/a.csv", exitSuccess, "Found 1 file")
	usql(t, "wait In --min-files 2", exitSuccess, "Found 2 files")
	usql(t, "wait In/b.csv --timeout 20ms", exitScript, "has 0 of 1 file")
	usql(t, "wait In --min-files 2 --min-size 5 --timeout 20ms --interval 1ms", exitScript, "of 2 files of at least 5 B")
	usql(t, "wait In/b.csv --timeout 0.02 --interval 1", exitScript, "after 20ms")
	usql(t, "wait In --interval 0s", exitUsage)
	late := time.AfterFunc(20*time.Millisecond, func() { check(os.Rename("In", "Later")) })
	defer late.Stop()
	usql(t, "wait Later/{*}.csv --min-size 1 --interval 1ms --timeout 10m", exitSuccess, "Found 1 file")
}

func TestCommandsInObjectStores(t *testing.T) {
	azure, s3 := storagetest.NewAzure(t), storagetest.NewS3(t)
	big := strings.Repeat("0123456789abcde\n", 600_000)
	enter(t, map[string]string{
		"data/in.csv": "7\n", "data/deep/big.txt": big, "copy.usql": copyScript, "table.usql": "CREATE TABLE Made (n int);",
		"case/script.usql": copyScript, "case/input/in.csv": "1\n", "case/expected/out.csv": "1\r\n",
	})
	usql(t, "cp -r data "+azure.URL(), exitSuccess, "in 2 files")
	usql(t, "cp -r "+azure.URL()+" "+s3.URL(), exitSuccess, "in 2 files")
	if keys := s3.Keys(); !slices.Equal(keys, []string{"deep/big.txt", "in.csv"}) {
		t.Errorf("the copy has made %q", keys)
	}
	for _, store := range []storagetest.Store{azure, s3} {
		root := " --data-root " + store.URL()
		wantNames(t, "ls "+store.URL(), "deep in.csv")
		usql(t, "wait /deep/*.txt --min-size 9MB"+root, exitSuccess)
		usql(t, "preview /in.csv"+root, exitSuccess, `FROM "/in.csv"`)
		usql(t, "preview "+store.Path("in.csv"), exitSuccess, "outside the data root")
		usql(t, "run copy.usql"+root, exitSuccess)
		usql(t, "run table.usql"+root, exitSuccess)
		usql(t, "catalog"+root, exitSuccess, "Made")
		usql(t, "test case"+root, exitSuccess, "1 passed")
		back := t.TempDir()
		usql(t, "cp -r / file://"+back+root, exitSuccess, "in 3 files")
		wantFile(t, back+"/out.csv", "7\r\n")
		if string(must(os.ReadFile(back+"/deep/big.txt"))) != big {
			t.Error("the large file has changed")
		}
	}
}

func TestFailedCopyKeepsTheOldFile(t *testing.T) {
	store := storagetest.NewS3(t)
	enter(t, map[string]string{"big": strings.Repeat("x", 9<<20)})
	store.Put("big", []byte("old"), nil)
	proxy := store.Proxy()
	proxy.Inject(func(r *http.Request) storagetest.Fault {
		if r.URL.Query().Get("partNumber") == "2" {
			return storagetest.Deny
		}
		return storagetest.None
	})
	usql(t, "cp big "+proxy.URL(), exitEnvironment, "cannot write s3://", "403 AccessDenied")
	usql(t, "cp "+store.Path("big")+" back", exitSuccess)
	if wantFile(t, "back", "old"); len(store.OpenUploads()) > 0 {
		t.Error("an upload is still open")
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	const signature = "s1gnature-of-the-test"
	enter(t, map[string]string{"copy.usql": copyScript, "uri.usql": `
		@rows = EXTRACT n int, uri = FILE.URI() FROM "/in.csv" USING Extractors.Csv();
		OUTPUT @rows TO "D:/out.csv" USING Outputters.Csv();`, "usql.toml": "[mounts]\n'D:' = '.'"})
	printed := func(line string) string {
		var all strings.Builder
		execute(t.Context(), strings.Fields(line), &all, &all)
		return all.String()
	}
	var texts []string
	for _, store := range []storagetest.Store{storagetest.NewAzure(t), storagetest.NewS3(t)} {
		store.Put("in.csv", []byte("1\n"), nil)
		proxy := store.Proxy()
		root := proxy.URL() + "&retries=0"
		texts = append(texts, usql(t, "explain uri.usql --format json --data-root "+root, exitSuccess))
		usql(t, "run uri.usql --data-root "+root, exitSuccess)
		wantFile(t, "out.csv", `1,"`+storage.Redact(root)+"/in.csv\"\r\n")
		if !store.IsS3() {
			root += "&sv=2024-08-04&sig=" + signature
		}
		for _, fault := range []storagetest.Fault{storagetest.None, storagetest.Fail, storagetest.Deny, storagetest.CutBefore} {
			proxy.Inject(func(*http.Request) storagetest.Fault { return fault })
			texts = append(texts, printed("run copy.usql --data-root "+root), printed("ls "+root), printed("cp copy.usql "+root))
		}
	}
	texts = append(texts, printed("ls s3://key:"+signature+"/x@lake/a"), printed("ls gs://lake?sig="+signature), printed("ls s3://lake?"+signature))
	for _, text := range texts {
		for _, secret := range []string{signature, storagetest.SecretKey, storagetest.AzureKey, "Signature="} {
			if text == "" || strings.Contains(text, secret) {
				t.Errorf("this is empty or has a secret: %s", text)
			}
		}
	}
}

func TestCopyLine(t *testing.T) {
	var progress transfer.Progress
	progress.Files.Store(1)
	progress.Bytes.Store(4 << 20)
	const want = "[=====               ]  25%  4.0 MiB of 16 MiB  1/3 files  2.0 MiB/s"
	if got := copyLine(&progress, 16<<20, 3, 2*time.Second); got != want {
		t.Errorf("got %q", got)
	}
}

// BenchmarkScanWithLatency reads 500 MB of CSV directly and with 30 ms added to each request, and reports the ratio.
func BenchmarkScanWithLatency(b *testing.B) {
	layouts := map[string]int{"one-file": 1, "500-files": 500}
	for name, newStore := range map[string]func(testing.TB) storagetest.Store{"azure": storagetest.NewAzure, "s3": storagetest.NewS3} {
		for layout, files := range layouts {
			b.Run(name+"/"+layout, func(b *testing.B) {
				store, script := newStore(b), filepath.Join(b.TempDir(), "scan.usql")
				check(os.WriteFile(script, []byte(`
					@rows = EXTRACT id int, city string, amount double, note string FROM "/In/{*}.csv" USING Extractors.Csv();
					@sums = SELECT city, COUNT(*) AS n, SUM(amount) AS amount FROM @rows GROUP BY city;
					OUTPUT @sums TO "/sums.csv" USING Outputters.Csv();`), 0o666))
				uploadRows(b, store.URL(), files, 500e6/files)
				proxy := store.Proxy()
				scan := func(delay time.Duration) time.Duration {
					proxy.Delay(delay)
					job, start := newJob(), time.Now()
					job.dataRoot = proxy.URL()
					must(job.run(b.Context(), script))
					return time.Since(start)
				}
				scan(0)
				var plain, delayed time.Duration
				for b.Loop() {
					plain, delayed = plain+scan(0), delayed+scan(30*time.Millisecond)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(plain.Seconds()/float64(b.N), "s-plain")
				b.ReportMetric(delayed.Seconds()/float64(b.N), "s-delayed")
				b.ReportMetric(delayed.Seconds()/plain.Seconds(), "ratio")
			})
		}
	}
}

func uploadRows(b *testing.B, location string, files, size int) {
	var rows []byte
	for i := 0; len(rows) < 1e6; i++ {
		rows = fmt.Appendf(rows, "%d,city %d,%d.%02d,a note of a usual length\n", i, i%97, i%1000, i%100)
	}
	root := must(storage.Open(b.Context(), location))
	defer root.Close()
	transaction := must(root.BeginCopy(b.Context()))
	for i := range files {
		to := must(transaction.Create(b.Context(), fmt.Sprintf("In/%d.csv", i)))
		for range size / 1e6 {
			must(to.Write(rows))
		}
		check(to.Close())
	}
	check(transaction.Commit(b.Context()))
}

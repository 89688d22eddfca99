package queries

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	delimited "github.com/usql/usql/extractors/text"
	written "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// Unlike DuckDB, a cluster must also keep the order of rows that have no ORDER BY.
func TestRandomQueriesAgreeOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("each task compiles its script again")
	}
	const cost = 3 // of a script, against one that is compared with DuckDB
	for i := range uint64(*count/cost+scriptsPerSeed-1) / scriptsPerSeed {
		t.Run(fmt.Sprint("seed", *seed+i), func(t *testing.T) {
			t.Parallel()
			compareCluster(t, dice{rand.New(rand.NewPCG(*seed+i, 1))})
		})
	}
}

func compareCluster(t *testing.T, d dice) {
	folder := t.TempDir()
	tables, declarations := writeTables(t, d, folder)
	for range scriptsPerSeed {
		j := newJob(&script{dice: d, rowsets: slices.Clone(tables)})
		source := declarations.usql + strings.ReplaceAll(j.usql, "Test.Rows()", `Outputters.Csv(nullEscape: "NULL", quoting: false)`)
		capacity := cluster.Capacity{
			Slots: 1, TaskBytes: oneOf[int64](d, 1<<10, 16<<10, 1<<20), BroadcastBytes: oneOf[int64](d, 1, 2<<10, 1<<20),
		}
		want := writtenBy(t, folder, source, nil)
		got := writtenBy(t, folder, source, &clustertest.Cluster{Capacity: capacity, Task: func(ctx context.Context, in io.Reader, out io.Writer) error {
			return engine.RunTask(ctx, engine.TaskHost{Options: textFormats}, in, out)
		}})
		if !slices.EqualFunc(got, want, func(a, b []any) bool { return slices.CompareFunc(a, b, compareCells) == 0 }) {
			t.Errorf("with %+v:\n%s\nthe cluster wrote %.300s\none machine wrote %.300s", capacity, j.usql, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}

// The stages of so long a chain share rows that have only one reader.
func TestLongChainsAgreeOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("each task compiles its script again")
	}
	for _, link := range []string{
		"@r = SELECT a + 1 AS a FROM @r UNION ALL SELECT * FROM (VALUES (0)) AS v(a);",
		"@r = SELECT (r.a ?? 0) + 1 AS a FROM @r AS r FULL JOIN (VALUES (-1)) AS v(a) ON r.a == v.a;",
	} {
		const length = 70
		source := "@r = SELECT * FROM (VALUES (0)) AS v(a);" + strings.Repeat(link, length) + `OUTPUT @r TO "/r.csv" USING Outputters.Csv();`
		on := &clustertest.Cluster{
			Capacity: cluster.Capacity{Slots: 1, TaskBytes: 1 << 20, BroadcastBytes: 1 << 20},
			Task: func(ctx context.Context, in io.Reader, out io.Writer) error {
				return engine.RunTask(ctx, engine.TaskHost{Options: textFormats}, in, out)
			},
		}
		got, want := writtenBy(t, t.TempDir(), source, on), writtenBy(t, t.TempDir(), source, nil)
		if len(got) != length+1 || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s\nthe cluster wrote %v\none machine wrote %v", link, got, want)
		}
	}
}

func textFormats([]byte) (engine.Options, error) {
	return engine.Options{Extractors: delimited.Factories(), Outputters: written.Factories()}, nil
}

// writtenBy returns the rows of all of a script's outputs.
func writtenBy(t *testing.T, folder, source string, on cluster.Cluster) (rows table) {
	check := func(err error) {
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
	root, err := storage.Open(t.Context(), folder)
	check(err)
	defer root.Close()
	options, _ := textFormats(nil)
	options.Cluster = on
	job, err := engine.Compile(t.Context(), root, engine.Script{Name: "random.usql", Text: []byte(source)}, options)
	check(err)
	result, err := job.Run(t.Context())
	check(err)
	for _, output := range result.Outputs {
		data, err := os.ReadFile(filepath.Join(folder, output.Path))
		check(err)
		for line := range strings.Lines(string(data)) {
			row := []any{output.Path}
			for cell := range strings.SplitSeq(strings.TrimSpace(line), ",") {
				row = append(row, cell)
			}
			rows = append(rows, row)
		}
	}
	rows.parseNumbers()
	return rows
}

package exec_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// size is past the points where a grouping partitions and a join packs its rows.
const size = 300_000

// numbers is an extractor whose file has the longs from 0 up to it, in many parts.
type numbers int64

type numberRange struct {
	from, to int64
	batch    *vector.Batch
}

func (n numbers) Open(context.Context, *format.Input) (format.Reader, error) {
	return &numberRange{to: int64(n)}, nil
}

func (n numbers) Split(context.Context, *format.Input) (format.Parts, error) {
	return &numberParts{numberRange{to: int64(n)}}, nil
}

func (r *numberRange) take(most int64) (from, to int64, err error) {
	if from, to = r.from, min(r.from+most, r.to); from == to {
		return 0, 0, io.EOF
	}
	r.from = to
	return from, to, nil
}

func (r *numberRange) Next(context.Context) (*vector.Batch, error) {
	from, to, err := r.take(vector.MaxRows)
	r.batch = vector.NewBatch([]*types.Type{types.Long})
	r.batch.Reset(int(to - from))
	for i := range to - from {
		vector.Values[int64](r.batch.Columns[0])[i] = from + i
	}
	return r.batch, err
}

func (*numberRange) Close() error { return nil }

type numberParts struct{ numberRange }

func (p *numberParts) Next(context.Context) (format.Reader, error) {
	from, to, err := p.take(5000)
	return &numberRange{from: from, to: to}, err
}

// run returns the lines of @r, for a script in which @n has the numbers below size, as i.
func run(t *testing.T, script string, threads int, limit int64) (lines []string, result *engine.Result, err error) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "n"), make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	root, err := storage.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	script = `@n = EXTRACT i long FROM "n" USING Test.Numbers(); ` + script + ` OUTPUT @r TO "r" USING Outputters.Csv(quoting: false, rowDelimiter: "\n");`
	job, err := engine.Compile(t.Context(), root, engine.Script{Name: "s.usql", Text: []byte(script)}, engine.Options{
		Threads: threads, MemoryLimit: limit, Outputters: text.Factories(),
		Extractors: []format.Factory[format.Extractor]{{
			Name: "Test.Numbers", New: func([]format.Column, format.Options) (format.Extractor, error) { return numbers(size), nil },
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if result, err = job.Run(t.Context()); err != nil {
		return nil, nil, err
	}
	content, err := os.ReadFile(filepath.Join(folder, "r"))
	return strings.Fields(string(content)), result, err
}

func lines(n int, line func(i int) string) (all []string) {
	for i := range n {
		if text := line(i); text != "" {
			all = append(all, text)
		}
	}
	return all
}

var largeJobs = []struct {
	name, script string
	ordered      bool
	count        int
	line         func(i int) string
}{
	{
		"many groups",
		`@r = SELECT k, COUNT(*) AS c, SUM(i) AS s, ANY_VALUE(i) AS a, MAX("x" + i % 10) AS m, String.Join("+", ARRAY_AGG(i)) AS l
		      FROM (SELECT "k" + i % 150000 AS k, i FROM @n) AS x GROUP BY k;`,
		false, size / 2, func(i int) string {
			return fmt.Sprintf("k%d,2,%d,%[1]d,x%[3]d,%[1]d+%[4]d", i, 2*i+size/2, i%10, i+size/2)
		},
	},
	{
		"many groups whose keys are long in some batches",
		`@keyed = SELECT i, i % 100000 AS k FROM @n WHERE i % 100 != 7;
		 @r = SELECT MIN(k) AS k, COUNT(*) AS c, ANY_VALUE(i) AS a
		      FROM @keyed GROUP BY new string('x', k / 15000 % 3 == 1 || k % 9 == 0 ? 0 : 120) + k;`,
		false, size / 3, func(k int) string {
			if k%100 == 7 {
				return ""
			}
			return fmt.Sprintf("%d,3,%[1]d", k)
		},
	},
	{
		"distinct counts", `@r = SELECT COUNT(DISTINCT i / 2) AS a, COUNT(DISTINCT i % 7) AS b, COUNT(*) AS c FROM @n;`,
		true, 1, func(int) string { return "150000,7,300000" },
	},
	{
		"sort", `@r = SELECT i FROM @n ORDER BY i % 1000 DESC OFFSET 0 ROWS FETCH 299000 ROWS;`,
		true, size - 1000, func(i int) string { return fmt.Sprint(999 - i/300 + i%300*1000) },
	},
	{
		"full join",
		`@b = SELECT i + 100000 AS j, "v" + i AS v FROM @n;
		 @r = SELECT i, j, v FROM @n FULL JOIN @b ON i == j AND (i + j) % 10 != 0;`,
		false, 2 * size, func(n int) string {
			switch i, j := n/2, n/2+100_000; {
			case n%2 == 0 && i >= 100_000 && i%5 != 0:
				return fmt.Sprintf("%d,%[1]d,v%d", i, i-100_000)
			case n%2 == 0:
				return fmt.Sprintf("%d,,", i)
			case j >= size || j%5 == 0:
				return fmt.Sprintf(",%d,v%d", j, j-100_000)
			}
			return ""
		},
	},
	{
		"join on one huge key",
		`@a = SELECT i, i < 3 ? 0 : i AS k FROM @n; @b = SELECT i AS j, i / 1000000 AS k FROM @n;
		 @r = SELECT COUNT(*) AS c, COUNT(j) AS m, SUM(j) AS s FROM @a LEFT JOIN @b ON @a.k == @b.k AND j % 3 == i;`,
		true, 1, func(int) string { return fmt.Sprintf("%d,%d,%d", 2*size-3, size, size*(size-1)/2) },
	},
	{
		"semijoins on one huge key",
		`@a = SELECT i, i / 200000 AS k FROM @n; @b = SELECT i AS j, i / 1000000 AS k FROM @n;
		 @r = SELECT COUNT(i) AS c FROM @a SEMIJOIN @b ON @a.k == @b.k
		      UNION ALL SELECT COUNT(i) AS c FROM @b RIGHT ANTISEMIJOIN @a ON @a.k == @b.k;`,
		false, 2, func(i int) string { return []string{"200000", "100000"}[i] },
	},
	{
		"window over many partitions",
		`@r = SELECT i, ROW_NUMBER() OVER (PARTITION BY k) AS n, LAG("v" + i) OVER (PARTITION BY k ORDER BY i DESC) AS l
		      FROM (SELECT i, "k" + i % 100000 AS k FROM @n) AS x;`,
		false, size, func(i int) string {
			if i >= 200_000 {
				return fmt.Sprintf("%d,3,", i)
			}
			return fmt.Sprintf("%d,%d,v%d", i, 1+i/100_000, i+100_000)
		},
	},
	{
		"window with one huge partition among small ones",
		`@all = SELECT i, i / 2 AS k FROM @n UNION ALL SELECT i + 300000 AS i, -1L AS k FROM @n UNION ALL SELECT i + 600000 AS i, -1L AS k FROM @n;
		 @r = SELECT i, ROW_NUMBER() OVER (PARTITION BY k ORDER BY i DESC) AS n FROM @all;`,
		false, 3 * size, func(i int) string {
			if i < size {
				return fmt.Sprintf("%d,%d", i, 2-i%2)
			}
			return fmt.Sprintf("%d,%d", i, 3*size-i)
		},
	},
	{
		"window with neither partitions nor order", `@r = SELECT i, ROW_NUMBER() OVER () AS n, SUM(i) OVER () AS s FROM @n WHERE i % 10 != 9;`,
		true, size, func(i int) string {
			if i%10 == 9 {
				return ""
			}
			return fmt.Sprintf("%d,%d,%d", i, 1+i-i/10, size*(size-1)/2-size/10*(size+8)/2)
		},
	},
	{
		"a median for each large partition",
		`@r = SELECT DISTINCT k, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY i) OVER (PARTITION BY k) AS m, SUM(i) OVER (PARTITION BY k) AS s
		      FROM (SELECT i, i % 30 AS k FROM @n) AS x;`,
		false, 30, func(k int) string { return fmt.Sprintf("%d,%d,%d", k, k+30*4999, 10_000*k+30*9999*5000) },
	},
	{
		"last rows of many partitions",
		`@r = SELECT * FROM (SELECT i, ROW_NUMBER() OVER (PARTITION BY i % 70000 ORDER BY i / 140000 DESC) AS n FROM @n) AS x WHERE n <= 2;`,
		false, size, func(i int) string {
			switch hasThird := i%70_000 < 20_000; {
			case i >= 280_000:
				return fmt.Sprintf("%d,1", i)
			case i/70_000 == 2 && hasThird, i/70_000 == 3 && !hasThird:
				return fmt.Sprintf("%d,2", i)
			case i/70_000 == 2:
				return fmt.Sprintf("%d,1", i)
			}
			return ""
		},
	},
	{
		"dense ranks of few partitions",
		`@r = SELECT * FROM (SELECT i, DENSE_RANK() OVER (PARTITION BY "k" + i % 3 ORDER BY (double?)(i / 40000) DESC) AS n FROM @n) AS x WHERE n < 4;`,
		false, 100_000, func(i int) string { return fmt.Sprintf("%d,%d", 200_000+i, 3-i/40_000) },
	},
	{
		"joins on integers that are close, far apart and null",
		`@a = SELECT i, i % 5 == 0 ? (long?)null : 7 * i - 1000 AS k FROM @n;
		 @close = SELECT (long?)(14 * (i / 2) - 1000) AS k, "v" + i % 4 AS v FROM @n WHERE i < 200000;
		 @far = SELECT k, v FROM @close UNION ALL SELECT * FROM (VALUES ((long?)long.MinValue, "")) AS x(k, v);
		 @null = SELECT k, v FROM @close UNION ALL SELECT * FROM (VALUES ((long?)null, "v9")) AS x(k, v);
		 @r = SELECT "close" AS s, COUNT(*) AS c, MAX(v) AS v FROM @a JOIN @close ON @a.k == @close.k
		      UNION ALL SELECT "far" AS s, COUNT(*) AS c, MAX(v) AS v FROM @a JOIN @far ON @a.k == @far.k
		      UNION ALL SELECT "null" AS s, COUNT(*) AS c, MAX(v) AS v FROM @a JOIN @null ON @a.k == @null.k;`,
		false, 3, func(i int) string { return []string{"close,160000,v3", "far,160000,v3", "null,220000,v9"}[i] },
	},
	{
		"window over one huge partition",
		`@r = SELECT i, SUM(i) OVER (ORDER BY i) AS s, COUNT(*) OVER () AS c, LAG(i, 70000, -1) OVER (ORDER BY i) AS l FROM @n;`,
		false, size, func(i int) string { return fmt.Sprintf("%d,%d,%d,%d", i, i*(i+1)/2, size, max(i-70_000, -1)) },
	},
}

// Each job gives the right rows in memory and spilled, and in the same order on any number of threads.
func TestLargeJobs(t *testing.T) {
	for _, job := range largeJobs {
		t.Run(job.name, func(t *testing.T) {
			t.Parallel()
			want := lines(job.count, job.line)
			if !job.ordered {
				slices.Sort(want)
			}
			var alone []string
			for _, setting := range []struct {
				threads int
				limit   int64
			}{{1, 1 << 30}, {5, 1 << 30}, {3, 4 << 20}} {
				got, result, err := run(t, job.script, setting.threads, setting.limit)
				if err != nil {
					t.Fatal(err)
				}
				if spilled := result.Spilled > 0; spilled != (setting.limit < 1<<30) {
					t.Errorf("%+v: spilled is %v", setting, spilled)
				} else if alone == nil {
					alone = slices.Clone(got)
				} else if !spilled && !slices.Equal(got, alone) {
					t.Errorf("%+v: the order is not that of one thread", setting)
				}
				if !job.ordered {
					slices.Sort(got)
				}
				if !slices.Equal(got, want) {
					t.Errorf("%+v: got %d lines, from %q; want %d, from %q", setting, len(got), got[:min(3, len(got))], len(want), want[:min(3, len(want))])
				}
			}
		})
	}
}

func TestAGroupThatCannotSpillIsRefused(t *testing.T) {
	_, _, err := run(t, `@r = SELECT ARRAY_AGG(i.ToString().PadLeft(100)).Count AS c FROM @n;`, 2, 4<<20)
	if _, ok := errors.AsType[*diag.Diagnostic](err); !ok || !strings.Contains(err.Error(), "--memory-limit") {
		t.Errorf("got %v", err)
	}
}

func TestTheEarliestFailureIsReported(t *testing.T) {
	for range 5 {
		_, _, err := run(t, `@r = SELECT int.Parse(i < 104999 ? "1" : "bad" + i) AS x FROM @n;`, 8, 1<<30)
		if err == nil || !strings.Contains(err.Error(), "bad104999") {
			t.Fatalf("got %v", err)
		}
	}
}

package queries

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	delimited "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

var (
	count = flag.Int("queries", 300, "how many random scripts to compare with DuckDB")
	seed  = flag.Uint64("seed", 1, "the seed of the first set of tables")
)

const scriptsPerSeed = 100

func TestRandomQueriesAgreeWithDuckDB(t *testing.T) {
	need.Programs(t, "duckdb")
	for i := range uint64(*count+scriptsPerSeed-1) / scriptsPerSeed {
		t.Run(fmt.Sprint("seed", *seed+i), func(t *testing.T) {
			t.Parallel()
			compare(t, dice{rand.New(rand.NewPCG(*seed+i, 0))})
		})
	}
}

func compare(t *testing.T, d dice) {
	folder := t.TempDir()
	tables, declarations := writeTables(t, d, folder)
	root, err := storage.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	var jobs []job
	sql := declarations.sql
	for range scriptsPerSeed {
		j := newJob(&script{dice: d, rowsets: slices.Clone(tables)})
		jobs, sql = append(jobs, j), sql+j.sql
	}
	answers, filled := duckDB(t, folder, sql), 0
	for _, j := range jobs {
		options := engine.Options{Threads: oneOf(d, 1, 2, 4), Stress: engine.Stress{NoOptimizer: d.chance(15), ForceSpill: d.chance(25)}}
		if j.small && d.chance(50) {
			options.Stress.BatchRows = oneOf(d, 2, 7)
		}
		got, err := run(t.Context(), root, declarations.usql+j.usql, options)
		for i, ordered := range j.ordered {
			var want table
			if err := answers.Decode(&want); err != nil {
				t.Fatal(err)
			}
			filled += min(len(want), 1)
			if err == nil {
				err = got[fmt.Sprint("out", i)].differs(want, ordered)
			}
		}
		if err != nil {
			t.Errorf("%v\nwith %d threads and %+v:\n%s\n%s", err, options.Threads, options.Stress, j.usql, j.sql)
		}
	}
	if filled < scriptsPerSeed/2 {
		t.Errorf("only %d results have rows", filled)
	}
}

// writeTables makes tables of several files each: an empty one, small ones, and one of more than a batch.
func writeTables(t *testing.T, d dice, root string) (tables []rowset, declarations code) {
	for i, rows := range []int{0, 5, 12, 25, 25, 40, 2500} {
		r, files := rowset{name: fmt.Sprint("t", i), most: max(rows, 1)}, make([]string, 3)
		var schema []code
		for j, k := range append([]kind{integer}, kinds[1:]...) {
			r.columns = append(r.columns, column{fmt.Sprint("f", j), k})
			schema = append(schema, code{fmt.Sprintf("f%d %s", j, k), fmt.Sprintf("f%d: '%s'", j, sqlTypes[k])})
		}
		schema[0].usql = "f0 long" // so that outer joins have a column to make nullable
		for range rows {
			var fields []string
			for j, c := range r.columns {
				if fields = append(fields, d.value(c.kind, 4+j*rows/20)); j > 0 && d.chance(15) {
					fields[j] = "NULL"
				}
			}
			files[d.IntN(len(files))] += strings.Join(fields, ",") + "\n"
		}
		for j, content := range files {
			if err := os.WriteFile(filepath.Join(root, fmt.Sprint(r.name, "-", j, ".csv")), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tables, declarations = append(tables, r), spell(
			`%s@%s = EXTRACT %s FROM "/%[2]s-{*}.csv" USING Extractors.Csv(nullEscape: "NULL");`+"\n",
			"%sCREATE TABLE %s AS FROM read_csv('%[2]s-*.csv', auto_detect = false, header = false, nullstr = 'NULL', columns = {%s});\n",
			declarations, both(r.name), join(", ", schema))
	}
	return tables, declarations
}

// job is a script with its outputs, each of which is one line of DuckDB's answer.
type job struct {
	code
	ordered []bool
	small   bool
}

func newJob(s *script) (j job) {
	var with []string
	tables := len(s.rowsets)
	for i := range 1 + s.IntN(4) {
		s.add()
		j.usql += fmt.Sprintf("@q%d = %s;\n", i, s.queries[i].usql)
		with = append(with, fmt.Sprintf("q%d AS (%s)", i, s.queries[i].sql))
	}
	made := s.rowsets[tables:]
	j.small = !slices.ContainsFunc(made, func(r rowset) bool { return r.most > 2000 })
	for i, r := range []rowset{made[len(made)-1], oneOf(s.dice, made...)}[:1+s.IntN(2)] {
		var order code
		if s.chance(30) && !slices.ContainsFunc(r.columns, func(c column) bool { return c.kind == rounded }) {
			order = scope{s.dice, r.columns}.order(len(r.columns))
		}
		j.ordered = append(j.ordered, order != code{})
		j.usql += fmt.Sprintf("OUTPUT @%s TO \"/out%d\" %s USING Test.Rows();\n", r.name, i, order.usql)
		var cells []string
		for _, c := range r.columns {
			cells = append(cells, c.name+"::VARCHAR")
		}
		j.sql += fmt.Sprintf("WITH %s SELECT to_json(coalesce(list([%s] %s), [])) FROM %s;\n",
			strings.Join(with, ", "), strings.Join(cells, ", "), order.sql, r.name)
	}
	return j
}

func duckDB(t *testing.T, root, sql string) *json.Decoder {
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), "duckdb", "-no-init", "-bail", "-list", "-noheader")
	command.Dir, command.Stderr = root, &complaints
	command.Stdin = strings.NewReader("SET autoinstall_known_extensions = false; SET threads = 1;\n" + sql)
	answers, err := command.Output()
	if err != nil {
		t.Fatalf("duckdb: %v\n%s", err, &complaints)
	}
	return json.NewDecoder(bytes.NewReader(answers))
}

// table is rows of cells, each nil, a float64 or a string.
type table [][]any

// collector is an outputter that keeps each file's rows.
type collector map[string]*table

func (c collector) Create(_ context.Context, path string, _ io.Writer) (format.Writer, error) {
	return c[path], nil
}

func (rows *table) Write(_ context.Context, batch *vector.Batch) error {
	for _, row := range batch.Rows {
		cells := make([]any, len(batch.Columns))
		for i, column := range batch.Columns {
			switch cell := column.Get(row).(type) {
			case nil:
			case value.DateTime:
				cells[i] = cell.Time().Format("2006-01-02 15:04:05")
			default:
				cells[i] = fmt.Sprint(cell)
			}
		}
		*rows = append(*rows, cells)
	}
	return nil
}

func (*table) Close() error { return nil }

func run(ctx context.Context, root *storage.Root, script string, options engine.Options) (collector, error) {
	rows := collector{"out0": {}, "out1": {}}
	options.Extractors = delimited.Factories()
	options.Outputters = []format.Factory[format.Outputter]{{
		Name: "Test.Rows", New: func([]format.Column, format.Options) (format.Outputter, error) { return rows, nil },
	}}
	job, err := engine.Compile(ctx, root, engine.Script{Name: "random.usql", Text: []byte(script)}, options)
	if err == nil {
		_, err = job.Run(ctx)
	}
	return rows, err
}

// parseNumbers makes the cells that are numbers compare by value.
func (rows *table) parseNumbers() {
	for _, row := range *rows {
		for i, cell := range row {
			if number, err := strconv.ParseFloat(fmt.Sprint(cell), 64); err == nil {
				row[i] = number
			}
		}
	}
}

// compareCells takes numbers that differ only by rounding as equal.
func compareCells(a, b any) int {
	m, isNumber := a.(float64)
	n, alsoNumber := b.(float64)
	switch {
	case !isNumber || !alsoNumber:
		return strings.Compare(fmt.Sprintf("%T %[1]v", a), fmt.Sprintf("%T %[1]v", b))
	case math.Abs(m-n) <= 1e-7*max(1, math.Abs(m)):
		return 0
	default:
		return cmp.Compare(m, n)
	}
}

func (rows *table) differs(want table, ordered bool) error {
	got, compareRows := *rows, func(a, b []any) int { return slices.CompareFunc(a, b, compareCells) }
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, where DuckDB has %d", len(got), len(want))
	}
	got.parseNumbers()
	want.parseNumbers()
	if !ordered {
		slices.SortFunc(got, compareRows)
		slices.SortFunc(want, compareRows)
	}
	for i := range got {
		if compareRows(got[i], want[i]) != 0 {
			return fmt.Errorf("row %d is %q, where DuckDB has %q", i, got[i], want[i])
		}
	}
	return nil
}

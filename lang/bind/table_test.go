package bind_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	extractors "github.com/usql/usql/extractors/parquet"
	parquet "github.com/usql/usql/outputters/parquet"
	text "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

type tableRow struct{ part, key, amount int }

// tableModel makes random statements about a table T, and applies them to a list.
type tableModel struct {
	*rand.Rand
	rows  []tableRow
	extra bool // T has a column that no statement reads
}

const modelPartitions, modelKeys = 3, 6

func (m *tableModel) row() tableRow {
	return tableRow{m.IntN(modelPartitions), m.IntN(modelKeys), m.IntN(10)}
}

func (m *tableModel) condition() (string, func(tableRow) bool) {
	x := m.row()
	switch m.IntN(4) {
	case 0:
		return fmt.Sprintf("T.Part == %d", x.part), func(r tableRow) bool { return r.part == x.part }
	case 1:
		return fmt.Sprintf("T.Key < %d AND T.Part != %d", x.key, x.part), func(r tableRow) bool { return r.key < x.key && r.part != x.part }
	case 2:
		return fmt.Sprintf("(T.Part > %d OR T.Key == %d)", x.part, x.key), func(r tableRow) bool { return r.part > x.part || r.key == x.key }
	}
	return fmt.Sprintf("T.Amount > %d", x.amount), func(r tableRow) bool { return r.amount > x.amount }
}

// source makes rows with different keys.
func (m *tableModel) source() (values string, rows []tableRow) {
	var spelled []string
	for _, key := range m.Perm(modelKeys)[:1+m.IntN(modelKeys-1)] {
		r := m.row()
		r.key = key
		rows, spelled = append(rows, r), append(spelled, fmt.Sprintf("(%d, %d, %d)", r.part, r.key, r.amount))
	}
	return "VALUES " + strings.Join(spelled, ", "), rows
}

func (m *tableModel) statement() string {
	where, holds := m.condition()
	values, source := m.source()
	switch part := m.IntN(modelPartitions); m.IntN(12) {
	case 0:
		m.rows = slices.DeleteFunc(m.rows, holds)
		return "DELETE T WHERE " + where
	case 1:
		for i, r := range m.rows {
			if holds(r) {
				m.rows[i] = tableRow{r.key % modelPartitions, r.key, r.amount + r.part}
			}
		}
		return fmt.Sprintf("UPDATE T SET Part = Key %% %d, Amount = Amount + Part WHERE %s", modelPartitions, where)
	case 2, 3:
		return fmt.Sprintf("MERGE T USING (%s) AS s(Part, Key, Amount) ON T.Key == s.Key AND %s%s", values, where, m.merge(source, holds))
	case 4:
		m.rows = slices.DeleteFunc(m.rows, func(r tableRow) bool { return r.part == part })
		return fmt.Sprintf([]string{"TRUNCATE TABLE T PARTITION (%d)", "ALTER TABLE T DROP PARTITION (%d); ALTER TABLE T ADD PARTITION (%[1]d)"}[m.IntN(2)], part)
	case 5:
		m.extra = !m.extra
		return map[bool]string{true: "ALTER TABLE T ADD COLUMN Extra string", false: "ALTER TABLE T DROP COLUMN Extra; ALTER TABLE T REBUILD"}[m.extra]
	case 6, 7:
		for i, r := range m.rows {
			if r.part == part && holds(r) {
				m.rows[i].amount++
			}
		}
		return fmt.Sprintf([]string{
			"UPDATE T SET Amount = Amount + 1 WHERE T.Part == %d AND %s",
			"MERGE T USING (VALUES (1)) AS s(One) ON T.Part == %d AND %s WHEN MATCHED THEN UPDATE SET Amount = Amount + One",
		}[m.IntN(2)], part, where)
	}
	m.rows = append(m.rows, source...)
	return "INSERT T (Part, Key, Amount) " + values
}

// merge applies some of the clauses that a MERGE can have, and returns them.
func (m *tableModel) merge(source []tableRow, holds func(tableRow) bool) (clauses string) {
	chosen := 1 + m.IntN(7)
	matched, inserts, prunes := chosen&1 != 0, chosen&2 != 0, chosen&4 != 0
	var result []tableRow
	found := map[int]bool{}
	for _, r := range m.rows {
		i := slices.IndexFunc(source, func(s tableRow) bool { return s.key == r.key && holds(r) })
		found[i] = true
		if i >= 0 && matched {
			r.part, r.amount = source[i].part, r.amount+source[i].amount
		}
		if deleted := i >= 0 && matched && source[i].amount < 3 || i < 0 && prunes && r.amount%2 == 0; !deleted {
			result = append(result, r)
		}
	}
	for i, s := range source {
		if inserts && !found[i] {
			result = append(result, s)
		}
	}
	m.rows = result
	for bit, clause := range []string{
		" WHEN MATCHED AND s.Amount < 3 THEN DELETE WHEN MATCHED THEN UPDATE SET Part = s.Part, Amount = T.Amount + s.Amount",
		" WHEN NOT MATCHED THEN INSERT (Part, Key, Amount) VALUES (Part, Key, Amount)",
		" WHEN NOT MATCHED BY SOURCE AND Amount % 2 == 0 THEN DELETE",
	} {
		if chosen>>bit&1 != 0 {
			clauses += clause
		}
	}
	return clauses
}

// scriptRunner returns a function that runs scripts, which must succeed, with a folder as the data root.
func scriptRunner(t testing.TB, folder string) func(script string, stress engine.Stress) {
	root, err := storage.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return func(script string, stress engine.Stress) {
		options := engine.Options{Extractors: extractors.Factories(), Outputters: append(parquet.Factories(), text.Factories()...), Stress: stress}
		job, err := engine.Compile(t.Context(), root, engine.Script{Name: "test.usql", Text: []byte(script)}, options)
		if err == nil {
			_, err = job.Run(t.Context())
		}
		if err != nil {
			t.Fatalf("%s\n%v", script, err)
		}
	}
}

// Partitions beyond the first batch are judged too, and where the condition throws, the rows decide.
func TestChangesAmongManyPartitions(t *testing.T) {
	folder := t.TempDir()
	run := scriptRunner(t, folder)
	run(chain("CREATE TABLE T (p int, v int) PARTITIONED BY (p);", "ALTER TABLE T ADD PARTITION ($n);", 3000)+
		"INSERT T VALUES (1, 1), (2100, 1), (2200, 1), (2200, 2), (2300, 1), (3000, 1);", engine.Stress{})
	run(`DELETE T WHERE p == 2100; DELETE T WHERE p == 2200 AND v == 1; UPDATE T SET v = 5 WHERE p > 2250;
		UPDATE T SET v = v + 1 WHERE v == 5 AND 700 / (p - 2200) == 7;
		OUTPUT T TO "rows.csv" ORDER BY p USING Outputters.Csv();`, engine.Stress{CheckPlans: true})
	if got, _ := os.ReadFile(filepath.Join(folder, "rows.csv")); string(got) != "1,1\r\n2200,2\r\n2300,6\r\n3000,5\r\n" {
		t.Errorf("got %q", got)
	}
}

// TestTablesAgreeWithAList mixes stored and pending rows in every order of statements.
func TestTablesAgreeWithAList(t *testing.T) {
	folder := t.TempDir()
	run := scriptRunner(t, folder)
	model := &tableModel{Rand: rand.New(rand.NewPCG(1, 2))}
	script := `CREATE TABLE T (Part int, Key int, Amount int, INDEX ix CLUSTERED (Key DESC)) PARTITIONED BY (Part);
		ALTER TABLE T ADD PARTITION (0), PARTITION (1), PARTITION (2);`
	for round := range 250 {
		for range model.IntN(6) {
			script += model.statement() + ";\n"
		}
		script += `OUTPUT (SELECT Part, Key, Amount FROM T) TO "rows.csv" USING Outputters.Csv();`
		run(script, engine.Stress{CheckPlans: true, NoOptimizer: round%5 == 0})
		output, _ := os.ReadFile(filepath.Join(folder, "rows.csv"))
		got, want := strings.Fields(string(output)), []string{}
		for _, r := range model.rows {
			want = append(want, fmt.Sprintf("%d,%d,%d", r.part, r.key, r.amount))
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("round %d:\n%s\n got %v\nwant %v", round, script, got, want)
		}
		script = ""
	}
}

package ml_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	parquetextractors "github.com/usql/usql/extractors/parquet"
	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/ml"
	"github.com/usql/usql/runtime/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lake is a data root, and the options of the scripts that run on it.
type lake struct {
	t       *testing.T
	folder  string
	options engine.Options
}

func newLake(t *testing.T) *lake {
	return &lake{t, t.TempDir(), engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), parquetextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), parquetoutputters.Factories(), ml.Outputters()),
		Processors: ml.Processors(),
	}}
}

func (l *lake) try(script string) (result *engine.Result, compiled bool, err error) {
	root := must(storage.Open(l.t.Context(), l.folder))
	defer root.Close()
	job, err := engine.Compile(l.t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(script)}, l.options)
	if err != nil {
		return nil, false, err
	}
	result, err = job.Run(l.t.Context())
	return result, true, err
}

func (l *lake) run(script string) *engine.Result {
	l.t.Helper()
	result, _, err := l.try(script)
	if err != nil {
		l.t.Fatal(err)
	}
	return result
}

func (l *lake) read(path string) string {
	return string(must(os.ReadFile(filepath.Join(l.folder, path))))
}

func (l *lake) rows(path string) [][]string {
	return must(csv.NewReader(strings.NewReader(l.read(path))).ReadAll())
}

// facts has a column of each kind. The labels follow rules that a test can check.
const facts = `
@n = SELECT i FROM (VALUES (0)) AS one(x) CROSS APPLY EXPLODE(Enumerable.Range(0, 1400)) AS n(i);
@facts = SELECT i % 11 == 0 ? (decimal?)null : i % 50 AS amount,
                i % 3 == 0 ? "red" : i % 3 == 1 ? "green" : null AS colour,
                new DateTime(2024, 1, 1).AddDays(i) AS day
         FROM @n;`

// probes are a Saturday with all known, a Monday with a new colour, and a Monday with nulls.
const probes = `
@probes = SELECT * FROM (VALUES
    (1, (int?)40, "red", (DateTime?)new DateTime(2025, 3, 1)),
    (2, (int?)10, "ultraviolet", (DateTime?)new DateTime(2025, 3, 3)),
    (3, (int?)null, (string)null, (DateTime?)new DateTime(2025, 3, 3))) AS v(id, amount, colour, day);`

func train(label, arguments string) string {
	return facts + fmt.Sprintf(`@rows = SELECT *, %s AS y FROM @facts; OUTPUT @rows TO "/m.model" USING ML.Train(label: "y"%s);`, label, arguments)
}

func predict(columns string) string {
	return probes + `@out = PROCESS @probes PRODUCE ` + columns + ` USING ML.Predict("/m.model"); OUTPUT @out TO "/out.csv" USING Outputters.Csv();`
}

const (
	threeClasses = `amount == null ? "unknown" : colour == "red" ? "red" : "other"`
	weekend      = `day.DayOfWeek == DayOfWeek.Saturday || day.DayOfWeek == DayOfWeek.Sunday`
	quantity     = `2 * (amount ?? -25) + (day.DayOfWeek == DayOfWeek.Saturday ? 100 : 0)`
)

func (l *lake) expectClasses(columns string, want ...string) {
	l.t.Helper()
	l.run(predict("id, " + columns + ", probability double"))
	for i, row := range l.rows("out.csv") {
		if probability := must(strconv.ParseFloat(row[2], 64)); row[0] != fmt.Sprint(i+1) || row[1] != want[i] || probability < 0.5 || probability > 1 {
			l.t.Errorf("got %v, want %s", row, want[i])
		}
	}
}

func (l *lake) expectQuantities(want ...float64) {
	l.t.Helper()
	l.run(predict("prediction double"))
	for i, row := range l.rows("out.csv") {
		if math.Abs(must(strconv.ParseFloat(row[0], 64))-want[i]) > 3 {
			l.t.Errorf("got %v, want %v", row, want[i])
		}
	}
}

func TestTrainAndPredict(t *testing.T) {
	for _, algorithm := range []string{"trees", "linear"} {
		t.Run(algorithm, func(t *testing.T) {
			l, arguments := newLake(t), `, algorithm: "`+algorithm+`"`
			l.run(train(threeClasses, arguments))
			l.expectClasses("prediction string", "red", "other", "unknown")
			l.run(train(weekend, arguments))
			l.expectClasses("prediction bool", "True", "False", "False")
			l.run(train(`amount > 25 ? 7 : 3`, arguments+`, task: "classification"`))
			l.expectClasses("prediction int", "7", "3", "3")
			l.run(train(quantity, arguments))
			l.expectQuantities(180, 20, -50)
		})
	}
}

// The files were written by the first usql that had models. They stay as they are.
func TestReleasedFormatsStillPredict(t *testing.T) {
	for name, expect := range map[string]func(*lake){
		"trees":  func(l *lake) { l.expectClasses("prediction string", "red", "other", "unknown") },
		"linear": func(l *lake) { l.expectQuantities(180, 20, -50) },
	} {
		l := newLake(t)
		if err := os.WriteFile(l.folder+"/m.model", must(os.ReadFile("testdata/format-1/"+name+".model")), 0o666); err != nil {
			t.Fatal(err)
		}
		expect(l)
	}
}

func TestReport(t *testing.T) {
	l := newLake(t)
	// Of 1,400 days, 400 are at a weekend. The last 140 have no label, which leaves 360 and 900.
	report := l.run(train(`day >= new DateTime(2024, 1, 1).AddDays(1260) ? (bool?)null : `+weekend, "")).Outputs[0].Report
	if again := must(ml.Read("m.model", strings.NewReader(l.read("m.model")))).Describe(); again != report {
		t.Errorf("the file's report is\n%s\nand the run's\n%s", again, report)
	}
	for _, want := range []string{
		"Predicts y (2 classes) from 3 columns, with 100 boosted trees.",
		"Judged on 252 rows that it had not seen, and then trained on all 1,260.", "Left out 140 rows with a null label.",
		"accuracy 1.0000 0.7143", "balanced accuracy 1.0000 0.5000", "False True False 180 0 True 0 72", "day 100.0%",
	} {
		if !strings.Contains(strings.Join(strings.Fields(report), " "), want) {
			t.Errorf("no %q in\n%s", want, report)
		}
	}
}

func TestNoiseIsNotJudgedOnRowsThatWereLearned(t *testing.T) {
	l := newLake(t)
	l.run(train(`Math.Sin(Math.Pow(day.ToOADate(), 3))`, ""))
	if r2 := must(ml.Read("m.model", strings.NewReader(l.read("m.model")))).Report.Metrics[0]; r2.Name != "R²" || r2.Model > 0.05 {
		t.Errorf("got %+v", r2)
	}
}

func TestOnlyTheSeedChangesAModel(t *testing.T) {
	l := newLake(t)
	l.run(train(quantity, ""))
	first := l.read("m.model")
	l.options.Threads, l.options.Stress = 5, engine.Stress{BatchRows: 2, ForceSpill: true}
	if l.run(train(quantity, "")); l.read("m.model") != first {
		t.Error("other threads and batches gave another model")
	}
	if l.run(train(quantity, ", seed: 1")); l.read("m.model") == first {
		t.Error("another seed held out the same rows")
	}
}

func TestTinyTable(t *testing.T) {
	l := newLake(t)
	l.run(`@rows = SELECT * FROM (VALUES (5, "low"), (12, "low"), (38, "high"), (45, "high")) AS v(amount, y);
		OUTPUT @rows TO "/m.model" USING ML.Train("y");`)
	l.expectClasses("prediction string", "high", "low", "low")
}

// numbered trains on columns that are made of the numbers i from 0.
func numbered(rows int, columns, arguments string) string {
	return fmt.Sprintf(`@rows = SELECT %s FROM (VALUES (0)) AS one(x) CROSS APPLY EXPLODE(Enumerable.Range(0, %d)) AS n(i);
		OUTPUT @rows TO "/m.model" USING ML.Train(label: "y"%s);`, columns, rows, arguments)
}

func TestManyCategories(t *testing.T) {
	for _, algorithm := range []string{"trees", "linear"} {
		l := newLake(t)
		l.run(numbered(25_000, `"shop " + i % 1000 AS shop, i % 1000 % 3 == 0 AS y`, `, algorithm: "`+algorithm+`"`))
		l.run(`@shops = SELECT i, "shop " + i AS shop FROM (VALUES (0)) AS one(x) CROSS APPLY EXPLODE(Enumerable.Range(0, 1000)) AS n(i);
			@out = PROCESS @shops PRODUCE i, prediction bool USING ML.Predict("/m.model");
			@right = SELECT COUNT(*) AS n FROM @out WHERE prediction == (i % 3 == 0);
			OUTPUT @right TO "/out.csv" USING Outputters.Csv();`)
		if right := l.rows("out.csv")[0][0]; right != "1000" {
			t.Errorf("%s: %s of 1000 shops are right", algorithm, right)
		}
	}
}

func TestNotes(t *testing.T) {
	const linear = `, algorithm: "linear"`
	for _, c := range []struct{ columns, arguments, want string }{
		{`i % 2 AS a, "c" + i % 50 AS b, (i % 5).ToString() AS c`, linear, ""},
		{`"row " + i AS id`, "", "Note: id has values too rare to learn from in 100% of its rows."},
		{`(i % 90).ToString() AS age`, "", "Note: age has numbers as strings"},
		{`i == 7 ? 1e12 : i % 10 AS a`, linear, "Note: a is mostly between 0 and 9, and values such as 1e+12 drown those."},
		{`i == 7 ? 1e12 : i % 10 AS a`, "", ""},
	} {
		l := newLake(t)
		l.run(numbered(500, c.columns+", i % 3 AS y", c.arguments))
		report := must(ml.Read("m.model", strings.NewReader(l.read("m.model")))).Describe()
		if strings.Count(report, "Note:") != min(1, len(c.want)) || !strings.Contains(report, c.want) {
			t.Errorf("want %q in\n%s", c.want, report)
		}
	}
}

func TestWideLinearModelFitsItsMemory(t *testing.T) {
	l, columns := newLake(t), "(i % 10).ToString() AS y"
	for c := range 200 {
		columns += fmt.Sprintf(", i %% %d AS c%d", c+2, c)
	}
	l.options.MemoryLimit = 64 << 20
	if report := l.run(numbered(100, columns, `, algorithm: "linear"`)).Outputs[0].Report; !strings.Contains(report, "from 200 columns") {
		t.Error(report)
	}
}

func TestAJobKeepsTheModelThatItWasCompiledWith(t *testing.T) {
	l := newLake(t)
	l.run(train(threeClasses, ""))
	root := must(storage.Open(t.Context(), l.folder))
	defer root.Close()
	job := must(engine.Compile(t.Context(), root, engine.Script{Name: "a.usql", Text: []byte(predict("prediction string"))}, l.options))
	l.run(predict("prediction string") + train(weekend, "")) // in this order, a script may replace the model that it uses
	must(job.Run(t.Context()))
	if got := slices.Concat(l.rows("out.csv")...); !slices.Equal(got, []string{"red", "other", "unknown"}) {
		t.Errorf("got %v", got)
	}
}

func TestMistakes(t *testing.T) {
	l := newLake(t)
	l.options.MemoryLimit = 64 << 20
	l.run(train(threeClasses, ", trees: 2"))
	model := l.read("m.model")
	for name, text := range map[string]string{
		"text": "a,b\n", "cut": model[:len(model)/2], "newer": strings.Replace(model, `"usqlModel":1`, `"usqlModel":2`, 1),
		"looped": strings.Replace(model, `"next":[`, `"next":[0,0,`, 1),
	} {
		if err := os.WriteFile(l.folder+"/"+name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	using := func(path string) string { return strings.Replace(predict("prediction string"), "/m.model", path, 1) }
	for _, c := range []struct {
		script   string
		compiles bool
		want     string
	}{
		{strings.Replace(train("1", ""), `label: "y"`, "", 1), false, "needs the column to predict"},
		{strings.Replace(train("1", ""), `"y"`, `"color"`, 1), false, "did you mean colour?"},
		{train("day", ""), false, "the label y is of type DateTime"},
		{train("colour", `, task: "regression"`), false, "a regression needs a number"},
		{train("1", `, task: "ranking"`), false, `no task "ranking"`},
		{train("1", `, algorithm: "forest"`), false, `no algorithm "forest"`},
		{train("1", `, algorithm: "linear", trees: 5`), false, "has no setting trees"},
		{train("1", `, learningRate: double.NaN`), false, "learningRate cannot be NaN"},
		{train("new byte[1] AS blob, 1", ""), false, "blob is of type byte[], which cannot be a feature"},
		{train(`"a"`, ""), true, "y is a in every row"},
		{train(`(int?)null`, ""), true, "null in every row"},
		{train(`day.ToString()`, ""), true, "more than 1000 classes"},
		{strings.Replace(train("1", ""), "FROM @facts", "FROM @facts WHERE amount < 0", 1), true, "no rows to train on"},
		{strings.Replace(train("1", ""), "1400", "2000000", 1), true, "raise --memory-limit"},
		{strings.Replace(predict("prediction string"), "colour, day)", "color, day)", 1), false, "the model needs the column colour"},
		{strings.Replace(predict("prediction string"), "amount, colour, day)", "colour, amount, day)", 1), false, "learned amount as a number"},
		{predict("prediction int"), false, "write prediction string"},
		{predict("probability string"), false, "write probability double"},
		{predict("predicton string"), false, "did you mean prediction?"},
		{predict("id long"), false, "only copies it"},
		{train(weekend, "") + using("m.model"), false, "written by an earlier OUTPUT"},
		{strings.Replace(train(weekend, ""), "/m.model", "/{colour}.model", 1) + using("/red.model"), false, "written by an earlier OUTPUT"},
		{using("/none.model"), false, "does not exist"},
		{using("/text"), false, "not a model"},
		{using("/cut"), false, "damaged"},
		{using("/looped"), false, "damaged"},
		{using("/newer"), false, "use a newer usql"},
	} {
		_, compiled, err := l.try(strings.ReplaceAll(c.script, "AddDays(i)", "AddDays(i % 2000)"))
		if _, blamed := errors.AsType[*diag.Diagnostic](err); !blamed || compiled != c.compiles || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v (compiled: %v)", c.want, err, compiled)
		}
	}
	if l.read("m.model") != model {
		t.Error("a failed run changed the model")
	}
}

func TestCrimeScripts(t *testing.T) {
	l := newLake(t)
	for _, script := range must(filepath.Glob("../../scripts/crime/*.usql")) {
		l.run(string(must(os.ReadFile(script))))
	}
	// Once more, with no relationship hidden, gives the truth.
	truth, generate := newLake(t), string(must(os.ReadFile("../../scripts/crime/1-generate.usql")))
	truth.run(strings.Replace(generate, `"Unknown"`, "relationship", 1))
	victims, predicted, right := truth.rows("Crime/victims.csv"), l.rows("Crime/predicted.csv")[1:], 0
	for _, row := range predicted {
		if victims[must(strconv.Atoi(row[0]))][2] == row[1] {
			right++
		}
	}
	if hidden := strings.Count(l.read("Crime/victims.csv"), "Unknown"); len(predicted) != hidden || hidden < 1000 || right < hidden*7/10 {
		t.Errorf("%d of %d predictions are right, for %d hidden relationships", right, len(predicted), hidden)
	}
}

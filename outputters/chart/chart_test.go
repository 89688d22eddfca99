package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// render draws a query, which can use @n, the numbers n from 0 to 99,999.
func render(t *testing.T, file, query, args string) ([]byte, error) {
	folder := t.TempDir()
	root, err := storage.Config{DataRoot: folder}.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	script := fmt.Sprintf(`@n = SELECT n FROM (VALUES (1)) AS t(x) CROSS APPLY EXPLODE(new SQL.ARRAY<int>(Enumerable.Range(0, 100000))) AS e(n);
		OUTPUT (%s) TO "/%s" USING Outputters.Chart(%s);`, query, file, args)
	job, err := engine.Compile(t.Context(), root, engine.Script{Name: "chart", Text: []byte(script)}, engine.Options{Outputters: Factories()})
	if err == nil {
		_, err = job.Run(t.Context())
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(folder, file))
}

type picture struct {
	Texts []string `xml:"text"`
	Paths []struct {
		D     string `xml:"d,attr"`
		Style string `xml:"style,attr"`
	} `xml:"path"`
	Dots []struct{} `xml:"circle"`
}

func svg(t *testing.T, query, args string) (p picture) {
	t.Helper()
	data, err := render(t, "a.svg", query, args)
	if err == nil {
		err = xml.Unmarshal(data, &p)
	}
	if err != nil {
		t.Fatalf("%s with %s: %v", query, args, err)
	}
	return p
}

// heights gives the height of each shape in the first series' colour.
func (p picture) heights() (heights []int) {
	for _, path := range p.Paths {
		if strings.Contains(path.Style, palette[0].with(255).String()) {
			var ys []int
			for step := range strings.Lines(path.D) {
				var x, y int
				if _, err := fmt.Sscan(step[1:], &x, &y); err == nil {
					ys = append(ys, y)
				}
			}
			heights = append(heights, slices.Max(ys)-slices.Min(ys))
		}
	}
	return heights
}

func TestLabels(t *testing.T) {
	for _, c := range []struct{ query, args, texts string }{
		{`SELECT * FROM (VALUES ("</text><b>&", 1), (null, 2)) AS t(k, v)`, `title: "<i>\u0000x"`, "</text><b>&|(null)|<i> x"},
		{`SELECT n AS x, n AS y FROM @n WHERE n < 0`, `kind: "line"`, "No data"},
		{`SELECT * FROM (VALUES (1, double.NaN), (2, 1.0), (3, (double?)null)) AS t(x, y)`, `kind: "scatter"`, "Not shown (null, NaN or infinite): 2 of 3"},
		{`SELECT new DateTime(2024, 1, 1).AddDays(n) AS d, n * 10000 AS y FROM @n WHERE n < 200`, `kind: "line"`, "Mar 2024|1.5M"},
		{`SELECT new DateTime(2024, 1, 1).AddMinutes(n) AS d FROM @n WHERE n < 600`, `kind: "histogram"`, "04:00|d, 2024-01-01|Rows"},
		{`SELECT new DateTime(2023, 12, 31, 12, 0, 0).AddHours(n) AS d, n * 1e11 AS y FROM @n WHERE n < 25`, `kind: "line"`, "2024-01-01 00:00|d|1.5T"},
		{`SELECT 2000 + n AS year, n * 0.1 AS y, n % 2 == 0 AS even FROM @n WHERE n < 5`, `kind: "line", series: "even"`, "2003|0.3|true|false"},
	} {
		got := svg(t, c.query, c.args).Texts
		for want := range strings.SplitSeq(c.texts, "|") {
			if !slices.Contains(got, want) {
				t.Errorf("%s: %q is not in %q", c.query, want, got)
			}
		}
	}
}

func TestBarsAndBinsAreToScale(t *testing.T) {
	for query, args := range map[string]string{
		`SELECT * FROM (VALUES ("a", 100), ("b", -200), ("c", 300)) AS t(k, v)`:     "",
		`SELECT * FROM (VALUES (1), (2), (2), (3), (3), (3)) AS t(v)`:               `kind: "histogram"`,
		`SELECT * FROM (VALUES (0.0), (0.1), (0.15), (0.2), (0.25), (0.3)) AS t(v)`: `kind: "histogram", bins: 3`,
	} {
		h := svg(t, query, args).heights()
		if len(h) != 3 || h[0] < 20 || max(h[1]-2*h[0], 2*h[0]-h[1], h[2]-3*h[0], 3*h[0]-h[2]) > 3 {
			t.Errorf("%s has the heights %v", query, h)
		}
	}
}

func TestThinningKeepsWhatStandsOut(t *testing.T) {
	const spike = `SELECT n, n == 54321 ? 100 : 0 AS y FROM @n`
	if p := svg(t, spike, `kind: "line"`); p.heights()[0] < 300 || len(p.Paths[len(p.Paths)-1].D) > 100_000 {
		t.Errorf("the line is %d high, in %d bytes", p.heights()[0], len(p.Paths[len(p.Paths)-1].D))
	}
	flat, spiked := svg(t, `SELECT n, 0 AS y FROM @n`, `kind: "scatter"`), svg(t, spike, `kind: "scatter"`)
	if len(flat.Dots) > 400 || len(spiked.Dots) < 300 {
		t.Errorf("there are %d and %d dots", len(flat.Dots), len(spiked.Dots))
	}
}

func TestExtremeValuesGiveAPictureOfTheRightSize(t *testing.T) {
	for _, rows := range []string{
		"(1, 1)", "(1e300, -1e300), (-1e300, 1e300)", "(1e-320, 0.0), (0.0, 1e-320)", "(double.MaxValue, 1), (1.0, 1)",
		"(long.MaxValue, long.MaxValue), (long.MaxValue - 1, long.MaxValue - 2000)", "(DateTime.MinValue, 1), (DateTime.MaxValue, 2)",
		"(DateTime.MinValue, 1)", "(DateTime.MaxValue, 0), (DateTime.MaxValue.AddTicks(-1000), 0)",
	} {
		for _, kind := range []string{bar, line, scatter, histogram} {
			data, err := render(t, "a.PNG", "SELECT * FROM (VALUES "+rows+") AS t(x, y)", `width: 320, height: 240, kind: "`+kind+`"`)
			if size, _ := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width != 320 || size.Height != 240 {
				t.Errorf("a %s of %s: %v", kind, rows, err)
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	const pairs = `SELECT (n % 20).ToString() AS Key, n AS Total FROM @n`
	for _, c := range []struct{ file, query, args, want string }{
		{"a.svg", pairs, `kind: "pie"`, "no kind of chart"},
		{"a.svg", pairs, `y: "Totl"`, "did you mean Total?"},
		{"a.svg", pairs, `x: "Total", y: "Key"`, "y needs numbers"},
		{"a.svg", pairs, `width: 5`, "cannot be 5 by 450"},
		{"a.csv", pairs, "", `a.csv" USING`},
		{"a.{Key}", `SELECT "csv" AS Key, n, n AS y FROM @n WHERE n < 2`, "", "a.csv: error: a chart is an SVG or a PNG file"},
		{"a.svg", pairs, "", `several rows have the Key "0"`},
		{"a.svg", pairs, `x: "Total", y: "Total"`, "at most 500 bars"},
		{"a.svg", pairs, `kind: "histogram", series: "Key"`, "at most 10 series"},
		{"a.svg", `SELECT a.n, b.n AS y FROM @n AS a CROSS JOIN (SELECT n FROM @n WHERE n < 51) AS b`, `kind: "line"`, "at most 5,000,000 points"},
	} {
		if _, err := render(t, c.file, c.query, c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.args, err, c.want)
		}
	}
}

package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/assist"
	"github.com/usql/usql/cmd/internal/preview"
	parquetextractors "github.com/usql/usql/extractors/parquet"
	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

func newSession(t testing.TB) *Session {
	where := storage.Config{DataRoot: t.TempDir()}
	s := &Session{Config: Config{Open: where.Open, Storage: where, Rows: 3, Options: engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), parquetextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), parquetoutputters.Factories()),
		Parameters: map[string]string{"given": "7"},
	}}}
	t.Cleanup(s.Close)
	return s
}

// tell runs a cell, and gives its tables with a slash between lines, what it wrote, or the start of its error.
func tell(ctx context.Context, s *Session, name, cell string) string {
	result, err := s.Run(ctx, &diag.Source{Name: name, Text: cell})
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return first
	}
	var lines []string
	for _, shown := range result.Shown {
		lines = append(lines, slices.Delete(strings.Split(strings.TrimSpace(preview.Text(shown)), "\n"), 2, 3)...)
	}
	if written := Written(result.Result); written != "" {
		lines = append(lines, written)
	}
	return strings.Join(strings.Fields(strings.Join(lines, " / ")), " ")
}

// TestTranscripts runs the sessions in testdata. A line is a cell, in which \n
// breaks lines, and after ==> what it tells. An error need only start so.
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			s := newSession(t)
			for i, line := range strings.Split(string(text), "\n") {
				cell, want, _ := strings.Cut(line, " ==> ")
				got := tell(t.Context(), s, "cell", strings.ReplaceAll(cell, `\n`, "\n"))
				if got != want && (!strings.Contains(want, "error:") || !strings.HasPrefix(got, want)) {
					t.Errorf("line %d: %s\n got %s\nwant %s", i+1, cell, got, want)
				}
			}
		})
	}
}

// endless has 10^12 rows.
const endless = `@k = SELECT n FROM (VALUES (1)) AS t(x) CROSS APPLY EXPLODE(new SQL.ARRAY<int>(Enumerable.Range(0, 1000))) AS e(n);
	@endless = SELECT a.n + b.n + c.n + d.n >= 0 AS ok FROM @k AS a CROSS JOIN @k AS b CROSS JOIN @k AS c CROSS JOIN @k AS d;`

func TestShowingStopsEarly(t *testing.T) {
	if got := tell(t.Context(), newSession(t), "cell", endless+"@endless"); got != "ok / bool / true / true / true / ..." {
		t.Error(got)
	}
}

func TestAnInterruptedCellChangesNothing(t *testing.T) {
	s := newSession(t)
	s.Options.Progress = func(engine.Progress) { s.Interrupt() }
	cell := "CREATE DATABASE D;" + endless + "SELECT COUNT(*) AS n FROM @endless WHERE ok;"
	if _, err := s.Run(t.Context(), &diag.Source{Text: cell}); !errors.Is(err, ErrInterrupted) {
		t.Fatal(err)
	}
	s.Options.Progress = nil
	for _, cell := range []string{"@k", "USE D;"} {
		if got := tell(t.Context(), s, "cell", cell); !strings.Contains(got, "error:") {
			t.Errorf("%s gives %s", cell, got)
		}
	}
}

func TestAnErrorPointsAtTheCellThatHasIt(t *testing.T) {
	s := newSession(t)
	tell(t.Context(), s, "first", "@a =\nSELECT 1 / x AS y FROM (VALUES (0)) AS t(x);")
	if got := tell(t.Context(), s, "second", "@a"); !strings.HasPrefix(got, "first:2:8: error:") {
		t.Error(got)
	}
}

func TestAssistance(t *testing.T) {
	s := newSession(t)
	tell(t.Context(), s, "cell", `DECLARE @limit = 1; @sales = SELECT * FROM (VALUES ("x", 1)) AS t(Region, Total);`)
	tell(t.Context(), s, "cell", `DECLARE @limit = "text";`)
	for cell, want := range map[string]string{
		"@sa|": "@sales", "SELECT Reg| FROM @sales": "Region", "@a = SELECT Tot| FROM @sales;": "Total",
		"@limit; @limit.Subs|": "Substring", "DECL|": "DECLARE", "SEL|": "SELECT", "Math.Sq|": "Sqrt",
	} {
		offset := strings.Index(cell, "|")
		found := s.Complete(t.Context(), strings.Replace(cell, "|", "", 1), offset)
		if found.End != offset || !strings.HasPrefix(want, cell[found.Start:offset]) || !slices.ContainsFunc(found.Items, func(item assist.Item) bool { return item.Text == want }) {
			t.Errorf("%s gives %v", cell, found)
		}
	}
	if got := s.Describe(t.Context(), "@sales", 2); !strings.Contains(got, "Region string") {
		t.Errorf("@sales is %q", got)
	}
}

func TestEnds(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "// a": true, "@a; // b": true, "SELEKT x;": true, "IF true THEN RAISE WARNING \"a\"; END;": true,
		"@a": false, "/* a;": false, "DECLARE @a = @\"x;": false, "IF true THEN RAISE WARNING \"a\";": false,
		"DECLARE @f Func<int> = () => { return 1;": false, "CREATE PROCEDURE P() AS BEGIN TRUNCATE TABLE T;": false,
	} {
		if Ends(text) != want {
			t.Errorf("Ends(%q) is not %v", text, want)
		}
	}
}

func TestLinesEndWithTheirStatement(t *testing.T) {
	for _, text := range []string{
		"@a; // b; c", "@a\n;\r", "@a = SELECT \"x;\" AS s // c;\nFROM @b;", "/* a;\nb; */ @a;", "@a; /* b\n*/ @c;", "DECLARE @a = @\"x;\ny;\n\".Trim();",
		"IF true THEN\nRAISE WARNING \"a\";\nRAISE WARNING \"b\";\nEND\n;", "DECLARE @f Func<int> = () => {\nreturn 1;\n}\n;",
	} {
		var gathered Lines
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if ends := gathered.Add(line); ends != (i == len(lines)-1) {
				t.Errorf("line %d of %q gives %v", i+1, text, ends)
			}
		}
	}
}

// BenchmarkLongSession times a cell after a thousand that it does not depend on.
func BenchmarkLongSession(b *testing.B) {
	s := newSession(b)
	for i := range 1000 {
		tell(b.Context(), s, "cell", fmt.Sprintf("@r%d = SELECT n + 1 AS n FROM (VALUES (%d)) AS t(n);", i, i))
	}
	for b.Loop() {
		if got := tell(b.Context(), s, "cell", "@r7"); got != "n / int / 8" {
			b.Fatal(got)
		}
	}
}

// Each should take four times as long at four times the length.
func BenchmarkCellsOfOneKind(b *testing.B) {
	const rows = ` SELECT "a" AS s FROM (VALUES (1)) AS t(n);`
	for _, c := range [][2]string{
		{"rowsets", "@r$n =" + rows}, {"views", "DECLARE VIEW @v$n AS" + rows}, {"addresses", `DECLARE @d$n = "me@host$n";`},
		{"parameters", "DECLARE EXTERNAL @e$n = 1;"}, {"counting", "DECLARE @n = @n + 1;"}, {"preambles", "USE master; USING System.Text; @r$n =" + rows},
	} {
		for _, length := range []int{500, 2000} {
			b.Run(fmt.Sprint(c[0], "/", length), func(b *testing.B) {
				for b.Loop() {
					s := newSession(b)
					tell(b.Context(), s, "cell", "DECLARE @n = 0;")
					for i := range length {
						if got := tell(b.Context(), s, "cell", strings.ReplaceAll(c[1], "$n", fmt.Sprint(i))); got != "" {
							b.Fatal(got)
						}
					}
				}
			})
		}
	}
}

func TestAMisspeltNameGetsASuggestion(t *testing.T) {
	s := newSession(t)
	tell(t.Context(), s, "cell", "@sales = SELECT * FROM (VALUES (1)) AS t(n);")
	warnings := 0
	s.Options.Warn = func(*diag.Diagnostic) { warnings++ }
	_, err := s.Run(t.Context(), &diag.Source{Text: `RAISE WARNING "a"; SELECT n FROM @sails`})
	if err == nil || !strings.Contains(err.Error(), "did you mean @sales") || warnings != 1 {
		t.Errorf("got %v after %d warnings", err, warnings)
	}
}

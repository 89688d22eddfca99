package assist_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	textextractors "github.com/usql/usql/extractors/text"
	textoutputters "github.com/usql/usql/outputters/text"

	"github.com/usql/usql/cmd/internal/assist"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

func script(text string) assist.Script {
	return assist.Script{
		Name: "test.usql", Text: text, Storage: storage.Config{DataRoot: "../../../testdata/lake"},
		Options: engine.Options{Extractors: textextractors.Factories(), Outputters: textoutputters.Factories()},
	}
}

// example is a paragraph of a file in testdata, after the prelude that all of them share.
type example struct {
	assist.Script
	name   string
	cursor int      // where ‸ was
	wants  []string // the lines that start with "=> "
}

func examples(t testing.TB, file string) (all []example) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	prelude := read("prelude.txt")
	for paragraph := range strings.SplitSeq(strings.TrimSpace(read(file)), "\n\n") {
		parts := strings.Split(paragraph, "\n=> ")
		text := prelude + parts[0]
		all = append(all, example{script(strings.Replace(text, "‸", "", 1)), parts[0], strings.Index(text, "‸"), parts[1:]})
	}
	return all
}

// Each line lists items that are offered, or after "not", that are not, or after "only", all of them.
func TestComplete(t *testing.T) {
	for _, e := range examples(t, "complete.txt") {
		completion, err := e.Complete(t.Context(), e.cursor)
		if err != nil {
			t.Fatalf("%s\n%v", e.name, err)
		}
		var got []string
		for _, item := range completion.Items {
			got = append(got, strings.TrimSpace(item.Text))
		}
		for _, want := range e.wants {
			want, absent := strings.CutPrefix(want, "not ")
			want, only := strings.CutPrefix(want, "only ")
			wrong := slices.ContainsFunc(strings.Split(want, ", "), func(item string) bool { return slices.Contains(got, item) == absent })
			if want == "nothing" && got != nil || want != "nothing" && wrong || only && want != strings.Join(got, ", ") {
				t.Errorf("%s\nwant %q, got %q", e.name, e.wants, got[:min(len(got), 40)])
			}
		}
	}
}

// The first line is the description, and a second is the text from its definition on.
func TestDescribe(t *testing.T) {
	for _, e := range examples(t, "describe.txt") {
		d, err := e.Describe(t.Context(), e.cursor)
		if err != nil {
			t.Fatalf("%s\n%v", e.name, err)
		}
		if d == nil {
			d = &assist.Description{Text: "nothing"}
		}
		if got := strings.Join(strings.Fields(d.Text), " "); got != e.wants[0] {
			t.Errorf("%s\nwant %s\n got %s", e.name, e.wants[0], got)
		}
		if defined := d.Defined.Source != nil; defined != (len(e.wants) > 1) || defined && !strings.HasPrefix(e.Text[d.Defined.Start:], e.wants[1]) {
			t.Errorf("%s\nwant %q, but it is defined at %.30q", e.name, e.wants, e.Text[d.Defined.Start:])
		}
	}
}

func brief(t *testing.T, s assist.Script) (lines []string) {
	diagnostics, err := s.Diagnose(t.Context())
	if err != nil {
		t.Fatalf("%s\n%v", s.Text, err)
	}
	for _, d := range diagnostics {
		line := d.Span.Outermost().Text() + ": " + d.Message
		if d.Warning {
			line = "warning " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// Each line starts a diagnostic, as "text: message", and there are no others.
func TestDiagnose(t *testing.T) {
	for _, e := range examples(t, "diagnose.txt") {
		if got := brief(t, e.Script); !slices.EqualFunc(got, e.wants, strings.HasPrefix) {
			t.Errorf("%s\nwant %q\n got %q", e.name, e.wants, got)
		}
	}
}

func TestCodeBehindIsNotCompiled(t *testing.T) {
	s := script(`@a = EXTRACT n int FROM "/InputFiles/States.csv" USING new My.Extractor();
		@b = SELECT My.Functions.Twice(n) AS m FROM @a;
		@c = SELECT m FROM @b;
		@d = SELECT nn FROM @a;`)
	s.HasCodeBehind = true
	if got, want := brief(t, s), []string{"nn: @a has no column nn"}; !slices.Equal(got, want) {
		t.Errorf("want %q, got %q", want, got)
	}
}

func TestOtherMachinesAreNotAsked(t *testing.T) {
	const text = `@a = EXTRACT n int FROM "adl://lake/in.csv" USING Extractors.Csv();
		@b = EXTRACT n int FROM "adl://lake/in.csv" USING Extractors.Csv(bad: 1);
		OUTPUT @a TO "adl://lake/out.csv" USING Outputters.Csv(worse: 1);`
	// No storage has this scheme, so opening it would be an error.
	const remote = "elsewhere://bucket"
	for _, root := range []string{t.TempDir(), remote} {
		s := script(text)
		s.Storage = storage.Config{DataRoot: root, Mounts: map[string]string{"adl://lake": remote}}
		if root == remote {
			s.Text += "@c = SELECT * FROM Stored;"
		}
		if got := brief(t, s); !slices.EqualFunc(got, []string{"bad: ", "worse: "}, strings.HasPrefix) {
			t.Errorf("in %s: got %q", root, got)
		}
	}
}

func TestMistakesAreCapped(t *testing.T) {
	for _, line := range []string{"@a = ;\n", "@a = SELECT * FROM @nowhere;\n", "DECLARE @s = \"open;\n"} {
		if got := brief(t, script(strings.Repeat(line, 1000))); len(got) != syntax.MaxMistakes {
			t.Errorf("%q gives %d diagnostics", line, len(got))
		}
	}
}

// Any text gets answers, and what Parse takes has no mistakes of syntax.
func TestDamagedScripts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := slices.Concat(examples(t, "complete.txt"), examples(t, "diagnose.txt"))
	all = slices.DeleteFunc(all, func(e example) bool { return strings.Contains(e.name, "while (true)") })
	pieces := strings.Fields(`( ) { } [ ] " ' $"{ @ @" /* ; . , END BEGIN IF CASE => é \`)
	for range 300 {
		text := all[random.IntN(len(all))].Text
		at := len(text) - random.IntN(min(len(text), 300))
		s := script(text[:at] + pieces[random.IntN(len(pieces))] + text[min(len(text), at+random.IntN(10)):])
		cursor := min(len(s.Text), at+random.IntN(8))
		_, incomplete := s.Complete(t.Context(), cursor)
		_, undescribed := s.Describe(t.Context(), cursor)
		diagnostics := brief(t, s)
		_, refused := syntax.Parse(&diag.Source{Text: s.Text})
		_, mistakes := syntax.ParseAll(&diag.Source{Text: s.Text})
		if incomplete != nil || undescribed != nil || (refused == nil) != (mistakes == nil) || strings.Contains(fmt.Sprint(diagnostics), "internal error") {
			t.Fatalf("%s\nat %d: %v, %v, %v, %q", s.Text, cursor, incomplete, undescribed, refused, diagnostics)
		}
	}
}

// longScript has over 2,500 lines, and a mistake every 250.
func longScript() assist.Script {
	text := &strings.Builder{}
	text.WriteString(`@r0 = EXTRACT Id int, Name string, State string, Pay decimal FROM "/InputFiles/EmployeeInput.csv" USING Extractors.Csv();`)
	for i := 1; i <= 250; i++ {
		fmt.Fprintf(text, `
@r%d =
    SELECT a.Id + %[1]d AS Id,
           string.Join(" ", a.Name.Split(' ').Select(w => w.Trim().ToUpper())) AS Name,
           b.State ?? "none" AS State,
           SUM(a.Pay * 2) OVER (PARTITION BY a.State) ?? 0 AS Pay
    FROM @r%d AS a
         LEFT OUTER JOIN @r0 AS b ON a.Id == b.Id
    WHERE a.Pay > 10 AND a.Name.StartsWith("A");

`, i, i-1)
		if i%25 == 0 {
			text.WriteString([]string{"@bad = SELECT Nope FROM @r0;", "@bad = SELECT FROM;"}[i%2])
		}
	}
	return script(text.String())
}

func BenchmarkDiagnose(b *testing.B) {
	s := longScript()
	for b.Loop() {
		if diagnostics, err := s.Diagnose(b.Context()); len(diagnostics) != 10 {
			b.Fatal(diagnostics, err)
		}
	}
}

func BenchmarkComplete(b *testing.B) {
	s := longScript()
	s.Text += "\n@last = SELECT Name.Su"
	cursor := len(s.Text)
	s.Text += " FROM @r250 WHERE"
	for b.Loop() {
		if completion, err := s.Complete(b.Context(), cursor); len(completion.Items) == 0 {
			b.Fatal(err)
		}
	}
}

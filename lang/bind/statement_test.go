package bind_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	extractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// scriptCompiler returns a function that compiles scripts on an empty data root.
func scriptCompiler(t testing.TB, parameters map[string]string) func(text string) error {
	t.Helper()
	root, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	options := engine.Options{Extractors: extractors.Factories(), Outputters: outputters.Factories(), Parameters: parameters}
	return func(text string) error {
		_, err := engine.Compile(t.Context(), root, engine.Script{Name: "test.usql", Text: []byte(text)}, options)
		return err
	}
}

func TestStatementErrors(t *testing.T) { testErrors(t, "testdata/statement_errors.txt") }

func TestCatalogErrors(t *testing.T) { testErrors(t, "testdata/catalog_errors.txt") }

func TestRoutineErrors(t *testing.T) { testErrors(t, "testdata/routine_errors.txt") }

// testErrors compiles each paragraph of a file after the first, which says how they are written.
func testErrors(t *testing.T, file string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	compile, paragraphs := scriptCompiler(t, nil), strings.Split(string(data), "\n\n")
	for _, paragraph := range paragraphs[1:] {
		script, expectation, _ := strings.Cut(strings.TrimSuffix(paragraph, "\n"), "\n! ")
		want := strings.Split(expectation, " | ")
		err := compile(paragraphs[0] + "\n" + script)
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || d.Span.Text() != want[0] || d.Span.Source.Caller.Source == nil && d.Span.Start <= len(paragraphs[0]) ||
			!strings.Contains(d.Message, want[1]) || len(want) > 2 && !strings.Contains(d.Fix, want[2]) ||
			slices.ContainsFunc(want[min(3, len(want)):], func(part string) bool { return !strings.Contains(d.Error(), part) }) {
			t.Errorf("%s\n got %v\nwant %s", script, err, expectation)
		}
	}
}

func TestParameterErrors(t *testing.T) {
	compile := scriptCompiler(t, map[string]string{"limit": "ten"})
	for script, want := range map[string]string{
		`DECLARE EXTERNAL @limits = "";`:                      "did you mean limits?",
		`DECLARE @limit = "";`:                                "no parameter",
		`DECLARE EXTERNAL @limit = 1;`:                        "not a valid int",
		`DECLARE EXTERNAL @limit = TimeSpan.Zero;`:            "its type is TimeSpan",
		`DECLARE @limit = ""; DECLARE EXTERNAL @limit = "a";`: "has no effect",
	} {
		if err := compile(script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestASlipIsNotTakenForATypeOfDotNet(t *testing.T) {
	root, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	for call, want := range map[string]string{"Nmae.Trim()": "did you mean Name?", "XmlConvert.EncodeName(Name)": "C# that needs .NET", "File.ReadAllText(Files)": "C# that needs .NET"} {
		script := "USING System.Xml; @r = SELECT " + call + ` AS x FROM (VALUES ("", "")) AS v(Name, Files);`
		_, err := engine.Compile(t.Context(), root, engine.Script{Name: "test.usql", Text: []byte(script)}, engine.Options{RefuseUserCode: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", call, err, want)
		}
	}
}

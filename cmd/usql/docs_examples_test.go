//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/runtime/engine"
)

// TestTheManualsExamplesRun follows each page as a reader would.
func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	for _, path := range manual() {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, blocks := newReader(t, name, readText(path)), examples(path)
			for i, block := range blocks {
				t.Run(fmt.Sprint(i+1), func(t *testing.T) { r.try(t, block) })
			}
			for line := range strings.Lines(r.read("shown.txt")) {
				t.Run("shown", func(t *testing.T) { r.wantShown(t, strings.TrimSpace(line), blocks) })
			}
		})
	}
}

// reader works through a page in a scratch folder.
type reader struct{ folder string }

func newReader(t *testing.T, name, page string) *reader {
	r := &reader{t.TempDir()}
	if strings.Contains(page, "scripts/") {
		for _, shared := range []string{"scripts", "testdata/lake"} {
			check(os.CopyFS(filepath.Join(r.folder, shared), os.DirFS("../../"+shared)))
		}
	}
	own := filepath.Join("testdata/manual", name)
	if _, err := os.Stat(own); err == nil {
		check(os.CopyFS(r.folder, os.DirFS(own)))
	}
	if r.read("setup.usql") != "" {
		r.succeed(t, "usql run setup.usql", "")
	}
	return r
}

// read returns "" for a file that is not there.
func (r *reader) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.folder, name))
	return string(text)
}

func (r *reader) save(name, text string) {
	check(os.WriteFile(filepath.Join(r.folder, name), []byte(text), 0o666))
}

func (r *reader) try(t *testing.T, block example) {
	name := "" // as a first line of comment gives it
	if found := regexp.MustCompile(`^// (\S+\.usql(\.cs)?)\n`).FindStringSubmatch(block.text); found != nil {
		name = found[1]
	}
	switch {
	case block.file != "":
		r.save(block.file, block.text) // for a transcript to use
	case strings.HasPrefix(block.text, "$ "):
		r.follow(t, block.text)
	case block.language == "csharp" && name != "":
		r.save(name, block.text)
	case block.language == "csharp":
		for expression := range strings.Lines(block.text) {
			r.save("example.usql", r.read("s.usql")+"OUTPUT (SELECT "+expression+` AS v FROM @s) TO "/v.csv" USING Outputters.Csv();`)
			r.succeed(t, "usql check example.usql", "")
		}
	case block.language == "sql":
		name = cmp.Or(name, "example.usql")
		script := r.complete(block.text)
		r.save(name, script)
		if printed := r.succeed(t, "usql run "+name, ""); strings.Contains(script, "OUTPUT") && strings.Contains(printed, " (0 rows)") {
			t.Errorf("the sample data gives this nothing to write:\n%s\n%s", script, printed)
		}
	case engine.CheckSyntax(t.Context(), engine.Script{Text: []byte(block.text)}) == nil:
		t.Errorf("mark this as sql, so that it is run:\n%s", block.text)
	}
}

// complete makes a script of some statements: it defines the names that they only use, and writes the rowsets that they only define.
func (r *reader) complete(statements string) string {
	var before, after string
	mentions := regexp.MustCompile(`@(\w+)`).FindAllString(statements, -1)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(mentions))) {
		switch uses := len(regexp.MustCompile(name+`\b`).FindAllString(statements, -1)); {
		case !regexp.MustCompile(name + `\b[ \w?]*=[^=]`).MatchString(statements):
			before += r.read(name[1:] + ".usql")
		case uses == 1 && regexp.MustCompile(`(?m)^`+name+`\b`).MatchString(statements):
			after += fmt.Sprintf("OUTPUT %s TO \"/unread/%s.json\" USING Outputters.Json();\n", name, name[1:])
		}
	}
	return before + statements + after
}

// follow runs the commands of a transcript, and compares what they print with what it shows, if it shows anything.
func (r *reader) follow(t *testing.T, transcript string) {
	if regexp.MustCompile(`(?m)^\$ (usql (serve|submit|job|schedule|token|stream)\b|.*(://|--spark))`).MatchString(transcript) {
		t.Skip("it needs a server, or does not end")
	}
	for _, step := range strings.Split("\n"+strings.TrimSpace(transcript), "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		typed := regexp.MustCompile(`(?m)^usql> (.*\n(?: {6}\S.*\n)*)`)
		var input string
		for _, found := range typed.FindAllStringSubmatch(shown, -1) {
			input += found[1]
		}
		printed := r.succeed(t, line, input)
		if shown = typed.ReplaceAllString(shown, ""); shown != "" && !regexp.MustCompile("^"+pattern(shown)+"$").MatchString(printed) {
			t.Errorf("%s prints\n%s\nand the page has\n%s", line, printed, shown)
		}
	}
}

// wantShown runs a command, which may fail, and looks for one of the page's blocks in what it prints.
func (r *reader) wantShown(t *testing.T, line string, blocks []example) {
	printed, _ := r.do(t, line, "")
	if !slices.ContainsFunc(blocks, func(block example) bool {
		return block.language == "text" && regexp.MustCompile(pattern(block.text)).MatchString(printed)
	}) {
		t.Errorf("%s prints none of the page's blocks:\n%s", line, printed)
	}
}

// pattern matches shown text, in which ... stands for anything and a time for any time.
func pattern(shown string) string {
	quoted := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), `\.\.\.`, "(?s:.*)")
	return regexp.MustCompile(`\d+\\\.\d{3} s\b`).ReplaceAllLiteralString(quoted, `[\d.]+ s`)
}

func (r *reader) succeed(t *testing.T, line, input string) string {
	t.Helper()
	printed, err := r.do(t, line, input)
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, printed)
	}
	return printed
}

// do is as much of a shell as the manual needs.
func (r *reader) do(t *testing.T, line, input string) (printed string, err error) {
	for command := range strings.SplitSeq(line, " && ") {
		var more string
		switch words := strings.Fields(command); words[0] {
		case "cd":
			r.folder = filepath.Join(r.folder, words[1])
		case "cat":
			more = r.read(words[1])
		case "usql":
			r.needPrograms(t, words[len(words)-1])
			more, err = usqlIn(t, r.folder, input, words[1:]...)
		default:
			err = fmt.Errorf("the test cannot run %s", words[0])
		}
		if printed += more; err != nil {
			break
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(printed, "\r", "")), err
}

// needPrograms skips a script whose user code cannot run on this machine.
func (r *reader) needPrograms(t *testing.T, script string) {
	var probe []string
	switch text := r.read(script); {
	case r.read(script+".cs") != "":
		probe = []string{"dotnet", "--list-sdks"}
	case strings.Contains(text, "Extension.Python"):
		probe = []string{"python3", "-c", "import pandas"}
	case strings.Contains(text, "Extension.R"):
		probe = []string{"Rscript", "--version"}
	default:
		return
	}
	if testing.Short() {
		t.Skip("it starts", probe[0])
	}
	need.Command(t, probe[0], probe[1:]...)
}

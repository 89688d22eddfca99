package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// countRows follows a previewed statement. The first output makes it read every column.
const countRows = `OUTPUT @rows TO "/rows.json" USING Outputters.Json();
@count = SELECT COUNT(*) AS n FROM @rows;
OUTPUT @count TO "/count.csv" USING Outputters.Csv();`

// runPreview runs the statement that is printed for a file, and returns it on one line.
func runPreview(t *testing.T, file string) string {
	t.Helper()
	statement := usql(t, "preview --statement "+file, exitSuccess)
	check(os.WriteFile("job.usql", []byte(statement+countRows), 0o666))
	usql(t, "run job.usql", exitSuccess)
	return strings.Join(strings.Fields(statement), " ")
}

func TestPreviewGuesses(t *testing.T) {
	for i, line := range strings.Split(string(must(os.ReadFile("testdata/preview.txt"))), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			parts := strings.SplitN(line, " | ", 4)
			enter(t, map[string]string{parts[0]: must(strconv.Unquote(parts[1]))})
			statement := runPreview(t, parts[0])
			wantFile(t, "count.csv", parts[2]+"\r\n")
			for words := range strings.SplitSeq(parts[3], " ... ") {
				if !strings.Contains(statement, words) {
					t.Errorf("%s\nis not in\n%s", words, statement)
				}
			}
		})
	}
}

// TestPreviewOfEveryFormat previews the inputs of the cases that succeed.
func TestPreviewOfEveryFormat(t *testing.T) {
	for _, file := range must(filepath.Glob(formatCases + "/*/input/*.*")) {
		if _, err := os.Stat(filepath.Dir(file) + "/../expected"); err != nil || must(os.Stat(file)).Size() == 0 {
			continue
		}
		t.Run(strings.TrimPrefix(file, formatCases), func(t *testing.T) {
			enter(t, map[string]string{filepath.Base(file): string(must(os.ReadFile(file)))})
			runPreview(t, filepath.Base(file))
		})
	}
}

func TestPreviewTable(t *testing.T) {
	enter(t, map[string]string{"lake/a.csv": "n,text\n1,\x1b[2J\u202e\n,\"東京\n\"\n30," + strings.Repeat("x", 50) + "\n4,y\n"})
	usql(t, "preview /a.csv --data-root lake -n 3", exitSuccess, `out:    n  text
int?  string
----  ----------------------------------------
   1  \u001B[2J\u202E
null  東京\n
  30  xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx…
...
`, `FROM "/a.csv"`)
	t.Chdir("lake")
	check(os.Mkdir("other", 0o777))
	usql(t, "preview a.csv --data-root other", exitSuccess, "outside the data root", `FROM "/a.csv"`)
	usql(t, "preview b.csv", exitUsage, "does not exist")
	usql(t, "preview other", exitUsage, "not a file")
}

func TestPreviewReadsOnlyTheStart(t *testing.T) {
	var packed bytes.Buffer
	packer := must(gzip.NewWriterLevel(&packed, gzip.NoCompression))
	must(packer.Write([]byte("n,m\n" + strings.Repeat("1,2\n", 1<<20))))
	enter(t, map[string]string{"cut.csv.gz": packed.String(), "packed.csv": packed.String(), "empty.csv": "", "a.png": "\x89PNG\x00\x00"})
	usql(t, "preview cut.csv.gz", exitSuccess, "n long?", "The types are those of the first")
	usql(t, "preview packed.csv", exitScript, "its name does not say so")
	usql(t, "preview empty.csv", exitScript, "no text")
	usql(t, "preview a.png", exitScript, "neither text nor")
}

func TestPreviewOfSheets(t *testing.T) {
	enter(t, map[string]string{"book.xlsx": string(must(os.ReadFile(formatCases + "/excel-header-and-sheet/input/book.xlsx")))})
	var out strings.Builder
	execute(t.Context(), []string{"preview", "book.xlsx", "--sheet", "Sales 2021"}, &out, &out)
	for _, want := range []string{`the sheets "Data", "Sales 2021"`, "EXTRACT AMOUNT double?", `Extractors.Excel(sheet: "Sales 2021", skipFirstNRows: 2, header: true)`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s is not in\n%s", want, &out)
		}
	}
}

func TestPreviewRefusesJSONWithoutObjects(t *testing.T) {
	for _, text := range []string{"[1,2,3]", "[[1,2],[3,4]]", "[]", "{}"} {
		enter(t, map[string]string{"a.json": text})
		usql(t, "preview a.json", exitScript, "a.json", "no objects with keys")
	}
}

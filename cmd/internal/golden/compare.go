package golden

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// compare describes how a written file differs from the expected one, or returns "".
func (t *trial) compare(ctx context.Context, name string) (string, error) {
	got, err := readUnpacked(filepath.Join(t.root, name))
	if err != nil {
		return "", err
	}
	want, err := readUnpacked(t.Case.path(expectedFolder, name))
	if err != nil {
		return name + " cannot be compared\n" + err.Error(), nil
	}
	if found := difference(want, got, t.outputs[name]); found != "" && !sameContents(ctx, want, got) {
		return name + " " + found, nil
	}
	return "", nil
}

// readUnpacked reads a file's contents: packers differ, and all are right.
func readUnpacked(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if stream, packed := storage.Decompress(name, bytes.NewReader(data)); packed {
		defer stream.Close()
		return io.ReadAll(stream)
	}
	return data, nil
}

func difference(want, got []byte, output engine.Output) string {
	if bytes.Equal(want, got) {
		return ""
	}
	options := format.Options{Args: output.Arguments}
	wantRows, wantText := splitRows(want, options)
	gotRows, gotText := splitRows(got, options)
	if !wantText || !gotText {
		return fmt.Sprintf("differs at byte %d: expected %d bytes, got %d", commonPrefix(want, got), len(want), len(got))
	}
	heading := "differs (- expected, + got)"
	if !output.Ordered {
		heading = "differs as a bag of rows (- expected, + got)"
		header := format.Arg(options, "outputHeader", false)
		if wantRows, gotRows = unmatched(wantRows, gotRows, header); len(wantRows)+len(gotRows) == 0 {
			return ""
		}
	}
	if slices.Equal(withoutEnds(wantRows), withoutEnds(gotRows)) {
		heading += ", only in its line ends"
	}
	if output.Ordered {
		return heading + "\n" + orderedDifference(wantRows, gotRows)
	}
	return heading + "\n" + excerpt(append(marked("-", wantRows), marked("+", gotRows)...))
}

// splitRows cuts a text file into rows, each with its delimiter, as the
// arguments of its outputter say. It reports whether the file is text.
func splitRows(data []byte, options format.Options) (rows []string, isText bool) {
	if encoding := format.Arg[*value.Encoding](options, "encoding", nil); encoding != nil {
		if data, _, isText = encoding.DecodeStrict(nil, data, true); !isText {
			return nil, false
		}
	}
	if !utf8.Valid(data) {
		return nil, false
	}
	delimiter := format.Arg(options, "rowDelimiter", "")
	if delimiter == "" || delimiter == "\r\n" {
		delimiter = "\n" // an editor may have changed the expected file's line ends
	}
	quoting, text := format.Arg(options, "quoting", true), string(data)
	start, end, quotes := 0, 0, 0
	for piece := range strings.SplitAfterSeq(text, delimiter) {
		end += len(piece)
		quotes += strings.Count(piece, `"`)
		if end > start && (!quoting || quotes%2 == 0 || end == len(text)) {
			rows, start = append(rows, text[start:end]), end
		}
	}
	return rows, true
}

// unmatched returns the rows of each side that the other lacks. A header matches only a header.
func unmatched(want, got []string, header bool) (missing, extra []string) {
	if header && len(want) > 0 && len(got) > 0 {
		if want[0] != got[0] {
			missing, extra = []string{want[0]}, []string{got[0]}
		}
		want, got = want[1:], got[1:]
	}
	return append(missing, subtract(want, got)...), append(extra, subtract(got, want)...)
}

func subtract(rows, others []string) (left []string) {
	counts := map[string]int{}
	for _, row := range others {
		counts[row]++
	}
	for _, row := range rows {
		if counts[row]--; counts[row] < 0 {
			left = append(left, row)
		}
	}
	return left
}

// orderedDifference shows the first rows that differ, with a row around them.
func orderedDifference(want, got []string) string {
	const window = 200 // bounds the search for the shortest difference
	first := commonPrefix(want, got)
	lines := func(rows []string) string {
		rows = rows[max(0, first-1):min(len(rows), first+window)]
		return strings.Join(append(marked("", rows), ""), "\n")
	}
	before := lines(want)
	changes, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, lines(got)), 1) // its own edits always apply
	shown := []string{fmt.Sprintf("from row %d; expected %d rows, got %d", first+1, len(want), len(got))}
	signs := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	for i, hunk := range changes.Hunks {
		if i > 0 {
			shown = append(shown, "...")
		}
		for _, line := range hunk.Lines {
			shown = append(shown, signs[line.Kind]+strings.TrimSuffix(line.Content, "\n"))
		}
	}
	return excerpt(shown)
}

func commonPrefix[T comparable](a, b []T) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func withoutEnds(rows []string) []string {
	bare := make([]string, len(rows))
	for i, row := range rows {
		bare[i] = strings.TrimRight(row, "\r\n")
	}
	return bare
}

// marked puts each row on one line after a sign, with what is invisible spelt out.
func marked(sign string, rows []string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		var line strings.Builder
		for _, r := range row {
			if unicode.IsPrint(r) && r != '\\' {
				line.WriteRune(r)
			} else {
				line.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
			}
		}
		lines[i] = sign + " " + line.String()
	}
	return lines
}

// excerpt keeps the first few lines of each sign, so that both sides show.
func excerpt(lines []string) string {
	const mostLines, longest = 8, 400
	var shown []string
	seen := map[byte]int{}
	for _, line := range lines {
		if seen[line[0]]++; seen[line[0]] > mostLines {
			continue
		}
		if len(line) > longest {
			line = fmt.Sprintf("%s... (%d bytes)", strings.ToValidUTF8(line[:longest], ""), len(line))
		}
		shown = append(shown, line)
	}
	if len(shown) < len(lines) {
		shown = append(shown, "(and more)")
	}
	return strings.Join(shown, "\n")
}

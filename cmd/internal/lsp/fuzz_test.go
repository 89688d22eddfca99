package lsp

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	extractors "github.com/usql/usql/extractors/text"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
)

func TestPositionsOutsideTheText(t *testing.T) {
	d := newDocument("untitled:a", 1, "ab\nc")
	for p, want := range map[position]int{{math.MaxInt, 0}: 4, {math.MinInt, 1}: 1, {0, math.MaxInt}: 2, {1, -1}: 3} {
		if got := d.offset(p); got != want {
			t.Errorf("%v is at %d, not %d", p, got, want)
		}
	}
}

// FuzzEditing replaces a range of a document, as typing does, and asks for each feature at that place.
func FuzzEditing(f *testing.F) {
	for _, text := range []string{
		"@a = EXTRACT [é😀] int, s string FROM \"/a\" USING Extractors.Csv(silent: true);\r\n@b = SELECT a.s.Length AS n, SUM([é😀]) AS t FROM @a AS a GROUP BY s;\rOUTPUT @b TO \"/b\" USING Outputters.Csv();",
		"DECLARE @f Func<int, string> = x => { var y = new[] { x }; return $\"{y.Select(k => k).First():N}\"; };\nIF @f(1) == \"\" THEN USE master; END; // c",
		"CREATE TABLE T (a int, INDEX i CLUSTERED (a) DISTRIBUTED BY HASH (a));\nCREATE FUNCTION F(@n int = 1) RETURNS @r AS BEGIN @r = SELECT a FROM dbo.T; END;\nINSERT INTO T SELECT * FROM F(2) AS f JOIN (VALUES (1)) AS v(b) ON a == b;",
	} {
		for line := range 3 {
			f.Add(text, ".", int8(line), int8(30), int8(0), int8(2))
		}
	}
	s := &Server{folders: []string{f.TempDir()}, Options: engine.Options{Extractors: extractors.Factories(), Outputters: outputters.Factories()}}
	f.Fuzz(func(t *testing.T, text, typed string, line, character, lines, characters int8) {
		if !utf8.ValidString(text) || !utf8.ValidString(typed) { // JSON carries no such text
			return
		}
		start := position{int(line), int(character)}
		d := newDocument("untitled:a", 1, text).changed(2, &textRange{start, position{start.Line + int(lines), start.Character + int(characters)}}, typed)
		offset := d.offset(start)
		if back := d.offset(d.position(offset)); back != offset || !utf8.ValidString(d.Text) {
			t.Fatalf("offset %d comes back as %d in %q", offset, back, d.Text)
		}
		for _, found := range s.diagnose(t.Context(), d) {
			if strings.HasPrefix(found.Message, "the script is not fully checked") {
				t.Fatal(found.Message)
			}
		}
		for method, feature := range features() {
			if _, err := feature(s, t.Context(), d, offset); err != nil {
				t.Fatal(method, err)
			}
		}
	})
}

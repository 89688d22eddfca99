package layout_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/layout"
	"github.com/usql/usql/lang/syntax"
)

// stable formats a script twice. Format itself compares the trees, and fails if they differ.
func stable(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	once, err := layout.FormatFile(name, data)
	if err != nil {
		t.Errorf("%v\n%.2000s", err, data)
		return nil
	}
	if twice, err := layout.FormatFile(name, once); err != nil || !bytes.Equal(once, twice) {
		t.Errorf("%s changes again: %v\n%s", name, err, udiff.Unified("once", "twice", string(once), string(twice)))
	}
	return once
}

// scripts reads those that parse, under the folders.
func scripts(t testing.TB, folders ...string) (sources []*diag.Source) {
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".usql" {
				return err
			}
			data, err := os.ReadFile(path)
			if source, err := syntax.Decode(path, data); err == nil {
				if _, err := syntax.Parse(source); err == nil {
					sources = append(sources, source)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(sources) == 0 {
		t.Fatal("no scripts in", folders)
	}
	return sources
}

// USQL_SCRIPTS may name a folder to use in place of the project's.
func TestEveryScript(t *testing.T) {
	folders := []string{"../.."}
	if more := os.Getenv("USQL_SCRIPTS"); more != "" {
		folders = []string{more}
	}
	sources := scripts(t, folders...)
	for _, source := range sources {
		data, err := os.ReadFile(source.Name)
		if err != nil {
			t.Fatal(err)
		}
		stable(t, source.Name, data)
	}
	t.Log(len(sources), "scripts")
}

// Each file in testdata is laid out already, and comes back from a version with other blanks.
func TestLayout(t *testing.T) {
	for _, source := range scripts(t, "testdata") {
		var squeezed strings.Builder
		end, afterComment := 0, false
		for _, token := range syntax.Tokens(source) {
			blank, isComment := source.Text[end:token.Start], token.Kind == syntax.CommentToken
			switch {
			case isComment, afterComment, strings.Contains(blank, "\n\n"):
				blank = strings.ReplaceAll(blank, " ", "") + "\t"
			case blank != "":
				blank = " "
			}
			squeezed.WriteString(blank + token.Text())
			end, afterComment = token.End, isComment
		}
		if got := string(stable(t, source.Name, []byte(squeezed.String()))); got != source.Text {
			t.Error(udiff.Unified(source.Name, "got", source.Text, got))
		}
	}
}

func TestCommentsAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	comments := []string{" /* a */ ", " // b\n", "\n// c\n", "\n\n/* d\n   e */\n\n", "\n/* f */ /* g */ ", " /* h */ // i\n\n"}
	for _, source := range scripts(t, "testdata", "../../scripts") {
		tokens := syntax.Tokens(source)
		for range 40 {
			text := source.Text
			for i := len(tokens) - 1; i > 0; i -= 1 + random.IntN(12) {
				text = text[:tokens[i].Start] + comments[random.IntN(len(comments))] + text[tokens[i].Start:]
				if _, err := syntax.Parse(&diag.Source{Text: text}); err != nil {
					text = source.Text // as within >=
				}
				i -= random.IntN(len(tokens) / 8)
			}
			if stable(t, source.Name, []byte(text)); t.Failed() {
				return
			}
		}
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	const before, after = "DECLARE  @s=@\"é\n😀\" ;\r\nUSE  a;// \xE9 ", "DECLARE @s = @\"é\n😀\";\r\nUSE a; // \xE9\r\n"
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ToValidUTF8(text, "?"))
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"plain":    func(text string) string { return text },
		"BOM":      func(text string) string { return "\uFEFF" + text },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		if got := stable(t, name, []byte(save(before))); string(got) != save(after) {
			t.Errorf("%s: got %q, want %q", name, got, save(after))
		}
	}
	for text, want := range map[string]string{"": "", " \n": "", "// only": "// only\n", ";;": ";;\n"} {
		if got := stable(t, "small", []byte(text)); string(got) != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"@a = ;\n@b = SELECT;":       "bad.usql:2:12: error",
		"\xFF\xFE/\x00/\x00\x00\xD8": "not valid in its encoding",
	} {
		if _, err := layout.FormatFile("bad.usql", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestLargeScriptsStayInProportion(t *testing.T) {
	for _, x := range []string{
		"1" + strings.Repeat(" + 1", 9000),
		"s" + strings.Repeat(".Trim()", 4000),
		strings.Repeat("a ? b : ", 3000) + "c",
		strings.Repeat("Math.Max(1, ", 900) + "1" + strings.Repeat(")", 900),
	} {
		text := "DECLARE @x = " + x + ";"
		if got := stable(t, "large", []byte(text)); len(got) > 60*len(text) {
			t.Errorf("%.30s grows from %d to %d bytes", text, len(text), len(got))
		}
	}
}

// FuzzScripts takes a text through each way to parse it, and formats it if it is right.
func FuzzScripts(f *testing.F) {
	for _, source := range scripts(f, "testdata", "../syntax/testdata") {
		tree, _ := syntax.Parse(source)
		for _, statement := range tree.Statements {
			f.Add(statement.Span().Text())
		}
	}
	f.Add(`{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["USE a;\n", "@b"], "outputs": []}], "metadata": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		source := &diag.Source{Name: "fuzz.usql", Text: text}
		_, err := syntax.Parse(source)
		if _, mistakes := syntax.ParseAll(source); (err == nil) != (mistakes == nil) {
			t.Fatalf("one parse gives %v, and the other %v", err, mistakes)
		}
		if err == nil && utf8.ValidString(text) && !strings.HasPrefix(text, "\uFEFF") {
			stable(t, source.Name, []byte(text))
			return
		}
		_, _ = syntax.ParseCell(source)
		_, _ = syntax.ParseNotebook(source)
		_, _ = syntax.StripNotebook(source)
		syntax.Unfinished(source)
	})
}

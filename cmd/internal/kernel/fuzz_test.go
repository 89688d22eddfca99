package kernel

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/usql/usql/cmd/internal/session"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// FuzzCells takes its input as a message's content, as a notebook's file, and as lines that are typed.
func FuzzCells(f *testing.F) {
	f.Add(`{"code": "@é = SELECT 1", "cursor_pos": 3, "silent": true, "comm_id": "a"}`)
	f.Add(`{"nbformat": 4, "metadata": {"kernelspec": {"language": "usql"}}, "cells": [{"cell_type": "markdown", "source": "#"}, {"cell_type": "code", "source": ["DECLARE @a = 1;\n", "@a"]}]}`)
	f.Add("IF true THEN\n@a = SELECT \"x;\" AS s FROM t; // ;\nEND;\n(1 + 2);\n/* ;\n*/ DECLARE @s = @\"a;\n\";\nMath.Abs(1)")
	f.Add("DECLARE @f Func<int,int> = x => { var y = x;\nreturn y; };\nCREATE PROCEDURE p() AS BEGIN\nUSE a;\nEND;\n")
	f.Fuzz(func(t *testing.T, text string) {
		checkMessage(t, text)
		checkNotebook(t, text)
		checkLines(t, text)
	})
}

func checkMessage(t *testing.T, content string) {
	w := wire{key: []byte("key")}
	parts := [][]byte{[]byte(`{"msg_type": "complete_request"}`), nil, nil, []byte(content)}
	frames := append([][]byte{[]byte(delimiter), w.sign(parts)}, parts...)
	if _, _, err := (wire{key: []byte("other")}).decode(frames); err == nil {
		t.Fatal("a message under another key is accepted")
	}
	r, _, err := w.decode(frames)
	if err != nil {
		return
	}
	if !json.Valid(parts[3]) || !utf8.ValidString(r.content.Code[:r.offset()]) {
		t.Fatalf("the cursor is at byte %d of %q", r.offset(), r.content.Code)
	}
	if frames, err = w.encode(nil, r.header, "execute_request", object{"code": r.content.Code}); err != nil {
		t.Fatal(err)
	}
	if again, _, err := w.decode(frames); err != nil || again.content.Code != r.content.Code {
		t.Fatalf("the code does not survive a round trip: %v", err)
	}
}

func checkNotebook(t *testing.T, text string) {
	file := &diag.Source{Name: "a.ipynb", Text: text}
	script, err := syntax.ParseNotebook(file)
	if script == nil {
		return
	}
	stripped, _ := syntax.StripNotebook(file)
	again, other := syntax.ParseNotebook(&diag.Source{Name: file.Name, Text: stripped})
	if again == nil || (err == nil) != (other == nil) || again.Source.Text != script.Source.Text {
		t.Fatalf("stripping changes the notebook: %v, and then %v", err, other)
	}
}

// checkLines holds that a pipe's input, if it is right as a whole, is cut only between statements.
func checkLines(t *testing.T, text string) {
	whole, err := syntax.ParseCell(&diag.Source{Text: text})
	if status := completeness(text)["status"]; err == nil && status == "invalid" {
		t.Fatal("a cell that parses is invalid")
	}
	var pending session.Lines
	statements := 0
	flush := func() {
		if part, cutErr := syntax.ParseCell(&diag.Source{Text: pending.String()}); cutErr == nil {
			statements += len(part.Statements)
		} else if err == nil {
			t.Fatalf("it is cut within a statement: %v", cutErr)
		}
		pending.Reset()
	}
	for line := range strings.SplitSeq(text, "\n") {
		if pending.Add(line) {
			flush()
		}
	}
	if flush(); err == nil && statements != len(whole.Statements) {
		t.Fatalf("%d statements are cut into %d", len(whole.Statements), statements)
	}
}

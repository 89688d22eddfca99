package session

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/usql/usql/cmd/internal/assist"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// drafts puts a cell after the session's definitions. The statement at an offset
// may be a bare query or value, so there is a script for each way to read it.
// Their offsets, from that statement on, are greater by shift.
func (s *Session) drafts(cell string, offset int) (drafts []draft) {
	start := 0
	for _, token := range syntax.Tokens(&diag.Source{Text: cell}) {
		if token.End <= offset && token.Text() == ";" {
			start = token.End
		}
	}
	_, err := os.Stat(s.CodeBehind)
	before := s.cells.Definitions() + cell[:start]
	for _, opening := range []string{"", " @_ = ", " DECLARE @_ = "} {
		script := assist.Script{Name: "session", Text: before + opening + cell[start:], Cells: true, HasCodeBehind: err == nil, Storage: s.Storage, Options: s.Options}
		script.Options.Parameters = nil // a later cell may be the one that takes them
		drafts = append(drafts, draft{script, len(before) + len(opening) - start})
	}
	return drafts
}

type draft struct {
	assist.Script
	shift int
}

// Complete lists what can be written at a byte offset of the next cell.
func (s *Session) Complete(ctx context.Context, cell string, offset int) assist.Completion {
	all := assist.Completion{Start: offset, End: offset}
	for _, d := range s.drafts(cell, offset) {
		found, err := d.Complete(ctx, offset+d.shift)
		if err != nil {
			continue // running the cell will tell what is wrong with the surroundings
		}
		all.Start, all.End = max(0, found.Start-d.shift), found.End-d.shift
		for _, item := range found.Items {
			if !slices.ContainsFunc(all.Items, func(other assist.Item) bool { return other.Text == item.Text }) {
				all.Items = append(all.Items, item)
			}
		}
	}
	return all
}

// Describe tells about the name at a byte offset of the next cell, or gives "".
func (s *Session) Describe(ctx context.Context, cell string, offset int) string {
	for _, d := range s.drafts(cell, offset) {
		if found, err := d.Describe(ctx, offset+d.shift); err == nil && found != nil {
			return strings.TrimSpace(found.Text)
		}
	}
	return ""
}

// Ends reports whether the lines typed so far can be run: they end in a
// semicolon that is not within a block, or hold nothing but comments.
func Ends(text string) bool {
	source := &diag.Source{Text: text}
	last := lastToken(source)
	return (last == "" || last == ";") && !syntax.Unfinished(source)
}

func lastToken(source *diag.Source) string {
	for _, token := range slices.Backward(syntax.Tokens(source)) {
		if token.Kind != syntax.CommentToken {
			return token.Text()
		}
	}
	return ""
}

// Lines gathers lines until they can be run. It parses them only where they
// might end, so that a long block or list is not parsed again for each line.
type Lines struct {
	strings.Builder
	inBlock bool
}

// Add appends a line, and reports whether the text now ends a statement.
func (l *Lines) Add(line string) bool {
	l.WriteString(line + "\n")
	l.inBlock = l.inBlock && !strings.Contains(line, "END") && !strings.Contains(line, "}") && !strings.Contains(line, "*/")
	if l.inBlock || !slices.ContainsFunc(strings.Split(line, ";")[1:], isBlankOrComment) {
		return false
	}
	if Ends(l.String()) {
		return true
	}
	l.inBlock = lastToken(&diag.Source{Text: l.String()}) == ";"
	return false
}

func isBlankOrComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '/'
}

// IsValue reports whether a text is one name or value, such as @rowset, which needs no semicolon.
func IsValue(text string) bool {
	script, err := syntax.ParseCell(&diag.Source{Text: text})
	if err != nil || len(script.Statements) != 1 {
		return false
	}
	show, ok := script.Statements[0].(*syntax.Show)
	return ok && show.Value != nil
}

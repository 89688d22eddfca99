// Package assist answers an author's questions about a script that may be
// unfinished: what is wrong, what can come next, and what a name means.
//
// Offsets count bytes of the text. The answers come from the compiler, through
// [engine.Inspect], so asking runs no user code and reaches no other machine.
package assist

import (
	"context"
	"sort"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// Script is a text and the surroundings in which it would run.
type Script struct {
	Name, Text    string
	HasCodeBehind bool
	Cells         bool // Text is a session's cells, in which names can be defined anew
	Storage       storage.Config
	Options       engine.Options // for its formats
}

func (s Script) source() *diag.Source { return &diag.Source{Name: s.Name, Text: s.Text} }

func (s Script) inspect(ctx context.Context, cursor int) (*bind.Findings, error) {
	return engine.Inspect(ctx, s.Storage, engine.Draft{Source: s.source(), HasCodeBehind: s.HasCodeBehind, Cells: s.Cells, Cursor: cursor}, s.Options)
}

// Diagnose returns the errors and warnings, in order. One that is in a body
// which the script calls has its place in the script at Span.Outermost().
func (s Script) Diagnose(ctx context.Context) ([]*diag.Diagnostic, error) {
	findings, err := s.inspect(ctx, 0)
	if err != nil {
		return nil, err
	}
	return findings.Diagnostics, nil
}

// tokenOver returns the token that holds the byte at an offset.
func tokenOver(tokens []syntax.Token, offset int) (syntax.Token, bool) {
	i := sort.Search(len(tokens), func(i int) bool { return tokens[i].End > offset })
	if i == len(tokens) || tokens[i].Start > offset {
		return syntax.Token{}, false
	}
	return tokens[i], true
}

func isWord(token syntax.Token) bool {
	return token.Kind == syntax.NameToken || token.Kind == syntax.KeywordToken || token.Kind == syntax.VariableToken
}

package syntax

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

// MaxMistakes is how many errors are reported for one script.
const MaxMistakes = 100

// lenientScanner notes each lexical mistake, and goes on.
type lenientScanner struct {
	*scanner
	faults []*diag.Diagnostic
}

func newLenientScanner(source *diag.Source) *lenientScanner {
	return &lenientScanner{scanner: &scanner{source: source}}
}

// Next implements lexer.Lexer, and never fails. What is wrong becomes
// punctuation, which no rule takes for an operand.
func (s *lenientScanner) Next() (lexer.Token, error) {
	token, err := s.scanner.Next()
	fault, failed := errors.AsType[*diag.Diagnostic](err)
	if !failed {
		return token, nil
	}
	if len(s.faults) < MaxMistakes {
		s.faults = append(s.faults, fault)
	}
	switch {
	case token.Type == 0: // nothing more can be read
		if strings.HasPrefix(s.rest(), "/*") {
			s.comments = append(s.comments, diag.Span{Source: s.source, Start: s.offset, End: len(s.source.Text)})
		}
		s.offset, s.open = len(s.source.Text), nil
		return lexer.EOFToken(lexer.Position{Offset: s.offset}), nil
	case token.Value == "":
		_, size := utf8.DecodeRuneInString(s.rest())
		token.Value = s.rest()[:size]
		s.offset += size
	case token.Value == ";":
		s.open = nil
	}
	s.abandonBrackets(token)
	token.Type = tokenPunct
	s.count++
	s.context.note(token)
	return token, nil
}

// abandonBrackets lets a closer that does not match the last bracket close an earlier one.
func (s *lenientScanner) abandonBrackets(token lexer.Token) {
	for i, b := range slices.Backward(s.open) {
		if token.Value == string(b.closer) || b.hole && token.Type == tokenTemplateRest {
			for _, closed := range s.open[i:] {
				if closed.closer == '}' && !closed.hole {
					s.braces--
				}
			}
			s.open = s.open[:i]
			return
		}
	}
}

// TokenKind is a class of tokens.
type TokenKind uint8

// The kinds of token.
const (
	NameToken     TokenKind = iota // also a word that is a keyword only in its place
	KeywordToken                   // a reserved word
	VariableToken                  // @name or @@name
	LiteralToken                   // also a piece of an interpolated string, and a string that is not closed
	SymbolToken                    // each > is one of its own
	CommentToken
)

// Token is a word, a literal, a symbol or a comment.
type Token struct {
	Kind TokenKind
	diag.Span
}

// Name returns the token's text without [quoting].
func (t Token) Name() string {
	if t.Kind == NameToken {
		return identName(t.Text())
	}
	return t.Text()
}

// Tokens cuts a script, which may have mistakes, into tokens. Only blanks are left out.
func Tokens(source *diag.Source) (tokens []Token) {
	for s := newLenientScanner(source); ; {
		token, _ := s.Next()
		for _, comment := range s.comments {
			tokens = append(tokens, Token{CommentToken, comment})
		}
		if s.comments = s.comments[:0]; token.EOF() {
			return tokens
		}
		tokens = append(tokens, Token{kindOf(token), diag.Span{Source: source, Start: token.Pos.Offset, End: end(&token)}})
	}
}

func kindOf(token lexer.Token) TokenKind {
	switch {
	case token.Type == tokenIdent:
		return NameToken
	case token.Type == tokenKeyword:
		return KeywordToken
	case token.Type == tokenVariable:
		return VariableToken
	case token.Type == tokenPunct && !strings.ContainsAny(token.Value, `"'`):
		return SymbolToken
	}
	return LiteralToken
}

// Quote puts a name in brackets, unless a script can write it bare.
func Quote(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	if isNameStart(first) && strings.TrimLeftFunc(name, isNamePart) == "" && !isReserved(name) && !isCSharpKeyword(name) {
		return name
	}
	return "[" + strings.ReplaceAll(name, "]", "]]") + "]"
}

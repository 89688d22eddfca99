package syntax

import (
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

// Parse parses a script. The first mistake in it is returned as a *diag.Diagnostic.
func Parse(source *diag.Source) (*Script, error) {
	var script *Script
	if err := parse(source, func(p *parser) { script = p.script() }); err != nil {
		return nil, err
	}
	return script, nil
}

func (p *parser) script() *Script {
	script := &Script{Source: p.source, Comments: p.comments}
	for p.skipEmptyStatements(); !p.peek().EOF(); p.skipEmptyStatements() {
		script.Statements = append(script.Statements, p.statement())
	}
	return script
}

// parsers keeps parsers, and so the grammars that they have built, for the next script.
var parsers = sync.Pool{New: func() any { return new(parser) }}

func parse(source *diag.Source, whole func(*parser)) error {
	scanner := &scanner{source: source}
	return parseFrom(scanner, scanner, whole)
}

// parseFrom parses the tokens of scanner, which it gets through next.
func parseFrom(scanner *scanner, next lexer.Lexer, whole func(*parser)) error {
	if len(scanner.source.Text) > MaxScriptBytes {
		return tooLarge(scanner.source.Name)
	}
	lex, err := lexer.Upgrade(next)
	if err != nil {
		return err
	}
	p := parsers.Get().(*parser)
	p.state = state{scanner: scanner, lex: lex, tokens: lex.Range(0, lexer.RawCursor(scanner.count+1))}
	if whole(p); !p.peek().EOF() {
		p.expected("")
	}
	err = p.err
	p.state = state{}
	parsers.Put(p)
	return err
}

// parser holds the parts that are not a grammar: they choose which grammar
// rule applies, and parse chains and C#. After the first error it sees only
// the end of the script, so every loop ends and no caller need check.
type parser struct {
	state
	grammar
}

type state struct {
	*scanner
	lex    *lexer.PeekingLexer
	tokens []lexer.Token // the last is EOF
	err    error
	depth  int // of the parser's recursion
	height int // of the tallest tree since the latest enter
	blocks int // U-SQL statements around this one
	linq   int // LINQ queries around this expression

	failedAt int       // the position of the next token when err was set
	recovery *recovery // nil if the first mistake ends the parse
}

// index returns the position of the next token.
func (p *parser) index() int {
	if p.err != nil {
		return len(p.tokens) - 1
	}
	return int(p.lex.RawCursor())
}

func (p *parser) token(i int) *lexer.Token { return &p.tokens[max(0, min(i, len(p.tokens)-1))] }
func (p *parser) ahead(n int) *lexer.Token { return p.token(p.index() + n) }
func (p *parser) peek() *lexer.Token       { return &p.tokens[p.index()] }
func (p *parser) at(text string) bool      { return p.peek().Value == text }

func (p *parser) next() *lexer.Token {
	t := p.peek()
	p.lex.Next()
	return t
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

// list parses items with commas between them, and then the closing bracket.
func (p *parser) list(closer string, item func()) {
	if !p.at(closer) {
		for item(); p.accept(",") && (closer != "}" || !p.at(closer)); {
			item()
		}
	}
	if !p.accept(closer) {
		p.expected("a comma or " + closer)
	}
}

func (p *parser) ident() Ident {
	if p.peek().Type != tokenIdent {
		p.expected(aName)
		return Ident{}
	}
	t := p.next()
	return Ident{Extent{p.span(t)}, identName(t.Value)}
}

func (p *parser) optionalIdent() *Ident {
	if p.peek().Type != tokenIdent {
		return nil
	}
	return new(p.ident())
}

func (p *parser) span(t *lexer.Token) diag.Span {
	return diag.Span{Source: p.source, Start: t.Pos.Offset, End: end(t)}
}

// from returns the extent from a token's position to the last token taken.
func (p *parser) from(start int) Extent {
	return Extent{p.span(p.token(start)).To(p.span(p.token(max(start, p.index()-1))))}
}

func (p *parser) fail(err *diag.Diagnostic) {
	if p.err == nil && err != nil {
		p.failedAt = p.index()
		p.err = err
	}
}

// enter starts measuring a subtree. Its result is for leave.
func (p *parser) enter() (outerHeight int) {
	const callsPerLevel = 4
	if p.depth++; p.depth > callsPerLevel*MaxHeight {
		p.tooTall()
	}
	outerHeight, p.height = p.height, 0
	return outerHeight
}

// grow notes that a node was put above all that was parsed since enter.
func (p *parser) grow() {
	if p.height++; p.height > MaxHeight {
		p.tooTall()
	}
}

func (p *parser) leave(outerHeight int) {
	p.depth--
	p.height = max(p.height, outerHeight)
}

// leaveNode is leave for a subtree that ends with one more node on top.
func (p *parser) leaveNode(outerHeight int) {
	p.grow()
	p.leave(outerHeight)
}

func (p *parser) tooTall() {
	p.fail(diag.Errorf(p.span(p.ahead(-1)), "more than %d operations are chained or nested here", MaxHeight).
		WithFix("split the statement; a long chain of OR can be one IN (...) list"))
}

package syntax

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// Show is a query or an expression that stands alone in a cell. Some texts,
// such as @a or Math.Sqrt(2), are both, and the binder chooses.
type Show struct {
	Extent
	Query Query
	Value Expr
}

func (*Show) statementNode() {}

// ParseCell parses an input of a shell or a cell of a notebook: a script in which there may be Shows.
func ParseCell(source *diag.Source) (*Script, error) {
	script, _, err := parseCell(source)
	return script, err
}

func parseCell(source *diag.Source) (script *Script, cutShort bool, err error) {
	script = &Script{Source: source}
	err = parse(source, func(p *parser) {
		for p.skipEmptyStatements(); !p.peek().EOF(); p.skipEmptyStatements() {
			script.Statements = append(script.Statements, p.cellStatement())
		}
		cutShort = p.err != nil && p.failedAt >= len(p.tokens)-1
	})
	if err != nil {
		return nil, cutShort, err
	}
	script.Cells = [][]Statement{script.Statements}
	return script, false, nil
}

// Unfinished reports whether a cell ends within a statement, so that more text could make it right.
func Unfinished(source *diag.Source) bool {
	depth := 0
	for _, token := range Tokens(source) {
		switch text := token.Text(); {
		case text == "(" || text == "{":
			depth++
		case text == ")" || text == "}":
			depth--
		case strings.HasPrefix(text, "/*") && !strings.HasSuffix(text[2:], "*/"),
			strings.HasPrefix(text, `@"`) && strings.Count(text, `"`)%2 == 1:
			return true
		}
	}
	_, cutShort, err := parseCell(source)
	return cutShort || err != nil && depth > 0
}

func (p *parser) cellStatement() Statement {
	if !p.atShow() {
		return p.statement()
	}
	start, before := p.index(), p.lex.MakeCheckpoint()
	show, after := &Show{}, before
	var mistake error
	furthest := start
	// attempt reports whether a rule reads the whole statement, and goes back to its start.
	attempt := func(rule func()) bool {
		if rule(); !p.peek().EOF() && !p.at(";") {
			p.expect(";")
		}
		ok := p.err == nil
		if ok {
			show.Extent, after = p.from(start), p.lex.MakeCheckpoint()
		} else if p.failedAt > furthest {
			mistake, furthest = p.err, p.failedAt
		}
		p.err = nil
		p.lex.LoadCheckpoint(before)
		return ok
	}
	if !attempt(func() { show.Query = p.query() }) {
		show.Query = nil
	}
	if !attempt(func() { show.Value = p.expression() }) {
		show.Value = nil
	}
	switch {
	case show.Query != nil || show.Value != nil:
		p.lex.LoadCheckpoint(after)
		return show
	case mistake == nil, furthest == start+1 && p.peek().Type == tokenIdent && !p.ahead(1).EOF():
		return p.statement() // which knows the usual mistakes in a statement's first word
	}
	p.err, p.failedAt = mistake, furthest
	return nil
}

// atShow reports whether what starts here is no statement, unless it is the call of a procedure.
func (p *parser) atShow() bool {
	switch first, second := p.peek(), p.ahead(1); {
	case first.Type == tokenVariable:
		return second.Value != "="
	case first.Value == "(":
		return p.token(p.closers[p.index()]+1).Value != "="
	case first.Type == tokenIdent && slices.Contains([]string{".", "("}, second.Value):
		return true
	}
	return p.statementRule() == nil
}

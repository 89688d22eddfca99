package syntax

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// Broken stands for a statement that does not parse. Only ParseAll makes one.
type Broken struct{ Extent }

func (*Broken) statementNode() {}

// recovery is what ParseAll has found wrong.
type recovery struct {
	lenient  *lenientScanner // its faults are those that no statement has claimed yet
	mistakes []*diag.Diagnostic
}

// ParseAll parses a script that may have mistakes, and returns the first of
// each statement, in order. After MaxMistakes the rest of the script is Broken.
func ParseAll(source *diag.Source) (*Script, []*diag.Diagnostic) {
	script, r := &Script{Source: source}, &recovery{lenient: newLenientScanner(source)}
	r.note(parseFrom(r.lenient.scanner, r.lenient, func(p *parser) {
		p.recovery = r
		script = p.script()
	}))
	for _, fault := range r.lenient.faults {
		r.note(fault)
	}
	slices.SortStableFunc(r.mistakes, func(a, b *diag.Diagnostic) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return script, r.mistakes
}

// note keeps a mistake, unless an inner statement has failed at the same place.
func (r *recovery) note(err error) {
	if err == nil || r.full() {
		return
	}
	mistake, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		mistake = &diag.Diagnostic{Message: err.Error()}
	}
	if !slices.ContainsFunc(r.mistakes, func(d *diag.Diagnostic) bool { return d.Span == mistake.Span }) {
		r.mistakes = append(r.mistakes, mistake)
	}
}

func (r *recovery) full() bool { return len(r.mistakes) == MaxMistakes }

// claim returns the first lexical mistake within a statement. The others there follow from it.
func (r *recovery) claim(statement diag.Span) (first error) {
	r.lenient.faults = slices.DeleteFunc(r.lenient.faults, func(fault *diag.Diagnostic) bool {
		inside := statement.Start <= fault.Span.Start && fault.Span.Start < statement.End
		if inside && first == nil {
			first = fault
		}
		return inside
	})
	return first
}

// statementOrBroken parses a statement, or notes its mistake and skips it.
func (p *parser) statementOrBroken() Statement {
	start, before := p.index(), p.lex.MakeCheckpoint()
	statement, err := p.wholeStatement(), p.err
	if err != nil {
		p.err = nil
		p.lex.LoadCheckpoint(before)
		p.skip(p.nextStatement(start) - start)
	}
	extent := p.from(start)
	fault := p.recovery.claim(extent.At)
	p.recovery.note(cmp.Or(fault, err))
	if p.recovery.full() {
		p.skip(len(p.tokens) - p.index())
		return &Broken{p.from(start)}
	}
	lacksOnlySemicolon := statement != nil && statement.Span() == extent.At
	if fault != nil || err != nil && !lacksOnlySemicolon {
		return &Broken{extent}
	}
	return statement
}

// nextStatement returns the position after the broken statement at start: past
// its semicolon, or at a line that can only start another or end the block.
func (p *parser) nextStatement(start int) int {
	blocks, cases, braces := 0, 0, 0
	for i := start; i < len(p.tokens)-1; i++ {
		word, starts := p.token(i).Value, p.startsStatement(i)
		endsBlock := (word == "END" || word == "ELSE" || word == "ELSEIF") && cases == 0 && p.blocks > 0
		if i > start && blocks == 0 && (endsBlock || starts && p.startsLine(i)) {
			return i
		}
		switch {
		case word == "BEGIN", word == "IF" && starts:
			blocks++
		case word == "CASE":
			cases++
		case word == "END" && cases > 0:
			cases--
		case word == "END":
			blocks = max(0, blocks-1)
		case word == "{":
			braces++
		case word == "}":
			braces--
		case word == ";" && braces <= 0 && blocks == 0:
			return i + 1
		case word == ";" && braces <= 0:
			cases = 0
		}
	}
	return len(p.tokens) - 1
}

func (p *parser) startsLine(i int) bool {
	return strings.ContainsAny(p.source.Text[end(p.token(i-1)):p.token(i).Pos.Offset], "\r\n")
}

// startsStatement reports whether the tokens at position i cannot be the middle of a statement.
func (p *parser) startsStatement(i int) bool {
	switch next := p.token(i + 1); p.token(i).Value {
	case "DECLARE", "OUTPUT", "CREATE", "ALTER", "USE", "REFERENCE", "DEPLOY", "IMPORT", "EXPORT", "RAISE", "RETURN", "TRUNCATE", "RENAME":
		return true
	case "INSERT", "UPDATE", "DELETE":
		return p.token(i-1).Value != "THEN"
	case "DROP":
		return next.Value != "COLUMN" && next.Value != "PARTITION" && next.Value != "IF"
	case "MERGE":
		return next.Value == "INTO"
	case "IF":
		return next.Value != "EXISTS" && (next.Value != "NOT" || p.token(i+2).Value != "EXISTS")
	case "SET":
		return next.Type == tokenVariable
	default:
		return p.token(i).Type == tokenVariable && next.Value == "="
	}
}

// Blocks returns the lists of statements directly within a statement.
func Blocks(statement Statement) (blocks [][]Statement) {
	switch s := statement.(type) {
	case *If:
		for _, branch := range s.Branches {
			blocks = append(blocks, branch.Body)
		}
		return append(blocks, s.Else)
	case *CreateRoutine:
		return append(blocks, s.Body)
	}
	return nil
}

// StatementAt returns the innermost statement that holds or ends at an offset, or nil.
func StatementAt(statements []Statement, offset int) Statement {
	for _, statement := range slices.Backward(statements) {
		if at := statement.Span(); at.Start <= offset && offset <= at.End {
			return cmp.Or(StatementAt(slices.Concat(Blocks(statement)...), offset), statement)
		}
	}
	return nil
}

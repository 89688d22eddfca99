package syntax

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

// What the parser can expect, besides the text of a token.
const (
	aName        = "a name"
	aType        = "a type"
	aVariable    = "a @variable"
	anExpression = "an expression"
	aQuery       = "a query"
	aRowset      = "a rowset"
	aStatement   = "a statement"
)

// expected fails at the next token, which is not what the parser wants there.
// With an empty want, that is unknown.
func (p *parser) expected(want string) {
	if p.err != nil {
		return
	}
	m := mistake{p, want, p.peek(), &lexer.Token{}}
	if p.index() > 0 {
		m.last = p.ahead(-1)
	}
	p.fail(m.explain())
}

// grammarError fails with participle's error, put in the user's words.
func (p *parser) grammarError(err error) {
	unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		// Our own errors are recorded already, and participle has only one other.
		p.fail(diag.Errorf(p.span(p.peek()), "a list has more than %d items", participle.MaxIterations).
			WithFix("split the statement"))
		return
	}
	_, grammar, _ := strings.Cut(strings.TrimPrefix(unexpected.Message(), (&participle.UnexpectedTokenError{
		Unexpected: unexpected.Unexpected,
	}).Message()), "(expected ")
	p.expected(alternatives(firstTerms(grammar)))
}

// firstTerms returns what an EBNF sequence can start with. That text is the
// only form in which participle tells what it expected.
func firstTerms(grammar string) (terms []string) {
	var leading []bool // for each open group: is it at the start of the sequence?
	atStart := true
	for word := range strings.FieldsSeq(grammar) {
		for ; strings.HasPrefix(word, "("); word = word[1:] {
			leading = append(leading, atStart)
		}
		if word == "|" {
			atStart = len(leading) == 0 || leading[len(leading)-1]
			continue
		}
		term := strings.TrimRight(word, ")?*+")
		if name := describeTerm(term); atStart && name != "" && !slices.Contains(terms, name) {
			terms = append(terms, name)
		}
		atStart = false
		if leading = leading[:max(0, len(leading)-strings.Count(word[len(term):], ")"))]; len(leading) == 0 {
			break
		}
	}
	return terms
}

func describeTerm(term string) string {
	switch term {
	case "Expr", "SelectItem", "SortKey", "Branch", "AssemblyFile":
		return anExpression
	case "Type":
		return aType
	case "Query":
		return aQuery
	case "Source", "SimpleSource", "OperatorInput":
		return aRowset
	case "VariableName", "Param":
		return aVariable
	case "Arguments":
		return "("
	case "Alias":
		return "AS"
	case "Bound":
		return "UNBOUNDED PRECEDING, n PRECEDING, CURRENT ROW or n FOLLOWING"
	case "MergeWhen":
		return "MATCHED or NOT MATCHED"
	case "", "?":
		return ""
	}
	if term[0] == '"' {
		return strings.Trim(term, `"`)
	}
	return aName
}

func alternatives(terms []string) string {
	if len(terms) < 2 {
		return strings.Join(terms, "")
	}
	return strings.Join(terms[:len(terms)-1], ", ") + " or " + terms[len(terms)-1]
}

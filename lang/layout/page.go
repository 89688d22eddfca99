package layout

import (
	"sort"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// page is a script's words, and what is decided about the gap before each.
type page struct {
	words []word // the last is empty, and has the script's final comments
}

// word is a token. A whole interpolated string is one, since its blanks may be text.
type word struct {
	text       string
	kind       syntax.TokenKind
	start, end int
	closer     int    // of an opening bracket
	opens      []*box // from the outermost
	gap
}

// gap is what comes before a word.
type gap struct {
	comments []comment
	empty    bool // the script has an empty line after the comments
	tight    bool // no space
	apart    bool // it parts two statements, so it may have empty lines
	// A line can break here if there is a rule, and the word then goes offset
	// columns to the right of box. Comments on their own lines go inner further.
	rule          rule
	box           *box
	offset, inner int
}

type comment struct {
	text    string
	ownLine bool
	empty   bool // an empty line comes before it
}

// endsLine reports whether what follows must go on a new line.
func (c comment) endsLine() bool { return c.ownLine || strings.HasPrefix(c.text, "//") }

// rule says when a line breaks at a gap.
type rule uint8

const (
	never    rule = iota
	ifFull        // the words up to the next gap of this box do not fit
	ifBroken      // the box does not fit on one line
	always
)

// box is a run of words whose lines are indented together.
type box struct {
	first, last int
	aligned     bool // with its first word, and else with the line that this is on
	// The printer sets the rest.
	column int
	broken bool
}

func newPage(source *diag.Source, tokens []syntax.Token) *page {
	p, end := &page{}, 0
	var pending gap
	tokens = append(joinTemplates(tokens), syntax.Token{Kind: syntax.SymbolToken, Span: diag.Span{Source: source, Start: len(source.Text), End: len(source.Text)}})
	for _, token := range tokens {
		lines := countLines(source.Text[end:token.Start])
		previous, commented := comment{}, len(pending.comments) > 0
		if commented {
			previous = pending.comments[len(pending.comments)-1]
		}
		switch text := token.Text(); {
		case token.Kind == syntax.CommentToken:
			pending.comments = append(pending.comments, comment{commentText(token.Span), lines > 0 || end == 0 || previous.endsLine(), lines > 1})
		// These go before the comments, so as not to start a line. But a comment on a line of its own stays in its statement.
		case commented && len(p.words) > 0 && (text == "," || text == ";" && !previous.ownLine):
			p.words = append(p.words, word{text: text, kind: token.Kind, start: token.Start, end: token.End})
		default:
			if pending.empty = lines > 1; text == ";" {
				pending.inner = step
			}
			p.words = append(p.words, word{text: text, kind: token.Kind, start: token.Start, end: token.End, gap: pending})
			pending = gap{}
		}
		end = token.End
	}
	p.pairBrackets()
	return p
}

func countLines(blank string) int {
	return strings.Count(blank, "\n") + strings.Count(blank, "\r") - strings.Count(blank, "\r\n")
}

func joinTemplates(tokens []syntax.Token) (joined []syntax.Token) {
	holes := 0
	for _, token := range tokens {
		if holes > 0 {
			joined[len(joined)-1].End = token.End
		} else {
			joined = append(joined, token)
		}
		if text := token.Text(); token.Kind == syntax.LiteralToken {
			if text[0] == '}' || text[0] == ':' {
				holes--
			}
			if strings.HasSuffix(text, "{") {
				holes++
			}
		}
	}
	return joined
}

func (p *page) pairBrackets() {
	var open []int
	for i, w := range p.words {
		switch w.text {
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			p.words[open[len(open)-1]].closer, open = i, open[:len(open)-1]
		}
	}
}

// at returns the first word that ends after an offset.
func (p *page) at(offset int) int {
	return sort.Search(len(p.words)-1, func(i int) bool { return p.words[i].end > offset })
}

func (p *page) first(n syntax.Node) int { return p.at(n.Span().Start) }
func (p *page) last(n syntax.Node) int  { return p.at(n.Span().End - 1) }

func (p *page) text(i int) string {
	if i < 0 || i >= len(p.words) {
		return ""
	}
	return p.words[i].text
}

// hanging makes a box whose lines are indented from the line that it starts on.
func (p *page) hanging(first, last int) *box {
	b := &box{first: first, last: last}
	w := &p.words[first]
	i := len(w.opens)
	for i > 0 && w.opens[i-1].last < last {
		i--
	}
	w.opens = append(w.opens[:i], append([]*box{b}, w.opens[i:]...)...)
	return b
}

// aligned makes a box whose lines are indented from its first word.
func (p *page) aligned(first, last int) *box {
	b := p.hanging(first, last)
	b.aligned = true
	return b
}

// breakBefore lets a line break before a word.
func (p *page) breakBefore(i int, when rule, b *box, offset int) {
	g := &p.words[i].gap
	g.rule, g.box, g.offset = when, b, offset
}

// tighten removes the spaces before the words from first to last, except after commas.
func (p *page) tighten(first, last int) {
	for i := first; i <= last; i++ {
		p.words[i].tight = p.text(i-1) != ","
	}
}

package syntax

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

func (p *parser) numberLiteral() Expr {
	at := Extent{p.span(p.next())}
	text, base := strings.ReplaceAll(strings.ToLower(at.At.Text()), "_", ""), 10
	if strings.HasPrefix(text, "0x") {
		text, base = text[2:], 16
	} else if strings.HasPrefix(text, "0b") {
		text, base = text[2:], 2
	}
	if base == 10 && strings.ContainsAny(text, ".efdm") {
		return p.realLiteral(at, text)
	}
	digits, unsigned := strings.CutSuffix(text, "u")
	digits, long := strings.CutSuffix(digits, "l")
	if !unsigned {
		digits, unsigned = strings.CutSuffix(digits, "u")
	}
	value, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		p.fail(diag.Errorf(at.At, "this number is too large for any integer type").
			WithFix("add the suffix m for a decimal, or d for a double"))
	} else if err != nil {
		p.notNumber(at.At)
	}
	return &Integer{at, value, unsigned, long}
}

func (p *parser) realLiteral(at Extent, text string) Expr {
	number := &Real{at, text, 'd'}
	if last := len(text) - 1; strings.Contains("fdm", text[last:]) {
		number.Digits, number.Suffix = text[:last], text[last]
	}
	if _, err := strconv.ParseFloat(number.Digits, 64); errors.Is(err, strconv.ErrSyntax) {
		p.notNumber(at.At)
	}
	return number
}

func (p *parser) notNumber(at diag.Span) {
	p.fail(diag.Errorf(at, "%s is not a number", diag.Quote(at.Text())).
		WithFix("a number may end in L, u, f, d or m; a name that starts with a digit goes in [brackets]"))
}

func (p *parser) char() Expr {
	t := p.next()
	text := p.text(t, '\'', false)
	r, size := utf8.DecodeRuneInString(text)
	if half := surrogate(text); half != 0 {
		r, size = half, len(text)
	}
	if text == "" || size != len(text) || r > 0xFFFF {
		p.fail(diag.Errorf(p.span(t), "single quotes hold exactly one character").
			WithFix("write text in double quotes: %s", diag.Quote(text)))
	}
	return &Char{Extent{p.span(t)}, uint16(r)}
}

// text returns the value of a token's text, between its first opener and its last byte.
func (p *parser) text(t *lexer.Token, opener byte, verbatim bool) string {
	at := p.span(t)
	at.Start += strings.IndexByte(t.Value, opener) + 1
	at.End--
	value, err := unescape(at, verbatim, t.Type == tokenTemplate || t.Type == tokenTemplateRest)
	p.fail(err)
	return value
}

func (p *parser) interpolated() Expr {
	start, t := p.index(), p.next()
	verbatim := !strings.HasPrefix(t.Value, `$"`)
	x := &Interpolated{Text: []string{p.text(t, '"', verbatim)}}
	for strings.HasSuffix(t.Value, "{") {
		hole := Hole{Value: p.expression()}
		if p.accept(",") {
			hole.Alignment = p.expression()
		}
		if p.peek().Type != tokenTemplateRest {
			p.expected("}")
			break
		}
		if t = p.next(); t.Value[0] == ':' {
			format := *t
			format.Type, format.Value = tokenString, t.Value[:strings.IndexByte(t.Value, '}')+1]
			hole.Format = p.text(&format, ':', verbatim)
		}
		x.Holes, x.Text = append(x.Holes, hole), append(x.Text, p.text(t, '}', verbatim))
	}
	x.Extent = p.from(start)
	return x
}

package jsondoc

import (
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/regex"
)

// CompilePath reads a JSONPath, in which the opening $. is optional. An empty one gives nil.
func CompilePath(text string) (*Path, *Problem) {
	if text == "" {
		return nil, nil
	}
	p := &pathParser{rest: strings.TrimSpace(text)}
	if p.rest == "$" || strings.HasPrefix(p.rest, "$.") || strings.HasPrefix(p.rest, "$[") {
		p.rest = p.rest[1:]
	} else if p.rest != "" && p.rest[0] != '.' && p.rest[0] != '[' {
		p.rest = "." + p.rest
	}
	steps := p.steps(".[( ])")
	if p.rest != "" {
		p.fail(". or [")
	}
	if p.expected != "" {
		return nil, problem("write a path such as a.b[0], a[*].b or ['a name']", "the JSON path %s needs %s", diag.Quote(text), p.expected)
	}
	return &Path{steps}, nil
}

type pathParser struct {
	rest     string
	depth    int
	expected string // the first failure, after which nothing is left to read
}

func (p *pathParser) fail(expected string) {
	if p.expected == "" {
		if p.expected = expected + " at its end"; p.rest != "" {
			p.expected = expected + " before " + diag.Quote(p.rest)
		}
	}
	p.rest = ""
}

func (p *pathParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// spaced is accept with spaces around the token.
func (p *pathParser) spaced(token string) bool {
	p.rest = strings.TrimLeft(p.rest, " ")
	found := p.accept(token)
	p.rest = strings.TrimLeft(p.rest, " ")
	return found
}

func (p *pathParser) expect(token string) {
	if p.rest = strings.TrimLeft(p.rest, " "); !p.accept(token) {
		p.fail(token)
	}
}

// until takes the text before the first of some characters.
func (p *pathParser) until(ends string) (text string) {
	n := strings.IndexAny(p.rest, ends)
	if n < 0 {
		n = len(p.rest)
	}
	text, p.rest = p.rest[:n], p.rest[n:]
	return text
}

func (p *pathParser) steps(nameEnds string) (steps []step) {
	for {
		var st step
		st.deep = p.accept("..")
		dotted := st.deep || p.accept(".")
		switch {
		case p.accept("["):
			p.brackets(&st)
		case !dotted:
			return steps
		default:
			if name := p.until(nameEnds); name == "" {
				p.fail("a name")
			} else if name != "*" {
				st.names = []string{name}
			}
		}
		steps = append(steps, st)
	}
}

func (p *pathParser) brackets(st *step) {
	st.elements = true
	switch {
	case p.spaced("*"):
	case p.spaced("?"):
		p.expect("(")
		st.filter = p.condition()
		p.expect(")")
	case strings.HasPrefix(p.rest, "'") || strings.HasPrefix(p.rest, `"`):
		for more := true; more; more = p.spaced(",") {
			st.names = append(st.names, p.quoted())
		}
		if st.elements = false; len(st.names) == 1 && st.names[0] == "*" {
			st.names = nil
		}
	default:
		p.indexes(st)
	}
	p.expect("]")
}

func (p *pathParser) indexes(st *step) {
	index := p.integer()
	if p.spaced(":") {
		st.slice = &slice{start: index, end: p.integer(), stride: 1}
		if !p.spaced(":") {
			return
		}
		if stride := p.integer(); stride != nil {
			if st.slice.stride = *stride; *stride == 0 {
				p.fail("a step other than 0")
			}
		}
		return
	}
	for ; index != nil; index = p.integer() {
		if st.indexes = append(st.indexes, *index); !p.spaced(",") {
			return
		}
	}
	p.fail("an index, a 'name', * or ?")
}

func (p *pathParser) integer() *int {
	rest := strings.TrimLeft(p.rest, "-0123456789")
	parsed, err := strconv.ParseInt(p.rest[:len(p.rest)-len(rest)], 10, 32)
	if err != nil {
		return nil
	}
	p.rest = rest
	return new(int(parsed))
}

// quoted reads a string in either kind of quotes.
func (p *pathParser) quoted() string {
	literal := p.literal()
	if literal.kind != String {
		p.fail("a 'name'")
	}
	return literal.text
}

func (p *pathParser) literal() scalar {
	d := Document{JsonNet: true, Text: []byte(p.rest)}
	id, end := d.Parse(0)
	if id == None || d.Nodes[id].Kind >= Array {
		p.fail("a value such as 1 or 'text'")
		return scalar{}
	}
	p.rest = p.rest[end:]
	return scalar{d.Nodes[id].Kind, strings.Clone(d.Str(id))}
}

func (p *pathParser) condition() *condition {
	const deepest = 100
	if p.depth++; p.depth > deepest {
		p.fail("fewer conditions")
		return nil
	}
	c := &condition{left: p.operand()}
	for _, operator := range []string{"===", "!==", "==", "!=", "<>", "<=", ">=", "=~", "<", ">"} {
		if p.spaced(operator) {
			c.operator = operator
			break
		}
	}
	if c.operator == "=~" {
		c.pattern = p.pattern()
	} else if c.operator != "" {
		c.right = p.operand()
	}
	if c.or = p.spaced("||"); c.or || p.spaced("&&") {
		c.rest = p.condition()
	}
	return c
}

func (p *pathParser) operand() operand {
	if fromRoot := p.spaced("$"); fromRoot || p.accept("@") {
		return operand{isPath: true, fromRoot: fromRoot, steps: p.steps(".[( ])=<>!|&")}
	}
	return operand{literal: p.literal()}
}

// pattern reads /text/ and its options.
func (p *pathParser) pattern() *regex.Regex {
	var source regex.Source
	p.expect("/")
	for source.Pattern = p.until(`/\`); len(p.rest) > 1 && p.rest[0] == '\\'; source.Pattern += p.until(`/\`) {
		source.Pattern, p.rest = source.Pattern+p.rest[:2], p.rest[2:]
	}
	p.expect("/")
	for _, letter := range p.until(" )|&") {
		source.Options |= map[rune]regex.Options{'i': regex.IgnoreCase, 'm': regex.Multiline, 's': regex.Singleline}[letter]
	}
	compiled, err := regex.Compile(source)
	if err != nil {
		p.fail("a valid regular expression")
	}
	return compiled
}

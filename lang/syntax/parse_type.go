package syntax

import "strings"

func (p *parser) atType() bool {
	return p.peek().Type == tokenIdent || isTypeKeyword(p.peek().Value)
}

func (p *parser) typeName() Type {
	start := p.index()
	return p.arrayMarks(start, p.elementType(false))
}

// testedType parses the type after is or as, where a ? may start a conditional.
func (p *parser) testedType() Type {
	start := p.index()
	return p.arrayMarks(start, p.elementType(true))
}

// localType parses the type of a local, which is nil for var.
func (p *parser) localType() Type {
	if p.at("var") && p.ahead(1).Type == tokenIdent {
		p.next()
		return nil
	}
	return p.typeName()
}

func (p *parser) elementType(tested bool) Type {
	defer p.leaveNode(p.enter())
	start := p.index()
	named := &NamedType{Global: p.acceptGlobal()}
	switch {
	case !p.atType():
		p.expected(aType)
	case isTypeKeyword(p.peek().Value):
		named.Name = p.next().Value
	default:
		named.parts = []string{p.ident().Name}
		for p.accept(".") {
			if len(named.parts) == 1 && p.accept(".") { // a table type, as database..name
				named.parts = append(named.parts, "")
			}
			named.parts = append(named.parts, p.ident().Name)
		}
		named.Name = strings.Join(named.parts, ".")
		if p.at("<") && (!tested || p.skipTypeArgs(p.index(), 0) > 0) {
			named.Args = p.typeArgs()
		}
	}
	named.Extent = p.from(start)
	if p.at("?") && (!tested || !startsExpression(p.ahead(1))) {
		p.next()
		return &NullableType{p.from(start), named}
	}
	return named
}

func (p *parser) acceptGlobal() bool {
	return p.ahead(1).Value == "::" && p.accept("global") && p.accept("::")
}

func (p *parser) typeArgs() (args []Type) {
	p.expect("<")
	p.list(">", func() { args = append(args, p.typeName()) })
	return args
}

// arrayMarks parses any [] and [,] after elem. As in C#, the first is the outermost.
func (p *parser) arrayMarks(start int, elem Type) Type {
	defer p.leave(p.enter())
	var ranks []int
	for p.skipArrayMark(p.index()) > 0 {
		ranks = append(ranks, p.arrayMark())
		p.grow()
	}
	for i := len(ranks) - 1; i >= 0; i-- {
		elem = &ArrayType{p.from(start), elem, ranks[i]}
	}
	return elem
}

func (p *parser) arrayMark() (rank int) {
	p.expect("[")
	for rank = 1; p.accept(","); {
		rank++
	}
	p.expect("]")
	return rank
}

// skipType returns the position after the type at position i, or 0 if there is
// none. It takes no token. Like skipTypeArgs and skipArrayMark, it is how the
// parser decides without backtracking.
func (p *parser) skipType(i, depth int) int {
	if p.token(i+1).Value == "::" {
		i += 2
	}
	if p.token(i).Type != tokenIdent && !isTypeKeyword(p.token(i).Value) {
		return 0
	}
	for i++; p.token(i).Value == "." && p.token(i+1).Type == tokenIdent; {
		i += 2
	}
	i = max(i, p.skipTypeArgs(i, depth))
	if p.token(i).Value == "?" {
		i++
	}
	for p.skipArrayMark(i) > 0 {
		i = p.skipArrayMark(i)
	}
	return i
}

func (p *parser) skipTypeArgs(i, depth int) int {
	const deepest = 16 // or a < b < c < ... would take quadratic time
	if p.token(i).Value != "<" || depth == deepest {
		return 0
	}
	for {
		if i = p.skipType(i+1, depth+1); i == 0 {
			return 0
		}
		if p.token(i).Value != "," {
			return p.skipText(i, ">")
		}
	}
}

func (p *parser) skipArrayMark(i int) int {
	if p.token(i).Value != "[" {
		return 0
	}
	for i++; p.token(i).Value == ","; {
		i++
	}
	return p.skipText(i, "]")
}

func (p *parser) skipText(i int, text string) int {
	if p.token(i).Value != text {
		return 0
	}
	return i + 1
}

// afterDeclaration returns the text that follows `Type name` at position i,
// or "" if no type and name are there.
func (p *parser) afterDeclaration(i int) string {
	if i = p.skipType(i, 0); i == 0 || p.token(i).Type != tokenIdent {
		return ""
	}
	return p.token(i + 1).Value
}

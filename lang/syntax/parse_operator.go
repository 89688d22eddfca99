package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// The binary operators' levels, from the loosest.
const (
	levelCoalesce = iota + 1
	levelOr
	levelAnd
	levelBitOr
	levelBitXor
	levelBitAnd
	levelEquality
	levelRelation
	levelShift
	levelSum
	levelProduct
)

// levelOf returns 0 for what is not a binary operator.
func levelOf(op string) int {
	switch op {
	case "??":
		return levelCoalesce
	case "||", "OR":
		return levelOr
	case "&&", "AND":
		return levelAnd
	case "|":
		return levelBitOr
	case "^":
		return levelBitXor
	case "&":
		return levelBitAnd
	case "==", "!=":
		return levelEquality
	case "<", "<=", ">", ">=", "is", "as", "IS", "NOT", "IN", "LIKE", "BETWEEN":
		return levelRelation
	case "<<", ">>":
		return levelShift
	case "+", "-":
		return levelSum
	case "*", "/", "%":
		return levelProduct
	}
	return 0
}

func (p *parser) atExpression() bool { return startsExpression(p.peek()) || p.atStar() }

func startsExpression(t *lexer.Token) bool {
	switch t.Value {
	case "(", "+", "-", "!", "~", "++", "--", "NOT", "CASE", "DEFAULT", "null", "true", "false",
		"new", "default", "typeof", "sizeof", "checked", "unchecked", "delegate", "throw":
		return true
	}
	switch t.Type {
	case tokenKeyword:
		return isTypeKeyword(t.Value)
	case tokenPunct, tokenTemplateRest, lexer.EOF:
		return false
	}
	return true
}

func (p *parser) expression() Expr {
	defer p.leaveNode(p.enter())
	start := p.index()
	switch {
	case p.atLambda():
		return p.lambda()
	case p.atLinq():
		return p.linqQuery()
	}
	x := p.binary(levelCoalesce)
	if p.accept("?") {
		then := p.expression()
		p.expect(":")
		otherwise := p.expression()
		return &Conditional{p.from(start), x, then, otherwise}
	}
	switch op, length := p.operator(); op {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "??=":
		p.skip(length)
		value := p.expression()
		return &Assign{p.from(start), strings.TrimSuffix(op, "="), x, value}
	}
	return x
}

func (p *parser) expressions(closer string) (list []Expr) {
	if p.at(closer) {
		p.expected(anExpression)
	}
	p.list(closer, func() { list = append(list, p.expression()) })
	return list
}

func (p *parser) parenthesized() Expr {
	p.expect("(")
	x := p.expression()
	p.expect(")")
	return x
}

// operator returns the next operator and its length in tokens, which is more
// than one for those that start with >.
func (p *parser) operator() (op string, length int) {
	if p.at(">") {
		rest := p.source.Text[p.peek().Pos.Offset:]
		for _, op := range []string{">>=", ">>", ">="} {
			if strings.HasPrefix(rest, op) && len(p.ahead(len(op)-1).Value) == 1 {
				return op, len(op)
			}
		}
	}
	return p.peek().Value, 1
}

func (p *parser) skip(tokens int) {
	for range tokens {
		p.next()
	}
}

// binary parses operands joined by operators of the given level or tighter.
func (p *parser) binary(loosest int) Expr {
	defer p.leave(p.enter())
	start := p.index()
	x := p.unary()
	for {
		op, length := p.operator()
		level := levelOf(op)
		if level < loosest {
			return x
		}
		if isNameStart(rune(op[0])) && level == levelRelation {
			x = p.test(start, x)
		} else {
			p.skip(length)
			x = p.rightOperand(start, x, op, level)
		}
		p.grow()
	}
}

func (p *parser) rightOperand(start int, x Expr, op string, level int) Expr {
	switch op {
	case "AND":
		op = "&&"
	case "OR":
		op = "||"
	case "??":
		level-- // it groups to the right
	}
	y := p.binary(level + 1)
	return &Binary{p.from(start), op, x, y}
}

// test parses an operator that is spelled with words, after its operand x.
func (p *parser) test(start int, x Expr) Expr {
	switch not := p.accept("NOT"); {
	case p.accept("IN"):
		p.expect("(")
		list := p.expressions(")")
		return &In{p.from(start), x, not, list}
	case p.accept("LIKE"):
		like := &Like{X: x, Not: not, Pattern: p.binary(levelShift)}
		if p.accept("ESCAPE") {
			like.Escape = p.binary(levelShift)
		}
		like.Extent = p.from(start)
		return like
	case p.accept("BETWEEN"):
		low := p.binary(levelShift)
		p.expect("AND")
		high := p.binary(levelShift)
		return &Between{p.from(start), x, not, low, high}
	case not:
		p.expected("IN, LIKE or BETWEEN")
		return x
	case p.accept("IS"):
		not = p.accept("NOT")
		if !p.accept("null") {
			p.expect("NULL")
		}
		return &IsNull{p.from(start), x, not}
	}
	return p.typeTest(start, x)
}

func (p *parser) typeTest(start int, x Expr) Expr {
	if p.next().Value == "as" {
		target := p.testedType()
		return &As{p.from(start), x, target}
	}
	not := p.ahead(1).Value == "null" && p.accept("not")
	if p.accept("null") {
		return &IsNull{p.from(start), x, not}
	}
	is := &Is{X: x, Type: p.testedType()}
	if !p.isClauseWord(p.peek()) {
		is.Name = p.optionalIdent()
	}
	is.Extent = p.from(start)
	return is
}

// isClauseWord reports whether t, after an operand, more likely starts a clause than is a name.
func (p *parser) isClauseWord(t *lexer.Token) bool {
	return isContextual(t.Value) || p.linq > 0 && isLinqWord(t.Value)
}

func (p *parser) unary() Expr {
	start, op := p.index(), p.peek().Value
	switch op {
	case "+", "-", "!", "~", "++", "--", "NOT", "throw":
	default:
		if !p.atCast() {
			return p.postfix(start, p.primary)
		}
	}
	defer p.leaveNode(p.enter())
	switch p.next(); op {
	case "(":
		target := p.typeName()
		p.expect(")")
		x := p.unary()
		return &Cast{p.from(start), target, x}
	case "NOT":
		x := p.binary(levelAnd + 1)
		return &Unary{p.from(start), "!", x}
	case "throw":
		x := p.binary(levelCoalesce)
		return &Throw{p.from(start), x}
	}
	x := p.unary()
	if op == "++" || op == "--" {
		return &Increment{p.from(start), op, false, x}
	}
	return &Unary{p.from(start), op, x}
}

// atCast applies C#'s rule: (T) is a cast if T can only be a type, or if what
// follows can only start an operand.
func (p *parser) atCast() bool {
	if !p.at("(") {
		return false
	}
	closer := p.skipType(p.index()+1, 0)
	if closer == 0 || p.token(closer).Value != ")" {
		return false
	}
	if p.token(closer-1).Type != tokenIdent {
		return true
	}
	switch following := p.token(closer + 1); following.Value {
	case "+", "-", "++", "--", "NOT":
		return false
	default:
		return startsExpression(following) && !p.isClauseWord(following)
	}
}

package layout

import "github.com/usql/usql/lang/syntax"

func (p *page) expression(n node) {
	switch x := n.Node.(type) {
	case syntax.Type, *syntax.Name:
		p.typeWords(n.first+1, n.last)
	case *syntax.Member:
		if x.TypeArgs != nil {
			p.typeWords(p.last(&x.Name)+1, n.last)
		}
	case *syntax.NullConditional:
		p.words[p.last(x.X)+1].tight = true
	case *syntax.Call:
		p.arguments(p.last(x.Fun)+1, x.Args)
		p.chain(x)
	case *syntax.New:
		if open := p.last(x.Type) + 1; p.text(open) == "(" {
			p.arguments(open, x.Args)
		}
	case *syntax.Default, *syntax.TypeOf, *syntax.SizeOf, *syntax.Checked:
		p.words[n.first+1].tight = true
	case *syntax.Paren:
		p.keepTogether(p.first(x.X) - 1)
		p.words[n.first+1].tight = true
	case *syntax.Cast:
		p.keepTogether(n.first)
		p.words[p.first(x.X)].tight = true
	case *syntax.Unary:
		p.prefix(n.first)
	case *syntax.Increment:
		if x.Postfix {
			p.words[n.last].tight = true
		} else {
			p.prefix(n.first)
		}
	case *syntax.Binary:
		p.binary(n, x)
	case *syntax.Assign:
		p.tighten(n.own[0]+1, n.own[len(n.own)-1])
	case *syntax.Conditional:
		p.conditional(n, x)
	case *syntax.Case:
		when := ifBroken
		if len(x.Whens) > 1 {
			when = always
		}
		b := p.aligned(n.first, n.last)
		p.breakAt(n, when, b, step, "WHEN", "ELSE")
		p.breakBefore(n.last, when, b, 0)
	case *syntax.Linq:
		list(p, ifBroken, x.Clauses)
	case *syntax.Lambda:
		if x.Block == nil {
			p.value(x.Body, p.hanging(n.first, n.last))
		} else if p.first(x.Block)+1 < n.last {
			p.breakBefore(p.first(x.Block), always, p.hanging(n.first, n.last), 0)
		}
	}
}

// typeWords keeps the rest of a type together, with a space only after each comma.
func (p *page) typeWords(first, last int) {
	b := &box{}
	for i := first; i <= last; i++ {
		if p.words[i].tight = p.text(i-1) != "," || p.text(i) == "," || p.text(i) == "]"; p.text(i-1) == "," {
			p.breakBefore(i, never, b, 2*step)
		}
	}
}

// prefix joins an operator to its operand, unless the two would make another token.
func (p *page) prefix(op int) {
	text := p.text(op)
	p.words[op+1].tight = text != "NOT" && (text == "!" || text[0] != p.text(op + 1)[0])
}

// arguments keeps the parentheses around a last lambda with a block, which has lines of its own.
func (p *page) arguments(open int, args []syntax.Arg) {
	if p.words[open].tight = true; len(args) > 0 {
		if lambda, ok := args[len(args)-1].Value.(*syntax.Lambda); ok && lambda.Block != nil {
			p.keepTogether(open)
		}
	}
}

// chain lets a line break before each call after the first, in a long chain of methods.
func (p *page) chain(call *syntax.Call) {
	var dots []int
	for x := call; x != nil; {
		method, ok := x.Fun.(*syntax.Member)
		if !ok {
			break
		}
		if x, _ = method.X.(*syntax.Call); x != nil {
			dots = append(dots, p.last(x)+1)
		}
		if len(dots) > 0 && p.words[dots[0]].box != nil {
			return // it is the start of a longer one
		}
	}
	if len(dots) > 1 {
		b := p.hanging(p.first(call), p.last(call))
		for _, dot := range dots {
			p.breakBefore(dot, ifBroken, b, step)
		}
	}
}

// family groups the operators that share a box. Comparisons have none.
func family(op string) string {
	switch op {
	case "&&", "||", "??", "&", "|", "^":
		return op
	case "+", "-":
		return "+"
	case "*", "/", "%":
		return "*"
	}
	return ""
}

func (p *page) binary(n node, x *syntax.Binary) {
	op := n.own[0]
	p.tighten(op+1, n.own[len(n.own)-1]) // as of >= and >>, which are several tokens
	if family(x.Op) == "" || p.words[op].box != nil {
		return
	}
	when := ifBroken
	if family(x.Op) == "+" || family(x.Op) == "*" {
		when = ifFull
	}
	b := p.aligned(n.first, n.last)
	for pending := []syntax.Expr{x}; len(pending) > 0; pending = pending[1:] {
		if link, ok := pending[0].(*syntax.Binary); ok && family(link.Op) == family(x.Op) {
			p.breakBefore(p.last(link.X)+1, when, b, 0)
			pending = append(pending, link.X, link.Y)
		}
	}
}

// conditional puts each case of a chain on a line, and the two results of a single one.
func (p *page) conditional(n node, x *syntax.Conditional) {
	question, colon := n.own[0], n.own[1]
	if p.words[colon].tight = false; p.words[colon].box != nil {
		return
	}
	b := p.aligned(n.first, n.last)
	if _, chained := x.Else.(*syntax.Conditional); !chained {
		p.breakBefore(question, ifBroken, b, step)
	}
	for ; x != nil; x, _ = x.Else.(*syntax.Conditional) {
		p.breakBefore(p.last(x.Then)+1, ifBroken, b, step)
	}
}

// block lays out C#'s statements, with braces on lines of their own.
func (p *page) block(n node) {
	if _, ok := n.Node.(syntax.Stmt); !ok {
		return
	}
	b := p.hanging(n.first, n.last)
	body := func(stmts ...syntax.Stmt) {
		for _, stmt := range stmts {
			if stmt == nil || p.text(p.first(stmt)) == ";" {
				continue
			} else if _, braced := stmt.(*syntax.Block); braced {
				p.breakBefore(p.first(stmt), always, b, 0)
			} else {
				p.breakBefore(p.first(stmt), always, b, step)
			}
		}
	}
	if p.text(n.first+1) == "(" && p.find(n, "(") == n.first+1 {
		p.keepTogether(n.first + 1)
	}
	switch s := n.Node.(type) {
	case *syntax.Block:
		if len(s.Stmts) > 0 {
			p.stmts(s.Stmts, b, step)
			p.closes(n.last, b)
		}
	case *syntax.LocalStmt:
		if last := s.Locals[len(s.Locals)-1]; len(s.Locals) == 1 && last.Value != nil {
			p.value(last.Value, b)
		}
	case *syntax.IfStmt:
		p.breakAt(n, always, b, 0, "else")
		if _, chained := s.Else.(*syntax.IfStmt); chained {
			body(s.Then)
		} else {
			body(s.Then, s.Else)
		}
	case *syntax.SwitchStmt:
		p.switchStmt(n, s, b)
	case *syntax.ForStmt:
		body(s.Body)
	case *syntax.ForeachStmt:
		body(s.Body)
	case *syntax.WhileStmt:
		body(s.Body)
		p.breakAt(n, always, b, 0, "while")
	case *syntax.UsingStmt:
		body(s.Body)
	case *syntax.CheckedStmt:
		body(s.Body)
	case *syntax.TryStmt:
		body(s.Body)
		for _, catch := range s.Catches {
			p.breakBefore(p.first(catch), always, b, 0)
			body(catch.Body)
		}
		if p.breakAt(n, always, b, 0, "finally"); s.Finally != nil {
			body(s.Finally)
		}
	}
}

func (p *page) stmts(stmts []syntax.Stmt, b *box, offset int) {
	for i, stmt := range stmts {
		if first := p.first(stmt); p.text(first) != ";" {
			p.breakBefore(first, always, b, offset)
			p.words[first].apart = i > 0
		}
	}
}

func (p *page) switchStmt(n node, s *syntax.SwitchStmt, b *box) {
	p.breakAt(n, always, b, 0, "{")
	for _, section := range s.Sections {
		labels := p.last(section)
		if len(section.Stmts) > 0 {
			labels = p.first(section.Stmts[0]) - 1
		}
		for i := p.first(section); i < labels; i++ {
			if p.text(i) == "case" || p.text(i) == "default" && p.text(i+1) == ":" {
				p.breakBefore(i, always, b, step)
			}
		}
		p.stmts(section.Stmts, b, 2*step)
	}
	p.closes(n.last, b)
}

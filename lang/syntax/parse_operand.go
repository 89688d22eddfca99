package syntax

import "github.com/usql/usql/lang/diag"

// postfix parses an operand, and the members, calls and indexers after it.
func (p *parser) postfix(start int, operand func() Expr) Expr {
	defer p.leave(p.enter())
	for x := operand(); ; p.grow() {
		switch op := p.peek().Value; {
		case op == ".":
			x = p.member(start, x)
		case op == "(":
			x = p.call(start, x)
		case p.accept("["):
			args := p.arguments("]")
			x = &Index{p.from(start), x, args}
		case op == "++", op == "--":
			p.next()
			x = &Increment{p.from(start), op, true, x}
		case op == "?" && (p.ahead(1).Value == "." || p.ahead(1).Value == "["):
			receiver := &Receiver{p.from(start)}
			p.next()
			access := p.postfix(start, func() Expr { return receiver })
			x = &NullConditional{p.from(start), x, access}
		default:
			return x
		}
	}
}

func (p *parser) member(start int, x Expr) Expr {
	p.next()
	switch first, isName := x.(*Name); {
	case isName && p.peek().Type == tokenVariable:
		name := p.next().Value
		return &Variable{p.from(start), first.Name, name}
	case isName && p.atOmittedSchema(start):
		return &Member{Extent: p.from(start), X: x, Name: Ident{Extent: p.from(p.index() - 1)}}
	case p.at("*") && Qualifier(x) != nil:
		p.next()
		return &Star{p.from(start), Qualifier(x)}
	}
	name := p.ident()
	typeArgs := p.operandTypeArgs()
	return &Member{p.from(start), x, name, typeArgs}
}

// atOmittedSchema reports whether the second dot of database..table is next, where
// that can be meant: before a column, and in PARTITION.EXISTS.
func (p *parser) atOmittedSchema(start int) bool {
	return p.at(".") && (p.ahead(2).Value == "." || start >= 2 && p.token(start-2).Value == "EXISTS")
}

// operandTypeArgs parses <T, U> after a name, unless C# reads it as comparisons.
func (p *parser) operandTypeArgs() []Type {
	if after := p.skipTypeArgs(p.index(), 0); after > 0 {
		switch p.token(after).Value {
		case "(", ")", "]", "}", ":", ";", ",", ".", "?", "==", "!=", "|", "^", "&&", "||", "&":
			return p.typeArgs()
		}
	}
	return nil
}

func (p *parser) call(start int, fun Expr) Expr {
	p.next()
	call := &Call{Fun: fun, Distinct: p.accept("DISTINCT")}
	call.Args = p.arguments(")")
	if p.at("WITHIN") {
		call.Within = rule[withinGroup](p).Keys
	}
	if p.at("OVER") {
		call.Over = rule[Window](p)
	}
	call.Extent = p.from(start)
	return call
}

func (p *parser) arguments(closer string) (args []Arg) {
	p.list(closer, func() { args = append(args, p.argument()) })
	return args
}

func (p *parser) argument() (arg Arg) {
	start := p.index()
	if p.peek().Type == tokenIdent && p.ahead(1).Value == ":" {
		arg.Name = p.optionalIdent()
		p.next()
	}
	arg.Modifier = p.modifier()
	if declared := p.index(); arg.Modifier == "out" && p.afterDeclaration(declared) != "" {
		local := &Declaration{Type: p.localType(), Name: p.ident()}
		local.Extent = p.from(declared)
		arg.Value = local
	} else {
		arg.Value = p.expression()
	}
	arg.Extent = p.from(start)
	return arg
}

func (p *parser) modifier() string {
	if p.at("out") || p.at("ref") {
		return p.next().Value
	}
	return ""
}

func (p *parser) atStar() bool {
	switch p.ahead(-1).Value {
	case "SELECT", "DISTINCT", "ALL", ",", "(":
		return p.at("*")
	}
	return false
}

func (p *parser) primary() Expr {
	start := p.index()
	switch t := p.peek(); {
	case t.Value == "CSHARP" && p.ahead(1).Value == "(":
		// It shields C# names such as Math.PI from being reserved, which here they never are.
		p.next()
		x := p.parenthesized()
		return &Paren{p.from(start), x}
	case t.Type == tokenIdent, isTypeKeyword(t.Value):
		return p.name()
	case t.Type == tokenVariable:
		p.next()
		return &Variable{Extent: p.from(start), Name: t.Value}
	case t.Type == tokenNumber:
		return p.numberLiteral()
	case t.Type == tokenChar:
		return p.char()
	case t.Type == tokenString:
		value := p.text(p.next(), '"', t.Value[0] == '@')
		return &String{p.from(start), value}
	case t.Type == tokenTemplate:
		return p.interpolated()
	case t.Value == "(":
		x := p.parenthesized()
		return &Paren{p.from(start), x}
	case p.atStar():
		p.next()
		return &Star{Extent: p.from(start)}
	case p.atExpression():
		return p.keywordOperand()
	}
	p.expected(anExpression)
	return &Null{}
}

func (p *parser) name() Expr {
	start := p.index()
	name := &Name{Global: p.acceptGlobal()}
	if name.Quoted = p.peek().Type == tokenIdent && p.peek().Value[0] == '['; isTypeKeyword(p.peek().Value) {
		name.Name = p.next().Value
	} else {
		name.Name = p.ident().Name
		name.TypeArgs = p.operandTypeArgs()
	}
	name.Extent = p.from(start)
	return name
}

func (p *parser) keywordOperand() Expr {
	start := p.index()
	switch word := p.next().Value; word {
	case "null":
		return &Null{p.from(start)}
	case "true", "false":
		return &Bool{p.from(start), word == "true"}
	case "DEFAULT":
		return &Default{Extent: p.from(start)}
	case "new":
		return p.creation(start)
	case "CASE":
		return p.caseExpression(start)
	case "checked", "unchecked":
		x := p.parenthesized()
		return &Checked{p.from(start), word == "checked", x}
	case "delegate":
		lambda := &Lambda{}
		if p.at("(") {
			lambda.Params = p.lambdaParams()
		}
		lambda.Block = p.block()
		lambda.Extent = p.from(start)
		return lambda
	default:
		return p.typeOperator(start, word)
	}
}

func (p *parser) typeOperator(start int, word string) Expr {
	p.expect("(")
	operand := p.typeName()
	p.expect(")")
	switch word {
	case "typeof":
		return &TypeOf{p.from(start), operand}
	case "sizeof":
		return &SizeOf{p.from(start), operand}
	}
	return &Default{p.from(start), operand}
}

func (p *parser) caseExpression(start int) Expr {
	c := &Case{}
	if !p.at("WHEN") {
		c.Subject = p.expression()
	}
	for p.expect("WHEN"); ; {
		test := p.expression()
		p.expect("THEN")
		c.Whens = append(c.Whens, When{test, p.expression()})
		if !p.accept("WHEN") {
			break
		}
	}
	if p.accept("ELSE") {
		c.Else = p.expression()
	}
	p.expect("END")
	c.Extent = p.from(start)
	return c
}

// creation parses what follows new.
func (p *parser) creation(start int) Expr {
	switch {
	case p.at("{"):
		return p.anonymousObject(start)
	case p.at("["):
		return p.arrayCreation(start, nil)
	}
	created := &New{Type: p.elementType(false)}
	switch {
	case p.at("["):
		return p.arrayCreation(start, created.Type)
	case p.accept("("):
		created.Args = p.arguments(")")
	case !p.at("{"):
		p.expected("(")
	}
	if p.at("{") {
		created.Init = p.initializer()
	}
	created.Extent = p.from(start)
	return created
}

func (p *parser) arrayCreation(start int, elem Type) Expr {
	array := &NewArray{}
	if elem == nil || p.skipArrayMark(p.index()) > 0 {
		array.Rank = p.arrayMark()
	} else {
		p.next()
		array.Sizes = p.expressions("]")
		array.Rank = len(array.Sizes)
	}
	if elem != nil {
		array.Elem = p.arrayMarks(start+1, elem)
	}
	if array.Sizes == nil || p.at("{") {
		array.Init = p.initializer()
	}
	array.Extent = p.from(start)
	return array
}

func (p *parser) initializer() *Initializer {
	defer p.leaveNode(p.enter())
	start, init := p.index(), &Initializer{}
	p.expect("{")
	p.list("}", func() { init.Elements = append(init.Elements, p.element()) })
	init.Extent = p.from(start)
	return init
}

func (p *parser) element() Expr {
	start := p.index()
	switch {
	case p.accept("["):
		args := p.arguments("]")
		p.expect("=")
		value := p.initialValue()
		return &IndexInit{p.from(start), args, value}
	case p.peek().Type == tokenIdent && p.ahead(1).Value == "=":
		name := p.ident()
		p.next()
		value := p.initialValue()
		return &MemberInit{p.from(start), name, value}
	}
	return p.initialValue()
}

func (p *parser) initialValue() Expr {
	if p.at("{") {
		return p.initializer()
	}
	return p.expression()
}

func (p *parser) anonymousObject(start int) Expr {
	object := &NewAnonymous{}
	for _, element := range p.initializer().Elements {
		field, named := element.(*MemberInit)
		if !named {
			field = &MemberInit{Extent: Extent{element.Span()}, Value: element}
			if field.Name, named = ImpliedName(element); !named {
				p.fail(diag.Errorf(element.Span(), "this member of an anonymous object needs a name").
					WithFix("write Name = before it"))
			}
		}
		object.Fields = append(object.Fields, field)
	}
	object.Extent = p.from(start)
	return object
}

// ImpliedName returns the name that x gives to a column or a member that has
// no other: that of the name, property or field that it ends in.
func ImpliedName(x Expr) (name Ident, ok bool) {
	switch x := x.(type) {
	case *Name:
		return Ident{x.Extent, x.Name}, true
	case *Member:
		return x.Name, true
	case *NullConditional:
		return ImpliedName(x.Access)
	case *Paren:
		return ImpliedName(x.X)
	}
	return Ident{}, false
}

package syntax

func (p *parser) atLambda() bool {
	if p.at("(") {
		return p.token(p.closers[p.index()]+1).Value == "=>"
	}
	return p.peek().Type == tokenIdent && p.ahead(1).Value == "=>"
}

func (p *parser) lambda() Expr {
	start, lambda := p.index(), &Lambda{}
	if p.at("(") {
		lambda.Params = p.lambdaParams()
	} else {
		lambda.Params = []LambdaParam{{Name: p.ident()}}
	}
	if p.expect("=>"); p.at("{") {
		lambda.Block = p.block()
	} else {
		lambda.Body = p.expression()
	}
	lambda.Extent = p.from(start)
	return lambda
}

func (p *parser) lambdaParams() (params []LambdaParam) {
	p.next()
	p.list(")", func() {
		param := LambdaParam{Modifier: p.modifier()}
		if p.afterDeclaration(p.index()) != "" {
			param.Type = p.typeName()
		}
		param.Name = p.ident()
		params = append(params, param)
	})
	return params
}

func (p *parser) block() *Block {
	start, block := p.index(), &Block{}
	for p.expect("{"); p.err == nil && !p.accept("}"); {
		block.Stmts = append(block.Stmts, p.stmt())
	}
	block.Extent = p.from(start)
	return block
}

func (p *parser) stmt() Stmt {
	defer p.leaveNode(p.enter())
	start := p.index()
	switch word := p.peek().Value; word {
	case "{":
		return p.block()
	case ";":
		p.next()
		return &Block{Extent: p.from(start)}
	case "if":
		return p.ifStmt()
	case "switch":
		return p.switchStmt()
	case "for":
		return p.forStmt()
	case "foreach":
		return p.foreachStmt()
	case "while", "do":
		return p.whileStmt()
	case "try":
		return p.tryStmt()
	case "using":
		return p.usingStmt()
	case "break", "continue", "return", "throw":
		return p.jump()
	case "checked", "unchecked":
		if p.ahead(1).Value == "{" {
			p.next()
			body := p.block()
			return &CheckedStmt{p.from(start), word == "checked", body}
		}
	}
	stmt := p.simpleStmt()
	p.expect(";")
	return stmt
}

func (p *parser) atLocal() bool {
	switch p.afterDeclaration(p.index()) {
	case "=", ";", ",":
		return true
	}
	return p.at("const")
}

// simpleStmt parses a declaration or an expression, without its semicolon.
func (p *parser) simpleStmt() Stmt {
	start := p.index()
	if !p.atLocal() {
		x := p.expression()
		return &ExprStmt{p.from(start), x}
	}
	stmt := &LocalStmt{Const: p.accept("const"), Type: p.localType()}
	for more := true; more; more = p.accept(",") {
		local := Local{Name: p.ident()}
		if p.accept("=") {
			local.Value = p.initialValue()
		}
		stmt.Locals = append(stmt.Locals, local)
	}
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) jump() Stmt {
	start, word := p.index(), p.next().Value
	var x Expr
	if (word == "return" || word == "throw") && !p.at(";") {
		x = p.expression()
	}
	switch p.expect(";"); word {
	case "break":
		return &BreakStmt{p.from(start)}
	case "continue":
		return &ContinueStmt{p.from(start)}
	case "return":
		return &ReturnStmt{p.from(start), x}
	}
	return &ThrowStmt{p.from(start), x}
}

func (p *parser) ifStmt() Stmt {
	start := p.index()
	p.next()
	stmt := &IfStmt{Cond: p.parenthesized(), Then: p.stmt()}
	if p.accept("else") {
		stmt.Else = p.stmt()
	}
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) switchStmt() Stmt {
	start := p.index()
	p.next()
	stmt := &SwitchStmt{Subject: p.parenthesized()}
	for p.expect("{"); p.err == nil && !p.accept("}"); {
		stmt.Sections = append(stmt.Sections, p.switchSection())
	}
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) atLabel() bool {
	return p.at("case") || p.at("default") && p.ahead(1).Value == ":"
}

func (p *parser) switchSection() *SwitchSection {
	start, section := p.index(), &SwitchSection{}
	if !p.atLabel() {
		p.expected("case or default")
	}
	for p.atLabel() {
		if p.next().Value == "case" {
			section.Cases = append(section.Cases, p.expression())
		} else {
			section.Default = true
		}
		p.expect(":")
	}
	for p.err == nil && !p.atLabel() && !p.at("}") {
		section.Stmts = append(section.Stmts, p.stmt())
	}
	section.Extent = p.from(start)
	return section
}

func (p *parser) forStmt() Stmt {
	start, stmt := p.index(), &ForStmt{}
	p.next()
	p.expect("(")
	p.list(";", func() { stmt.Init = append(stmt.Init, p.simpleStmt()) })
	if !p.at(";") {
		stmt.Cond = p.expression()
	}
	p.expect(";")
	p.list(")", func() { stmt.Steps = append(stmt.Steps, p.expression()) })
	stmt.Body = p.stmt()
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) foreachStmt() Stmt {
	start := p.index()
	p.next()
	p.expect("(")
	stmt := &ForeachStmt{Type: p.localType(), Name: p.ident()}
	p.expect("in")
	stmt.Source = p.expression()
	p.expect(")")
	stmt.Body = p.stmt()
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) whileStmt() Stmt {
	start := p.index()
	stmt := &WhileStmt{Do: p.next().Value == "do"}
	if stmt.Do {
		stmt.Body = p.stmt()
		p.expect("while")
		stmt.Cond = p.parenthesized()
		p.expect(";")
	} else {
		stmt.Cond = p.parenthesized()
		stmt.Body = p.stmt()
	}
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) tryStmt() Stmt {
	start := p.index()
	p.next()
	stmt := &TryStmt{Body: p.block()}
	for p.at("catch") {
		stmt.Catches = append(stmt.Catches, p.catch())
	}
	if p.accept("finally") {
		stmt.Finally = p.block()
	} else if stmt.Catches == nil {
		p.expected("catch or finally")
	}
	stmt.Extent = p.from(start)
	return stmt
}

func (p *parser) catch() *Catch {
	start, catch := p.index(), &Catch{}
	if p.next(); p.accept("(") {
		catch.Type = p.typeName()
		catch.Name = p.optionalIdent()
		p.expect(")")
	}
	if p.accept("when") {
		catch.When = p.parenthesized()
	}
	catch.Body = p.block()
	catch.Extent = p.from(start)
	return catch
}

func (p *parser) usingStmt() Stmt {
	start := p.index()
	p.next()
	p.expect("(")
	resource := p.simpleStmt()
	p.expect(")")
	body := p.stmt()
	return &UsingStmt{p.from(start), resource, body}
}

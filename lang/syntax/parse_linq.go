package syntax

func (p *parser) atLinq() bool {
	return p.at("from") &&
		(p.ahead(1).Type == tokenIdent && p.ahead(2).Value == "in" || p.afterDeclaration(p.index()+1) == "in")
}

func (p *parser) linqQuery() Expr {
	start, query := p.index(), &Linq{}
	p.linq++
	for done := false; !done && p.err == nil; p.grow() {
		ends := p.at("select") || p.at("group")
		query.Clauses = append(query.Clauses, p.linqClause())
		if into := p.index(); ends && p.accept("into") {
			name := p.ident()
			query.Clauses = append(query.Clauses, &LinqInto{p.from(into), name})
		} else {
			done = ends
		}
	}
	p.linq--
	query.Extent = p.from(start)
	return query
}

func (p *parser) linqClause() LinqClause {
	start := p.index()
	switch {
	case p.accept("from"):
		return p.rangeVariable(start)
	case p.accept("let"):
		name := p.ident()
		p.expect("=")
		value := p.expression()
		return &LinqLet{p.from(start), name, value}
	case p.accept("where"):
		cond := p.expression()
		return &LinqWhere{p.from(start), cond}
	case p.accept("join"):
		return p.linqJoin(start)
	case p.accept("orderby"):
		keys := []*SortKey{p.linqKey()}
		for p.accept(",") {
			keys = append(keys, p.linqKey())
		}
		return &LinqOrderBy{p.from(start), keys}
	case p.accept("group"):
		value := p.expression()
		p.expect("by")
		key := p.expression()
		return &LinqGroup{p.from(start), value, key}
	}
	p.expect("select")
	value := p.expression()
	return &LinqSelect{p.from(start), value}
}

func (p *parser) rangeVariable(start int) *LinqFrom {
	from := &LinqFrom{}
	if p.ahead(1).Value != "in" {
		from.Type = p.typeName()
	}
	from.Name = p.ident()
	p.expect("in")
	from.Source = p.expression()
	from.Extent = p.from(start)
	return from
}

func (p *parser) linqJoin(start int) *LinqJoin {
	from := p.rangeVariable(start)
	join := &LinqJoin{Type: from.Type, Name: from.Name, Source: from.Source}
	p.expect("on")
	join.Outer = p.expression()
	p.expect("equals")
	join.Inner = p.expression()
	if p.accept("into") {
		join.Into = new(p.ident())
	}
	join.Extent = p.from(start)
	return join
}

func (p *parser) linqKey() *SortKey {
	start := p.index()
	key := &SortKey{X: p.expression()}
	key.Descending = !p.accept("ascending") && p.accept("descending")
	key.Extent = p.from(start)
	return key
}

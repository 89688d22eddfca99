package syntax

import "slices"

func (p *parser) atQuery() bool { return p.atSource() || startsQuery(p.peek().Value) }

func startsQuery(word string) bool {
	switch word {
	case "SELECT", "EXTRACT", "VALUES", "SAMPLE", "PROCESS", "REDUCE", "COMBINE":
		return true
	}
	return false
}

func (p *parser) query() Query {
	defer p.leaveNode(p.enter())
	start := p.index()
	query := p.setOperations(p.intersections, "UNION", "EXCEPT")
	if !p.at("ORDER") {
		return query
	}
	order := rule[Order](p)
	return &Ordered{p.from(start), query, order}
}

func (p *parser) intersections() Query { return p.setOperations(p.sampledQuery, "INTERSECT") }

// setOperations parses operands joined, from the left, by any of ops.
func (p *parser) setOperations(operand func() Query, ops ...string) Query {
	defer p.leave(p.enter())
	start := p.index()
	for left := operand(); ; p.grow() {
		op := p.peek().Value
		if op == "OUTER" {
			op = p.ahead(1).Value
		}
		if !slices.Contains(ops, op) {
			return left
		}
		set := rule[SetOperation](p)
		set.Left, set.Right = left, operand()
		set.Extent = p.from(start)
		left = set
	}
}

func (p *parser) sampledQuery() Query {
	start := p.index()
	query := p.simpleQuery()
	if !p.at("SAMPLE") {
		return query
	}
	sampled := rule[Sampled](p)
	sampled.Query, sampled.Extent = query, p.from(start)
	return sampled
}

func (p *parser) simpleQuery() Query {
	switch p.peek().Value {
	case "SELECT":
		return rule[Select](p)
	case "EXTRACT":
		return rule[Extract](p)
	case "SAMPLE":
		return rule[Sample](p)
	case "PROCESS":
		return rule[Process](p)
	case "REDUCE":
		return rule[Reduce](p)
	case "COMBINE":
		return rule[Combine](p)
	case "VALUES":
		return p.values()
	case "(":
		p.next()
		query := p.query()
		p.expect(")")
		return query
	}
	if !p.atSource() {
		p.expected(aQuery)
	}
	return p.reference()
}

// reference takes the commonest one, a bare @name, without building a grammar.
func (p *parser) reference() *Reference {
	if p.peek().Type != tokenVariable || p.ahead(1).Value == "(" {
		return rule[Reference](p)
	}
	at := Clause{Extent: Extent{p.span(p.peek())}}
	return &Reference{Clause: at, Object: Object{Clause: at, Variable: &VariableName{at, p.next().Value}}}
}

// values is no grammar rule, because it may have millions of cells.
func (p *parser) values() Query {
	start, values := p.index(), &Values{}
	p.next()
	for more := true; more; more = p.accept(",") {
		row := p.index()
		p.expect("(")
		cells := p.expressions(")")
		values.Rows = append(values.Rows, Row{p.from(row), cells})
	}
	values.Extent = p.from(start)
	return values
}

func (p *parser) atSource() bool {
	return p.peek().Type == tokenVariable || p.peek().Type == tokenIdent || p.at("(")
}

// rowSource parses a source and the joins, APPLYs and PIVOTs that build on it.
func (p *parser) rowSource() Source {
	defer p.leave(p.enter())
	start := p.index()
	for left := p.simpleSource(); ; p.grow() {
		switch {
		case p.ahead(1).Value == "APPLY":
			apply := rule[Apply](p)
			apply.Left, apply.Extent = left, p.from(start)
			left = apply
		case p.at("PIVOT"):
			pivot := rule[Pivot](p)
			pivot.Input, pivot.Extent = left, p.from(start)
			left = pivot
		case p.at("UNPIVOT"):
			unpivot := rule[Unpivot](p)
			unpivot.Input, unpivot.Extent = left, p.from(start)
			left = unpivot
		case p.atJoin():
			join := rule[Join](p)
			join.Left, join.Extent = left, p.from(start)
			left = join
		default:
			return left
		}
	}
}

func (p *parser) atJoin() bool {
	switch p.peek().Value {
	case "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "JOIN", "SEMIJOIN", "ANTISEMIJOIN",
		"SERIAL", "PAIR", "BROADCASTLEFT", "BROADCASTRIGHT", "FULLCROSS", "HASH", "LOOP", "INDEXLOOKUP":
		return true
	case "MERGE":
		return p.ahead(1).Type == tokenKeyword && p.ahead(1).Value != "INTO"
	case "OUTER":
		return p.ahead(1).Value != "UNION"
	}
	return false
}

func (p *parser) simpleSource() Source {
	defer p.leaveNode(p.enter())
	start, source := p.index(), &Aliased{}
	switch {
	case p.at("EXTERNAL"):
		return rule[External](p)
	case !p.atSource():
		p.expected(aRowset)
	case !p.at("("):
		source.Query = p.reference()
	case p.token(p.closers[start]+1).Value == "AS", startsQuery(p.ahead(1).Value):
		source.Query = p.simpleQuery()
	default:
		p.next()
		joined := p.rowSource()
		p.expect(")")
		return joined
	}
	if p.at("AS") {
		source.Alias = rule[Alias](p)
	}
	source.Extent = p.from(start)
	return source
}

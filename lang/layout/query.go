package layout

import "github.com/usql/usql/lang/syntax"

func (p *page) query(n node) {
	clauses := func(texts ...string) *box {
		b := p.aligned(n.first, n.last)
		p.breakAt(n, always, b, 0, texts...)
		return b
	}
	operator := func(o *syntax.Operator) *box {
		list(p, ifBroken, o.SortedBy)
		return clauses("FROM", "WITH", "ON", "PRODUCE", "SORTED", "READONLY", "REQUIRED", "USING")
	}
	switch q := n.Node.(type) {
	case *syntax.Select:
		p.joins(q.From, clauses("FROM", "WHERE", "GROUP", "HAVING"))
		list(p, always, q.Items)
		list(p, ifBroken, q.GroupBy)
	case *syntax.Extract:
		operator(&q.Operator)
		list(p, always, q.Items)
		list(p, ifBroken, q.Paths)
	case *syntax.Process:
		operator(&q.Operator)
		list(p, always, q.Produce)
	case *syntax.Reduce:
		operator(&q.Operator)
		list(p, ifBroken, q.On)
		list(p, always, q.Produce)
	case *syntax.Combine:
		operator(&q.Operator)
		list(p, always, q.Produce)
	case *syntax.Values:
		rows := make([]*syntax.Row, len(q.Rows))
		for i := range q.Rows {
			rows[i] = &q.Rows[i]
		}
		list(p, always, rows)
	case *syntax.SetOperation:
		b := p.aligned(n.first, n.last)
		p.breakBefore(p.find(n, "OUTER", "UNION", "INTERSECT", "EXCEPT"), always, b, 0)
		p.breakBefore(p.start(q.Right), always, b, 0)
	case *syntax.Ordered:
		p.breakBefore(p.first(q.Order), always, p.aligned(n.first, n.last), 0)
	case *syntax.Order:
		p.breakAt(n, always, p.hanging(n.first, n.last), 0, "OFFSET", "FETCH")
		list(p, ifBroken, q.Keys)
	case *syntax.Sampled:
		p.breakAt(n, ifBroken, p.aligned(n.first, n.last), 0, "SAMPLE")
	default:
		p.queryPart(n)
	}
}

func (p *page) queryPart(n node) {
	switch q := n.Node.(type) {
	case *syntax.OperatorInput:
		list(p, ifBroken, q.Presort)
	case *syntax.ColumnUses:
		list(p, ifBroken, q.Columns)
	case *syntax.Alias, *syntax.ColumnUse:
		if open := p.find(n, "("); open >= 0 {
			p.words[open].tight = true
		}
	case *syntax.Apply:
		if q.Explode != nil {
			p.words[p.first(q.Explode)-1].tight = true
		}
	case *syntax.Window:
		if order := p.find(n, "ORDER"); order > n.first+2 || q.Frame != nil {
			p.brackets(n.first + 1)
			b := p.words[n.last].box
			p.breakAt(n, ifBroken, b, step, "ORDER")
			if q.Frame != nil {
				p.breakBefore(p.first(q.Frame), ifBroken, b, step)
			}
		}
		list(p, ifBroken, q.PartitionBy)
		list(p, ifBroken, q.OrderBy)
	}
}

// joins starts a line for each step of a FROM, under its first source.
func (p *page) joins(source syntax.Source, b *box) {
	for source != nil {
		var left syntax.Source
		var on syntax.Expr
		switch s := source.(type) {
		case *syntax.Join:
			left, on = s.Left, s.On
			p.joins(s.Right, b)
		case *syntax.Apply:
			left = s.Left
		case *syntax.Pivot:
			left = s.Input
		case *syntax.Unpivot:
			left = s.Input
		default:
			return
		}
		first := p.last(left) + 1
		for p.text(first) == ")" {
			first++
		}
		p.breakBefore(first, always, b, len("FROM "))
		if on != nil {
			p.joinCondition(first, p.first(on)-1, p.last(on))
		}
		source = left
	}
}

// joinCondition lets ON start a line, unless it follows a subquery that has its own lines.
func (p *page) joinCondition(join, on, last int) {
	for i := join; i < on; i++ {
		if p.text(i) == "SELECT" {
			return
		}
	}
	p.breakBefore(on, ifBroken, p.hanging(join, last), step)
}

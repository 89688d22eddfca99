package layout

import "github.com/usql/usql/lang/syntax"

// statements starts each on a line, with an empty one around those that are long by nature.
func (p *page) statements(list []syntax.Statement, b *box, offset int) {
	for i, statement := range list {
		first := p.first(statement)
		p.breakBefore(first, always, b, offset)
		p.words[first].apart = i > 0 || p.words[first].comments != nil && !p.words[first].comments[0].empty
		if i > 0 && (isLong(statement) || isLong(list[i-1])) {
			p.words[first].setApart()
		}
	}
}

// setApart makes sure of an empty line, above the comments that introduce the word.
func (g *gap) setApart() {
	for _, c := range g.comments {
		if c.empty {
			return
		}
	}
	for i := range g.comments {
		if g.comments[i].ownLine && !g.empty {
			g.comments[i].empty = true
			return
		}
	}
	g.empty = true
}

func isLong(statement syntax.Statement) bool {
	switch s := statement.(type) {
	case *syntax.Assignment:
		return !isName(s.Query)
	case *syntax.Output, *syntax.If, *syntax.CreateRoutine, *syntax.CreateView, *syntax.CreateTable, *syntax.Insert, *syntax.Update, *syntax.Merge:
		return true
	}
	return false
}

func isName(query syntax.Query) bool {
	_, ok := query.(*syntax.Reference)
	return ok
}

// start returns a part's first word, with the parentheses around it that its parent has.
func (p *page) start(part syntax.Node) int {
	first := p.first(part)
	for p.text(first-1) == "(" {
		first--
	}
	return first
}

// closes puts a word that ends a list of statements on its own line.
func (p *page) closes(i int, b *box) {
	p.breakBefore(i, always, b, 0)
	p.words[i].apart, p.words[i].inner = true, step
}

func (p *page) statement(n node) {
	if _, ok := n.Node.(syntax.Statement); !ok {
		p.statementPart(n)
		return
	}
	b := p.hanging(n.first, n.last)
	below := func(query syntax.Query, offset int) {
		if query != nil && !isName(query) {
			p.breakBefore(p.start(query), always, b, offset)
		}
	}
	switch s := n.Node.(type) {
	case *syntax.Assignment:
		below(s.Query, step)
	case *syntax.Return:
		below(s.Query, step)
	case *syntax.CreateView:
		below(s.Query, step)
	case *syntax.Insert:
		below(s.Query, 0)
		p.breakAt(n, always, b, 0, "ON")
	case *syntax.Declare:
		p.value(s.Value, b)
	case *syntax.Output:
		if p.text(n.first+1) != "(" {
			below(s.Query, step)
		}
		p.breakAt(n, always, b, 0, "TO", "EXPIRATION", "USING")
		if s.Order != nil {
			p.breakBefore(p.first(s.Order), always, b, 0)
		}
	case *syntax.If:
		p.ifStatement(n, s, b)
	case *syntax.CreateRoutine:
		p.routine(n, s, b)
	case *syntax.CreateTable:
		below(s.Query, step)
		p.breakAt(n, always, b, 0, "FROM")
		if s.Items != nil {
			p.spread(p.find(n, "("))
		}
		if s.Layout != nil {
			p.breakBefore(p.first(s.Layout), always, b, 0)
		}
	case *syntax.CreateIndex:
		if s.Layout != nil {
			p.breakBefore(p.first(s.Layout), ifBroken, b, 0)
		}
	case *syntax.Update:
		p.breakAt(n, always, b, 0, "SET", "FROM", "WHERE")
		list(p, always, s.Set)
		p.joins(s.From, b)
	case *syntax.Delete:
		p.breakAt(n, ifBroken, b, 0, "WHERE")
	case *syntax.Merge:
		p.breakAt(n, always, b, 0, "USING", "ON", "WHEN")
		p.joins(s.Source, b)
	case *syntax.Deploy:
		list(p, ifBroken, s.Paths)
	case *syntax.AlterTable:
		list(p, ifBroken, s.Columns)
		list(p, ifBroken, s.Partitions)
	case *syntax.CreateAssembly, *syntax.DataSource:
		p.breakAt(n, ifBroken, b, 0, "FROM", "WITH")
	}
}

func (p *page) statementPart(n node) {
	switch s := n.Node.(type) {
	case *syntax.Arguments:
		p.words[n.first].tight = p.text(n.first-1) != "," && !isSpacedKeyword(p.text(n.first-1))
	case *syntax.TableIndex:
		if s.Layout != nil {
			p.breakBefore(p.first(s.Layout), ifBroken, p.hanging(n.first, n.last), 0)
		}
	case *syntax.Layout:
		if len(s.Partitions) > 0 {
			p.breakAt(n, ifBroken, p.aligned(n.first, n.last), 0, "DISTRIBUTED", "DISTRIBUTE", "CLUSTERED", "CLUSTER")
		}
	case *syntax.MergeWhen:
		if then := p.find(n, "THEN"); !s.Delete {
			p.breakBefore(then+1, always, p.hanging(n.first, n.last), step)
		}
		list(p, always, s.Set)
	}
}

func isSpacedKeyword(text string) bool {
	switch text {
	case "PARTITION", "VALUES", "UNIFORM", "UNIVERSE", "DISTINCT":
		return true
	}
	return false
}

// value lets what follows = go on the next line, unless it has brackets to break in.
func (p *page) value(x syntax.Expr, b *box) {
	switch x := x.(type) {
	case *syntax.Lambda:
		if x.Block != nil {
			return
		}
	case *syntax.Binary, *syntax.Conditional, *syntax.Case, *syntax.Linq:
	default:
		return
	}
	p.breakBefore(p.first(x), ifBroken, b, step)
}

func (p *page) ifStatement(n node, s *syntax.If, b *box) {
	for _, block := range syntax.Blocks(s) {
		p.statements(block, b, step)
	}
	for _, i := range n.own[1:] {
		if p.text(i) != ";" && (p.text(i) == "ELSEIF" || p.text(i) == "ELSE" || i == n.last) {
			p.closes(i, b)
		}
	}
}

func (p *page) routine(n node, s *syntax.CreateRoutine, b *box) {
	if after := p.last(&s.Name) + 1; p.text(after) == "(" {
		p.words[after].tight = true
	}
	p.breakAt(n, always, b, 0, "RETURNS", "AS", "BEGIN")
	p.statements(s.Body, b, step)
	p.closes(n.last, b)
}

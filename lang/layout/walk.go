package layout

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/usql/usql/lang/syntax"
)

// script decides every gap.
func (p *page) script(tree *syntax.Script) {
	for i := range p.words {
		p.words[i].tight = p.tightByDefault(i)
	}
	whole, end := &box{}, len(p.words)-1
	p.statements(tree.Statements, whole, 0)
	p.breakBefore(0, always, whole, 0)
	p.breakBefore(end, always, whole, 0)
	p.words[0].apart, p.words[end].apart = true, true
	for _, statement := range tree.Statements {
		p.walk(statement)
	}
	for i := range p.words {
		if p.words[i].closer > 0 {
			p.brackets(i)
		}
	}
}

func (p *page) tightByDefault(i int) bool {
	switch p.text(i - 1) {
	case "(", "[", ".", "::":
		return true
	}
	switch p.text(i) {
	case ",", ";", ")", "]", ".", "::", ":":
		return true
	case "[":
		return p.text(i-1) != "{" && p.text(i-1) != ","
	}
	return false
}

// node is a part of the tree, and its place on the page.
type node struct {
	syntax.Node
	first, last int
	own         []int // the words that are in none of its children
}

func (p *page) walk(n syntax.Node) {
	at := node{Node: n, first: p.first(n), last: p.last(n)}
	if at.first == at.last {
		return
	}
	inner := children(reflect.ValueOf(n).Elem(), nil)
	slices.SortStableFunc(inner, func(a, b syntax.Node) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	next := at.first
	for _, child := range inner {
		for first := p.first(child); next < first; next++ {
			at.own = append(at.own, next)
		}
		next = max(next, p.last(child)+1)
	}
	for ; next <= at.last; next++ {
		at.own = append(at.own, next)
	}
	p.statement(at)
	p.query(at)
	p.expression(at)
	p.block(at)
	for _, child := range inner {
		p.walk(child)
	}
}

// children appends the nearest nodes within a struct's fields.
func children(v reflect.Value, found []syntax.Node) []syntax.Node {
	for i := range v.NumField() {
		if field := v.Field(i); field.CanInterface() {
			found = nodesIn(field, found)
		}
	}
	return found
}

func nodesIn(v reflect.Value, found []syntax.Node) []syntax.Node {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return nodesIn(v.Elem(), found)
	case reflect.Slice:
		for i := range v.Len() {
			found = nodesIn(v.Index(i), found)
		}
	case reflect.Struct:
		switch n := v.Addr().Interface().(type) {
		case *syntax.Extent, *syntax.Clause:
		case syntax.Node:
			if n.Span().End > 0 {
				found = append(found, n)
			}
		default:
			return children(v, found)
		}
	}
	return found
}

// find returns the first of a node's own words that has one of the texts, or -1.
func (p *page) find(n node, texts ...string) int {
	for _, i := range n.own {
		if slices.Contains(texts, p.text(i)) {
			return i
		}
	}
	return -1
}

// breakAt lets a line break before each of a node's own words that has one of the texts.
func (p *page) breakAt(n node, when rule, b *box, offset int, texts ...string) {
	for _, i := range n.own {
		if i > n.first && slices.Contains(texts, p.text(i)) {
			p.breakBefore(i, when, b, offset)
		}
	}
}

// list aligns items that have commas between them.
func list[T syntax.Node](p *page, when rule, items []T) {
	if len(items) == 0 {
		return
	}
	b := p.aligned(p.first(items[0]), p.last(items[len(items)-1]))
	for _, item := range items[1:] {
		p.breakBefore(p.first(item), when, b, 0)
	}
}

// brackets lays out what is between a pair that no rule of the tree has: on one
// line, or indented between them with an item on each line.
func (p *page) brackets(open int) {
	closer := p.words[open].closer
	if closer == open+1 {
		p.words[closer].tight = p.text(open) != "{"
	}
	if p.words[closer].box != nil || closer <= open+2 && p.words[open+1].comments == nil && p.words[closer].comments == nil {
		return
	}
	if p.text(open) == "[" { // a blank after it could make it a [quoted name]
		p.keepTogether(open)
		return
	}
	b, commas := p.hanging(open, closer), p.commas(open)
	between, previous := ifFull, open
	for _, i := range append(commas, closer) {
		if i-previous > 3 || p.words[i-1].kind != syntax.LiteralToken || p.text(open) == "(" && p.text(open-1) != "IN" {
			between = ifBroken // only a run of literals fills its lines
		}
		previous = i
	}
	p.breakBefore(open+1, ifBroken, b, step)
	for _, i := range commas {
		p.breakBefore(i+1, between, b, step)
	}
	p.breakBefore(closer, ifBroken, b, 0)
	p.words[closer].inner = step
}

// commas lists those directly within a pair of brackets, after which nothing is decided.
func (p *page) commas(open int) (commas []int) {
	for i := open + 1; i < p.words[open].closer; i = max(i, p.words[i].closer) + 1 {
		if p.text(i) == "," && p.words[i+1].box == nil {
			commas = append(commas, i)
		}
	}
	return commas
}

// keepTogether stops lines from breaking just within a pair of brackets, and at its commas.
func (p *page) keepTogether(open int) {
	closer := p.words[open].closer
	p.breakBefore(closer, never, p.hanging(open, closer), 0)
}

// spread puts each item in a pair of brackets on a line of its own.
func (p *page) spread(open int) {
	p.brackets(open)
	p.words[open+1].rule = always
}

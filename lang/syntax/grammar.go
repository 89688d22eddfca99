package syntax

import (
	"fmt"
	"reflect"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

// Clause is embedded in each node that the grammar parses.
type Clause struct {
	Extent
	// Tokens is where participle says what it took. It is nil in a finished tree.
	Tokens []lexer.Token
}

// grammar holds a participle parser for each rule used so far. Building all
// of them would take longer than a small job does.
type grammar struct {
	options []participle.Option
	rules   map[reflect.Type]any
}

// rule parses a T by the grammar in its tags. It never returns nil.
func rule[T any](p *parser) *T {
	if p.err != nil {
		return new(T)
	}
	built, ok := p.rules[reflect.TypeFor[T]()].(*participle.Parser[T])
	if !ok {
		var err error
		if built, err = participle.Build[T](p.grammarOptions()...); err != nil {
			p.err = fmt.Errorf("building the grammar: %w", err)
			return new(T)
		}
		p.rules[reflect.TypeFor[T]()] = built
	}
	node, err := built.ParseFromLexer(p.lex, participle.AllowTrailing(true))
	if err != nil {
		p.grammarError(err)
		return new(T)
	}
	locate(reflect.ValueOf(node), p.source)
	return node
}

func (p *parser) grammarOptions() []participle.Option {
	if p.rules == nil {
		p.rules = map[reflect.Type]any{}
		p.options = []participle.Option{
			participle.Lexer(symbols{}),
			// One token taken commits to a branch, so nothing is parsed twice.
			participle.UseLookahead(0),
			production(p, p.atExpression, p.expression),
			production(p, p.atType, p.typeName),
			production(p, p.atStatement, p.statement),
			production(p, p.atQuery, p.query),
			production(p, p.atSource, p.rowSource),
			production(p, p.atSource, func() SimpleSource { return p.simpleSource() }),
		}
	}
	return p.options
}

// production lets the grammar call a hand-written parser for each T.
func production[T any](p *parser, starts func() bool, parse func() T) participle.Option {
	return participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (node T, err error) {
		outer := p.lex
		p.lex = lex
		defer func() { p.lex = outer }()
		if !starts() {
			return node, participle.NextMatch
		}
		node = parse()
		return node, p.err
	})
}

// locate gives spans to the nodes that participle made under v. Those behind
// an interface came from a production, and have theirs.
func locate(v reflect.Value, source *diag.Source) {
	switch v.Kind() {
	case reflect.Pointer:
		locate(v.Elem(), source)
	case reflect.Slice:
		for i := range v.Len() {
			locate(v.Index(i), source)
		}
	case reflect.Struct:
		switch node := v.Addr().Interface().(type) {
		case *Extent:
			node.At.Source = source
		case *Clause:
			if n := len(node.Tokens); n > 0 {
				node.At = diag.Span{Source: source, Start: node.Tokens[0].Pos.Offset, End: end(&node.Tokens[n-1])}
			}
			node.Tokens = nil
		default:
			for i := range v.NumField() {
				locate(v.Field(i), source)
			}
		}
	}
}

// Parse implements participle.Parseable.
func (id *Ident) Parse(lex *lexer.PeekingLexer) error {
	if lex.Peek().Type != tokenIdent {
		return participle.NextMatch
	}
	t := lex.Next()
	id.At, id.Name = diag.Span{Start: t.Pos.Offset, End: end(t)}, identName(t.Value)
	return nil
}

// Parse implements participle.Parseable.
func (name *ObjectName) Parse(lex *lexer.PeekingLexer) error {
	if lex.Peek().Type != tokenIdent {
		return participle.NextMatch
	}
	name.At.Start = lex.Peek().Pos.Offset
	for {
		t := lex.Next()
		name.Parts, name.At.End = append(name.Parts, identName(t.Value)), end(t)
		beforeDots, dots := lex.MakeCheckpoint(), 0
		for ; dots < 2 && lex.Peek().Value == "."; dots++ {
			lex.Next()
		}
		if dots == 0 || lex.Peek().Type != tokenIdent {
			lex.LoadCheckpoint(beforeDots)
			return nil
		}
		if dots == 2 {
			name.Parts = append(name.Parts, "")
		}
	}
}

package assist

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// Description tells what the name from Start to End means.
type Description struct {
	Start, End int
	// Text is plain, in the manner of a declaration, and may have several lines.
	Text string
	// Defined is where the script declares the name, or nowhere.
	Defined diag.Span
}

// Describe tells about the name at or just before an offset. It gives nil if there is nothing to tell.
func (s Script) Describe(ctx context.Context, offset int) (*Description, error) {
	tokens := syntax.Tokens(s.source())
	word, found := tokenOver(tokens, offset)
	if !found || !isWord(word) {
		if word, found = tokenOver(tokens, offset-1); !found || !isWord(word) {
			return nil, nil
		}
	}
	mended, cursor, _, ok := s.mendedAt(word.Start)
	if !ok {
		mended, cursor = s, word.Start+1
	}
	findings, err := mended.inspect(ctx, cursor)
	if err != nil {
		return nil, err
	}
	symbol, ok := lookUp(findings, word.Name())
	if !ok {
		return nil, nil
	}
	d := &Description{Start: word.Start, End: word.End, Text: declaration(symbol)}
	if at := symbol.Defined; at.Source != nil && at.Source.Name == s.Name {
		if defined := inScript(at, word.Source); defined.Text() == at.Text() { // else mending has moved it
			d.Defined = defined
		}
	}
	return d, nil
}

func lookUp(findings *bind.Findings, name string) (bind.Symbol, bool) {
	if findings.Exact != nil && findings.Exact.Name == name {
		return *findings.Exact, true
	}
	for _, symbol := range findings.Visible {
		if symbol.Name == name {
			return symbol, true
		}
	}
	return bind.Symbol{}, false
}

// inScript finds a span in the script itself, though it may be in a copy of a body that DECLARE made.
func inScript(at diag.Span, script *diag.Source) diag.Span {
	line, column := at.Source.Position(at.Start)
	start := script.LineStart(line)
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(script.Text[start:])
		start += size
	}
	return diag.Span{Source: script, Start: start, End: min(start+at.End-at.Start, len(script.Text))}
}

// summary is a symbol's type, or what it has in place of one, on one line.
func summary(symbol bind.Symbol) string {
	const mostColumns = 6
	switch {
	case len(symbol.Overloads) > 1:
		return fmt.Sprintf("%s, and %d more", signature(symbol.Overloads[0]), len(symbol.Overloads)-1)
	case len(symbol.Overloads) == 1:
		return signature(symbol.Overloads[0])
	case symbol.Type != nil && symbol.Kind != bind.SymbolClass:
		return symbol.Type.String()
	case len(symbol.Columns) > mostColumns:
		return fmt.Sprintf("%s (%s, ...)", symbol.Kind, strings.Join(columns(symbol.Columns[:mostColumns]), ", "))
	case len(symbol.Columns) > 0:
		return fmt.Sprintf("%s (%s)", symbol.Kind, strings.Join(columns(symbol.Columns), ", "))
	}
	return string(symbol.Kind)
}

func declaration(symbol bind.Symbol) string {
	kind, name := "("+string(symbol.Kind)+") ", cmp.Or(symbol.Owner, quote(symbol.Name))
	switch {
	case len(symbol.Overloads) > 0:
		return strings.Join(each(symbol.Overloads, signature), "\n")
	case symbol.Kind == bind.SymbolFormat:
		return kind + name + listing(each(symbol.Params, func(p types.Param) string { return p.Name + ": " + p.Type.String() }))
	case len(symbol.Columns) > 0:
		return kind + name + " " + listing(columns(symbol.Columns))
	case symbol.Definition != "":
		return header(symbol.Definition)
	case symbol.Type == nil:
		return kind + name
	case symbol.Kind == bind.SymbolClass:
		return "(type) " + symbol.Type.Name
	case symbol.Kind == bind.SymbolColumn && symbol.Owner != "":
		name = quote(symbol.Owner) + "." + quote(symbol.Name)
	default:
		name = quote(symbol.Name)
	}
	if symbol.Value != nil {
		return fmt.Sprintf("%s%s %s = %s", kind, name, symbol.Type, abridged(plan.Spell(symbol.Value)))
	}
	return fmt.Sprintf("%s%s %s", kind, name, symbol.Type)
}

func abridged(text string) string {
	const longest = 200
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// header cuts a routine's definition before its body.
func header(definition string) string {
	tokens := syntax.Tokens(&diag.Source{Text: definition})
	if i := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Text() == "BEGIN" || t.Text() == "AS" }); i > 0 {
		return definition[:tokens[i-1].End]
	}
	return definition
}

func listing(lines []string) string {
	if len(lines) == 0 {
		return "()"
	}
	return "(\n    " + strings.Join(lines, ",\n    ") + "\n)"
}

func columns(all []*plan.Column) []string {
	return each(all, func(column *plan.Column) string { return syntax.Quote(column.Name) + " " + column.Type.String() })
}

// signature spells a method as C# declares it, with the type arguments that are known.
func signature(m *types.Member) string {
	params := each(m.Params, func(p types.Param) string {
		text := p.Type.String() + " " + p.Name
		switch {
		case p.Ref:
			return "ref " + text
		case p.Out:
			return "out " + text
		case p.Params:
			return "params " + text
		}
		return text
	})
	if m.Extension {
		params[0] = "this " + params[0]
	}
	return fmt.Sprintf("%s %s.%s(%s)", m.Result, m.Owner, m.Name, strings.Join(params, ", "))
}

func each[T any](items []T, spell func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}

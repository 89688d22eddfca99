package assist

import (
	"context"
	"slices"
	"strings"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// Keyword is the kind of an Item that is no symbol.
const Keyword bind.SymbolKind = "keyword"

// Item is something that can be written.
type Item struct {
	Name   string
	Text   string // the name as a script spells it here
	Kind   bind.SymbolKind
	Detail string // one line, such as a type or a signature
}

// Completion has the items that can replace the text from Start to End, likeliest first.
type Completion struct {
	Start, End int
	Items      []Item
}

// Complete lists what can be written at an offset. The items start with the
// part of the word that is before it, in any letter case, and with or without @.
func (s Script) Complete(ctx context.Context, offset int) (Completion, error) {
	c, ok := wordAt(s.source(), offset)
	if !ok {
		return c, nil
	}
	typed := s.Text[c.Start:offset]
	mended, cursor, before, named := s.withPlaceholder(c, strings.HasPrefix(typed, "@"))
	if named {
		findings, err := mended.inspect(ctx, cursor)
		if err != nil {
			return c, err
		}
		c.Items = itemsOf(fitting(findings.Visible, before), typed)
	}
	for _, keyword := range syntax.Keywords(before, typed) {
		c.Items = append(c.Items, Item{Name: keyword, Text: keyword, Kind: Keyword})
	}
	return c, nil
}

// wordAt finds the word that ends at or holds an offset, which may be empty. There is none in a literal or a comment.
func wordAt(source *diag.Source, offset int) (c Completion, ok bool) {
	c.Start, c.End = offset, offset
	token, found := tokenOver(syntax.Tokens(source), offset-1)
	switch text := token.Text(); {
	case !found:
	case token.Kind == syntax.CommentToken:
		return c, offset == token.End && strings.HasPrefix(text, "/*") && strings.HasSuffix(text, "*/")
	case token.Kind == syntax.LiteralToken:
		return c, offset == token.End && strings.HasSuffix(text, "{")
	case isWord(token), text[0] == '@':
		c.Start, c.End = token.Start, token.End
	case text[0] == '[' && len(text) > 1: // a quoted name that is not closed yet
		c.Start = token.Start
	}
	return c, true
}

// withPlaceholder puts a name in place of the word, and makes its statement
// parse. It gives an offset in that name, the statement's text before it, and
// whether a name can be there at all.
func (s Script) withPlaceholder(word Completion, variable bool) (_ Script, cursor int, before string, ok bool) {
	placeholder := "x "
	if variable {
		placeholder = "@x "
	}
	s.Text = s.Text[:word.Start] + placeholder + s.Text[word.End:]
	return s.mendedAt(word.Start)
}

// mendedAt makes the statement parse that has a word at an offset. Its results are withPlaceholder's.
func (s Script) mendedAt(word int) (_ Script, cursor int, before string, ok bool) {
	tree, _ := syntax.ParseAll(s.source())
	statement := syntax.StatementAt(tree.Statements, word)
	if statement == nil {
		return s, 0, "", false
	}
	at := statement.Span()
	text, offset := at.Text(), word-at.Start
	if _, broken := statement.(*syntax.Broken); !broken {
		return s, word + 1, text[:offset], true
	}
	if text, offset, ok = syntax.Mend(text, offset); !ok && offset == 0 {
		text, ok = "x();", true // only a procedure's name starts a statement
	}
	s.Text = s.Text[:at.Start] + text + s.Text[at.End:]
	return s, at.Start + offset + 1, text[:offset], ok
}

// fitting leaves out the symbols that cannot come after the start of a statement.
func fitting(symbols []bind.Symbol, before string) []bind.Symbol {
	takesVariable, first := syntax.CanFollow(before, "@x"), strings.TrimSpace(before) == ""
	return slices.DeleteFunc(symbols, func(symbol bind.Symbol) bool {
		kind := catalog.Kind(symbol.Kind)
		if strings.HasPrefix(symbol.Name, "@") {
			return !takesVariable || first && symbol.Kind == bind.SymbolVariable
		}
		return symbol.Name == "" || first && kind != catalog.KindProcedure && kind != catalog.KindSchema && kind != catalog.KindDatabase
	})
}

func itemsOf(symbols []bind.Symbol, typed string) (items []Item) {
	sources := map[string]int{}
	for _, symbol := range symbols {
		if symbol.Kind == bind.SymbolColumn && symbol.Owner != "" {
			sources[symbol.Name]++
		}
	}
	seen := map[string]bool{}
	for _, symbol := range symbols {
		text := spelling(symbol)
		if symbol.Kind == bind.SymbolColumn && symbol.Owner != "" && sources[symbol.Name] > 1 {
			text = quote(symbol.Owner) + "." + text
		}
		if !seen[text] && matches(symbol.Name, typed) {
			seen[text] = true
			items = append(items, Item{symbol.Name, text, symbol.Kind, summary(symbol)})
		}
	}
	return items
}

func matches(name, typed string) bool {
	typed, quoted := strings.CutPrefix(strings.ToLower(typed), "[")
	name = strings.ToLower(name)
	return strings.HasPrefix(name, typed) || !quoted && strings.HasPrefix(strings.TrimLeft(name, "@"), typed)
}

func spelling(symbol bind.Symbol) string {
	switch symbol.Kind {
	case bind.SymbolParameter:
		return symbol.Name + ": "
	case bind.SymbolFormat, bind.SymbolClass, bind.SymbolMethod, bind.SymbolProperty:
		return symbol.Name
	}
	return quote(symbol.Name)
}

func quote(name string) string {
	if strings.HasPrefix(name, "@") {
		return name
	}
	return syntax.Quote(name)
}

// Package layout formats scripts.
//
// It changes only the blanks between tokens. The syntax tree says where a line
// must or may break, and a printer breaks those that do not fit. So the result
// depends on the script's tokens, comments and empty lines, and on nothing else.
package layout

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

const (
	width = 100 // of a line, where there is a place to break it
	step  = 4   // of indentation
)

// Format returns a script's text laid out, with line ends like its first. It
// refuses a script with mistakes of syntax, and returns them joined.
func Format(source *diag.Source) (string, error) {
	tree, mistakes := syntax.ParseAll(source)
	if mistakes != nil {
		return "", diag.Join(mistakes)
	}
	tokens := syntax.Tokens(source)
	p := newPage(source, tokens)
	p.script(tree)
	text := p.print(lineEnd(source.Text, tokens))
	if !same(tree, tokens, &diag.Source{Text: text}) {
		return "", diag.DataErrorf(diag.Place{File: source.Name}, "formatting would change what the script means, so it is left as it is").
			WithFix("this is a bug in usql; please report it with the script")
	}
	return text, nil
}

// FormatFile is Format for a script's bytes. It keeps their encoding and byte order mark.
func FormatFile(name string, data []byte) ([]byte, error) {
	mark, saved := data[:0], encoding.Nop
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		mark = data[:3]
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		mark, saved = data[:2], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		mark, saved = data[:2], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	encode := func(text string) []byte {
		encoded, _ := saved.NewEncoder().Bytes([]byte(text)) // UTF-16 has every character
		return slices.Concat(mark, encoded)
	}
	source, err := syntax.Decode(name, data)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(encode(source.Text), data) {
		return nil, diag.DataErrorf(diag.Place{File: name}, "the script has bytes that are not valid in its encoding, which formatting would lose").
			WithFix("save it as UTF-8")
	}
	text, err := Format(source)
	if err != nil {
		return nil, err
	}
	return encode(text), nil
}

// lineEnd returns the first line end that is outside literals and comments.
func lineEnd(text string, tokens []syntax.Token) string {
	from := 0
	for _, token := range append(tokens, syntax.Token{Span: diag.Span{Start: len(text)}}) {
		if blank := text[from:token.Start]; strings.Contains(blank, "\r\n") {
			return "\r\n"
		} else if strings.Contains(blank, "\n") {
			break
		}
		from = token.End
	}
	return "\n"
}

// same reports whether a text has the given tree, tokens and comments.
func same(tree *syntax.Script, tokens []syntax.Token, text *diag.Source) bool {
	after, err := syntax.Parse(text)
	code := func(tokens []syntax.Token) (texts []string) {
		for _, token := range tokens {
			if token.Kind != syntax.CommentToken {
				texts = append(texts, token.Text())
			}
		}
		return texts
	}
	return err == nil && slices.Equal(code(tokens), code(syntax.Tokens(text))) &&
		slices.Equal(each(tree.Comments, commentText), each(after.Comments, commentText)) &&
		sameTree(reflect.ValueOf(tree.Statements), reflect.ValueOf(after.Statements))
}

func commentText(at diag.Span) string { return strings.TrimRight(at.Text(), " \t") }

// sameTree compares all but spans.
func sameTree(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	parts, part := 0, reflect.Value.Field
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sameTree(a.Elem(), b.Elem())
	case reflect.Slice:
		if parts, part = a.Len(), reflect.Value.Index; parts != b.Len() {
			return false
		}
	case reflect.Struct:
		if a.Type() != reflect.TypeFor[diag.Span]() {
			parts = a.NumField()
		}
	default:
		return a.Equal(b)
	}
	for i := range parts {
		if !sameTree(part(a, i), part(b, i)) {
			return false
		}
	}
	return true
}

func each[T, R any](items []T, change func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = change(item)
	}
	return results
}

package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// doubts is what the statements that failed might have defined. An error about
// that may only follow from theirs, and is not reported.
//
// It is read from tokens, since a Broken statement has no tree.
type doubts struct {
	names   map[string]bool // of variables, objects and aliases
	code    bool            // there may be more C# types
	catalog bool            // there may be more objects
	outer   *doubts         // around the body that is rehearsed
}

func (d *doubts) has(name string) bool { return d != nil && (d.names[name] || d.outer.has(name)) }

// candidates lists the names that an unknown one may misspell. One that is in doubt gets none: its
// error is dropped, and a search for each of thousands of later statements would take quadratic time.
func candidates[V any](b *binder, unknown string, defined map[string]V) []string {
	if in := b.env.inspector; in != nil && in.has(unknown) && !in.known[unknown] {
		return nil
	}
	return slices.Sorted(maps.Keys(defined))
}

// doubtsCatalog reports whether an object that is not found may exist all the same.
func (in *inspector) doubtsCatalog() bool { return in != nil && in.catalog }

// doubtingHost stands before the Host, which may be nil, and compiles nothing while C# is in doubt.
type doubtingHost struct {
	Host
	in *inspector
}

func (h doubtingHost) HasCode() bool { return h.in.code || h.Host != nil && h.Host.HasCode() }

func (h doubtingHost) Declares(name string) bool { return h.Host != nil && h.Host.Declares(name) }

func (h doubtingHost) Compile(code Code) (*Compiled, error) {
	switch {
	case h.in.code:
		return nil, ErrUnknown
	case h.Host == nil: // as a lack, it leaves a likely misspelling to be reported
		return nil, &diag.Lack{Need: diag.NeedProgram, Err: ErrUnknown}
	}
	return h.Host.Compile(code)
}

// follows reports whether a statement's error may follow from an earlier one.
func (in *inspector) follows(d *diag.Diagnostic, statement syntax.Statement) bool {
	if d.Span.Source != nil && in.has(d.Span.Text()) && !in.known[d.Span.Text()] {
		return true
	}
	if _, raised := statement.(*syntax.Raise); raised && in.outer != nil {
		return true // only a call can tell if it is reached
	}
	return slices.ContainsFunc(wordsOf(statement.Span()), func(word syntax.Token) bool {
		return in.has(word.Name()) && !in.known[word.Name()] && (word.Kind == syntax.NameToken || d.Span.Source != in.source)
	})
}

// doubt notes what a statement that failed was to define.
func (in *inspector) doubt(statement syntax.Statement) {
	words := wordsOf(statement.Span())
	for _, name := range variablesSet(words) {
		in.names[name], in.known[name] = true, false
	}
	_, call := statement.(*syntax.ProcedureCall)
	in.catalog = in.catalog || call
	for i, word := range words {
		if i > 0 && !slices.Contains([]string{";", "THEN", "ELSE"}, words[i-1].Text()) {
			continue
		}
		switch strings.ToUpper(word.Text()) {
		case "USE":
			in.catalog = true
		case "REFERENCE":
			in.code = true
		case "CREATE", "ALTER", "DROP", "RENAME", "IMPORT", "USING":
			for _, name := range objectsNamed(words[i+1:]) {
				in.names[name] = true
			}
		}
	}
}

func wordsOf(at diag.Span) []syntax.Token {
	tokens := syntax.Tokens(&diag.Source{Text: at.Text()})
	return slices.DeleteFunc(tokens, func(t syntax.Token) bool { return t.Kind == syntax.CommentToken })
}

// variablesSet lists the variables that come before = or first in a statement.
func variablesSet(words []syntax.Token) (names []string) {
	heading := true
	for i, word := range words {
		switch text := strings.ToUpper(word.Text()); {
		case word.Kind == syntax.VariableToken && (heading || i+1 < len(words) && words[i+1].Text() == "="):
			names = append(names, word.Text())
			heading = heading && i+1 < len(words) && words[i+1].Text() == ","
		case text == ";", text == "DECLARE", text == "EXPORT":
			heading = true
		case !slices.Contains([]string{"(", ",", "EXTERNAL", "CONST", "VIEW", "TYPE", "FUNCTION", "PROCEDURE", "PACKAGE"}, text):
			heading = false
		}
	}
	return names
}

// objectsNamed gives the last part of the first dotted name in the rest of a
// statement, and a name that it is given with AS or TO.
func objectsNamed(words []syntax.Token) (names []string) {
	kinds := strings.Fields("TABLE VIEW FUNCTION PROCEDURE PACKAGE TYPE DATABASE SCHEMA ASSEMBLY DATA SOURCE EXTERNAL CLUSTERED INDEX EXISTS")
	wanted := true
	for i, word := range words {
		switch text := word.Text(); {
		case text == ";", text == "BEGIN", text == "SELECT":
			return names
		case text == "AS", text == "TO":
			wanted = true
		case wanted && word.Kind == syntax.NameToken && !slices.Contains(kinds, strings.ToUpper(text)) && (i+1 == len(words) || words[i+1].Text() != "."):
			names, wanted = append(names, word.Name()), false
		}
	}
	return names
}

// unknownValue stands for a variable of which only the type is known.
func unknownValue(t *types.Type) plan.Expr {
	return localOperand(&plan.Local{Name: unknownName, Type: t}, diag.Span{}).Expr
}

const unknownName = "(unknown)"

func isUnknownValue(e plan.Expr) bool {
	ref, ok := e.(*plan.LocalRef)
	return ok && ref.Local.Name == unknownName
}

package engine

import (
	"regexp"
	"slices"
	"sync"

	"github.com/usql/usql/lang/syntax"
)

// ledger lists a session's definitions with the variables of each, so that a
// cell binds again only those that it depends on.
type ledger struct {
	entries []definition
	named   map[string]bool // by any of them
}

type definition struct {
	statement syntax.Statement
	// gives is empty for a statement that every later cell needs, such as a USING.
	gives, takes []string
}

// variableName also matches in strings and comments, which only binds more than is needed.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[\pL\pN\pM\p{Pc}\p{Cf}]+`) })

func definitionOf(statement syntax.Statement) definition {
	names, given := variableName().FindAllString(statement.Span().Text(), -1), 0
	d := definition{statement: statement, takes: names}
	switch s := statement.(type) {
	case *syntax.Assignment:
		for _, target := range s.Targets {
			d.gives = append(d.gives, target.Name)
		}
		given = len(d.gives)
	case *syntax.Declare:
		if d.gives = []string{s.Name.Name}; !s.External { // which yields to an earlier DECLARE
			given = 1
		}
	}
	if len(names) >= given && slices.Equal(names[:given], d.gives[:given]) {
		d.takes = names[given:]
	}
	return d
}

func (l *ledger) add(statements []syntax.Statement) {
	if l.named == nil {
		l.named = map[string]bool{}
	}
	for _, statement := range statements {
		d := definitionOf(statement)
		for _, name := range slices.Concat(d.gives, d.takes) {
			l.named[name] = true
		}
		l.entries = append(l.entries, d)
	}
}

// needs returns the definitions that a cell depends on, in order. For a cell with a
// name that may be misspelt it returns them all, so that the error can suggest one.
func (l *ledger) needs(cell []syntax.Statement) (needed []syntax.Statement) {
	wanted, own, all := map[string]bool{}, map[string]bool{}, false
	for _, statement := range cell {
		d := definitionOf(statement)
		for _, name := range d.takes {
			if !own[name] {
				wanted[name], all = true, all || !l.named[name]
			}
		}
		for _, name := range d.gives {
			own[name] = true
		}
	}
	for _, d := range slices.Backward(l.entries) {
		if !all && d.gives != nil && !slices.ContainsFunc(d.gives, func(name string) bool { return wanted[name] }) {
			continue
		}
		for _, name := range d.gives {
			delete(wanted, name)
		}
		for _, name := range d.takes {
			wanted[name] = true
		}
		needed = append(needed, d.statement)
	}
	slices.Reverse(needed)
	return needed
}

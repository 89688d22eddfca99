package bind

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/syntax"
)

// History has the definitions of a session's cells, and what each depends on,
// so that a cell binds again only those that it can reach. The zero History is empty.
type History struct {
	entries []remembered
	givers  map[string][]int // the entries that define each name, in order
	general []int            // those that every cell needs, such as a USING
	inForce map[setting]string
	schema  catalog.Name
	keeps   int
}

type remembered struct {
	statement syntax.Statement
	settled   settled
	needs     []int
	// calls are the names in a body, which mean what they do where it is called.
	calls []string
}

// currentSchema is the name that a USE defines, and that every other statement depends on.
const currentSchema = "USE"

// variableName also matches in strings and comments, which only binds more than is needed.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[\pL\pN\pM\p{Pc}\p{Cf}]+`) })

// namesUsed gives the names whose earlier meanings a statement may depend on.
func namesUsed(statement syntax.Statement) []string {
	names, defined := variableName().FindAllString(statement.Span().Text(), -1), namesDefined(statement)
	declare, _ := statement.(*syntax.Declare)
	yields := declare != nil && declare.External || createdBy(statement) != nil && createdBy(statement).IfNotExists
	if !yields && len(names) >= len(defined) && slices.Equal(names[:len(defined)], defined) {
		return names[len(defined):]
	}
	return names
}

// Script returns a script that defines the names which the next cell can use.
func (h *History) Script() string {
	var script strings.Builder
	for _, entry := range h.entries {
		script.WriteString(entry.statement.Span().Text() + ";\n")
	}
	return script.String()
}

// Add takes the definitions that a cell has added to its session.
func (h *History) Add(s *Session) {
	if h.givers == nil {
		h.givers, h.inForce = map[string][]int{}, map[setting]string{}
	}
	h.keeps = s.keeps
	for _, statement := range s.definitions[s.earlier:] {
		h.add(statement, s.settled[statement])
	}
}

func (h *History) add(statement syntax.Statement, known settled) {
	entry, index := remembered{statement: statement, settled: known}, len(h.entries)
	defined, used := namesDefined(statement), append(namesUsed(statement), currentSchema)
	switch statement.(type) {
	case *syntax.Use:
		defined, used, h.schema = []string{currentSchema}, nil, known.schema
	case *syntax.Declare, *syntax.Assignment:
		if len(known.scalars) > 0 || known.kept != nil { // it is not computed again
			used = nil
		}
	case *syntax.CreateView, *syntax.CreateRoutine, *syntax.CreateType:
		entry.calls = used
		if earlier := h.meanings(defined, index); earlier != nil && createdBy(statement).IfNotExists { // that body may stand
			entry.calls = slices.Compact(slices.Sorted(slices.Values(slices.Concat(used, h.entries[earlier[0]].calls))))
		}
	default:
		if h.repeats(statement) {
			return
		}
		h.general = append(h.general, index)
	}
	entry.needs = h.meanings(used, index)
	for _, name := range defined {
		h.givers[name] = append(h.givers[name], index)
	}
	h.entries = append(h.entries, entry)
}

// setting is what a statement that every later cell needs decides.
type setting struct {
	subject string
	schema  catalog.Name
}

// repeats reports whether a statement only says what holds already, as when each cell starts with the same USING.
func (h *History) repeats(statement syntax.Statement) bool {
	text := statement.Span().Text()
	decided := setting{subject: text}
	switch s := statement.(type) {
	case *syntax.Using:
		if s.Alias != nil {
			decided.subject = "USING " + s.Alias.Name
		}
	case *syntax.Set:
		decided.subject = "SET"
	case *syntax.ReferenceAssembly, *syntax.Deploy:
		decided.schema = h.schema
	default:
		return false
	}
	same := h.inForce[decided] == text && h.meanings(namesUsed(statement), len(h.entries)) == nil
	h.inForce[decided] = text
	return same
}

// meanings gives the entry that last defined each name before another entry, if any did.
func (h *History) meanings(names []string, before int) (entries []int) {
	for _, name := range names {
		if i, _ := slices.BinarySearch(h.givers[name], before); i > 0 {
			entries = append(entries, h.givers[name][i-1])
		}
	}
	return entries
}

// Before returns a session with the definitions that a cell can reach. It also
// reports whether the cell has a name that none defines, which may be misspelt.
func (h *History) Before(cell []syntax.Statement) (s *Session, doubtful bool) {
	used, own := []string{currentSchema}, map[string]bool{}
	for _, statement := range cell {
		for _, name := range namesUsed(statement) {
			if !own[name] {
				used, doubtful = append(used, name), doubtful || h.givers[name] == nil
			}
		}
		for _, name := range namesDefined(statement) {
			own[name] = true
		}
	}
	type use struct{ entry, by int }
	var open []use
	seen, needed := map[use]bool{}, map[int]bool{}
	reach := func(entries []int, by int) {
		for _, entry := range entries {
			if next := (use{entry, by}); !seen[next] {
				open, seen[next] = append(open, next), true
			}
		}
	}
	reach(slices.Concat(h.general, h.meanings(used, len(h.entries))), len(h.entries))
	for ; len(open) > 0; open = open[1:] {
		next := open[0]
		if !needed[next.entry] {
			needed[next.entry] = true
			reach(h.entries[next.entry].needs, next.entry)
		}
		reach(h.meanings(h.entries[next.entry].calls, next.by), next.by)
	}
	return h.session(pick(h.entries, slices.Sorted(maps.Keys(needed)))), doubtful
}

// Whole returns a session with all the definitions.
func (h *History) Whole() *Session { return h.session(h.entries) }

func (h *History) session(entries []remembered) *Session {
	s := &Session{earlier: len(entries), settled: make(map[syntax.Statement]settled, len(entries)), keeps: h.keeps}
	for _, entry := range entries {
		s.definitions, s.settled[entry.statement] = append(s.definitions, entry.statement), entry.settled
	}
	return s
}

package regex

import (
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2/syntax"

	"github.com/usql/usql/lang/value/text"
)

// A search has a budget of work, about a unit for each byte that it looks at.
// A choice costs more, which bounds the depth of recursion too.
const (
	searchBudget = 1 << 21
	choiceCost   = 16
)

var wordClass = sync.OnceValue(func() *class { return newClass("word", syntax.IsWordChar) })

// machine runs a program by backtracking, in the order that .NET does.
type machine struct {
	text   string // with its pairs separated
	spans  []int  // a start and an end for each slot, or -1
	end    int    // where the last accept was reached
	budget int    // below zero, results mean nothing
}

// search finds the first match at or after from, and leaves it in spans.
func (m *machine) search(p *program, from int) bool {
	m.budget = searchBudget
	for i := range m.spans {
		m.spans[i] = -1
	}
	if p.pinned {
		return from == 0 && m.try(p, 0)
	}
	if p.required != p.lead.text && p.required != p.afterLead && text.Find(m.text[from:], p.required) < 0 { // finding the start looks for those anyway
		return false
	}
	for at := from; at <= len(m.text) && m.budget >= 0; at = following(m.text, at) {
		if at = m.nextStart(p, at); at < 0 {
			return false
		}
		if m.try(p, at) {
			return true
		}
		if p.lead.isRun() { // a later start in the run has only fewer ways to go on
			at = p.lead.class.skip(m.text, at)
		}
	}
	return false
}

func (m *machine) try(p *program, at int) bool {
	if !m.run(p.start, at) {
		return false
	}
	m.spans[0], m.spans[1] = at, m.end
	return true
}

// nextStart returns the first place from at on where a match may start, or -1.
func (m *machine) nextStart(p *program, at int) int {
	text, first := m.text, p.start.first
	switch {
	case p.lead.op == opLiteral:
		return indexFrom(text, p.lead.text, at)
	case p.afterLead != "":
		start := indexFrom(text, p.afterLead, at)
		for start > at && p.lead.class.size(text, previous(text, start)) > 0 {
			start = previous(text, start)
		}
		return start
	case first == nil:
		return at
	}
	for ; uint(at) < uint(len(text)); at++ {
		if first[text[at]] {
			return at
		}
	}
	return -1
}

func indexFrom(s, sub string, from int) int {
	if i := text.Find(s[from:], sub); i >= 0 {
		return from + i
	}
	return -1
}

// mayStart is a quick test that rules out most places where s cannot match.
func (s *step) mayStart(text string, at int) bool {
	return s.first == nil || uint(at) < uint(len(text)) && s.first[text[at]]
}

// run reports whether the steps from s reach an accept, starting at text[at].
// It is one function because a call for each step would double its time.
func (m *machine) run(s *step, at int) bool {
	text := m.text
	for ; ; s = s.next {
		switch s.op {
		case opAccept:
			m.end = at
			return true
		case opLiteral:
			if at >= len(text) || text[at] != s.text[0] || len(s.text) > 1 && !strings.HasPrefix(text[at:], s.text) {
				return false
			}
			at += len(s.text)
		case opOne:
			size := 0
			if at < len(text) {
				size = s.class.size(text, at)
			}
			if size == 0 {
				return false
			}
			at += size
		case opPossessive:
			if _, at = m.span(s, at); at < 0 {
				return false
			}
		case opGreedy:
			return m.greedy(s, at)
		case opLazy:
			return m.lazy(s, at)
		case opChoice:
			return m.choose(s, at)
		case opSave:
			m.spans[s.slot] = at
		case opSaveOrUndo:
			return m.saveOrUndo(s, at)
		default:
			if at = m.check(s, at); at < 0 {
				return false
			}
		}
	}
}

// span returns where the fewest and the most members of a repetition end, or
// -1 if there are too few.
func (m *machine) span(s *step, at int) (shortest, longest int) {
	shortest, count := s.class.take(m.text, at, s.min)
	switch {
	case count < s.min:
		m.budget -= count
		return -1, -1
	case s.max == unbounded:
		longest = s.class.skip(m.text, shortest)
	default:
		longest, _ = s.class.take(m.text, shortest, s.max-s.min)
	}
	m.budget -= longest - at
	return shortest, longest
}

func (m *machine) afford() bool {
	m.budget -= choiceCost
	return m.budget >= 0
}

func (m *machine) greedy(s *step, at int) bool {
	shortest, at := m.span(s, at)
	for ; at >= 0; at = previous(m.text, at) {
		if s.next.mayStart(m.text, at) && m.afford() && m.run(s.next, at) {
			return true
		}
		if at <= shortest {
			break
		}
	}
	return false
}

func (m *machine) lazy(s *step, at int) bool {
	for count := 0; m.budget >= 0; count++ {
		if count >= s.min && s.next.mayStart(m.text, at) && m.afford() && m.run(s.next, at) {
			return true
		}
		if count == s.max || at == len(m.text) {
			break
		}
		size := s.class.size(m.text, at)
		if size == 0 {
			break
		}
		at += size
		m.budget--
	}
	return false
}

func (m *machine) choose(s *step, at int) bool {
	for _, option := range s.choices {
		if option.mayStart(m.text, at) && m.afford() && m.run(option, at) {
			return true
		}
	}
	return false
}

func (m *machine) saveOrUndo(s *step, at int) bool {
	old := m.spans[s.slot]
	if m.spans[s.slot] = at; m.afford() && m.run(s.next, at) {
		return true
	}
	m.spans[s.slot] = old
	return false
}

// check runs the rarer steps, which leave nothing to backtrack into. It
// returns the position after s, or -1.
func (m *machine) check(s *step, at int) int {
	holds := false
	switch s.op {
	case opAnchor:
		holds = m.anchored(s.anchor, at)
	case opAtomic:
		holds = m.run(s.body, at)
		at = m.end
	case opLook, opLookNot:
		holds = m.run(s.body, at) == (s.op == opLook)
	case opBackLiteral:
		holds = strings.HasSuffix(m.text[:at], s.text)
		at -= len(s.text)
	case opBackOne:
		if at > 0 {
			at = previous(m.text, at)
			holds = s.class.size(m.text, at) > 0
		}
	}
	if !holds {
		return -1
	}
	return at
}

func (m *machine) anchored(anchor syntax.NodeType, at int) bool {
	text := m.text
	switch anchor {
	case syntax.NtBeginning:
		return at == 0
	case syntax.NtEnd:
		return at == len(text)
	case syntax.NtEndZ:
		return at == len(text) || text[at:] == "\n"
	case syntax.NtBol:
		return at == 0 || text[at-1] == '\n'
	case syntax.NtEol:
		return at == len(text) || text[at] == '\n'
	}
	word := wordClass()
	before := at > 0 && word.size(text, previous(text, at)) > 0
	after := at < len(text) && word.size(text, at) > 0
	return (before != after) == (anchor == syntax.NtBoundary)
}

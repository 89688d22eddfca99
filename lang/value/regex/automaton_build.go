package regex

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"
)

// maxBuildWork bounds the threads that building an automaton visits.
const maxBuildWork = 200_000

// thread is a place in a program: a step, and how many characters of it are behind.
type thread struct{ step, count int32 }

// neighbour is what anchors need to know of a character.
type neighbour uint8

const (
	edge neighbour = iota // there is none
	lineFeed
	wordCharacter
	otherCharacter
)

// Besides ASCII, the builder steps on these.
const (
	endOfText = -1
	anyWide   = utf8.RuneSelf // any one unit that is not ASCII
)

// situation is what a state stands for.
type situation struct {
	threads []thread
	before  neighbour
}

type automatonBuilder struct {
	steps      []*step // the start is first
	numbers    map[*step]int32
	wide       map[*class]coverage
	anchors    []syntax.NodeType
	pinned     bool // a match can start only at the beginning
	situations []situation
	states     map[string]uint8
	work       int
}

// newAutomaton returns nil if the program needs backtracking, or too many states.
func newAutomaton(p *program) *automaton {
	b := &automatonBuilder{numbers: map[*step]int32{}, wide: map[*class]coverage{}, states: map[string]uint8{},
		situations: make([]situation, initial+1), pinned: p.lead.op == opAnchor && p.lead.anchor == syntax.NtBeginning}
	if !b.number(p.start) {
		return nil
	}
	a, alike := &automaton{}, b.alikeBytes()
	for state := range initial {
		fillStates(a.next[state<<8:][:256], uint8(state))
		a.final[state] = uint8(state)
	}
	for state := initial; state < len(b.situations); state++ {
		from, next := b.situations[state], a.next[state<<8:][:256]
		for c, first := range alike {
			if next[c] = next[first]; c == first {
				next[c] = b.follow(from, c)
			}
		}
		fillStates(next[0x80:0xC0], uint8(state)) // the first byte stood for the unit
		fillStates(next[0xC0:0xF0], b.follow(from, anyWide))
		fillStates(next[0xF0:], undecided) // two units
		if a.final[state] = b.follow(from, endOfText); len(b.situations) > len(a.final) || b.work > maxBuildWork {
			return nil
		}
	}
	return a
}

func fillStates(next []uint8, state uint8) {
	for i := range next {
		next[i] = state
	}
}

// number lists the steps from s on, and reports whether an automaton can run them all.
func (b *automatonBuilder) number(s *step) bool {
	if _, known := b.numbers[s]; known || s == nil {
		return true
	}
	b.numbers[s], b.steps = int32(len(b.steps)), append(b.steps, s)
	switch s.op {
	case opAtomic, opLook, opLookNot, opBackLiteral, opBackOne:
		return false
	case opAnchor:
		b.anchors = append(b.anchors, s.anchor)
	}
	return b.number(s.next) && !slices.ContainsFunc(s.choices, func(option *step) bool { return !b.number(option) })
}

// alikeBytes gives each ASCII byte the first one that the program cannot tell from it.
func (b *automatonBuilder) alikeBytes() (alike [utf8.RuneSelf]int) {
	var literal byteSet
	for _, s := range b.steps {
		for i := range len(s.text) {
			literal[s.text[i]] = true
		}
	}
	firsts := map[string]int{}
	for c := range alike {
		traits := []byte{byte(neighbourOf(c))}
		for i, s := range b.steps {
			if s.class != nil && s.class.ascii[c] {
				traits = binary.AppendUvarint(traits, uint64(i))
			}
		}
		first, known := firsts[string(traits)]
		if alike[c] = c; known && !literal[c] {
			alike[c] = first
		} else if !literal[c] {
			firsts[string(traits)] = c
		}
	}
	return alike
}

func neighbourOf(c int) neighbour {
	switch {
	case c == endOfText:
		return edge
	case c == '\n':
		return lineFeed
	case c < utf8.RuneSelf && wordClass().ascii[c]:
		return wordCharacter
	}
	return otherCharacter
}

// follow returns the state that a character leads to.
func (b *automatonBuilder) follow(from situation, c int) uint8 {
	unsure := c == anyWide && (slices.Contains(b.anchors, syntax.NtBoundary) || slices.Contains(b.anchors, syntax.NtNonboundary))
	if unsure {
		return undecided
	}
	var moved []thread
	pending, seen := append(slices.Clone(from.threads), thread{}), map[thread]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		b.work++
		s := b.steps[t.step]
		switch takes, passes, sure := b.try(s, int(t.count), from.before, c); {
		case s.op == opAccept:
			return matched
		case !sure:
			unsure = true
		default:
			if takes {
				moved = append(moved, b.after(t))
			}
			for _, option := range s.choices {
				pending = append(pending, thread{step: b.numbers[option]})
			}
			if passes {
				pending = append(pending, thread{step: b.numbers[s.next]})
			}
		}
	}
	switch {
	case unsure:
		return undecided
	case c == endOfText || b.pinned && moved == nil:
		return failed
	}
	return b.state(moved, c)
}

// try reports whether a step that has count characters takes c too, and whether it goes on before c.
func (b *automatonBuilder) try(s *step, count int, before neighbour, c int) (takes, passes, sure bool) {
	switch s.op {
	case opLiteral:
		return c == int(s.text[count]) && c != anyWide, false, c != anyWide || s.text[count] < utf8.RuneSelf
	case opOne:
		takes, sure = b.has(s.class, c)
		return takes, false, sure
	case opGreedy, opLazy, opPossessive:
		if sure = true; count < s.max {
			takes, sure = b.has(s.class, c)
		}
		return takes, count >= s.min && (s.op != opPossessive || !takes), sure
	case opAnchor:
		// Whether a line feed is the last character is not known yet.
		return false, holds(s.anchor, before, neighbourOf(c)), s.anchor != syntax.NtEndZ || c != '\n'
	}
	return false, s.next != nil, true
}

func holds(anchor syntax.NodeType, before, after neighbour) bool {
	switch anchor {
	case syntax.NtBeginning:
		return before == edge
	case syntax.NtEnd, syntax.NtEndZ:
		return after == edge
	case syntax.NtBol:
		return before <= lineFeed
	case syntax.NtEol:
		return after <= lineFeed
	}
	return (before == wordCharacter) != (after == wordCharacter) == (anchor == syntax.NtBoundary)
}

// after returns a thread that has taken one more character.
func (b *automatonBuilder) after(t thread) thread {
	s, count := b.steps[t.step], int(t.count)+1
	switch {
	case s.op == opOne || s.op == opLiteral && count == len(s.text):
		return thread{step: b.numbers[s.next]}
	case s.op != opLiteral && s.max == unbounded:
		count = min(count, s.min) // more make no difference
	}
	return thread{t.step, int32(count)}
}

// coverage says whether a class has units that are not ASCII, and whether it lacks any.
type coverage struct{ has, lacks bool }

func (b *automatonBuilder) has(members *class, c int) (has, sure bool) {
	if c != anyWide {
		return c != endOfText && members.ascii[c], true
	}
	wide, known := b.wide[members]
	for r := rune(utf8.RuneSelf); !known && r <= 0xFFFF && (!wide.has || !wide.lacks); r++ {
		member := members.contains(r)
		wide = coverage{wide.has || member, wide.lacks || !member}
		if r%64 == 0 { // a test costs far less than a thread
			b.work++
		}
	}
	b.wide[members] = wide
	return wide.has, wide.has != wide.lacks
}

// state returns the number of the situation after a character, which may be new.
func (b *automatonBuilder) state(threads []thread, c int) uint8 {
	before := otherCharacter
	if len(b.anchors) > 0 {
		before = neighbourOf(c)
	}
	slices.SortFunc(threads, func(a, b thread) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.count, b.count)) })
	threads = slices.Compact(threads)
	key := []byte{byte(before)}
	for _, t := range threads {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.step)), uint64(t.count))
	}
	state, known := b.states[string(key)]
	if !known {
		state = uint8(len(b.situations)) // newAutomaton gives up if this wraps
		b.states[string(key)], b.situations = state, append(b.situations, situation{threads, before})
	}
	return state
}

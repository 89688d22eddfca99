package regex

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"

	"github.com/usql/usql/lang/value/wtf8"
)

// opcode is what a step does before it goes on to the next.
type opcode uint8

const (
	opAccept      opcode = iota
	opLiteral            // text
	opOne                // one member of class
	opGreedy             // min to max members of class, the most first
	opLazy               // the fewest first
	opPossessive         // only the most
	opChoice             // each of choices in turn, and no next
	opSave               // the position, to slot
	opSaveOrUndo         // the same, where a match may not pass this way
	opAtomic             // the first way that body matches
	opLook               // body must match here
	opLookNot            // body must not
	opBackLiteral        // in a lookbehind
	opBackOne
	opAnchor
)

const (
	unbounded = math.MaxInt32
	maxSteps  = 2000
)

// step is a node of a program's graph.
type step struct {
	op       opcode
	anchor   syntax.NodeType
	min, max int // for a literal or one member, min is its units
	slot     int
	text     string
	class    *class
	next     *step
	body     *step
	choices  []*step
	// first has every byte at which a match from this step may start. It is
	// nil if that is unknown or the match may be empty.
	first *byteSet
	// The sieve's streams for the step and its class.
	viable, members stream
}

// program is a pattern compiled for machine.
type program struct {
	start *step
	// lead is the first step that is not a save.
	lead *step
	// required is text that every match holds, with no half of a pair.
	required string
	// afterLead is the literal that ends the leading run, if it is no member of it.
	afterLead string
	pinned    bool   // a match can start only at the beginning
	sieve     *sieve // nil if there is none, or it would not pay
}

// compiler builds a program from its end to its start. It leaves to the
// library whatever needs a history of captures (references, conditions,
// balancing groups), \G, loops that may match nothing and loops in a lookbehind.
type compiler struct {
	numbers  []int
	captures map[int]*syntax.RegexNode
	classes  map[*syntax.RegexNode]*class
	steps    int
	refused  bool
}

// setting says what a node is inside of.
type setting struct {
	optional bool // a choice, so a match may not pass through it
	sealed   bool // a body, which is not backtracked into
}

func compileProgram(root *syntax.RegexNode, numbers []int) *program {
	c := compiler{numbers: numbers, captures: map[int]*syntax.RegexNode{}, classes: map[*syntax.RegexNode]*class{}}
	start := c.node(root.Children[0], &step{op: opAccept}, setting{}) // the root captures group 0
	if c.refused {
		return nil
	}
	p := &program{start: start, lead: skipSaves(start)}
	p.pinned = p.lead.op == opAnchor && p.lead.anchor == syntax.NtBeginning
	if s := newSieve(start); s != nil && (s.exact || !p.pinned) {
		p.sieve = s
	}
	for s := p.lead; s != nil; s = s.next {
		if s.op == opLiteral && len(s.text) > len(p.required) && !wtf8.HasHalf(s.text) {
			p.required = s.text
		}
	}
	if p.lead.isRun() {
		if after := skipSaves(p.lead.next); after.op == opLiteral && p.lead.class.size(after.text, 0) == 0 {
			p.afterLead = after.text
		}
	}
	return p
}

func skipSaves(s *step) *step {
	for s.op == opSave || s.op == opSaveOrUndo {
		s = s.next
	}
	return s
}

// isRun reports whether s takes as many members of a class as there are.
func (s *step) isRun() bool {
	return (s.op == opGreedy || s.op == opPossessive) && s.max == unbounded
}

func (c *compiler) refuse(next *step) *step {
	c.refused = true
	return next
}

// node returns the steps that match n and then go on to next.
func (c *compiler) node(n *syntax.RegexNode, next *step, in setting) *step {
	if c.steps++; c.refused || c.steps > maxSteps {
		return c.refuse(next)
	}
	switch n.T {
	case syntax.NtEmpty, syntax.NtUpdateBumpalong:
		return next
	case syntax.NtOne:
		return literal(n, []rune{n.Ch}, next)
	case syntax.NtMulti:
		return literal(n, n.Str, next)
	case syntax.NtConcatenate:
		for _, child := range slices.Backward(n.Children) {
			next = c.node(child, next, in)
		}
		return next
	case syntax.NtAlternate:
		in.optional = true
		var choices []*step
		for _, child := range n.Children {
			choices = append(choices, c.node(child, next, in))
		}
		return choice(choices...)
	case syntax.NtLoop, syntax.NtLazyloop:
		return c.loop(n, next, in)
	case syntax.NtCapture:
		return c.capture(n, next, in)
	case syntax.NtAtomic, syntax.NtPosLook, syntax.NtNegLook:
		return c.sealed(n, next, in)
	case syntax.NtBol, syntax.NtEol, syntax.NtBoundary, syntax.NtNonboundary, syntax.NtBeginning, syntax.NtEndZ, syntax.NtEnd:
		return &step{op: opAnchor, anchor: n.T, next: next, first: next.first}
	}
	if n.IsOneFamily() || n.IsNotoneFamily() || n.IsSetFamily() {
		return c.members(n, next)
	}
	return c.refuse(next)
}

func backward(n *syntax.RegexNode) bool { return n.Options&syntax.RightToLeft != 0 }

func literal(n *syntax.RegexNode, units []rune, next *step) *step {
	text := wtf8.Separate(string(wtf8.AppendFromUnits(nil, units)))
	if backward(n) {
		return &step{op: opBackLiteral, text: text, next: next}
	}
	first := new(byteSet)
	first[text[0]] = true
	return &step{op: opLiteral, text: text, min: wtf8.Len(text), next: next, first: first}
}

func choice(choices ...*step) *step {
	s := &step{op: opChoice, choices: choices}
	for _, option := range choices {
		if option.first == nil {
			return s
		}
	}
	s.first = new(byteSet)
	for _, option := range choices {
		s.first.add(option.first)
	}
	return s
}

// members compiles one member of a class, or a repetition of them.
func (c *compiler) members(n *syntax.RegexNode, next *step) *step {
	s := &step{class: c.class(n), min: n.M, max: n.N, next: next}
	s.first = s.class.firstBytes()
	switch n.T {
	case syntax.NtNotone, syntax.NtSet:
		if s.op, s.min = opOne, 1; backward(n) {
			s.op, s.first = opBackOne, nil
		}
		return s
	case syntax.NtOnelazy, syntax.NtNotonelazy, syntax.NtSetlazy:
		s.op = opLazy
	case syntax.NtOneloop, syntax.NtNotoneloop, syntax.NtSetloop:
		s.op = opGreedy
	default:
		s.op = opPossessive
	}
	switch {
	case backward(n):
		return c.refuse(next)
	case s.min == s.max:
		s.op = opPossessive
	}
	if s.min == 0 && next.first == nil {
		s.first = nil
	} else if s.min == 0 {
		s.first.add(next.first)
	}
	return s
}

func (c *compiler) class(n *syntax.RegexNode) *class {
	if made := c.classes[n]; made != nil {
		return made
	}
	var made *class
	switch unit := n.Ch; {
	case n.IsSetFamily():
		made = newClass("in "+string(n.Set.Hash()), n.Set.Contains)
	case n.IsOneFamily():
		made = unitClass(unit)
	default:
		made = newClass("not "+strconv.Itoa(int(unit)), func(r rune) bool { return r != unit })
		if unit < utf8.RuneSelf {
			made.except = int(unit)
		}
	}
	c.classes[n] = made
	return made
}

// loop spells out a counted repetition, and closes an endless one in a circle.
func (c *compiler) loop(n *syntax.RegexNode, next *step, in setting) *step {
	body, rest := n.Children[0], next
	if backward(n) || n.N > 1 && body.ComputeMinLength() == 0 {
		return c.refuse(next)
	}
	optional := setting{optional: true, sealed: in.sealed}
	moreOrDone := func(more *step) *step {
		if n.T == syntax.NtLazyloop {
			return choice(next, more)
		}
		return choice(more, next)
	}
	if n.N == unbounded {
		rest = &step{op: opChoice}
		*rest = *moreOrDone(c.node(body, rest, optional))
	}
	for i := n.M; n.N != unbounded && i < n.N && !c.refused; i++ {
		rest = moreOrDone(c.node(body, rest, optional))
	}
	for i := 0; i < n.M && !c.refused; i++ {
		rest = c.node(body, rest, in)
	}
	return rest
}

func (c *compiler) capture(n *syntax.RegexNode, next *step, in setting) *step {
	if other := c.captures[n.M]; in.sealed || n.N != -1 || other != nil && other != n {
		return c.refuse(next)
	}
	c.captures[n.M] = n
	op, slot := opSave, 2*slices.Index(c.numbers, n.M)
	if in.optional {
		op = opSaveOrUndo
	}
	next = c.node(n.Children[0], &step{op: op, slot: slot + 1, next: next, first: next.first}, in)
	return &step{op: op, slot: slot, next: next, first: next.first}
}

// sealed compiles an atomic group or a lookaround.
func (c *compiler) sealed(n *syntax.RegexNode, next *step, in setting) *step {
	if n.T == syntax.NtAtomic && skipSaves(next).op == opAccept {
		return c.node(n.Children[0], next, in) // nothing after it can fail
	}
	in.sealed = true
	s := &step{body: c.node(n.Children[0], &step{op: opAccept}, in), next: next, first: next.first}
	switch n.T {
	case syntax.NtAtomic:
		s.op, s.first = opAtomic, s.body.first
	case syntax.NtPosLook:
		s.op = opLook
	default:
		s.op = opLookNot
	}
	return s
}

package regex

import (
	"slices"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"

	"github.com/usql/usql/lang/value/wtf8"
)

// A sieve runs a program on every position of many texts at once. It works on
// streams, which have a bit for each position. A class's stream marks its
// members, and a step's marks where the rest of the program matches from. Each
// step's stream is a few word operations on that of the next, so the time does
// not depend on the text, and nothing is left to backtrack.
type sieve struct {
	classes    []*class
	alphabet   alphabet // the classes' ASCII members, and the edge
	operations []operation
	// exact is false if a step's stream may have too many bits, so that the machine must judge.
	exact bool
}

// stream is a class's number, one of these, or an operation's number from firstResult on.
type stream int32

const (
	maxClasses           = 64
	never         stream = maxClasses
	always        stream = maxClasses + 1
	firstResult   stream = maxClasses + 2
	maxOperations        = 1024
)

// operation makes a stream of others.
type operation struct {
	kind    operationKind
	a, b, c stream
}

type operationKind uint8

const (
	oneBefore  operationKind = iota // members of b that are followed by a, and c
	runsBefore                      // the same for one or more members
	justAfter                       // the positions that follow a
	both
	either
	onlyOne
	onlyFirst
)

type sieveBuilder struct {
	sieve
	numbers map[operation]stream
	seen    map[*step]bool
	guesses int // how many steps were taken to match more than they may
	full    bool
}

// newSieve sets the streams of the steps from start on. It returns nil if they are too many.
func newSieve(start *step) *sieve {
	b := &sieveBuilder{numbers: map[operation]stream{}, seen: map[*step]bool{}}
	if b.viable(start); b.full {
		return nil
	}
	b.exact = b.guesses == 0
	return &b.sieve
}

// viable returns the stream of a step.
func (b *sieveBuilder) viable(s *step) stream {
	switch done, seen := b.seen[s]; {
	case !seen:
		b.seen[s] = false
		s.viable = b.derive(s)
		b.seen[s] = true
	case !done: // a repeated group has come round
		return b.guess(always)
	}
	return s.viable
}

func (b *sieveBuilder) guess(wider stream) stream {
	b.guesses++
	return wider
}

func (b *sieveBuilder) derive(s *step) stream {
	switch s.op {
	case opAccept:
		return always
	case opChoice:
		some := never
		for _, option := range s.choices {
			some = b.add(either, some, b.viable(option), never)
		}
		return some
	case opAtomic:
		return b.guess(b.viable(s.body))
	}
	next := b.viable(s.next)
	if s.class != nil {
		s.members = b.class(s.class)
	}
	switch s.op {
	case opLiteral:
		for _, unit := range slices.Backward(wtf8.Units(s.text)) {
			next = b.add(oneBefore, next, b.class(unitClass(rune(unit))), never)
		}
	case opOne:
		return b.add(oneBefore, next, s.members, never)
	case opGreedy, opLazy, opPossessive:
		return b.repetition(s, next)
	case opAnchor:
		return b.add(both, next, b.anchor(s.anchor), never)
	case opLook:
		return b.add(both, next, b.viable(s.body), never)
	case opLookNot:
		guesses := b.guesses
		if body := b.viable(s.body); guesses == b.guesses {
			return b.add(onlyFirst, next, body, never)
		}
	case opBackLiteral:
		for _, unit := range wtf8.Units(s.text) {
			next = b.after(b.add(both, next, b.class(unitClass(rune(unit))), never))
		}
	case opBackOne:
		return b.after(b.add(both, next, s.members, never))
	}
	return next
}

func (b *sieveBuilder) repetition(s *step, next stream) stream {
	stop, needed := next, s.min // stop is where it may end before its most
	if s.op == opPossessive && s.min < s.max {
		stop = b.add(onlyFirst, next, s.members, never)
	}
	switch {
	case s.max != unbounded:
		for i := s.min; i < s.max && !b.full; i++ {
			next = b.add(oneBefore, next, s.members, stop)
		}
	case needed == 0:
		next = b.add(runsBefore, stop, s.members, stop)
	default:
		next, needed = b.add(runsBefore, stop, s.members, never), needed-1
	}
	for ; needed > 0 && !b.full; needed-- {
		next = b.add(oneBefore, next, s.members, never)
	}
	return next
}

// anchor returns where an anchor holds.
func (b *sieveBuilder) anchor(anchor syntax.NodeType) stream {
	if anchor == syntax.NtBoundary || anchor == syntax.NtNonboundary {
		word := b.class(wordClass())
		boundary := b.add(onlyOne, word, b.after(word), never)
		if anchor == syntax.NtNonboundary {
			return b.add(onlyFirst, always, boundary, never)
		}
		return boundary
	}
	ends := b.class(edgeClass)
	switch anchor {
	case syntax.NtEndZ:
		ends = b.add(oneBefore, ends, b.class(unitClass('\n')), ends)
	case syntax.NtBol, syntax.NtEol:
		ends = b.add(either, ends, b.class(unitClass('\n')), never)
	}
	if anchor == syntax.NtBeginning || anchor == syntax.NtBol {
		return b.after(ends)
	}
	return ends
}

func (b *sieveBuilder) after(a stream) stream { return b.add(justAfter, a, never, never) }

// edgeClass has no unit, only the code that stands between two texts.
var edgeClass = &class{name: "edge", contains: func(rune) bool { return false }}

func (b *sieveBuilder) class(c *class) stream {
	number := slices.IndexFunc(b.classes, func(known *class) bool { return known.name == c.name })
	if number >= 0 {
		return stream(number)
	}
	if number = len(b.classes); number == maxClasses {
		b.full = true
		return never
	}
	b.classes = append(b.classes, c)
	for code := range 256 {
		if code < utf8.RuneSelf && c.ascii[code] || code == edgeCode && c == edgeClass {
			b.alphabet.add(byte(code), 1<<number)
		}
	}
	return stream(number)
}

// add returns the stream of an operation, which it adds unless there is no need.
func (b *sieveBuilder) add(kind operationKind, x, y, z stream) stream {
	switch {
	case kind == either && x == never, kind == both && x == always:
		return y
	case (kind == oneBefore || kind == runsBefore) && x == always:
		return b.add(either, z, y, never)
	case kind == either && (x == always || y == always):
		return always
	}
	op := operation{kind, x, y, z}
	number, known := b.numbers[op]
	if !known {
		number = firstResult + stream(len(b.operations))
		b.numbers[op], b.operations = number, append(b.operations, op)
		b.full = b.full || len(b.operations) > maxOperations
	}
	return number
}

package regex

import (
	"slices"

	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
)

const (
	siftedAtOnce = 8 << 10 // bytes, so that the streams stay in the cache
	// A longer text goes to the machine, which needs no memory for it and may not have to read it all.
	longestSifted = 64 << 10
	longestPinned = 512
)

// batch is texts that one pattern will search in turn. It sifts a few at a time.
type batch struct {
	re    *Regex
	texts []string
	ascii bool

	rows    []int32 // those that have not had their turn
	places  []place // of the first of rows
	all     []place
	codes   []byte
	coder   coder
	memory  []uint64
	streams [][]uint64
}

// place is where a text's units are in the streams. The zero place is that of a text that was not sifted.
type place struct{ start, end int }

// hopeless is the place of a text that lacks what every match holds.
var hopeless = place{-1, -2}

// Expect tells m that ResetTo will be given some rows of texts, in order. They are known to be ASCII if ascii is set.
func (m *Matcher) Expect(re *Regex, texts []string, ascii bool, rows []int32) {
	b := &m.batch
	b.re, b.texts, b.ascii, b.rows, b.places = re, texts, ascii, rows, nil
	if p := re.program; p == nil || p.sieve == nil {
		b.rows = nil
	} else if b.coder.of != p.sieve {
		b.coder.reset(p.sieve)
	}
}

// ResetTo is Reset for the next of the expected rows.
func (m *Matcher) ResetTo(row int32) { m.resetAt(row, m.batch.next()) }

func (m *Matcher) resetAt(row int32, at place) {
	b := &m.batch
	s := b.texts[row]
	m.Reset(b.re, s, b.ascii || at.end-at.start == len(s))
	m.place = at
}

// Test is ResetTo and then IsMatch.
func (m *Matcher) Test(row int32) (bool, error) {
	b := &m.batch
	at := b.next()
	if at != (place{}) {
		if found := at != hopeless && b.firstStart(at.start, at.end) <= at.end; !found || b.re.program.sieve.exact {
			return found, nil
		}
	}
	m.resetAt(row, at)
	return m.IsMatch()
}

// next returns the place of the next row.
func (b *batch) next() place {
	if len(b.places) == 0 {
		if len(b.rows) == 0 {
			return place{}
		}
		b.gather()
		b.sift()
	}
	at := b.places[0]
	b.places = b.places[1:]
	return at
}

// gather puts the codes of the next rows together, with an edge on both sides of each.
func (b *batch) gather() {
	codes, places, longest := append(b.codes[:0], edgeCode), b.all[:0], longestSifted
	if b.re.program.pinned {
		longest = longestPinned
	}
	for _, row := range b.rows {
		s, at, coded := b.texts[row], place{start: len(codes)}, false
		switch {
		case len(s) > longest:
			at = place{}
		case b.ascii || wtf8.IsASCII(s):
			codes, coded = append(codes, s...), true
		case text.Find(s, b.re.program.required) < 0: // that is much quicker than coding it
			at = hopeless
		default:
			if codes, coded = b.coder.append(codes, s); !coded {
				at = place{}
			}
		}
		if coded {
			at.end, codes = len(codes), append(codes, edgeCode)
		}
		places = append(places, at)
		if len(codes) >= siftedAtOnce {
			break
		}
	}
	for len(codes)%block != 0 {
		codes = append(codes, edgeCode)
	}
	b.codes, b.all, b.places, b.rows = codes, places, places, b.rows[len(places):]
}

// sift computes the streams of the gathered codes.
func (b *batch) sift() {
	s, words := b.coder.of, len(b.codes)/64
	b.memory = slices.Grow(b.memory[:0], (len(s.classes)+2+len(s.operations))*words+1)
	count := int(firstResult) + len(s.operations)
	b.streams = slices.Grow(b.streams[:0], count)[:count]
	streams, free := b.streams, b.memory[:cap(b.memory)]
	b.coder.classify(free, len(s.classes), b.codes)
	for i := range streams {
		if i < len(s.classes) || i >= maxClasses {
			streams[i], free = free[:words], free[words:]
		}
	}
	for i := range words {
		streams[never][i], streams[always][i] = 0, ^uint64(0)
	}
	for i, op := range s.operations {
		op.kind.apply(streams[int(firstResult)+i], streams[op.a], streams[op.b], streams[op.c])
	}
}

// firstStart returns the first position from at on where a match may start, or one past end.
func (b *batch) firstStart(at, end int) int {
	return firstOf(b.streams[b.re.program.start.viable], 0, at, end+1)
}

// follow returns the end of the match that starts at a position, and sets the
// spans of its groups. Each step takes the first way on that is known to lead to a match.
func (b *batch) follow(s *step, at, end int, spans []int) int {
	for streams := b.streams; ; {
		switch s.op {
		case opAccept:
			return at
		case opLiteral, opOne:
			at += s.min
		case opPossessive:
			at = firstOf(streams[s.members], ^uint64(0), at, at+min(s.max, end-at))
		case opGreedy:
			at = lastSet(streams[s.next.viable], firstOf(streams[s.members], ^uint64(0), at, at+min(s.max, end-at)))
		case opLazy:
			at = firstOf(streams[s.next.viable], 0, at+s.min, end)
		case opSave, opSaveOrUndo:
			spans[s.slot] = at
		case opChoice:
			options := s.choices
			for len(options) > 1 && !isSet(streams[options[0].viable], at) {
				options = options[1:]
			}
			s = options[0]
			continue
		}
		s = s.next
	}
}

// eachSifted is Each for a text whose streams are exact.
func (m *Matcher) eachSifted(yield func(*Match) bool) {
	b, text, spans, end := &m.batch, m.current.text, m.current.spans, m.place.end
	origin, offset, wide := m.place.start, 0, end-m.place.start != len(text) // position origin is at byte offset
	starts := b.streams[b.re.program.start.viable]
	for at := origin; at <= end; {
		start := firstOf(starts, 0, at, end+1)
		if start > end {
			return
		}
		for i := 2; i < len(spans); i++ {
			spans[i] = -1
		}
		at = b.follow(b.re.program.start, start, end, spans)
		spans[0], spans[1] = start, at
		if wide {
			skipped, _ := wtf8.Offset(text[offset:], start-origin)
			origin, offset = start, offset+skipped
		}
		for i, position := range spans {
			if position >= 0 && wide {
				within, _ := wtf8.Offset(text[offset:], position-origin)
				spans[i] = offset + within
			} else if position >= 0 {
				spans[i] = position - origin
			}
		}
		if !yield(&m.current) {
			return
		}
		at = max(at, start+1)
	}
}

// replacePlainly is Replace of all matches by a literal, for a short ASCII text whose streams are exact.
func (m *Matcher) replacePlainly(dst []byte, literal string) []byte {
	b, first := &m.batch, m.batch.re.program.start
	starts, copied, end := b.streams[first.viable], m.place.start, m.place.end
	for at := copied; at <= end; {
		start := firstOf(starts, 0, at, end+1)
		if start > end {
			break
		}
		dst = append(dst, b.codes[copied:start]...)
		if copied = b.follow(first, start, end, m.current.spans); len(literal) == 1 {
			dst = append(dst, literal[0])
		} else {
			dst = append(dst, literal...)
		}
		at = max(copied, start+1)
	}
	return append(dst, b.codes[copied:end]...)
}

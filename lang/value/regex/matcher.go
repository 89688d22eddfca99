package regex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dlclark/regexp2/v2"

	"github.com/usql/usql/lang/value/wtf8"
)

// Matcher searches one text after another without allocating for each. It is
// not safe for concurrent use.
type Matcher struct {
	// Context, if not nil, ends a search between two matches, or before the first.
	Context context.Context

	current Match // its spans are the machine's
	machine machine
	from    int // the byte offset at which searching starts
	batch   batch
	place   place // of the text in batch

	// The library's view of the text, and the byte offset of each unit.
	units   []rune
	offsets []int

	// What outlives a search is cut from these.
	texts   arena[byte]
	spans   arena[int]
	matches arena[Match]
}

// Reset readies m to search all of s, which is known to be ASCII if ascii is set.
func (m *Matcher) Reset(re *Regex, s string, ascii bool) {
	separated := !ascii && wtf8.HasPair(s)
	if separated {
		block := m.texts.cut(len(s) + len(s)/2)
		s = wtf8.View(wtf8.AppendSeparated(block[:0], s))
	}
	m.reset(subject{re: re, text: s, separated: separated})
}

func (m *Matcher) reset(s subject) {
	if n := 2 * len(s.re.numbers); n != len(m.machine.spans) {
		m.machine.spans = make([]int, n)
		m.current.spans = m.machine.spans
	}
	m.current.subject, m.machine.text, m.place, m.from = s, s.text, place{}, 0
	if s.re.Options&RightToLeft != 0 {
		m.from = len(s.text)
	}
}

// StartAt makes searching start at an index, and reports whether there is one.
func (m *Matcher) StartAt(index int) bool {
	m.from, _ = wtf8.Offset(m.current.text, index)
	return m.from >= 0
}

// Confine hides all but length units from index on, and reports whether the
// text has them. Matches keep their indexes in the whole text.
func (m *Matcher) Confine(index, length int) bool {
	s, ok := m.current.subject, false
	s.text, ok = wtf8.Slice(s.text, index, index+length)
	s.base = index
	m.reset(s)
	return ok
}

// arena hands out parts of one array, which it replaces once used up.
type arena[T any] struct {
	array []T
	used  int
}

func (b *arena[T]) cut(n int) []T {
	const largest = 1 << 15
	if b.used+n > len(b.array) {
		b.array, b.used = make([]T, max(n, min(2*len(b.array)+16, largest))), 0
	}
	b.used += n
	return b.array[b.used-n : b.used : b.used]
}

// Recycle lets m reuse the memory of all the matches that it has returned.
func (m *Matcher) Recycle() { m.texts.used, m.spans.used, m.matches.used = 0, 0, 0 }

// Keep returns a copy of a match that is valid as long as the searched text, or until Recycle.
func (m *Matcher) Keep(match *Match) *Match {
	kept := &m.matches.cut(1)[0]
	kept.subject, kept.spans = match.subject, m.spans.cut(len(match.spans))
	copy(kept.spans, match.spans)
	return kept
}

// Each calls yield with each match in turn until it returns false. The match
// is valid during the call.
func (m *Matcher) Each(yield func(*Match) bool) error {
	from, p := m.from, m.current.re.program
	if m.place == hopeless {
		return nil
	}
	if at := m.place; at.start > 0 {
		if p.sieve.exact {
			m.eachSifted(yield)
			return nil
		}
		if from, _ = wtf8.Offset(m.current.text, m.batch.firstStart(at.start, at.end)-at.start); from < 0 {
			return nil
		}
	}
	for p != nil && from <= len(m.current.text) && m.ended() == nil {
		found := m.machine.search(p, from)
		if m.machine.budget < 0 {
			break
		}
		if !found || !yield(&m.current) {
			return nil
		}
		if from = m.current.spans[1]; from == m.current.spans[0] {
			from = following(m.current.text, from)
		}
	}
	if err := m.ended(); err != nil || from > len(m.current.text) {
		return err
	}
	return m.eachByLibrary(from, yield)
}

func (m *Matcher) ended() error {
	if m.Context == nil {
		return nil
	}
	return m.Context.Err()
}

func (m *Matcher) eachByLibrary(from int, yield func(*Match) bool) error {
	re, spans := m.current.re, m.current.spans
	err := re.library.FindRunesMatches(m.decode(), m.index(from), func(view regexp2.MatchView) bool {
		for slot, number := range re.numbers {
			spans[2*slot], spans[2*slot+1] = -1, -1
			if index, length, ok := view.GroupRange(number); ok {
				spans[2*slot], spans[2*slot+1] = m.offset(index), m.offset(index+length)
			}
		}
		return yield(&m.current) && m.ended() == nil
	})
	return cmp.Or(re.explain(err), m.ended())
}

// decode returns the text as the library takes it.
func (m *Matcher) decode() []rune {
	text := m.current.text
	m.units, m.offsets = wtf8.AppendUnits(m.units[:0], text), m.offsets[:0]
	for at := 0; len(m.units) != len(text) && at < len(text); {
		m.offsets = append(m.offsets, at)
		_, size := wtf8.Decode(text[at:])
		at += size
	}
	return m.units
}

// offset and index convert between bytes and units of the decoded text.
func (m *Matcher) offset(index int) int {
	if index < len(m.offsets) {
		return m.offsets[index]
	}
	return len(m.current.text) - (len(m.units) - index)
}

func (m *Matcher) index(offset int) int {
	if len(m.offsets) == 0 {
		return offset
	}
	index, _ := slices.BinarySearch(m.offsets, offset)
	return index
}

// ErrTooCostly is wrapped by the error of a search that was given up.
var ErrTooCostly = errors.New("the match was given up")

// explain rewords the library's errors, which quote the whole text.
func (re *Regex) explain(err error) error {
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout):
		return fmt.Errorf("%w, taking longer than %v", ErrTooCostly, re.library.MatchTimeout)
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return fmt.Errorf("%w, needing too much memory", ErrTooCostly)
	}
	return err
}

// IsMatch reports whether there is a match.
func (m *Matcher) IsMatch() (found bool, err error) {
	err = m.Each(func(*Match) bool {
		found = true
		return false
	})
	return found, err
}

// First returns the first match, or one without success.
func (m *Matcher) First() (*Match, error) { return m.after(0) }

// Next returns the match after the given one, in that one's text.
func (m *Matcher) Next(match *Match) (*Match, error) {
	if !match.Success(0) {
		return NoMatch, nil
	}
	m.reset(match.subject)
	start, end := match.spans[0], match.spans[1]
	if m.from = end; match.re.Options&RightToLeft != 0 {
		m.from = start
	}
	if start == end {
		return m.after(1) // the search finds this match again
	}
	return m.after(0)
}

func (m *Matcher) after(skipped int) (*Match, error) {
	found := NoMatch
	err := m.Each(func(match *Match) bool {
		if skipped--; skipped < 0 {
			found = m.Keep(match)
		}
		return skipped >= 0
	})
	return found, err
}

// Captures returns all that a group captured, in order, each as a match of
// its own. Only the library keeps that history, so it matches again.
func (m *Matcher) Captures(match *Match, slot int) ([]*Match, error) {
	if !match.Success(slot) {
		return nil, nil
	}
	m.reset(match.subject)
	start := match.spans[0]
	if match.re.Options&RightToLeft != 0 {
		start = match.spans[1]
	}
	again, err := match.re.library.FindRunesMatchStartingAt(m.decode(), m.index(start))
	if err != nil || again == nil {
		return nil, match.re.explain(err)
	}
	var captures []*Match
	for _, c := range again.GroupByNumber(match.re.numbers[slot]).Captures {
		span := []int{m.offset(c.RuneIndex), m.offset(c.RuneIndex + c.RuneLength)}
		captures = append(captures, m.Keep(&Match{match.subject, span}))
	}
	return captures, nil
}

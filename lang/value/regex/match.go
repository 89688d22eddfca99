package regex

import (
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
)

// subject is a text being searched.
type subject struct {
	re        *Regex
	text      string
	separated bool // text had pairs, which are now stored as halves
	detached  bool // text is no view of a buffer
	base      int  // the index of text in the string that it was cut from
}

// Match is the result of a search. Its methods take the slot of a group, 0
// for the whole match, and treat one that does not exist as having no success.
type Match struct {
	subject
	spans []int // byte offsets in text: a start and an end for each slot, or -1
}

// NoMatch is the result of a search that found nothing.
var NoMatch = &Match{subject: subject{re: &Regex{numbers: []int{0}, names: []string{"0"}}}}

// Detach returns matches of one text in a form that outlives its buffer and their Matcher's memory.
func Detach(matches ...*Match) []Match {
	if len(matches) == 0 {
		return nil
	}
	s, copies, spans := matches[0].subject, make([]Match, len(matches)), make([]int, 0, len(matches)*len(matches[0].spans))
	if !s.detached {
		s.text, s.detached = strings.Clone(s.text), true
	}
	for i, m := range matches {
		spans = append(spans, m.spans...)
		copies[i] = Match{s, spans[len(spans)-len(m.spans):]}
	}
	return copies
}

// Regex returns the pattern that matched.
func (m *Match) Regex() *Regex { return m.re }

// Success reports whether a group took part in the match.
func (m *Match) Success(slot int) bool {
	return uint(2*slot) < uint(len(m.spans)) && m.spans[2*slot] >= 0
}

// Value returns the text that a group captured last, or "".
func (m *Match) Value(slot int) string {
	if !m.Success(slot) {
		return ""
	}
	return m.between(m.spans[2*slot], m.spans[2*slot+1])
}

// Index returns where Value starts, or 0.
func (m *Match) Index(slot int) int {
	if !m.Success(slot) {
		return 0
	}
	return m.base + wtf8.Len(m.text[:m.spans[2*slot]])
}

func (s *subject) between(start, end int) string {
	if s.separated {
		return wtf8.Rejoin(s.text[start:end])
	}
	return s.text[start:end]
}

func (s *subject) appendBetween(dst []byte, start, end int) []byte {
	if s.separated {
		return wtf8.AppendRejoined(dst, s.text[start:end])
	}
	return wtf8.Append(dst, s.text[start:end])
}

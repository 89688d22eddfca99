package text

import (
	"errors"
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
)

// NoEscape is the escape character of a LIKE that has no ESCAPE clause.
const NoEscape rune = -1

// Like is a compiled LIKE pattern: runs of fixed length with a % between each
// two. Taking the first place where each run fits never needs undoing, so a
// match takes at worst the text's length times the pattern's.
type Like struct {
	runs []likeRun
}

// likeRun is the part of a pattern between two % signs.
type likeRun struct {
	prefix string     // the literal text that it starts with
	rest   []likeItem // a code point each
}

// likeItem is a set of code points. The _ is the negation of no ranges.
type likeItem struct {
	ranges  [][2]rune
	negated bool
}

// CompileLike compiles a pattern of %, _, [abc], [a-f] and [^a-f], in which
// the character after escape stands for itself. It keeps none of pattern.
func CompileLike(pattern string, escape rune) (*Like, error) {
	scanner := likeScanner{rest: pattern, escape: escape}
	like := &Like{}
	var prefix []byte
	var rest []likeItem
	for scanner.rest != "" {
		r, special := scanner.next()
		switch {
		case special && r == '%':
			like.runs = append(like.runs, likeRun{string(prefix), rest})
			prefix, rest = prefix[:0], nil
		case special && r == '_':
			rest = append(rest, likeItem{negated: true})
		case special && r == '[':
			rest = append(rest, scanner.class())
		case rest == nil:
			prefix = wtf8.AppendRune(prefix, r)
		default:
			rest = append(rest, likeItem{ranges: [][2]rune{{r, r}}})
		}
	}
	like.runs = append(like.runs, likeRun{string(prefix), rest})
	return like, scanner.err
}

type likeScanner struct {
	rest   string
	escape rune
	err    error
}

// next returns a character, and whether it may have a special meaning.
func (s *likeScanner) next() (r rune, special bool) {
	r, size := wtf8.Decode(s.rest)
	if s.rest = s.rest[size:]; r != s.escape {
		return r, true
	}
	if s.rest == "" {
		s.err = errors.New("it ends with its escape character; write that twice to match it")
		return r, false
	}
	r, size = wtf8.Decode(s.rest)
	s.rest = s.rest[size:]
	return r, false
}

func (s *likeScanner) class() likeItem {
	var item likeItem
	if s.escape != '^' {
		s.rest, item.negated = strings.CutPrefix(s.rest, "^")
	}
	for s.rest != "" {
		first, special := s.next()
		if special && first == ']' {
			return item
		}
		last := first
		if len(s.rest) >= 2 && s.rest[0] == '-' && s.rest[1] != ']' && s.escape != '-' {
			s.rest = s.rest[1:]
			last, _ = s.next()
		}
		item.ranges = append(item.ranges, [2]rune{first, last})
	}
	s.err = errors.New("a [ has no ]; write [[] to match a bracket")
	return item
}

// Match reports whether all of s fits the pattern.
func (l *Like) Match(s string) bool {
	s, ok := l.runs[0].cutPrefix(s)
	last := len(l.runs) - 1
	if !ok || last == 0 {
		return ok && s == ""
	}
	s, ok = l.runs[last].cutSuffix(s)
	for i := 1; ok && i < last; i++ {
		s, ok = l.runs[i].after(s)
	}
	return ok
}

func (r *likeRun) cutPrefix(s string) (string, bool) {
	s, ok := strings.CutPrefix(s, r.prefix)
	for i := 0; ok && i < len(r.rest); i++ {
		if s == "" {
			return "", false
		}
		c, size := wtf8.Decode(s)
		s, ok = s[size:], r.rest[i].holds(c)
	}
	return s, ok
}

func (r *likeRun) cutSuffix(s string) (string, bool) {
	for i := len(r.rest) - 1; i >= 0; i-- {
		c, size := wtf8.DecodeLast(s)
		if size == 0 || !r.rest[i].holds(c) {
			return "", false
		}
		s = s[:len(s)-size]
	}
	return strings.CutSuffix(s, r.prefix)
}

// after returns what follows the first place in s where the run fits.
func (r *likeRun) after(s string) (string, bool) {
	for {
		at := Find(s, r.prefix)
		if at < 0 {
			return "", false
		}
		s = s[at:]
		if rest, ok := r.cutPrefix(s); ok || s == "" {
			return rest, ok
		}
		_, size := wtf8.Decode(s)
		s = s[size:]
	}
}

func (item *likeItem) holds(r rune) bool {
	for _, span := range item.ranges {
		if span[0] <= r && r <= span[1] {
			return !item.negated
		}
	}
	return item.negated
}

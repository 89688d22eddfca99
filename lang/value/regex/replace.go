package regex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2/syntax"

	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
)

// Template is a parsed replacement, such as "$2/${year}".
type Template []substitution

// substitution is literal text, then a slot or one of the parts below.
type substitution struct {
	literal string
	part    int
}

const (
	partNone = -1 - iota
	partBefore
	partAfter
	partInput
)

// Template parses a replacement into dst, sharing its bytes. As in .NET, a $
// that names nothing is text.
func (re *Regex) Template(dst Template, replacement string) Template {
	dst = dst[:0]
	for replacement != "" {
		before, after, found := strings.Cut(replacement, "$")
		part, size := re.part(after)
		if found && part == partNone {
			before = replacement[:len(before)+1]
		}
		dst, replacement = append(dst, substitution{before, part}), after[size:]
	}
	return dst
}

// part reads what follows a $, and returns the bytes that it took.
func (re *Regex) part(s string) (part, size int) {
	if s == "" {
		return partNone, 0
	}
	if i := strings.IndexByte("$&`'_+", s[0]); i >= 0 {
		return [...]int{partNone, 0, partBefore, partAfter, partInput, len(re.numbers) - 1}[i], 1
	}
	name := s[:len(s)-len(strings.TrimLeft(s, "0123456789"))]
	if size = len(name); s[0] == '{' {
		end := strings.IndexFunc(s[1:], func(r rune) bool { return !syntax.IsWordChar(r) }) + 1
		if s[end] != '}' {
			return partNone, 0
		}
		name, size = s[1:end], end+1
	}
	slot := re.NamedSlot(name)
	if number, err := strconv.Atoi(name); err == nil {
		slot = re.Slot(number)
	}
	if slot < 0 {
		return partNone, 0
	}
	return slot, size
}

// Append appends the replacement for a match.
func (t Template) Append(dst []byte, m *Match) ([]byte, error) {
	for _, s := range t {
		dst = wtf8.Append(dst, s.literal)
		switch {
		case s.part == partNone:
		case s.part == partBefore:
			dst = m.appendBetween(dst, 0, m.spans[0])
		case s.part == partAfter:
			dst = m.appendBetween(dst, m.spans[1], len(m.text))
		case s.part == partInput:
			dst = m.appendBetween(dst, 0, len(m.text))
		case m.Success(s.part):
			dst = m.appendBetween(dst, m.spans[2*s.part], m.spans[2*s.part+1])
		}
		if len(dst) > text.MaxBytes {
			return nil, text.ErrTooLong
		}
	}
	return dst, nil
}

// leftToRight is Each for the first count matches, or all if count is
// negative, in the order of the text whichever way the pattern searches.
func (m *Matcher) leftToRight(count int, yield func(*Match) bool) error {
	if count == 0 {
		return nil
	}
	var kept []*Match
	reversed := m.current.re.Options&RightToLeft != 0
	err := m.Each(func(match *Match) bool {
		if count--; reversed {
			kept = append(kept, m.Keep(match))
			return count != 0
		}
		return yield(match) && count != 0
	})
	for i := len(kept) - 1; err == nil && i >= 0 && yield(kept[i]); {
		i--
	}
	return err
}

// Replace appends the text with up to count matches replaced, or all if count
// is negative. The replacement function appends what stands for a match.
func (m *Matcher) Replace(dst []byte, count int, replacement func([]byte, *Match) ([]byte, error)) ([]byte, error) {
	var failure error
	copied := 0
	err := m.leftToRight(count, func(match *Match) bool {
		dst, failure = replacement(match.appendBetween(dst, copied, match.spans[0]), match)
		if copied = match.spans[1]; len(dst) > text.MaxBytes {
			failure = text.ErrTooLong
		}
		return failure == nil
	})
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	return m.current.appendBetween(dst, copied, len(m.current.text)), nil
}

// ReplaceWith is Replace by a template.
func (m *Matcher) ReplaceWith(dst []byte, count int, t Template) ([]byte, error) {
	const longestPlain = 256 // so that the result cannot be too long
	if at := m.place; count < 0 && at.start > 0 && at.end-at.start == len(m.current.text) && m.current.re.program.sieve.exact {
		switch {
		case len(t) == 0:
			return m.replacePlainly(dst, ""), nil
		case len(t) == 1 && t[0].part == partNone && len(t[0].literal) <= longestPlain && !wtf8.StartsWithLow(t[0].literal):
			return m.replacePlainly(dst, t[0].literal), nil
		}
	}
	return m.Replace(dst, count, t.Append)
}

// Split appends the pieces between matches, and what their groups captured.
// A count above zero is the most pieces to cut. It gives up once dst is past limit.
func (m *Matcher) Split(dst []string, count, limit int) ([]string, error) {
	copied := 0
	err := m.leftToRight(count-1, func(match *Match) bool {
		dst = append(dst, match.between(copied, match.spans[0]))
		groups := len(dst)
		for slot := 1; slot < len(match.re.numbers); slot++ {
			if match.Success(slot) {
				dst = append(dst, match.Value(slot))
			}
		}
		if copied = match.spans[1]; match.re.Options&RightToLeft != 0 {
			slices.Reverse(dst[groups:])
		}
		return len(dst) <= limit
	})
	return append(dst, m.current.between(copied, len(m.current.text))), err
}

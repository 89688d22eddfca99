package fileset

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// segment is the parts of a path between two slashes.
type segment []plan.PathPart

func segmentsOf(path plan.Path) []segment {
	segments := []segment{nil}
	for _, part := range path.Parts {
		for i, literal := range strings.Split(part.Literal, "/") {
			if i > 0 {
				segments = append(segments, nil)
			}
			part.Literal = literal
			segments[len(segments)-1] = append(segments[len(segments)-1], part)
		}
	}
	return segments
}

// literal returns the one name that a segment matches, if it has no pattern.
func (s segment) literal() (name string, ok bool) {
	for _, part := range s {
		name += part.Literal
	}
	return name, !slices.ContainsFunc(s, plan.PathPart.IsPattern)
}

// prefix returns what every name that a segment matches starts with.
func (s segment) prefix() string {
	if i := slices.IndexFunc(s, plan.PathPart.IsPattern); i >= 0 {
		s = s[:i]
	}
	text, _ := s.literal()
	text, _, _ = strings.Cut(validText(text), "\uFFFD") // it matches any byte that is not UTF-8
	return text
}

// binding is what a path has told of one virtual column so far.
type binding struct {
	value any // nil until it is known
	date  date
}

// bindings has one for each of an Extract's Virtuals.
type bindings []binding

// matcher matches names against the segments of an Extract's paths. Go's regular
// expressions take linear time, and give the longest match to the first pattern.
type matcher struct {
	index    map[*plan.Column]int // in Virtuals
	compiled map[string]*regexp.Regexp
	now      value.DateTime
}

// compile gives an expression with a group for each part that has a column.
func (m matcher) compile(s segment, known bindings) (*regexp.Regexp, error) {
	var source strings.Builder
	for _, part := range s {
		switch {
		case part.Any:
			source.WriteString(".*")
		case part.Column != nil:
			source.WriteString("(" + columnPattern(part, known[m.index[part.Column]]) + ")")
		default:
			source.WriteString(quote(part.Literal))
		}
	}
	if m.compiled[source.String()] == nil {
		compiled, err := regexp.Compile(`(?s)^` + source.String() + `$`)
		if err != nil {
			return nil, err
		}
		m.compiled[source.String()] = compiled
	}
	return m.compiled[source.String()], nil
}

func quote(literal string) string { return regexp.QuoteMeta(validText(literal)) }

// validText replaces each byte that is not UTF-8 by U+FFFD, as regexp reads it.
func validText(name string) string { return string([]rune(name)) }

// columnPattern takes no more than a column can hold, so that {n}_{tag} with an int n matches 1_a_b.
func columnPattern(part plan.PathPart, known binding) string {
	if text, ok := known.value.(string); ok {
		return quote(text)
	}
	switch t := part.Column.Type.Plain(); {
	case part.Format != "":
		return datePattern(part.Format)
	case t == types.String:
		return ".*"
	case t == types.Char:
		return "."
	case t == types.Bool:
		return `(?i:true|false)`
	case t == types.Guid:
		return `[[:xdigit:]]{32}|[-[:xdigit:]]{36}|\{[-[:xdigit:]]{36}\}`
	case t.IsIntegral():
		return `[-+]?\d+`
	case t.IsNumeric():
		return `[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?|NaN|Infinity)`
	default:
		return ".+"
	}
}

// match returns what is known after a name, or false if the name does not match.
func (m matcher) match(s segment, compiled *regexp.Regexp, name string, known bindings) (bindings, bool) {
	groups := compiled.FindStringSubmatch(name)
	if groups == nil {
		return nil, false
	}
	known = slices.Clone(known)
	for _, part := range s {
		if part.Column == nil {
			continue
		}
		if groups = groups[1:]; !known[m.index[part.Column]].take(part, groups[0], m.now) {
			return nil, false
		}
	}
	return known, true
}

// take reports whether a part's text converts, and agrees with what is known.
func (b *binding) take(part plan.PathPart, text string, now value.DateTime) bool {
	if part.Format != "" {
		number, _ := strconv.Atoi(text) // it is a few digits
		return b.date.set(unitOf(part.Format), number)
	}
	v, ok := value.ReadAs(part.Column.Type.Kind, validText(text), now)
	agrees := b.value == nil || reflect.DeepEqual(b.value, v)
	b.value = v
	return ok && agrees
}

package jsondoc

import (
	"cmp"
	"strings"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/regex"
	"github.com/usql/usql/lang/value/wtf8"
)

// condition is the inside of [?( )]: a comparison, and then maybe && or || and
// the rest. As in Json.NET, neither binds tighter.
type condition struct {
	left, right operand
	operator    string // "" tests that left exists
	pattern     *regex.Regex
	or          bool
	rest        *condition
}

// operand is a path from @ or $, or else a literal.
type operand struct {
	isPath, fromRoot bool
	steps            []step
	literal          scalar
}

// scalar is a value to compare.
type scalar struct {
	kind Kind
	text string
}

func (s *selection) holds(c *condition, current ID) bool {
	for ; ; c = c.rest {
		if holds := s.compares(c, current); c.rest == nil || holds == c.or {
			return holds
		}
	}
}

func (s *selection) compares(c *condition, current ID) bool {
	left := s.valuesOf(&c.left, current)
	if c.operator == "" {
		return len(left) > 0
	}
	right := s.valuesOf(&c.right, current)
	for _, a := range left {
		for _, b := range right {
			if s.work++; c.pattern != nil && s.matches(c.pattern, a) || c.pattern == nil && relates(a, c.operator, b) {
				return true
			}
		}
	}
	return false
}

func (s *selection) valuesOf(o *operand, current ID) (values []scalar) {
	if !o.isPath {
		return []scalar{o.literal}
	} else if o.fromRoot {
		current = s.root
	}
	for _, id := range s.follow(nil, o.steps, current) {
		v := scalar{kind: s.Nodes[id].Kind}
		if v.kind < Array {
			v.text = strings.Clone(s.Str(id))
		}
		values = append(values, v)
	}
	return values
}

func (s *selection) matches(pattern *regex.Regex, a scalar) bool {
	if a.kind != String || s.err != nil {
		return false
	}
	var matcher regex.Matcher
	matcher.Reset(pattern, a.text, wtf8.IsASCII(a.text))
	found, err := matcher.IsMatch()
	if err != nil {
		s.err = problem("simplify the pattern", "%v", err)
	}
	return found
}

func relates(a scalar, operator string, b scalar) bool {
	order, ordered := compare(a, b)
	equal := ordered && order == 0 && a.kind == b.kind
	switch operator {
	case "==", "===":
		return equal
	case "<":
		return ordered && order < 0
	case "<=":
		return ordered && order <= 0
	case ">":
		return ordered && order > 0
	case ">=":
		return ordered && order >= 0
	}
	return !equal
}

// compare puts null first, and reads a string as a number if it meets one.
func compare(a, b scalar) (order int, ordered bool) {
	switch {
	case a.kind >= Array || b.kind >= Array:
		return 0, false
	case a.kind == Null || b.kind == Null:
		return cmp.Compare(a.kind, b.kind), true
	case a.kind != Number && b.kind != Number:
		return strings.Compare(a.text, b.text), a.kind == b.kind
	}
	if x, ok := value.ReadInt(a.text); ok {
		if y, ok := value.ReadInt(b.text); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, first := value.ReadFloat64(a.text)
	y, second := value.ReadFloat64(b.text)
	return cmp.Compare(x, y), first && second
}

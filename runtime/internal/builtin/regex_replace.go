package builtin

import (
	"slices"

	"github.com/usql/usql/lang/value/regex"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// beginReplacing readies the matcher for the next row, and returns the most matches to replace, or -1.
func (s *search) beginReplacing(row int32) (int, error) {
	count := s.count.or(row, -1)
	if count < -1 {
		return 0, negativeCount("count", count)
	}
	return int(count), s.begin(row)
}

// replace appends a row's input with its matches replaced.
func (s *search) replace(dst []byte, row int32, replacement func([]byte, *regex.Match) ([]byte, error)) ([]byte, error) {
	count, err := s.beginReplacing(row)
	if err == nil {
		dst, err = s.Replace(dst, count, replacement)
	}
	return dst, s.explain(row, err)
}

func regexReplace(c *call) error {
	s, replacements, template := readSearch(c, true), read[string](c, 2), state[regex.Template](c)
	var parsedFor *regex.Regex
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		if parsedFor != s.patterns[row] || !c.args[2].Constant {
			parsedFor, *template = s.patterns[row], s.patterns[row].Template(*template, replacements[row])
		}
		count, err := s.beginReplacing(row)
		if err == nil {
			dst, err = s.ReplaceWith(dst, count, *template)
		}
		return dst, s.explain(row, err)
	})
}

// evaluation is the memory of a Replace that calls a function for each match.
type evaluation struct {
	caller   Caller
	argument *vector.Vector
	matches  []group
	next     []vector.Span // for each row, its matches that are yet to be evaluated
	active   []int32
	sizes    []int         // for each row, the bytes of its results so far
	results  []vector.Span // for each match, in texts
	texts    []byte
}

// regexReplaceBy finds every row's matches, calls the function on them in
// step, and then replaces them with its results.
func regexReplaceBy(c *call) error {
	c.require(2)
	s, e := readSearch(c, true), state[evaluation](c)
	e.collect(c, s)
	if err := e.evaluate(c); err != nil {
		return err
	}
	results := e.results
	s.expect(c.rows)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		return s.replace(dst, row, func(dst []byte, _ *regex.Match) ([]byte, error) {
			dst, results = wtf8.Append(dst, results[0].In(e.texts)), results[1:]
			return dst, nil
		})
	})
}

func (e *evaluation) collect(c *call, s *search) {
	e.matches, e.next = e.matches[:0], sized(e.next, c.out.Len())
	for _, row := range c.rows {
		first := len(e.matches)
		unused, err := s.replace(e.texts[:0], row, func(dst []byte, m *regex.Match) ([]byte, error) {
			e.matches = append(e.matches, group{match: s.Keep(m)})
			return dst[:0], checkBoxed(row, len(e.matches))
		})
		if err != nil {
			c.stop(row, err)
			return
		}
		e.texts, e.next[row] = unused, vector.Span{Offset: uint32(first), Len: uint32(len(e.matches) - first)}
	}
}

func (e *evaluation) evaluate(c *call) error {
	e.results, e.texts, e.active = sized(e.results, len(e.matches)), e.texts[:0], append(e.active[:0], c.rows...)
	e.sizes = sized(e.sizes, c.out.Len())
	clear(e.sizes)
	e.argument = renew(e.argument, c.Args[2].Args[0], c.out.Len())
	for {
		if e.active = slices.DeleteFunc(e.active, func(row int32) bool { return e.next[row].Len == 0 }); len(e.active) == 0 {
			return nil
		}
		for _, row := range e.active {
			e.argument.Objects[row] = &e.matches[e.next[row].Offset]
		}
		out, err := e.caller.Call(c.args[2], e.active, e.argument)
		if err != nil {
			return err
		}
		for _, row := range e.active {
			start, next := len(e.texts), &e.next[row]
			e.texts = appendValue(e.texts, out, row)
			e.sizes[row] += len(e.texts) - start
			if err := CheckText(row, e.sizes[row], len(e.texts)); err != nil {
				return err
			}
			e.results[next.Offset] = vector.Span{Offset: uint32(start), Len: uint32(len(e.texts) - start)}
			next.Offset, next.Len = next.Offset+1, next.Len-1
		}
	}
}

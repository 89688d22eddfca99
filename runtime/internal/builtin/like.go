package builtin

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/text"
)

// likeEntries are what the binder calls for LIKE.
func likeEntries() []Entry {
	return []Entry{
		{Signature: "static bool Patterns.Like(string value, string pattern)", Throws: true, Kernel: kernel(matchLike),
			Example: Example{`"Seattle" LIKE "S[a-f]_t%"`, `true`}},
		{Signature: "static bool Patterns.Like(string value, string pattern, char escape)", Throws: true, Kernel: kernel(matchLike),
			Example: Example{`"100%" LIKE "%!%" ESCAPE '!'`, `true`}},
	}
}

// compileLike gives nil for a null pattern.
func compileLike(args []any) (*text.Like, error) {
	pattern, ok := args[0].(string)
	if !ok {
		return nil, nil
	}
	escape := text.NoEscape
	if len(args) > 1 {
		escape = rune(args[1].(uint16))
	}
	like, err := text.CompileLike(pattern, escape)
	if err != nil {
		return nil, throw("ArgumentException", "", "%s is not a valid LIKE pattern: %v", diag.Quote(pattern), err)
	}
	return like, nil
}

// matchLike is false where the value or the pattern is null.
func matchLike(c *call) error {
	s, out := c.args[0], results[bool](c)
	patterns, spans := prepared(c, compileLike, []int{1, 2}[:len(c.args)-1]...), s.Spans()
	for _, row := range c.rows {
		out[row] = patterns[row] != nil && !s.IsNull(row) && patterns[row].Match(spans[row].In(s.Bytes))
	}
	return nil
}

package value

import (
	"errors"
	"fmt"
	"strings"
)

// CompositeItem is a stretch of a composite format such as "Total: {0,8:N2}":
// literal text, then the argument to write after it.
type CompositeItem struct {
	Literal  string
	Argument int    // -1 if only the literal is written
	Width    int    // pad on the left to this many units; on the right if negative
	Format   string // "" if there is none
}

// maxCompositeNumber bounds an argument's index and width, as in .NET.
const maxCompositeNumber = 10_000_000

// ParseComposite splits the format of String.Format into its items.
func ParseComposite(format string) ([]CompositeItem, error) {
	var items []CompositeItem
	for rest := format; rest != ""; {
		item := CompositeItem{Argument: -1}
		var err error
		if item.Literal, rest = cutAtBrace(rest); rest != "" {
			rest, err = item.parseHole(rest)
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// cutAtBrace cuts s before its first single brace, and undoubles the others.
func cutAtBrace(s string) (text, rest string) {
	var before strings.Builder
	for {
		i := strings.IndexAny(s, "{}")
		if i < 0 {
			return before.String() + s, ""
		}
		if i+1 == len(s) || s[i+1] != s[i] {
			return before.String() + s[:i], s[i:]
		}
		before.WriteString(s[:i+1])
		s = s[i+2:]
	}
}

// parseHole reads "{index[,width][:format]}" from the start of s.
func (item *CompositeItem) parseHole(s string) (rest string, err error) {
	if s[0] == '}' {
		return "", errors.New("a } closes nothing; write }} for a brace")
	}
	if item.Argument, s, err = cutCompositeNumber(s[1:]); err != nil {
		return "", fmt.Errorf("%w after {; write {0} for the first argument, or {{ for a brace", err)
	}
	if width, ok := strings.CutPrefix(s, ","); ok {
		width, left := strings.CutPrefix(strings.TrimLeft(width, " "), "-")
		if item.Width, s, err = cutCompositeNumber(width); err != nil {
			return "", fmt.Errorf("%w for the width in {%d,", err, item.Argument)
		}
		if left {
			item.Width = -item.Width
		}
	}
	if format, ok := strings.CutPrefix(s, ":"); ok {
		item.Format, s = cutAtBrace(format)
	}
	rest, closed := strings.CutPrefix(s, "}")
	if !closed {
		return "", fmt.Errorf("{%d has no closing }", item.Argument)
	}
	return rest, nil
}

// cutCompositeNumber reads digits and the spaces after them.
func cutCompositeNumber(s string) (n int, rest string, err error) {
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9 && n < maxCompositeNumber; i++ {
		n = n*10 + int(s[i]-'0')
	}
	if i == 0 || n >= maxCompositeNumber {
		return 0, "", errors.New("expected a number of up to 7 digits")
	}
	return n, strings.TrimLeft(s[i:], " "), nil
}

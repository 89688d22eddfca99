package regex

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/usql/usql/lang/value/wtf8"
)

// blocks lists the Unicode blocks that .NET names, as "first last name".
//
//go:embed blocks.txt
var blocks string

// translate rewrites the two things that the library reads differently from
// .NET: a character of two units is two characters, and \p{IsGreek} is a block.
func translate(pattern string) (string, error) {
	if len(pattern) > maxPatternBytes {
		return "", errors.New("it is longer than 1 MiB")
	}
	var out []byte
	inClass, depth := false, 0
	for rest := wtf8.Separate(pattern); rest != ""; {
		r, size := wtf8.Decode(rest)
		switch {
		case utf16.IsSurrogate(r):
			out, rest = fmt.Appendf(out, `\u%04X`, r), rest[size:]
			continue
		case r == '\\' && len(rest) > 1:
			if ranges, after, ok := cutBlock(rest); ok {
				if !inClass {
					ranges = "[" + ranges + "]"
				}
				out, rest = append(out, ranges...), after
				continue
			}
			if rest[1] < 0x80 {
				size++
			} else if next, _ := wtf8.Decode(rest[1:]); utf16.IsSurrogate(next) {
				rest = rest[1:]
				continue
			}
		case r == '[' || r == ']':
			inClass = r == '['
		case r == '(' && !inClass:
			if depth++; depth > maxNesting {
				return "", fmt.Errorf("its groups nest more than %d deep", maxNesting)
			}
		case r == ')' && !inClass:
			depth--
		}
		out, rest = append(out, rest[:size]...), rest[size:]
	}
	return string(out), nil
}

// withoutPrefix keeps the library from searching for a literal prefix that may
// hold half of a pair, which it would store as U+FFFD. An alternative that
// never matches leaves the pattern with no prefix.
func withoutPrefix(pattern string) string {
	if strings.Contains(pattern, `\uD`) || strings.Contains(pattern, `\ud`) {
		return `\b\B|` + pattern
	}
	return pattern
}

// cutBlock reads \p{IsName} or \P{IsName} as the ranges of a character class.
func cutBlock(s string) (ranges, rest string, ok bool) {
	if !strings.HasPrefix(s, `\p{Is`) && !strings.HasPrefix(s, `\P{Is`) {
		return "", "", false
	}
	name, rest, closed := strings.Cut(s[len(`\p{`):], "}")
	at := strings.Index(blocks, " "+name+"\n") - len("0000 007F")
	if !closed || at < 0 {
		return "", "", false
	}
	var first, last int
	if _, err := fmt.Sscanf(blocks[at:], "%X %X", &first, &last); err != nil {
		return "", "", false
	}
	if s[1] == 'p' {
		return unitRange(first, last), rest, true
	}
	return unitRange(0, first-1) + unitRange(last+1, 0xFFFF), rest, true
}

func unitRange(first, last int) string {
	if first > last {
		return ""
	}
	return fmt.Sprintf(`\u%04X-\u%04X`, first, last)
}

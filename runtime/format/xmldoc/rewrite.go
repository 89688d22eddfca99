package xmldoc

import (
	"iter"
	"slices"
	"strings"
)

// A path is rewritten where the library departs from XPath 1.0.

// noNamespace is the prefix that qualify gives to names without one.
const noNamespace = "no-namespace"

// qualify rewrites name tests. In the library, a name without a prefix also
// matches in a default namespace, and p:* matches nothing.
func qualify(path string, namespaces map[string]string) string {
	var out strings.Builder
	for token, role := range pathTokens(path) {
		switch prefix, local, prefixed := strings.Cut(token, ":"); {
		case role != nameTest:
		case local == "*" && namespaces[prefix] != "" && !strings.Contains(namespaces[prefix], `"`):
			token = `*[namespace-uri() = "` + namespaces[prefix] + `"]`
		case token != "*" && !prefixed:
			token = noNamespace + ":" + token
		}
		out.WriteString(token)
	}
	return out.String()
}

// keepContext rewrites the operands in predicates after which the library has
// lost the context node, such as b/c[1] in a[b/c[1] = d], and those whose nodes
// it gives backwards. Each becomes a union with no nodes, which puts both right.
func keepContext(path string) string {
	type operand struct {
		start               int // in out
		inPredicate, strays bool
	}
	var out []byte
	open := []operand{{}} // the last within each bracket that is open
	for token, role := range pathTokens(path) {
		last, closes := &open[len(open)-1], token == "]" || token == ")"
		if (closes || role == operator) && last.inPredicate && last.strays {
			out = append(slices.Insert(out, last.start, ' ', '('), "|/..)"...)
		}
		switch out = append(out, token...); {
		case closes:
			open = open[:max(1, len(open)-1)]
		case role == operator:
			last.start, last.strays = len(out), false
		case token == "[" || token == "(":
			last.strays = last.strays || token == "["
			open = append(open, operand{start: len(out), inPredicate: last.inPredicate || token == "["})
		case token == "following" || strings.HasPrefix(token, "preceding") || strings.HasPrefix(token, "ancestor"):
			last.strays = true
		}
	}
	return string(out)
}

// role is what a token is for.
type role uint8

const (
	otherToken role = iota
	nameTest
	operator // or a comma, but not the / and | that join paths
)

// pathTokens gives all of a path, with its spaces.
func pathTokens(path string) iter.Seq2[string, role] {
	return func(yield func(string, role) bool) {
		afterOperand := false // then a name or * is an operator
		for rest := path; rest != ""; {
			token, is := firstToken(rest), otherToken
			rest = rest[len(token):]
			switch c, ahead := token[0], strings.TrimLeft(rest, " \t\r\n"); {
			case c <= ' ':
			case strings.IndexByte("=!<>+-,", c) >= 0, afterOperand && (c == '*' || startsName(c)):
				is, afterOperand = operator, false
			case c != '*' && !startsName(c):
				afterOperand = strings.IndexByte(`)].'"0123456789`, c) >= 0
			case !strings.HasPrefix(ahead, "(") && !strings.HasPrefix(ahead, "::"):
				is, afterOperand = nameTest, true
			}
			if !yield(token, is) {
				return
			}
		}
	}
}

// firstToken returns a string, a name with any prefix, or else one byte.
func firstToken(s string) string {
	n := 1
	if s[0] == '"' || s[0] == '\'' {
		n += strings.IndexByte(s[1:], s[0]) + 1
	}
	for startsName(s[0]) && n < len(s) {
		switch c := s[n]; {
		case strings.HasPrefix(s[n:], ":*"):
			return s[:n+2]
		case startsName(c) || c-'0' < 10 || c == '-' || c == '.' || c == ':' && n+1 < len(s) && startsName(s[n+1]):
			n++
		default:
			return s[:n]
		}
	}
	return s[:n]
}

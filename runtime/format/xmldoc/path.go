package xmldoc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/usql/usql/lang/diag"
)

// Path is an XPath 1.0 expression that gives nodes. It serves one thread.
type Path struct {
	text  string
	expr  *xpath.Expr
	steps []step // if it is that simple
}

// noNamespace is the prefix that qualify gives to names without one.
const noNamespace = "no-namespace"

// CompilePath reads a path whose prefixes have these namespaces. Its error is a *Problem.
func CompilePath(text string, namespaces map[string]string) (_ *Path, err error) {
	known := map[string]string{noNamespace: "", "xml": xmlNamespace}
	maps.Copy(known, namespaces)
	p := &Path{text: text}
	defer p.recover(&err)
	if p.expr, err = xpath.CompileWithNS(qualify(text, known), known); err != nil {
		return nil, p.problem(strings.ReplaceAll(err.Error(), noNamespace+":", ""))
	}
	var empty Document
	empty.reset(false)
	if _, ok := p.expr.Evaluate(&navigator{Document: &empty}).(*xpath.NodeIterator); !ok {
		return nil, p.problem("it gives a value, not nodes")
	}
	p.steps = simpleSteps(text, known)
	return p, nil
}

func (p *Path) problem(why string) *Problem {
	return &Problem{
		Message: fmt.Sprintf("the XPath %s cannot be used: %s", diag.Quote(p.text), printable(why)),
		Fix:     "write a path such as a/b[@c = '1']; a prefix needs XmlDomExtractor's namespaceDecls, or else write *[local-name() = 'b']",
	}
}

// recover takes the panic with which the library reports an argument of the wrong type.
func (p *Path) recover(err *error) {
	if why := recover(); why != nil {
		*err = p.problem(fmt.Sprint(why))
	}
}

// Select returns, in dst's place, the nodes that the path leads to from one, in
// the order of the text. The document itself is node 0.
func (p *Path) Select(dst []ID, d *Document, from ID) (_ []ID, err error) {
	if dst = dst[:0]; p.steps != nil && !d.isAttribute(from) {
		return d.follow(dst, p.steps, from), nil
	}
	defer p.recover(&err)
	for nodes := p.expr.Select(&navigator{d, from}); nodes.MoveNext(); {
		if dst = append(dst, nodes.Current().(*navigator).at); len(dst) > 4*MaxNodes {
			return nil, p.problem("it visits too many nodes")
		}
	}
	slices.Sort(dst)
	return slices.Compact(dst), nil
}

// printable shortens a message that quotes the input, and takes its control characters out.
func printable(message string) string {
	return strings.Trim(fmt.Sprintf("%q", message[:min(len(message), 120)]), `"`)
}

// qualify rewrites the name tests on which the library departs from XPath 1.0.
// There a name without a prefix also matches in a default namespace, and p:* matches nothing.
func qualify(path string, namespaces map[string]string) string {
	var out strings.Builder
	afterOperand := false // then a name or * is an operator
	for rest := path; rest != ""; {
		token := firstToken(rest)
		rest = rest[len(token):]
		ahead := strings.TrimLeft(rest, " \t\r\n")
		prefix, local, prefixed := strings.Cut(token, ":")
		switch c := token[0]; {
		case c <= ' ':
		case c != '*' && !startsName(c):
			afterOperand = strings.IndexByte(`)].'"0123456789`, c) >= 0
		case afterOperand || strings.HasPrefix(ahead, "(") || strings.HasPrefix(ahead, "::"):
			afterOperand = false
		case local == "*" && namespaces[prefix] != "" && !strings.Contains(namespaces[prefix], `"`):
			token, afterOperand = `*[namespace-uri() = "`+namespaces[prefix]+`"]`, true
		case c != '*' && !prefixed:
			token, afterOperand = noNamespace+":"+token, true
		default:
			afterOperand = true
		}
		out.WriteString(token)
	}
	return out.String()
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

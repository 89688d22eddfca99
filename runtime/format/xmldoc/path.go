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

// CompilePath reads a path whose prefixes have these namespaces. Its error is a *Problem.
func CompilePath(text string, namespaces map[string]string) (_ *Path, err error) {
	known := map[string]string{noNamespace: "", "xml": xmlNamespace}
	maps.Copy(known, namespaces)
	p := &Path{text: text}
	defer p.recover(&err)
	rewritten := keepContext(qualify(text, known))
	if p.expr, err = xpath.CompileWithNS(rewritten, known); err != nil {
		return nil, p.problem(strings.ReplaceAll(err.Error(), noNamespace+":", ""))
	}
	// The library ignores what follows a whole expression, unless a bracket is open. No leftover can close both kinds.
	for _, enclosed := range []string{"(" + rewritten + ")", "*[" + rewritten + "]"} {
		if _, err := xpath.CompileWithNS(enclosed, known); err != nil {
			return nil, p.problem("more text follows the path, as after a space, a comma or a bracket too many")
		}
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

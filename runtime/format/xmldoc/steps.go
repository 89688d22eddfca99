package xmldoc

import "strings"

// step goes to the child elements, or the attribute, of one name. Most paths
// are only such steps, and following them here is far faster than the library.
type step struct {
	local, namespace string
	attribute        bool
}

// simpleSteps returns those of a valid path such as a/p:b/@c, and nil for any other.
func simpleSteps(path string, namespaces map[string]string) (steps []step) {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		written, attribute := strings.CutPrefix(part, "@")
		prefix, local := splitName([]byte(written))
		if !isName(local) || nameEnd([]byte(written), 0) < len(written) || strings.Contains(string(local), ":") || attribute && i < len(parts)-1 {
			return nil
		}
		s := step{local: string(local), attribute: attribute}
		if prefix != nil {
			s.namespace = namespaces[string(prefix)]
		}
		steps = append(steps, s)
	}
	return steps
}

func (d *Document) follow(dst []ID, steps []step, from ID) []ID {
	if len(steps) == 0 {
		return append(dst, from)
	}
	s := &steps[0]
	if s.attribute {
		for id := from + 1; d.isAttribute(id); id++ {
			if d.nodes[id].kind == attributeNode && s.matches(&d.names[d.nodes[id].name]) {
				dst = append(dst, id)
			}
		}
		return dst
	}
	for id := d.nodes[from].first; id != none; id = d.nodes[id].next {
		if d.nodes[id].kind == elementNode && s.matches(&d.names[d.nodes[id].name]) {
			dst = d.follow(dst, steps[1:], id)
		}
	}
	return dst
}

func (s *step) matches(n *name) bool { return n.local == s.local && n.namespace == s.namespace }

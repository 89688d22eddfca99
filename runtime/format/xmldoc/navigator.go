package xmldoc

import "github.com/antchfx/xpath"

// navigator shows a document to the XPath library, which knows neither
// declarations nor processing instructions.
type navigator struct {
	*Document
	at ID
}

func (n *navigator) NodeType() xpath.NodeType {
	switch n.nodes[n.at].kind {
	case rootNode:
		return xpath.RootNode
	case elementNode:
		return xpath.ElementNode
	case attributeNode:
		return xpath.AttributeNode
	case commentNode:
		return xpath.CommentNode
	}
	return xpath.TextNode
}

func (n *navigator) LocalName() string         { return n.nameOf(n.at).local }
func (n *navigator) Prefix() string            { return n.nameOf(n.at).prefix }
func (n *navigator) NamespaceURL() string      { return n.nameOf(n.at).namespace }
func (n *navigator) Value() string             { return n.stringValue(n.at) }
func (n *navigator) Identity() uint64          { return uint64(n.at) }
func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }
func (n *navigator) MoveToRoot()               { n.at = 0 }
func (n *navigator) MoveToChild() bool         { return n.moveForward(n.nodes[n.at].first) }
func (n *navigator) MoveToNext() bool          { return n.moveForward(n.nodes[n.at].next) }

func (n *navigator) MoveToFirst() bool {
	return n.nodes[n.at].previous != none && n.moveForward(n.nodes[n.nodes[n.at].parent].first)
}

func (n *navigator) MoveToPrevious() bool {
	id := n.nodes[n.at].previous
	for n.nodes[id].kind == instructionNode {
		id = n.nodes[id].previous
	}
	return n.moveTo(id)
}

func (n *navigator) MoveToParent() bool {
	moved := n.at != 0
	n.at = n.nodes[n.at].parent
	return moved
}

func (n *navigator) MoveToNextAttribute() bool {
	for id := n.at + 1; n.isAttribute(id); id++ {
		if n.nodes[id].kind == attributeNode {
			return n.moveTo(id)
		}
	}
	return false
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	to, ok := other.(*navigator)
	if ok {
		*n = *to
	}
	return ok
}

func (n *navigator) moveForward(id ID) bool {
	for n.nodes[id].kind == instructionNode {
		id = n.nodes[id].next
	}
	return n.moveTo(id)
}

func (n *navigator) moveTo(id ID) bool {
	if id != none {
		n.at = id
	}
	return id != none
}

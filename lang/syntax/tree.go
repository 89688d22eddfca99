// Package syntax turns a script into a syntax tree.
//
// It parses loosely and leaves judgement to the binder: `a = b` in a WHERE
// and an expression without an alias both parse. Parsing takes linear time,
// and no tree is deeper than [MaxHeight], so later stages may recurse on it.
//
// Statements and queries are a participle grammar, written in the tags of
// their nodes. C# is parsed by precedence climbing.
package syntax

import "github.com/usql/usql/lang/diag"

// The limits of a script.
const (
	MaxScriptBytes = 64 << 20
	MaxTokens      = 16_000_000
	// MaxNesting limits brackets, queries and blocks inside each other.
	MaxNesting = 1000
	// MaxHeight limits the depth of the tree, which each link of a chain of
	// operators, members, joins or set operators adds to.
	MaxHeight = 10_000
)

// Node is any part of a syntax tree.
type Node interface {
	Span() diag.Span
}

// Extent is the part of the script that a node was parsed from.
type Extent struct {
	At diag.Span
}

// Span returns the node's place in the script.
func (e *Extent) Span() diag.Span { return e.At }

// Ident is a name that is declared or selected. Name has no [quoting].
type Ident struct {
	Extent
	Name string
}

// Type is a type as written: *NamedType, *NullableType or *ArrayType.
type Type interface {
	Node
	typeNode()
}

// NamedType is a keyword (int), or a dotted name (System.Int32, SQL.MAP<K,V>).
// The `var` of a local declaration is no Type: it is left nil.
type NamedType struct {
	Extent
	Global bool // after global::
	Name   string
	Args   []Type
	parts  []string // of Name, since one in brackets may have dots
}

// ObjectName reads the type as the name of a table type, or gives nil if it cannot be one.
func (t *NamedType) ObjectName() *ObjectName {
	if t.parts == nil || t.Args != nil || t.Global {
		return nil
	}
	return &ObjectName{Extent: t.Extent, Parts: t.parts}
}

// NullableType is Elem?.
type NullableType struct {
	Extent
	Elem Type
}

// ArrayType is Elem[], or Elem[,] with a Rank of 2.
type ArrayType struct {
	Extent
	Elem Type
	Rank int
}

func (*NamedType) typeNode()    {}
func (*NullableType) typeNode() {}
func (*ArrayType) typeNode()    {}

package bind

import (
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// Remotes are the formats that read and write something other than files.
type Remotes interface {
	// Has reports whether the factory with this full name is one.
	Has(name string) bool
	// Columns asks an extractor what a source holds. Where the script is at
	// fault, its error is a diagnostic with no span.
	Columns(call plan.Format, name string) ([]catalog.Column, error)
}

// isRemote reports whether the call after USING is that of a remote format.
func (b *binder) isRemote(using syntax.Expr, factories map[string][]types.Param) bool {
	written, _, _ := factoryCall(using)
	return b.env.Remotes != nil && b.env.Remotes.Has(b.factoryName(written, factories))
}

// remoteName binds what follows FROM or TO for a remote format: plain text, with no patterns.
func (b *binder) remoteName(x syntax.Expr, _ []*plan.Column) (plan.Path, error) {
	text, err := constantOf[string](b, x, types.String, "the name")
	return remotePath(text, x.Span()), err
}

func remotePath(text string, at diag.Span) plan.Path {
	return plan.Path{At: at, Text: text, Parts: []plan.PathPart{{Literal: text}}}
}

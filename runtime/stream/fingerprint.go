package stream

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// fingerprint identifies what a stream computes. It goes by the tokens of the
// script and of the views and routines in its plan, which neither a comment nor
// another version of the binder or the optimizer changes. It also has the places
// of what the checkpoint knows by number, since an IF may take another branch.
func (s *shape) fingerprint() (string, error) {
	sources := map[*diag.Source]bool{s.bound.Tree.Source: true}
	add := func(at diag.Span) {
		for ; at.Source != nil && !sources[at.Source]; at = at.Source.Caller {
			sources[at.Source] = true
		}
	}
	for _, output := range s.bound.Plan.Outputs {
		add(output.Path.At)
	}
	for node := range s.flows {
		switch n := node.(type) {
		case *plan.Extract:
			add(n.Extractor.At)
		case *plan.Operate:
			add(n.Operator.At)
		}
		for _, e := range plan.Expressions(node) {
			plan.Walk(*e, func(part plan.Expr) bool { add(part.Span()); return true })
		}
	}
	texts, branches := map[string]bool{}, false
	for source := range sources {
		words, err := syntax.Words(source)
		if err != nil {
			return "", err
		}
		texts[digest(words)], branches = true, branches || slices.Contains(words, "IF")
	}
	parts := slices.Sorted(maps.Keys(texts))
	for _, name := range slices.Sorted(maps.Keys(s.compiler.Parameters)) {
		parts = append(parts, "@"+name+"="+s.compiler.Parameters[name])
	}
	for _, c := range s.clocks {
		if c.entrance != nil {
			parts = append(parts, fmt.Sprint("window ", c.size))
		}
	}
	for _, at := range s.numbered {
		if branches && at.Source != nil {
			parts = append(parts, fmt.Sprint("at word ", syntax.WordsBefore(at)))
		}
	}
	if len(s.script.CodeBehind) > 0 {
		parts = append(parts, string(s.script.CodeBehind))
	}
	return digest(parts), nil
}

func digest(parts []string) string {
	text, _ := json.Marshal(parts) // strings always can be
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

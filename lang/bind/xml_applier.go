package bind

import (
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

const xmlApplier = sampleFormats + ".Xml.XmlApplier"

// isXMLApplier reports whether an APPLY calls the sample library's XmlApplier.
func (b *binder) isXMLApplier(a *syntax.Apply) bool {
	written, _, called := factoryCall(a.Applier)
	return called && b.factoryName(written, map[string][]types.Param{xmlApplier: nil}) != ""
}

// xmlRows returns the call that lists an XmlApplier's rows, as records with a string for each column.
func (s *scope) xmlRows(a *syntax.Apply) (plan.Expr, error) {
	at := a.Applier.Span()
	call, err := s.format(a.Applier, "applier", map[string][]types.Param{xmlApplier: {
		{Name: "xmlColumnName", Type: types.String},
		{Name: "rowPath", Type: types.String},
		{Name: "columnPaths", Type: types.SqlMap(types.String, types.String)},
	}})
	if err != nil {
		return nil, err
	}
	column, _ := call.Args["xmlColumnName"].(string)
	rowPath, _ := call.Args["rowPath"].(string)
	if column == "" || rowPath == "" || len(a.Alias.Columns) == 0 {
		return nil, diag.Errorf(at, "XmlApplier needs the name of a column, a rowPath and the columns that it adds").
			WithFix(`write new XmlApplier("xml", "row", columnPaths) AS t(a string, b string)`)
	}
	xml, err := s.x.bindAs(s, &syntax.Name{Extent: syntax.Extent{At: at}, Name: column, Quoted: true}, types.String)
	if err != nil {
		return nil, err
	}
	text := func(s string) plan.Expr { return &plan.Const{Typed: typedAt(types.String, at), Value: s} }
	paths := &plan.NewList{Typed: typedAt(types.Array(types.String), at)}
	mapped, _ := call.Args["columnPaths"].([]any)
	for _, def := range a.Alias.Columns {
		path := def.Name.Name
		if i := slices.IndexFunc(mapped, func(pair any) bool { return pair.([]any)[1] == path }); i >= 0 {
			path = mapped[i].([]any)[0].(string)
		}
		paths.Items = append(paths.Items, text(path))
	}
	apply := s.env.Library.Members(xmlApplier, "Apply")[0]
	apply = apply.Instantiate(apply.TypeParams, []*types.Type{types.Tuple(typesOfAll(paths.Items)...)})
	return &plan.Call{Typed: typedAt(apply.Result, at), Member: apply, Args: []plan.Expr{xml, text(rowPath), paths}}, nil
}

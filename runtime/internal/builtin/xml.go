package builtin

import (
	"errors"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format/xmldoc"
	"github.com/usql/usql/runtime/vector"
)

func xpathEntries() []Entry {
	const class, sample = sampleFormats + ".Xml.XPath.", `("<a n='1'><b>x &amp; y</b></a>", `
	return []Entry{
		partial("static SqlArray<string> XPath.FindNodes(string xml, string xpath)", xpathKernel(appendInnerXML),
			class+"FindNodes"+sample+`"a/b")[0]`, `"x &amp; y"`),
		partial("static SqlArray<SqlArray<string>> XPath.FindNodes(string xml, params string[] xpaths)", xpathKernel(appendInnerXML),
			class+"FindNodes"+sample+`"a/b", "a/@n")[1][0]`, `"1"`),
		partial("static SqlArray<string> XPath.Evaluate(string xml, string xpath)", xpathKernel(appendNodeTexts),
			class+"Evaluate"+sample+`"a/b/text()")[0]`, `"x & y"`),
		partial("static SqlArray<SqlArray<string>> XPath.Evaluate(string xml, params string[] xpaths)", xpathKernel(appendNodeTexts),
			class+"Evaluate"+sample+`"a/b", "a/@n")[0].Count`, "0"),
	}
}

// xmlApplierEntries has what the binder makes of CROSS APPLY new XmlApplier(...).
func xmlApplierEntries() []Entry {
	return []Entry{
		partial("static SqlArray<R> XmlApplier.Apply<R>(string xml, string rowPath, params string[] columnPaths)", kernel(applyXML),
			sampleFormats+`.Xml.XmlApplier.Apply<Tuple<string,string>>("<a><b n='1'>x</b></a>", "b", "@n", ".")[0].Item2`, `"x"`),
	}
}

// xmlState is what a call keeps between rows.
type xmlState struct {
	document xmldoc.Document
	nodes    []xmldoc.ID
}

// eachDocument parses argument 0 of every row, and has add append the elements of its result. No text gives none.
func eachDocument(c *call, add func(s *xmlState, root xmldoc.ID, row int32) error) error {
	s, texts, elements := state[xmlState](c), c.args[0], c.out.Children[0]
	for _, row := range c.rows {
		first := elements.Len()
		if !texts.IsNull(row) && texts.Str(row) != "" && texts.Str(row) != "\uFEFF" {
			root, err := s.document.Parse(texts.Str(row))
			if err == nil {
				err = add(s, root, row)
			}
			if err != nil {
				return fail(row, xmlException(err))
			}
		}
		c.out.Spans()[row] = vector.Span{Offset: uint32(first), Len: uint32(elements.Len() - first)}
	}
	return nil
}

func xmlException(err error) error {
	if problem, ok := errors.AsType[*xmldoc.Problem](err); ok {
		return throw("XmlException", problem.Fix, "%s", problem.Message)
	}
	return err
}

// xpathKernel makes the kernel of a member that has one path or several.
func xpathKernel(add func(texts *vector.Vector, s *xmlState, row int32) error) Prepare {
	return kernel(func(c *call) error {
		paths, lists := prepared(c, compileXPaths, 1), c.out.Children[0]
		texts := lists
		if lists.Layout() == vector.List {
			texts = lists.Children[0]
		}
		return eachDocument(c, func(s *xmlState, _ xmldoc.ID, row int32) (err error) {
			for _, path := range paths[row] {
				first := texts.Len()
				if s.nodes, err = path.Select(s.nodes, &s.document, 0); err != nil {
					return err
				} else if err := add(texts, s, row); err != nil {
					return err
				}
				if lists != texts {
					at := lists.Grow(1)
					lists.Spans()[at] = vector.Span{Offset: uint32(first), Len: uint32(texts.Len() - first)}
				}
			}
			return nil
		})
	})
}

// pathTexts returns an argument that is one string or an array of them, with "" for null.
func pathTexts(arg any) (texts []string) {
	list, ok := arg.([]any)
	if !ok {
		list = []any{arg}
	}
	for _, given := range list {
		text, _ := given.(string)
		texts = append(texts, text)
	}
	return texts
}

func compileXPaths(args []any) (paths []*xmldoc.Path, _ error) {
	for _, text := range pathTexts(args[0]) {
		path, err := xmldoc.CompilePath(text, nil)
		if err != nil {
			return nil, xmlException(err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func appendInnerXML(texts *vector.Vector, s *xmlState, row int32) error {
	for _, id := range s.nodes {
		if err := s.document.SetInnerXML(texts, int32(texts.Grow(1)), id); err != nil {
			return err
		} else if err := CheckSize(texts, row); err != nil {
			return err
		}
	}
	return nil
}

// appendNodeTexts adds nothing unless every node is text or an attribute.
func appendNodeTexts(texts *vector.Vector, s *xmlState, row int32) error {
	if slices.ContainsFunc(s.nodes, func(id xmldoc.ID) bool { _, ok := s.document.Text(id); return !ok }) {
		return nil
	}
	for _, id := range s.nodes {
		text, _ := s.document.Text(id)
		texts.SetStr(int32(texts.Grow(1)), text)
	}
	return CheckSize(texts, row)
}

func applyXML(c *call) error {
	records := c.out.Children[0]
	tables := prepared(c, func(args []any) (*xmldoc.Table, error) {
		columns := pathTexts(args[1])
		if t := records.Type; t.Kind != types.KindRecord || !slices.Equal(t.Args, slices.Repeat([]*types.Type{types.String}, len(columns))) {
			return nil, throw("ArgumentException", "give a Tuple with a string for each path", "rows of %d strings do not fit %s", len(columns), t)
		}
		table, err := xmldoc.NewTable(pathTexts(args[0])[0], columns, nil)
		return table, xmlException(err)
	}, 1, 2)
	return eachDocument(c, func(s *xmlState, root xmldoc.ID, row int32) (err error) {
		if s.nodes, err = tables[row].Rows.Select(s.nodes, &s.document, root); err != nil {
			return err
		}
		for _, id := range s.nodes {
			at := int32(records.Grow(1))
			for column, v := range records.Children {
				if err := tables[row].SetCell(v, at, &s.document, id, column); err != nil {
					return err
				}
			}
			if err := CheckSize(records, row); err != nil {
				return err
			}
		}
		return nil
	})
}

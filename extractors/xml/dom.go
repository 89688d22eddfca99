package xml

import (
	"context"
	"io"
	"maps"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
	"github.com/usql/usql/runtime/vector"
)

// dom is XmlDomExtractor, which holds a whole file and finds rows and columns by XPath.
type dom struct {
	columns     []format.Column
	rowPath     string
	columnPaths []string
	namespaces  map[string]string
}

func newDOM(columns []format.Column, options format.Options) (format.Extractor, error) {
	rowPath, err := xmldoc.CheckCall(columns, options)
	if err != nil {
		return nil, err
	}
	e := &dom{columns: columns, rowPath: rowPath, namespaces: maps.Collect(xmldoc.Pairs(options, "namespaceDecls"))}
	for _, paths := range pathsOf(columns, options) {
		e.columnPaths = append(e.columnPaths, paths[0])
	}
	_, err = xmldoc.NewTable(e.rowPath, e.columnPaths, e.namespaces)
	return e, blame("", "", err)
}

func (e *dom) Open(_ context.Context, in *format.Input) (format.Reader, error) {
	t := &tree{dom: e, rows: newRows(in, len(e.columns))}
	if err := t.load(); err != nil && err != io.EOF {
		return nil, blame(in.Path, "", err)
	}
	return t, nil
}

type tree struct {
	*dom
	rows
	table    *xmldoc.Table
	document xmldoc.Document
	pending  []xmldoc.ID
}

func (t *tree) load() error {
	if t.in.At != nil && t.in.Size > xmldoc.MaxBytes {
		return diag.DataErrorf(diag.Place{File: t.in.Path}, "the file is larger than XmlDomExtractor's limit of %d MiB", xmldoc.MaxBytes>>20).
			WithFix("use XmlExtractor, which streams, or split the file")
	}
	root, err := t.document.Read(xmldoc.NewReader(t.in.Stream, xmldoc.MaxBytes))
	if err != nil {
		return err
	}
	if t.table, err = xmldoc.NewTable(t.rowPath, t.columnPaths, t.namespaces); err != nil {
		return err
	}
	t.pending, err = t.table.Rows.Select(nil, &t.document, root)
	if namespace := t.document.Namespace(root); err == nil && len(t.pending) == 0 && namespace != "" && len(t.namespaces) == 0 {
		t.in.Warn(diag.DataErrorf(diag.Place{File: t.in.Path}, "rowPath finds no rows, and the root element is in the namespace %s", diag.Quote(namespace)).
			WithFix("give that a prefix in namespaceDecls, and put the prefix before each name in the paths").AsWarning())
	}
	return err
}

func (t *tree) Next(ctx context.Context) (*vector.Batch, error) {
	if len(t.pending) == 0 {
		return nil, io.EOF
	}
	for t.reset(); len(t.pending) > 0 && !t.full() && ctx.Err() == nil; t.pending = t.pending[1:] {
		row := t.add(t.document.Line(t.pending[0]))
		for c, v := range t.batch.Columns {
			if !t.used(c) {
				continue
			}
			v.Nulls[row] = false
			if err := t.table.SetCell(v, row, &t.document, t.pending[0], c); err != nil {
				return nil, blame(t.in.Path, "column "+t.columns[c].Name+": ", err)
			}
		}
	}
	return t.batch, ctx.Err()
}

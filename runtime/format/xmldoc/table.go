package xmldoc

import "github.com/usql/usql/runtime/vector"

// Table reads rows of strings from documents, for XmlDomExtractor and XmlApplier. It serves one thread.
type Table struct {
	// Rows leads from the root element to the rows.
	Rows    *Path
	columns []*Path
	matches []ID
}

// NewTable compiles the paths of the rows and, from each row, of the columns.
func NewTable(rowPath string, columnPaths []string, namespaces map[string]string) (t *Table, err error) {
	t = &Table{columns: make([]*Path, len(columnPaths))}
	for c, path := range columnPaths {
		if t.columns[c], err = CompilePath(path, namespaces); err != nil {
			return nil, err
		}
	}
	t.Rows, err = CompilePath(rowPath, namespaces)
	return t, err
}

// SetCell sets a row of v to the inner XML of the first node that a column's path finds, or to null.
func (t *Table) SetCell(v *vector.Vector, row int32, d *Document, from ID, column int) (err error) {
	if t.matches, err = t.columns[column].Select(t.matches, d, from); err != nil {
		return err
	} else if len(t.matches) == 0 {
		v.SetNull(row)
		return nil
	}
	return d.SetInnerXML(v, row, t.matches[0])
}

// SetInnerXML sets a row of v to a node's inner XML.
func (d *Document) SetInnerXML(v *vector.Vector, row int32, id ID) (err error) {
	start := len(v.Bytes)
	v.Bytes, err = d.appendInnerXML(v.Bytes, id)
	v.Spans()[row] = vector.Span{Offset: uint32(start), Len: uint32(len(v.Bytes) - start)}
	return err
}

package json

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format/jsondoc"
	"github.com/usql/usql/runtime/vector"
)

// selectRows finds the objects that are rows in the part's records.
func (p *part) selectRows() {
	if p.pending = p.records; p.rowPath == nil {
		return
	}
	d, rows := &p.document, p.selected[:0]
	for i, record := range p.records {
		path := p.rowPath
		if i < len(p.isElement) && p.isElement[i] {
			path = p.elementPath
		}
		more, problem := path.Select(rows, d, record)
		if problem != nil {
			p.afterwards = p.errorIn(record, problem, "rowpath")
			break
		}
		rows = more
	}
	p.selected = slices.DeleteFunc(rows, func(id jsondoc.ID) bool { return d.Nodes[id].Kind != jsondoc.Object })
	p.pending = p.selected
}

func (p *part) errorIn(id jsondoc.ID, problem *jsondoc.Problem, what string) *diag.Diagnostic {
	return p.errorAt(int(p.document.Nodes[id].Start), "%s: %s", what, problem.Message).WithFix("%s", problem.Fix)
}

func (p *part) nextBatch() (*vector.Batch, error) {
	room := min(len(p.pending), vector.MaxRows)
	for c := range p.cells {
		p.cells[c] = slices.Grow(p.cells[c][:0], room)[:room]
		for row := range p.cells[c] {
			p.cells[c][row] = jsondoc.None
		}
	}
	n, lookupErr := p.findCells(p.pending[:room])
	p.rows, p.pending = p.pending[:n], p.pending[n:]
	if p.opensData && n > 0 && p.jsonNet && p.columnPaths == nil {
		p.opensData = false
		p.warnOfNearNames()
	}
	if err := p.convert(); err != nil {
		return nil, err
	}
	p.batch.SelectAll(n)
	p.batch.Origin = p
	return &p.batch, lookupErr
}

// findCells finds each column's value in as many of the rows as fit a batch.
func (p *part) findCells(rows []jsondoc.ID) (n int, err error) {
	d, size := &p.document, 0
	for row, id := range rows {
		if size > vector.MaxBytes {
			return row, nil
		}
		if p.columnPaths != nil {
			more, err := p.followPaths(row, id)
			if size += more; err != nil {
				return row, err
			}
			continue
		}
		size += len(d.Raw(id))
		if p.near.met {
			if err := p.placeNear(row, id); err != nil {
				return row, err
			}
			continue
		}
		if d.Keys != nil {
			d.PlaceMembers(p.cells, row, id)
			continue
		}
		for member := range d.Children(id) {
			if c := p.keys.Slot(d.Name(member)); c >= 0 {
				p.cells[c][row] = member
			}
		}
	}
	return len(rows), nil
}

// followPaths finds the values of a row by their paths, and returns their size.
func (p *part) followPaths(row int, id jsondoc.ID) (size int, err error) {
	for c, path := range p.columnPaths {
		found, problem := p.lookUp(c, id)
		switch {
		case problem == nil && found == jsondoc.None && !p.bypass:
			problem = &jsondoc.Problem{
				Message: "the path " + diag.Quote(path.text) + " is found neither in the row nor above it",
				Fix:     "check the path, or pass bypassWarning: true to get null",
			}
		case found != jsondoc.None:
			size += len(p.document.Raw(found))
		}
		if p.cells[c][row] = found; problem != nil {
			return size, p.errorIn(id, problem, "column "+p.columns[c].Name)
		}
	}
	return size, nil
}

// inheritance is a column's path, tried from a value above some rows.
type inheritance struct {
	column int
	from   jsondoc.ID
}

// lookUp tries a column's path on a value, and then on each above it.
func (p *part) lookUp(c int, id jsondoc.ID) (found jsondoc.ID, problem *jsondoc.Problem) {
	path, parent := p.columnPaths[c], p.document.Nodes[id].Parent
	p.matches, problem = path.Select(p.matches[:0], &p.document, id)
	switch {
	case problem != nil:
		return jsondoc.None, problem
	case len(p.matches) > 1:
		return jsondoc.None, &jsondoc.Problem{Message: "the path " + diag.Quote(path.text) + " finds several values", Fix: "make it find one, as with [0]"}
	case len(p.matches) == 1:
		return p.matches[0], nil
	case parent == jsondoc.None:
		return jsondoc.None, nil
	}
	// Many rows share what is above them, which may be large.
	found, known := p.inherited[inheritance{c, parent}]
	if !known {
		if found, problem = p.lookUp(c, parent); p.inherited == nil {
			p.inherited = map[inheritance]jsondoc.ID{}
		}
		p.inherited[inheritance{c, parent}] = found
	}
	return found, problem
}

func (p *part) uses(c int) bool { return p.in.Used == nil || p.in.Used[c] }

// convert fills the batch from the cells, or returns the error of the earliest row.
func (p *part) convert() (err error) {
	good := len(p.rows)
	for c, v := range p.vectors {
		if p.batch.Columns[c] = nil; !p.uses(c) {
			continue
		}
		if m := p.converters[c].Fill(v, &p.document, p.cells[c][:good]); m != nil {
			good, err = m.Index, p.mismatchError(c, m)
		}
		p.batch.Columns[c] = v
	}
	return err
}

func (p *part) mismatchError(c int, m *jsondoc.Mismatch) error {
	name := p.columns[c].Name
	if m.Node != jsondoc.None {
		return p.errorIn(m.Node, &m.Problem, "column "+name)
	}
	err := p.errorIn(p.rows[m.Index], &m.Problem, "column "+name)
	if near := diag.Nearest(name, p.keysOf(p.rows[m.Index])); near != "" {
		err.Fix += "; or did you mean the key " + diag.Quote(near) + "?"
	}
	return err
}

// keysOf lists all the names in a row, wanted or not.
func (p *part) keysOf(row jsondoc.ID) (keys []string) {
	whole := jsondoc.Document{JsonNet: p.jsonNet, Levels: 1}
	if whole.ParseAll(p.document.Raw(row)) == nil {
		for member := range whole.Children(0) {
			keys = append(keys, strings.Clone(whole.Name(member)))
		}
	}
	return keys
}

// Locate returns the line on which a row of the current batch starts.
func (p *part) Locate(row int32) diag.Place { return p.place(int(p.document.Nodes[p.rows[row]].Start)) }

package json

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format/jsondoc"
)

// wrapping is where a position stands in a record that is longer than a part, and
// has its rows in an array that the rowpath names, as in {"items": [...]}. Such a
// record is never held. The array's elements are the records in its place.
type wrapping struct {
	open   int // the objects on the way to the array
	found  int // the names of the way that have been seen
	inRows bool
}

// stepInWrapper takes the punctuation, member or elements at i. It returns where they end, or i if they are unfinished or wrong.
func (p *part) stepInWrapper(f *frame, i int) (end int, err error) {
	switch c := p.document.Text[i]; {
	case c == ',' && f.afterValue:
		f.afterValue = false
	case c == ']' && f.inRows:
		f.inRows, f.afterValue = false, true
	case c == '}' && !f.inRows:
		if f.open, f.afterValue = f.open-1, true; f.open == 0 {
			f.found = 0
		}
	case f.afterValue:
		return i, p.errorAt(i, "invalid JSON: a value is followed by neither a comma nor its closing bracket").WithFix("put a comma between the values")
	case f.inRows:
		return p.takeElements(f, i)
	default:
		return p.takeMember(f, i)
	}
	return i + 1, nil
}

func (p *part) takeElements(f *frame, i int) (end int, err error) {
	p.isElement = append(p.isElement, make([]bool, len(p.records)-len(p.isElement))...)
	end, err = p.takeValue(f, i)
	for len(p.isElement) < len(p.records) {
		p.isElement = append(p.isElement, true)
	}
	f.afterValue = end > i
	return end, err
}

// takeMember enters a member that is on the way to the rows, and passes over any other.
func (p *part) takeMember(f *frame, i int) (end int, err error) {
	d := &p.document
	name, start, ok := d.Label(i)
	if !ok && start == len(d.Text) && !p.Last {
		return i, nil
	} else if !ok {
		return i, p.syntaxError(i, start)
	}
	wanted, last := name == p.wrappers[f.open-1], f.open == len(p.wrappers)
	switch {
	case !wanted:
	case f.found >= f.open: // the last would count, but the rows of the first are gone
		return i, p.errorAt(i, "the key %s, which leads to the rows, is there twice", diag.Quote(name)).WithFix("remove one of them, or join their arrays")
	case last && d.Text[start] == '[':
		f.found, f.inRows = f.open, true
		return start + 1, nil
	case !last && d.Text[start] == '{':
		f.found, f.open = f.open, f.open+1
		return start + 1, nil
	}
	levels, nodes := d.Levels, len(d.Nodes)
	d.Levels = 1
	id, end, err := p.parseValue(start)
	if d.Levels, d.Nodes = levels, d.Nodes[:nodes]; id == jsondoc.None {
		return i, err
	}
	f.afterValue = true
	return end, nil
}

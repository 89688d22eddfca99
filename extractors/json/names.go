package json

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/jsondoc"
)

// nearNames finds the columns that a key may mean, though it is not the name of
// any. Each object is judged alone, so no result depends on how a file is cut.
//
// With n columns, a key that stands in for column c has the slot n+c, and one that is in doubt has 2n.
type nearNames struct {
	names     []string
	byLetters map[string][]int
	letters   []byte
	met       bool // some key has had such a slot; until then, rows are placed the fast way
}

func newNearNames(names []string) *nearNames {
	n := &nearNames{names: names, byLetters: map[string][]int{}}
	for c, name := range names {
		letters := string(n.lettersOf(name))
		n.byLetters[letters] = append(n.byLetters[letters], c)
	}
	return n
}

// lettersOf gives user_id and UserId the same bytes, until its next call.
// A separator at the start stays, since _id and id are different things.
func (n *nearNames) lettersOf(name string) []byte {
	n.letters = n.letters[:0]
	for i, r := range strings.TrimSpace(name) {
		if i == 0 || r != '_' && r != '-' && r != ' ' {
			n.letters = utf8.AppendRune(n.letters, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return n.letters
}

// columnsOf returns the columns that a key may mean. It is sure of one that alone differs only as a header's name may.
func (n *nearNames) columnsOf(key string) (columns []int, sure bool) {
	near := n.byLetters[string(n.lettersOf(key))]
	for _, c := range near {
		if format.HeaderKey(n.names[c]) == format.HeaderKey(key) {
			columns = append(columns, c)
		}
	}
	if columns == nil {
		return near, false
	}
	return columns, len(columns) == 1
}

func (n *nearNames) slot(key string) int32 {
	columns, sure := n.columnsOf(key)
	if columns == nil {
		return -1
	}
	if n.met = true; sure {
		return int32(len(n.names) + columns[0])
	}
	return int32(2 * len(n.names))
}

// placeNear finds the values of a row that may have near names. An exact name comes first.
func (p *part) placeNear(row int, object jsondoc.ID) error {
	d, n, doubt := &p.document, len(p.columns), false
	for member := range d.Children(object) {
		switch slot := d.Slot(member); {
		case slot < n:
			p.cells[slot][row] = member
		case slot == 2*n:
			doubt = true
		default:
			if held := &p.cells[slot-n][row]; *held == jsondoc.None || d.Slot(*held) == slot {
				doubt, *held = doubt || *held != jsondoc.None, member
			}
		}
	}
	if !doubt {
		return nil
	}
	return p.checkNear(row, object)
}

// checkNear refuses a row in which a column's value, or its null, would be a guess.
func (p *part) checkNear(row int, object jsondoc.ID) error {
	refuse := func(c int, message, fix string) error {
		return p.errorIn(object, &jsondoc.Problem{Message: message, Fix: fix}, "column "+p.columns[c].Name)
	}
	standIns := map[int]string{}
	for _, key := range p.keysOf(object) {
		if slices.Contains(p.near.names, key) {
			continue
		}
		columns, sure := p.near.columnsOf(key)
		for _, c := range columns {
			held := p.cells[c][row]
			switch other, seen := standIns[c]; {
			case !p.uses(c) || held != jsondoc.None && (!sure || p.document.Slot(held) == c):
			case !sure:
				return refuse(c, "the object has no such key, but has "+diag.Quote(key),
					"name the column ["+key+"]; if that is another key, extract it as a column too")
			case seen && other != key:
				return refuse(c, "the object has no such key, but has both "+diag.Quote(other)+" and "+diag.Quote(key),
					"spell the column exactly as the key that it should read")
			default:
				standIns[c] = key
			}
		}
	}
	return nil
}

// warnOfNearNames reports the columns that the file's first row has only in
// another letter case or with padding, which the sample library does not read.
func (p *part) warnOfNearNames() {
	var keys []string
	for c, column := range p.columns {
		if p.cells[c][0] != jsondoc.None {
			continue
		}
		if keys == nil {
			keys = p.keysOf(p.rows[0])
		}
		for _, key := range keys {
			if format.HeaderKey(key) == format.HeaderKey(column.Name) && p.keys.Slot(key) < 0 {
				p.in.Warn(diag.DataErrorf(p.Locate(0), "column %s does not read the key %s", column.Name, diag.Quote(key)).
					WithFix("names must match exactly; spell the column as the key is").AsWarning())
				break
			}
		}
	}
}

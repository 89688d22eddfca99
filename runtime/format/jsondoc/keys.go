package jsondoc

import (
	"encoding/binary"

	"github.com/usql/usql/lang/value/wtf8"
)

// Keys numbers the names that a reader wants. It serves one thread.
//
// The objects of a file mostly have the same names in the same order, so it
// remembers which followed which. Comparing with that guess is much faster than
// scanning a name and looking it up.
type Keys struct {
	// Other, if set, gives the slot of any other name, or -1. Its answers may be remembered.
	Other func(name string) int32

	slots   map[string]int32
	labels  map[string]*label
	opening label // comes before the first member
	nothing label // matches no text
}

// label is the text from a { or a comma up to the next value, such as ,"id":
type label struct {
	words, masks [2]uint64 // its start
	text         string
	slot         int32
	next         [4]*label
}

const labelWords = 16

// NewKeys numbers names from 0.
func NewKeys(names []string) *Keys {
	k := &Keys{slots: map[string]int32{}, labels: map[string]*label{}, nothing: label{words: [2]uint64{1}}}
	k.opening.next = [4]*label{&k.nothing, &k.nothing, &k.nothing, &k.nothing}
	for slot, name := range names {
		k.slots[name] = int32(slot)
	}
	return k
}

// Slot returns the number of a name, or -1.
func (k *Keys) Slot(name string) int32 {
	if slot, ok := k.slots[name]; ok {
		return slot
	} else if k.Other != nil {
		return k.Other(name)
	}
	return -1
}

func (l *label) opens(first, second uint64) bool {
	return (first&l.masks[0]^l.words[0])|(second&l.masks[1]^l.words[1]) == 0
}

func (l *label) continues(text []byte) bool {
	return len(l.text) <= labelWords || len(l.text) <= len(text) && string(text[:len(l.text)]) == l.text
}

// learn records that a label followed last, and returns what to guess from next and the slot of its name.
func (k *Keys) learn(last *label, text []byte, name string) (*label, int32) {
	const most, longest = 1024, 256
	l := k.labels[wtf8.View(text)]
	if l == nil {
		slot := k.Slot(name)
		if len(k.labels) == most || len(text) > longest {
			return last, slot
		}
		l = &label{text: string(text), slot: slot, next: [4]*label{&k.nothing, &k.nothing, &k.nothing, &k.nothing}}
		for i, c := range text[:min(len(text), labelWords)] {
			l.words[i/8] |= uint64(c) << (i % 8 * 8)
			l.masks[i/8] |= 0xFF << (i % 8 * 8)
		}
		k.labels[l.text] = l
	}
	last.next = [4]*label{l, last.next[0], last.next[1], last.next[2]}
	return l, l.slot
}

var (
	endsMember = [256]bool{',': true, '}': true}
	// boolWords are true and false as the last bytes of a word.
	boolWords = [2]uint64{0x65757274 << 32, 0x65736c6166 << 24}
)

// wantedMembers is children for an outermost object of which only some members get nodes.
func (d *Document) wantedMembers(parent ID, i int) int {
	text, stops, last := d.Text, d.stops, &d.Keys.opening
	for {
		var guess *label
		if rest := text[i:]; len(rest) >= labelWords {
			first, second := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
			for n, l := range &last.next {
				if l.opens(first, second) && l.continues(rest) {
					if guess = l; n > 0 { // the commonest drifts to the front
						last.next[n], last.next[n-1] = last.next[n-1], l
					}
					break
				}
			}
		}
		var slot int32
		if guess != nil {
			last, slot, i = guess, guess.slot, i+len(guess.text)
		} else if end := d.SkipSpace(i + 1); end < len(text) && text[end] == '}' && (text[i] == '{' || d.JsonNet) {
			return end + 1
		} else if last, slot, i = d.newLabel(last, i, end); i < 0 {
			return i
		}
		// The commonest values are scanned here, without a call. Each label has its kind, so the branches are predicted.
		kind, end := Null, 0
		if rest := text[i:]; len(rest) > 8 {
			switch w := binary.LittleEndian.Uint64(rest); {
			case byte(w) == '"':
				if stop := stops.next(i + 1); stop < len(text) && text[stop] == '"' {
					kind, end = String, stop+1
				}
			case byte(w)-'1' < 9:
				if n := leadingDigits(w); endsMember[rest[n]] {
					kind, end = Number, i+n
				}
			default:
				// Which of the two it is cannot be predicted.
				if size := 5 - int(w>>4&1); w<<(-8*size&63) == boolWords[size&1] {
					kind, end = Bool, i+size
				}
			}
		}
		if id := len(d.Nodes); end > 0 && slot < 0 {
			i = end
		} else if end > 0 && id < cap(d.Nodes) {
			d.Nodes = d.Nodes[:id+1]
			n := &d.Nodes[id]
			n.Start, n.End, n.name.Offset, n.next, n.Parent, n.Kind, n.spelling = uint32(i), uint32(end), uint32(slot), ID(id+1), parent, kind, verbatim
			i = end
		} else if i = d.member(parent, slot, i); i < 0 {
			return i
		}
		if i < len(text) && text[i] == ',' {
			continue
		}
		if i = d.SkipSpace(i); i < len(text) && text[i] == '}' {
			return i + 1
		} else if i == len(text) || text[i] != ',' {
			return ^i
		}
	}
}

// newLabel scans a label that was not guessed, whose name starts at i.
func (d *Document) newLabel(last *label, start, i int) (_ *label, slot int32, end int) {
	if i == len(d.Text) {
		return nil, 0, ^i
	}
	var n Node
	if end = d.name(&n, i); end < 0 {
		return nil, 0, end
	} else if end == len(d.Text) {
		return nil, 0, ^end
	}
	last, slot = d.Keys.learn(last, d.Text[start:end], d.nameOf(&n))
	return last, slot, end
}

// member scans any value, and keeps it if it has a slot.
func (d *Document) member(parent ID, slot int32, i int) (end int) {
	id := len(d.Nodes)
	if id == cap(d.Nodes) && !d.grow() {
		return ^i
	}
	d.Nodes = d.Nodes[:id+1]
	n := &d.Nodes[id]
	n.Parent, n.name.Offset, n.spelling = parent, uint32(slot), verbatim
	if end = d.value(ID(id), d.SkipSpace(i), 1); slot < 0 {
		d.Nodes = d.Nodes[:id]
	}
	return end
}

// Slot returns the slot of a member of an outermost object, in a document with Keys.
func (d *Document) Slot(member ID) int { return int(d.Nodes[member].name.Offset) }

// PlaceMembers sets row of the list for each slot to the member of an outermost object that has that slot in the document's Keys.
func (d *Document) PlaceMembers(slots [][]ID, row int, object ID) {
	nodes := d.Nodes[:d.Nodes[object].next]
	for id := object + 1; int(id) < len(nodes); {
		n := &nodes[id]
		if slots[n.name.Offset][row] = id; n.Kind < Array { // so that the next need not wait for this node
			id++
		} else {
			id = n.next
		}
	}
}

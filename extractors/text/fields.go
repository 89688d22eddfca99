package text

import (
	"encoding/binary"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// resetStore drops the copies that earlier fields needed.
func (p *part) resetStore() {
	if p.store == nil {
		p.store = p.text
	}
	p.store = p.store[:len(p.text)+padding]
}

// locateFields sets fields to the text of field c in each row, with any quotes.
func (p *part) locateFields(c int, rows []row, fields []vector.Span) {
	fields = fields[:len(rows)]
	ends := p.fieldEnds[c:]
	if c == 0 {
		for i, r := range rows {
			fields[i] = vector.Span{Offset: r.start, Len: ends[r.field] - r.start}
		}
		return
	}
	before, gap := p.fieldEnds[c-1:][:len(ends)], uint32(len(p.Delimiter))
	for i, r := range rows {
		start := before[r.field] + gap
		fields[i] = vector.Span{Offset: start, Len: ends[r.field] - start}
	}
}

// unquote takes the quotes off the fields that have them.
func (p *part) unquote(fields []vector.Span) {
	if !p.hasQuotes {
		return
	}
	text := p.store
	for i, field := range fields {
		var quoted uint32
		if text[field.Offset] == '"' {
			quoted = 1
		}
		fields[i] = vector.Span{Offset: field.Offset + quoted, Len: field.Len - 2*quoted}
	}
}

// unescape replaces each field that has escapes or doubled quotes by a copy
// without them. The text stays as it was read, for messages.
func (p *part) unescape(fields []vector.Span) {
	if !p.hasEscapes {
		return
	}
	last := fields[len(fields)-1]
	escapes, next := p.escapes[:(last.Offset+last.Len)/block+1], 0
	for i, field := range fields {
		if next < int(field.Offset) {
			next = escapes.next(int(field.Offset))
		}
		if next < int(field.Offset+field.Len) {
			start := len(p.store)
			p.store = p.appendUnescaped(p.store, int(field.Offset), int(field.Offset+field.Len))
			fields[i] = spanFrom(start, p.store)
		}
	}
}

func (s *scanner) appendUnescaped(dst []byte, from, to int) []byte {
	escapes, escape := s.escapes[:to/block+1], s.dialect.Escape
	for at := escapes.next(from); at < to; at = escapes.next(from) {
		dst = append(dst, s.text[from:at]...)
		if escape == "" || s.text[at] != escape[0] { // the second of two quotes
			from = at + 1
			continue
		}
		at += len(escape)
		from = at + s.escapedSize(s.text[at:to])
		switch escaped := s.text[at:from]; string(escaped) {
		case "", escape: // before a quote or at the end, the escape character is data
			dst = append(dst, escape...)
		case "n":
			dst = append(dst, '\n')
		case "r":
			dst = append(dst, '\r')
		default:
			dst = append(dst, escaped...)
		}
	}
	return append(dst, s.text[from:to]...)
}

// markEqual sets equal for each field, by whether it is the word. Nulls come at random, so a short word takes no branch.
func markEqual(equal []bool, text []byte, fields []vector.Span, word string) {
	equal = equal[:len(fields)]
	if len(word) > 8 {
		for i, field := range fields {
			equal[i] = field.In(text) == word
		}
		return
	}
	var padded [8]byte
	copy(padded[:], word)
	want, mask, size := binary.LittleEndian.Uint64(padded[:]), uint64(1)<<(8*len(word))-1, uint32(len(word))
	for i, field := range fields {
		equal[i] = binary.LittleEndian.Uint64(text[field.Offset:])&mask^want|uint64(field.Len^size) == 0
	}
}

// bareFields returns the text to convert in each row, which is empty for nullEscape.
// It leaves the quotes on unless it is told to look for them.
func (p *part) bareFields(c int, rows []row, quoted bool) *fieldSet {
	fields := slices.Grow(p.fields.spans[:0], len(rows))[:len(rows)]
	if p.locateFields(p.fieldOf[c], rows, fields); quoted {
		p.unquote(fields)
	}
	if p.Null != "" {
		null := p.isNull[:len(fields)]
		markEqual(null, p.store, fields, p.Null)
		for i, null := range null {
			fields[i].Len &= bit(null) - 1
		}
	}
	if p.Escape != "" || p.columns[c].Type.Kind == types.KindChar { // no other value holds a quote
		p.unescape(fields)
		p.store = append(p.store, make([]byte, block)...) // for parsers that load past a field's end
	}
	p.fields = fieldSet{p.store, fields, p.fields.unparsed[:0], slices.Grow(p.fields.numbers, len(rows)), p.fields.respelled, p.in.Now}
	return &p.fields
}

// dropEmpty marks the empty fields as null, and keeps only the others. It lists their rows in filled.
func (f *fieldSet) dropEmpty(nulls []bool, filled *[vector.MaxRows]int32) []int32 {
	spans, n := f.spans, uint32(0)
	nulls = nulls[:len(spans)]
	for i, span := range spans {
		spans[n], filled[n%vector.MaxRows], nulls[i] = span, int32(i), span.Len == 0
		n += bit(span.Len != 0)
	}
	f.spans = spans[:n]
	return filled[:n]
}

// bit compiles to no branch.
func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

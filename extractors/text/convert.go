package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

type column struct {
	format.Column
	parse parser // nil for a string
}

// convert fills the batch from the current rows, or returns the error of the earliest.
func (p *part) convert() error {
	p.resetStore()
	rows := p.rows[p.from:p.to]
	badRow, badColumn := len(rows), 0
	for c, v := range p.vectors {
		bad := len(rows)
		p.batch.Columns[c] = nil
		switch used := !p.listsRejects && (p.in.Used == nil || p.in.Used[c]); {
		case used && v.Type.Kind == types.KindString:
			p.batch.Columns[c] = v
			p.readStrings(c, rows, v)
		case used:
			p.batch.Columns[c] = v
			bad = p.readValues(c, rows, v)
		case p.rejects != "" && v.Type.Kind != types.KindString:
			p.readValues(c, rows, v)
		case p.opensData && !p.header && p.from == 0 && v.Type.Kind != types.KindString:
			// This is what tells a header from data.
			if p.readValues(c, rows[:1], v) == 0 {
				bad = 0
			}
		}
		if bad < badRow {
			badRow, badColumn = bad, c
		}
	}
	if badRow < len(rows) {
		return p.valueError(p.from+badRow, badColumn)
	}
	p.batch.SelectAll(len(rows))
	p.batch.Origin = p
	p.dropBadValues()
	return nil
}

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
	escapes := p.escapes
	for i, field := range fields {
		if escapes.any(field.Offset, field.Len) {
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

func (p *part) readStrings(c int, rows []row, v *vector.Vector) {
	v.Reset(len(rows))
	fields := v.Spans()
	p.locateFields(p.fieldOf[c], rows, fields)
	if p.HasNull || p.emptyIsNull {
		for i, field := range fields {
			if field.Len == 0 && p.emptyIsNull || p.HasNull && field.In(p.text) == p.Null && !p.isQuoted(field) {
				v.SetNull(int32(i))
			}
		}
	}
	if v.ASCII = !p.hasUnusual() || !p.unusual.anyIn(fields); !v.ASCII {
		p.unquote(fields)
		v.ASCII = !p.hasHigh || !p.high.anyIn(fields)
		p.unescape(fields)
	}
	if p.badText && !v.ASCII {
		p.replaceInvalid(fields)
	}
	v.ShareBytes(p.store)
}

func (p *part) isQuoted(field vector.Span) bool { return p.Quoting && p.store[field.Offset] == '"' }

func (p *part) replaceInvalid(fields []vector.Span) {
	for i, field := range fields {
		if text := p.store[field.Offset:][:field.Len]; !utf8.Valid(text) {
			start := len(p.store)
			p.store = value.UTF8.Decode(p.store, text)
			fields[i] = spanFrom(start, p.store)
		}
	}
}

// readValues converts a column of another type than string. It returns the
// first row that is an error, or len(rows).
func (p *part) readValues(c int, rows []row, v *vector.Vector) int {
	v.Reset(len(rows))
	fields := p.bareFields(c, rows)
	p.columns[c].parse(fields, v)
	nullable := v.Type.CanBeNull()
	for _, i := range fields.unparsed {
		switch field := fields.spans[i]; {
		case nullable && (field.Len == 0 || strings.TrimSpace(field.In(fields.text)) == ""):
		case nullable && p.silent:
			p.noteLoss(rows[i].start)
			p.lost.values++
		case p.rejects != "":
			p.badValues = append(p.badValues, badValue{i, c})
			continue
		default:
			return int(i)
		}
		v.SetNull(i)
	}
	return len(rows)
}

// bareFields returns the text to convert in each row, which is empty for nullEscape.
func (p *part) bareFields(c int, rows []row) *fieldSet {
	fields := slices.Grow(p.fields.spans[:0], len(rows))[:len(rows)]
	p.locateFields(p.fieldOf[c], rows, fields)
	p.unquote(fields)
	if null := []byte(p.Null); len(null) > 0 {
		for i, field := range fields {
			if int(field.Len) == len(null) && bytes.Equal(p.text[field.Offset:][:field.Len], null) {
				fields[i].Len = 0
			}
		}
	}
	if p.Escape != "" || p.columns[c].Type.Kind == types.KindChar { // no other value holds a quote
		p.unescape(fields)
	}
	p.fields = fieldSet{p.store, fields, p.fields.unparsed[:0], slices.Grow(p.fields.numbers, len(rows)), p.fields.respelled, p.in.Now}
	return &p.fields
}

package text

import (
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

func (p *part) readStrings(c int, rows []row, v *vector.Vector) {
	v.Reset(len(rows))
	fields := v.Spans()
	p.locateFields(p.fieldOf[c], rows, fields)
	if p.HasNull || p.emptyIsNull {
		p.findNullStrings(fields, v)
	}
	if v.ASCII = !p.anyUnusual(fields); !v.ASCII {
		p.unquote(fields)
		v.ASCII = !p.hasHigh || !p.high.anyIn(fields)
		p.unescape(fields)
	}
	if p.badText && !v.ASCII {
		p.replaceInvalid(fields)
	}
	v.ShareBytes(p.store)
}

// findNullStrings looks at fields that still have their quotes, since a quoted string is never null.
func (p *part) findNullStrings(fields []vector.Span, v *vector.Vector) {
	nulls := v.EnsureNulls()
	if inQuotes := p.Quoting && strings.HasPrefix(p.Null, `"`); p.HasNull && !inQuotes {
		markEqual(nulls, p.store, fields, p.Null)
	}
	if p.emptyIsNull {
		for i, field := range fields {
			nulls[i] = bit(nulls[i])|bit(field.Len == 0) != 0
		}
	}
	if !slices.Contains(nulls, true) {
		v.Nulls = nil
	}
}

func (p *part) replaceInvalid(fields []vector.Span) {
	for i, field := range fields {
		if text := p.store[field.Offset:][:field.Len]; !utf8.Valid(text) {
			start := len(p.store)
			p.store = value.UTF8.Decode(p.store, text)
			fields[i] = spanFrom(start, p.store)
		}
	}
}

// habit is what a column's fields have been like. It chooses the quickest way to the same values.
type habit struct {
	quoted bool
	sparse bool           // many are empty
	dense  *vector.Vector // the values of the others
}

// readValues converts a column of another type than string. It returns the
// first row that is an error, or len(rows).
func (p *part) readValues(c int, rows []row, v *vector.Vector) int {
	fields, rowOf := p.parseColumn(c, rows, v)
	nullable, empty := v.Type.CanBeNull(), len(rows)-len(rowOf)
	for _, i := range fields.unparsed {
		row := rowOf[i]
		switch field := fields.spans[i]; {
		case nullable && (field.Len == 0 || strings.TrimSpace(field.In(fields.text)) == ""):
			empty++
		case nullable && p.silent:
			p.noteLoss(rows[row].start)
			p.lost.values++
		case p.rejects != "":
			p.badValues = append(p.badValues, badValue{row, c})
			continue
		default:
			return int(row)
		}
		v.SetNull(row)
	}
	const rareEmpty = 16 // one field in so many
	p.habits[c].sparse = empty > len(rows)/rareEmpty
	return len(rows)
}

// parseColumn fills v. It returns the fields that the parser was given, and the row of each.
func (p *part) parseColumn(c int, rows []row, v *vector.Vector) (fields *fieldSet, rowOf []int32) {
	h, parse := &p.habits[c], p.columns[c].parse
	v.Reset(len(rows))
	if fields, rowOf = p.bareFields(c, rows, h.quoted), vector.All(len(rows)); !h.sparse {
		parse(fields, v)
	} else {
		rowOf = fields.dropEmpty(v.EnsureNulls(), &p.filled)
		h.dense.Reset(len(rowOf))
		parse(fields, h.dense)
		v.Copy(rowOf, h.dense, vector.All(len(rowOf)))
	}
	isQuoted := func(i int32) bool { return fields.text[fields.spans[i].Offset] == '"' }
	if !h.quoted && p.hasQuotes && slices.ContainsFunc(fields.unparsed, isQuoted) {
		h.quoted = true
		return p.parseColumn(c, rows, v)
	}
	return fields, rowOf
}

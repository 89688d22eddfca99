package text

import (
	"slices"
	"strings"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// layout says where the columns are in the rows of one file. With a header,
// the part that reads it sets this before any later part looks for rows.
type layout struct {
	width   int   // the fields in a row
	fieldOf []int // for each column
	named   bool  // a header has set it
}

func byPosition(columns int) layout {
	l := layout{width: columns, fieldOf: make([]int, columns)}
	for c := range l.fieldOf {
		l.fieldOf[c] = c
	}
	return l
}

// takeHeader binds the columns to a row's fields, unless all of those are blank.
func (p *part) takeHeader(progress *progress, r row, fields int) error {
	place := p.place(int(r.start))
	if fields > mostFields {
		return wideHeaderError(place)
	}
	p.resetStore()
	names, field, blank := make([]string, fields), make([]vector.Span, 1), true
	for i := range names {
		p.locateFields(i, []row{r}, field)
		p.unquote(field)
		p.unescape(field)
		if names[i] = field[0].In(p.store); p.Quoting {
			names[i] = HeaderName(names[i])
		}
		blank = blank && strings.TrimSpace(names[i]) == ""
	}
	if blank {
		return nil
	}
	fieldOf, err := format.MatchHeader(p.declared, names, place)
	if err != nil {
		if advice := p.headerAdvice(names); advice != "" {
			err.Fix = advice
		}
		return err
	}
	p.layout, progress.header = layout{fields, fieldOf, true}, false
	return nil
}

// HeaderName takes off the quotes that padding has kept from quoting a field, as in: "a", "b".
func HeaderName(field string) string {
	if name := strings.TrimSpace(field); len(name) > 1 && name != field && name[0] == '"' {
		return strings.Trim(name, `"`)
	}
	return field
}

// dropSpacers skips the rows of only delimiters that a spreadsheet saves for its
// empty rows, unless every column can be null and so they may be data.
func (p *part) dropSpacers() {
	if p.width == 1 || !slices.ContainsFunc(p.declared, func(c format.Column) bool { return !c.Type.CanBeNull() }) {
		return
	}
	ends, size := p.fieldEnds, uint32((p.width-1)*len(p.Delimiter))
	last := uint32(p.width - 1)
	p.rows = slices.DeleteFunc(p.rows, func(r row) bool { return ends[r.field+last]-r.start == size })
}

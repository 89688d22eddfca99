package text

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
)

// row is a row that has a field for each column.
type row struct {
	start uint32 // in the text
	field uint32 // its first entry in fieldEnds
}

// mostFields is more than a row can have and be of use.
const mostFields = 1 << 20

// joinExcessFields makes one field of a row's excess ones, give or take a block, so that they need no index.
func (s *scanner) joinExcessFields() {
	fields := 0
	for i := s.start / block; i < len(s.ends); i++ {
		if s.rowEnds[i] != 0 {
			fields = 0
		} else if fields > mostFields {
			s.ends[i] = 0
		} else {
			fields += bits.OnesCount64(s.ends[i])
		}
	}
}

// findRows lists the data rows before cut, up to the first that is an error.
func (p *part) findRows(progress *progress, cut int) error {
	if cut == p.start {
		return nil
	}
	if len(p.text) > mostFields {
		p.joinExcessFields()
	}
	p.rowEndList = p.rowEnds.appendPositions(p.rowEndList[:0], p.start/block)
	p.rows = slices.Grow(p.rows, len(p.rowEndList))
	p.opensData = !progress.hasData
	invalid := p.firstInvalidByte(cut)
	if invalid == math.MaxUint32 && len(p.badQuotes) == 0 && p.readsNoField() && p.takeEvenRows() {
		return nil
	}
	p.fieldEnds = p.ends.appendPositions(p.fieldEnds[:0], p.start/block)
	next := row{start: uint32(p.start)}
	for ends := p.rowEndList; ; ends = ends[1:] {
		if progress.skip == 0 && !progress.header {
			trouble := invalid
			if len(p.badQuotes) > 0 {
				trouble = min(trouble, p.badQuotes[0])
			}
			ends, next = p.takePlainRows(ends, next, trouble)
		}
		if len(ends) == 0 || int(next.start) == len(p.text) {
			break
		} else if invalid < ends[0] {
			return p.encodingError(int(invalid), p.text[invalid])
		}
		fields := slices.Index(p.fieldEnds[next.field:], ends[0]) + 1
		if err := p.takeOddRow(progress, next, ends[0], fields); err != nil {
			return err
		}
		next = row{p.nextRowStart(ends[0]), next.field + uint32(fields)}
	}
	if p.header {
		p.dropSpacers()
	}
	progress.hasData = progress.hasData || len(p.rows) > 0
	return nil
}

// readsNoField reports whether only the rows matter, as they do to COUNT(*).
func (p *part) readsNoField() bool {
	return p.in.Used != nil && !slices.Contains(p.in.Used, true) && p.rejects == "" && !p.header && !p.opensData
}

// takeEvenRows lists the starts of the rows if all have the right shape. It counts their fields, which is quicker than finding them.
func (p *part) takeEvenRows() bool {
	rows, start := p.rows[:len(p.rowEndList)], uint32(p.start)
	text, custom := p.text, uint32(len(p.RowDelimiter))
	ends, word, missing := p.ends, start/block, 0
	for i, end := range p.rowEndList {
		for missing += p.width; word < end/block; word++ {
			missing -= bits.OnesCount64(ends[word])
		}
		if missing != bits.OnesCount64(ends[word]<<(^end%block)) || end-start-1 >= uint32(p.rowLimit) {
			return false
		}
		rows[i].start, start = start, afterRowEnd(text, end, custom)
	}
	p.rows = rows
	return true
}

// takePlainRows lists rows while they have the right shape and end before
// trouble. It returns the ends that are left, and the row that comes next.
func (p *part) takePlainRows(ends []uint32, next row, trouble uint32) ([]uint32, row) {
	fieldEnds, columns, limit := p.fieldEnds, uint32(p.width), uint32(p.rowLimit)
	text, custom := p.text, uint32(len(p.RowDelimiter))
	rows, n := p.rows[len(p.rows):][:len(ends)], 0
	for ; n < len(ends); n++ {
		end, last := ends[n], int(next.field+columns-1)
		if last >= len(fieldEnds) || fieldEnds[last] != end || end >= trouble || end-next.start-1 >= limit {
			break
		}
		rows[n], next = next, row{afterRowEnd(text, end, custom), next.field + columns}
	}
	p.rows = p.rows[:len(p.rows)+n]
	return ends[n:], next
}

// takeOddRow deals with a row that is to be skipped, is the header, is blank, or is bad.
func (p *part) takeOddRow(progress *progress, r row, end uint32, fields int) error {
	text := p.text[r.start:end]
	badQuotes, _ := slices.BinarySearch(p.badQuotes, end+1)
	bad := p.badQuotes[:badQuotes]
	p.badQuotes = p.badQuotes[badQuotes:]
	switch {
	case len(text) > p.rowLimit:
		return p.longRowError(int(r.start))
	case progress.skip > 0:
		// A stray quote in a title must not take data rows with it.
		if len(bad) > 0 && (p.countLines(text) > 0 || int(bad[0]) == len(p.text)) {
			return p.quoteError(r, bad[0])
		}
		progress.skip--
	case progress.header && len(bad) > 0:
		return p.quoteError(r, bad[0])
	case progress.header:
		return p.takeHeader(progress, r, fields)
	case len(text) == 0:
		if p.width == 1 && p.columns[0].Type.CanBeNull() {
			p.rows = append(p.rows, r)
		}
	case fields == 1 && len(bytes.Trim(text, " \t")) == 0: // as good as blank
	case p.silent:
		p.noteLoss(r.start)
		p.lost.rows++
		p.lost.lines += p.countLines(bytes.TrimRight(text, "\r\n")) + 1
	default:
		why := func() *diag.Diagnostic {
			if len(bad) > 0 {
				return p.quoteError(r, bad[0])
			}
			return p.shapeError(r, end, fields)
		}
		if p.rejects == "" {
			return why()
		}
		p.reject(r.start, end, why)
	}
	return nil
}

// firstInvalidByte returns the position of the first byte before cut that
// stops the reading because the encoding forbids it, or one past any position.
func (p *part) firstInvalidByte(cut int) uint32 {
	at := cut
	switch {
	case !p.hasHigh:
	case p.cutter.Encoding == value.ASCII:
		at = p.high.next(p.start)
	case p.cutter.Encoding == value.UTF8:
		at = p.firstInvalidUTF8()
		if p.laxUTF8 {
			p.badText, at = at < cut, cut
		}
	}
	if at >= cut {
		return math.MaxUint32
	}
	return uint32(at)
}

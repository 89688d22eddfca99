package text

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// Rejects returns an extractor of the rows that e leaves out.
func (e *extractor) Rejects() format.Extractor {
	lister := &extractor{settings: e.settings}
	lister.listsRejects = true
	return lister
}

// reject is a bad row of a part.
type reject struct {
	start, end uint32 // in the text
	reason     string
}

// reject notes a bad row. Only the reading that lists them asks why it is bad.
func (p *part) reject(start, end uint32, why func() *diag.Diagnostic) {
	if p.listsRejects {
		p.rejected = append(p.rejected, reject{start, end, why().Message})
	}
}

// dropBadValues takes the rows with a value that does not convert out of the batch.
func (p *part) dropBadValues() {
	if len(p.badValues) == 0 {
		return
	}
	slices.SortStableFunc(p.badValues, func(a, b badValue) int { return cmp.Compare(a.row, b.row) })
	p.badValues = slices.CompactFunc(p.badValues, func(a, b badValue) bool { return a.row == b.row })
	kept, bad := p.kept[:0], p.badValues
	for _, i := range p.batch.Rows {
		if len(bad) == 0 || bad[0].row != i {
			kept = append(kept, i)
			continue
		}
		r := p.rows[p.from+int(i)]
		p.reject(r.start, p.fieldEnds[int(r.field)+p.width-1], func() *diag.Diagnostic { return p.valueError(p.from+int(i), bad[0].column) })
		bad = bad[1:]
	}
	p.kept, p.batch.Rows, p.badValues = kept, kept, p.badValues[:0]
}

// badValue is a field of the current batch that does not convert.
type badValue struct {
	row    int32
	column int
}

// formulaStarts make a spreadsheet run a cell, even one in quotes. People open the list of rejects in one, so
// such a row gets an apostrophe first. So does one that starts with an apostrophe, so that the mark can be undone.
const formulaStarts = "=+-@\t\r'"

// rejectList reads a part to its end, and gives the rows that it left out.
type rejectList struct {
	*part
	list *vector.Batch
}

func (r *rejectList) Next(ctx context.Context) (*vector.Batch, error) {
	if r.list == nil {
		if err := r.gather(ctx); err != io.EOF {
			return nil, err
		}
	}
	if len(r.rejected) == 0 {
		return nil, io.EOF
	}
	n := min(len(r.rejected), vector.MaxRows)
	r.list.Reset(n)
	file, line, reason, text := r.list.Columns[0], r.list.Columns[1], r.list.Columns[2], r.list.Columns[3]
	file.SetConstant(n, "/"+r.in.Path)
	for i, bad := range r.rejected[:n] {
		vector.Values[int64](line)[i] = r.place(int(bad.start)).Line
		reason.SetStr(int32(i), bad.reason)
		start := len(text.Bytes)
		if bad.start < bad.end && strings.IndexByte(formulaStarts, r.text[bad.start]) >= 0 {
			text.Bytes = append(text.Bytes, '\'')
		}
		text.Bytes = value.UTF8.Decode(text.Bytes, r.text[bad.start:bad.end])
		text.Spans()[i] = spanFrom(start, text.Bytes)
	}
	r.rejected = r.rejected[n:]
	return r.list, nil
}

func (r *rejectList) gather(ctx context.Context) (err error) {
	r.list = vector.NewBatch([]*types.Type{types.String, types.Long, types.String, types.String})
	for err == nil {
		_, err = r.part.Next(ctx)
	}
	slices.SortFunc(r.rejected, func(a, b reject) int { return cmp.Compare(a.start, b.start) })
	if r.lost.rows = int64(len(r.rejected)); r.lost.rows > 0 {
		r.noteLoss(r.rejected[0].start)
	}
	return err
}

func (l *losses) rejectsWarning(path, rejects string) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: path}, "rejected %s, starting on line %d", count(l.rows, "row"), l.firstLine).
		WithFix("see %s for the reasons", rejects).AsWarning()
}

package bind

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// ShowFormat is the remote outputter that gets what a cell shows. No script can
// name it. Its argument "at" is the offset of the statement.
const ShowFormat = "(show)"

// show binds a bare query or value. In a job, where nobody looks, it is skipped, unless it calls a procedure.
func (b *binder) show(s *syntax.Show) error {
	reference, _ := s.Query.(*syntax.Reference)
	isCall := reference != nil && reference.Call != nil
	if isCall {
		if _, err := b.definition(&reference.Object, catalog.KindProcedure); err == nil {
			return b.cellStatement(&syntax.ProcedureCall{Clause: reference.Clause, Procedure: reference.Object, Args: *reference.Call})
		}
	}
	if b.env.Session == nil && !isCall {
		return nil
	}
	rows, err := b.shown(s, reference)
	if _, early := errors.AsType[earlyRead](err); early || err == nil && b.env.Session == nil {
		return nil
	} else if err != nil {
		return err
	}
	columns := slices.Clone(rows.Schema())
	b.plan.Outputs = append(b.plan.Outputs, &plan.Output{
		Input: rows, Columns: columns, Names: columnNames(columns), Path: remotePath(ShowFormat+strconv.Itoa(s.At.Start), s.At),
		Outputter: plan.Format{At: s.At, Name: ShowFormat, Args: map[string]any{"at": int64(s.At.Start)}, Remote: true},
	})
	return nil
}

// shown binds a text as rows if it names any, and else as a value.
func (b *binder) shown(s *syntax.Show, reference *syntax.Reference) (plan.Node, error) {
	if s.Query == nil {
		return b.shownValue(s.Value)
	}
	if reference == nil || s.Value == nil {
		return b.query(s.Query)
	}
	if variable := reference.Object.Variable; variable != nil {
		if b.scalars[variable.Name] != nil || strings.HasPrefix(variable.Name, "@@") {
			return b.shownValue(s.Value)
		}
		return b.query(s.Query)
	}
	rows, failure := b.query(s.Query)
	if failure == nil {
		return rows, nil
	}
	rows, err := b.shownValue(s.Value)
	if d, blamed := errors.AsType[*diag.Diagnostic](err); blamed && d.Span.Start == s.At.Start && d.Span.End < s.At.End || err != nil && reference.Call == nil && len(reference.Object.Name.Parts) == 1 {
		return nil, failure // C# does not know the first name either
	}
	return rows, err
}

func (b *binder) shownValue(x syntax.Expr) (plan.Node, error) {
	e, err := b.x.bind(b.noRows("a cell"), x)
	if err != nil {
		return nil, err
	}
	if kind := e.Type().Kind; kind != types.KindTimeSpan && kind != types.KindDateTimeOffset && kind != types.KindArray {
		if err := checkColumnType(e.Type(), x.Span()); err != nil {
			return nil, err
		}
	}
	return &plan.Values{Columns: []*plan.Column{b.plan.NewColumn(x.Span().Text(), e.Type())}, Rows: [][]plan.Expr{{e}}}, nil
}

// earlyRead is the error of reading what an earlier cell of the same job writes.
type earlyRead struct{ *diag.Diagnostic }

// Unwrap blames the script.
func (e earlyRead) Unwrap() error { return e.Diagnostic }

// noteReads refuses a read that would see new rows cell by cell, but old ones in a job.
func (c *cells) noteReads(paths []plan.Path) error {
	if c == nil {
		return nil
	}
	for _, written := range c.writes {
		if i := slices.IndexFunc(paths, func(path plan.Path) bool { return mayOverlap(path, written) }); i >= 0 {
			return earlyRead{diag.Errorf(paths[i].At, "%s writes %s, but a notebook that runs as a job writes only at its end", written.At.Source.Name, diag.Quote(written.Text)).
				WithFix("use the rowset that was written, or a table; or split the notebook in two")}
		}
	}
	c.reads = append(c.reads, paths...)
	return nil
}

func (c *cells) readsWritten() bool {
	for _, read := range c.reads {
		for _, written := range c.writes {
			if mayOverlap(read, written) {
				return true
			}
		}
	}
	return false
}

// mayOverlap reports whether two paths may name one file, going by the text around their patterns.
func mayOverlap(a, b plan.Path) bool {
	literals := func(path plan.Path) []string {
		var text strings.Builder
		for _, part := range path.Parts {
			if text.WriteString(part.Literal); part.Any || part.Column != nil {
				text.WriteByte(0)
			}
		}
		return strings.Split(text.String(), "/")
	}
	return slices.EqualFunc(literals(a), literals(b), func(a, b string) bool {
		as, bs := strings.Split(a, "\x00"), strings.Split(b, "\x00")
		if len(as) > len(bs) {
			as, bs = bs, as
		}
		lastA, lastB := as[len(as)-1], bs[len(bs)-1]
		switch {
		case len(bs) == 1:
			return a == b
		case len(as) == 1:
			return strings.HasPrefix(as[0], bs[0]) && strings.HasSuffix(lastA, lastB)
		}
		return (strings.HasPrefix(as[0], bs[0]) || strings.HasPrefix(bs[0], as[0])) && (strings.HasSuffix(lastA, lastB) || strings.HasSuffix(lastB, lastA))
	})
}

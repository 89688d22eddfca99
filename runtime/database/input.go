package database

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// Input reads tables. It is a format.Splitter: one thread at a time takes rows
// from the database, and all convert them.
type Input struct {
	Connection *Connection
	Columns    []format.Column
	// Query says that a name is a query in the database's own SQL, rather than a table.
	Query bool
}

// source is a table or a query.
type source struct {
	columns []column
	from    string // the quoted table, or the query
	shown   string
}

func (in *Input) find(ctx context.Context, s *session, name string) (source, error) {
	if in.Query {
		query := strings.TrimRight(name, "; \t\r\n")
		columns, err := s.dialect.describe(ctx, s, query)
		if err == nil && len(columns) == 0 {
			err = blame("this statement gives no rows").WithFix("EXECUTE takes one query, such as a SELECT, and cannot change the database")
		}
		return source{columns, query, "the query to " + s.String()}, err
	}
	t, err := s.findTable(ctx, name)
	switch {
	case err != nil:
		return source{}, err
	case !t.exists:
		return source{}, blame("%s has no table %s", s.Connection, diag.Quote(name)).
			WithFix("check the name and its schema; a table that this script writes does not exist until it has ended")
	}
	return source{t.columns, t.quoted, t.shown}, nil
}

func (in *Input) explain(name string, err error) error {
	return in.Connection.explain("read "+diag.Quote(name)+" from "+in.Connection.String(), err)
}

// Describe returns the columns of a table or a query, each with the type that suits it.
func (in *Input) Describe(ctx context.Context, name string) ([]format.Column, error) {
	s, err := in.Connection.read(ctx)
	if err != nil {
		return nil, in.explain(name, err)
	}
	defer s.close()
	found, err := in.find(ctx, s, name)
	if err == nil && s.dialect == (sqlite{}) {
		err = guessTypes(ctx, s, found, in.Query)
	}
	return mapped(found.columns, func(c column) format.Column {
		if c.notNull {
			return format.Column{Name: c.name, Type: c.natural}
		}
		return format.Column{Name: c.name, Type: c.natural.OrNull()}
	}), in.explain(name, err)
}

// Access implements format.Delegator.
func (in *Input) Access(elsewhere bool) (name, address string) {
	return in.Connection.Access(elsewhere)
}

// Reach implements format.Delegator.
func (in *Input) Reach(ctx context.Context) error { return in.Connection.Reach(ctx) }

// Open implements format.Extractor.
func (in *Input) Open(ctx context.Context, from *format.Input) (format.Reader, error) {
	return format.ReadParts(ctx, in, from)
}

// Split implements format.Splitter.
func (in *Input) Split(ctx context.Context, from *format.Input) (format.Parts, error) {
	s := &scan{Input: in, from: from}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s, nil
}

// scan is one reading of a source, in parts of a batch each.
type scan struct {
	*Input
	from   *format.Input
	ctx    context.Context
	cancel context.CancelFunc

	session *session
	cursor  cursor
	shown   string
	fields  []field
	ended   bool
	spare   chan *part
}

// field is a column that the script uses.
type field struct {
	column
	index int // in Columns
	cell  int // in the cursor's rows
}

func (s *scan) start() (err error) {
	const mostSpare = 64
	s.spare = make(chan *part, mostSpare)
	if s.session, err = s.Connection.read(s.ctx); err != nil {
		return err
	}
	found, err := s.find(s.ctx, s.session, s.from.Path)
	if err != nil {
		return err
	}
	s.shown = found.shown
	matched, err := match(s.Columns, found.columns, found.shown)
	if err != nil {
		return err
	}
	q, columns := statement{text: found.from, own: true}, found.columns
	if !s.Query {
		q, columns = s.session.selection(found.from, matched, s.from)
	}
	for i, c := range matched {
		if wanted := s.Columns[i].Type; c.class != classAny && (c.class == classBytes) != (wanted == types.Bytes) {
			return blame("the column %s of %s is %s, which cannot be read as %s", diag.Quote(c.name), s.shown, strings.ToLower(c.declared), wanted).
				WithFix("declare it as %s", c.natural)
		}
		if s.from.Used[i] {
			s.fields = append(s.fields, field{c, i, slices.IndexFunc(columns, func(other column) bool { return other.name == c.name })})
		}
	}
	s.cursor, err = s.Connection.dialect.query(s.ctx, s.session, q, columns)
	return err
}

// Next implements format.Parts.
func (s *scan) Next(ctx context.Context) (format.Reader, error) {
	defer context.AfterFunc(ctx, s.cancel)()
	if s.session == nil {
		if err := s.start(); err != nil {
			return nil, s.explain(s.from.Path, err)
		}
	}
	p := s.newPart()
	for !s.ended && p.rows < vector.MaxRows && len(p.bytes) < vector.MaxBytes {
		cells, err := s.cursor.next()
		if s.ended = err == io.EOF; err == nil {
			p.add(cells)
		} else if !s.ended {
			return nil, s.explain(s.from.Path, err)
		}
	}
	if p.rows == 0 {
		return nil, io.EOF
	}
	return p, nil
}

// Close implements format.Parts.
func (s *scan) Close() error {
	if !s.ended {
		s.cancel() // or a driver would read the rows that are left
	}
	if s.cursor != nil {
		s.cursor.close()
	}
	if s.session != nil {
		s.session.close()
	}
	s.cancel()
	return nil
}

func (s *scan) newPart() *part {
	select {
	case p := <-s.spare:
		p.rows, p.bytes, p.cells = 0, p.bytes[:0], p.cells[:0]
		return p
	default:
	}
	p := &part{scan: s, batch: vector.Batch{Columns: make([]*vector.Vector, len(s.Columns))}}
	for _, f := range s.fields {
		p.batch.Columns[f.index] = vector.New(s.Columns[f.index].Type)
	}
	return p
}

// part is some rows as text, which it converts to a batch.
type part struct {
	scan  *scan
	rows  int
	bytes []byte
	cells []vector.Span // for each row, for each field
	batch vector.Batch
}

// nullLength marks a cell that is null.
const nullLength = 1<<32 - 1

func (p *part) add(cells [][]byte) {
	for i := range p.scan.fields {
		cell := cells[p.scan.fields[i].cell]
		span := vector.Span{Offset: uint32(len(p.bytes)), Len: uint32(len(cell))}
		if cell == nil {
			span.Len = nullLength
		}
		p.bytes, p.cells = append(p.bytes, cell...), append(p.cells, span)
	}
	p.rows++
}

// Next implements format.Reader.
func (p *part) Next(context.Context) (*vector.Batch, error) {
	if p.rows == 0 {
		return nil, io.EOF
	}
	for i := range p.scan.fields {
		if err := p.convert(i); err != nil {
			return nil, err
		}
	}
	p.batch.SelectAll(p.rows)
	p.rows = 0
	return &p.batch, nil
}

func (p *part) convert(i int) error {
	f := &p.scan.fields[i]
	v := p.batch.Columns[f.index]
	if v.Reset(p.rows); v.Layout() == vector.Text {
		v.ShareBytes(p.bytes)
	}
	for row := range int32(p.rows) {
		switch cell := p.cells[int(row)*len(p.scan.fields)+i]; {
		case cell.Len == nullLength && v.Type.CanBeNull():
			v.SetNull(row)
		case cell.Len == nullLength:
			return blame("the column %s of %s has a null, which is not a valid %s", diag.Quote(f.name), p.scan.shown, v.Type).WithFix("declare it as %s", v.Type.OrNull())
		case !decode(v, row, &f.form, cell, p.bytes):
			return blame("the column %s of %s has %s, which no %s holds exactly", diag.Quote(f.name), p.scan.shown, diag.Quote(cell.In(p.bytes)), v.Type.Plain()).
				WithFix("declare a wider type, or a string; with EXECUTE, cast it in the query")
		}
	}
	return nil
}

// Close implements format.Reader.
func (p *part) Close() error {
	select {
	case p.scan.spare <- p:
	default:
	}
	return nil
}

package database

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// Output is one run of an OUTPUT to a table. It is a format.Stager.
type Output struct {
	Connection *Connection
	Columns    []format.Column
	// Replace removes the table's rows first.
	Replace bool
	Memory  format.Memory

	// Open sets the rest.
	target  format.Target
	table   *table
	columns []column // for each of Columns
	method  method
	rows    io.Reader

	// These are set in place of rows if a cluster's tasks load them.
	transaction *transaction
	staging     *staging
	areas       []format.Area
	// trial is set in those tasks.
	trial *table
}

// Access implements format.Delegator.
func (o *Output) Access(elsewhere bool) (name, address string) { return o.Connection.Access(elsewhere) }

// Reach implements format.Delegator.
func (o *Output) Reach(ctx context.Context) error { return o.Connection.Reach(ctx) }

// Open implements format.Destination.
func (o *Output) Open(ctx context.Context, target format.Target) (io.WriteCloser, error) {
	t, err := o.join(ctx, target)
	if err != nil {
		return nil, err
	}
	to, err := t.add(ctx, o)
	return to, o.explain(err)
}

func (o *Output) join(ctx context.Context, target format.Target) (*transaction, error) {
	o.target = target
	// Names with one address share a transaction, or each could wait for the other's locks.
	type key struct{ address string }
	joined, err := target.Transaction.Join(key{o.Connection.address}, func() format.Participant { return newTransaction(ctx, o.Connection) })
	if err != nil {
		return nil, err
	}
	return joined.(*transaction), nil
}

// plan decides where each column goes, given the script's earlier outputs to the database.
func (o *Output) plan(ctx context.Context, s *session, earlier []*Output) (err error) {
	if o.table == nil { // or else Stage has chosen it
		if o.table, err = s.findTable(ctx, o.target.Name); err != nil {
			return err
		}
	}
	for _, other := range earlier {
		if other.table.tableName != o.table.tableName && (o.table.exists || !other.table.resembles(o.table.tableName)) {
			continue
		}
		if o.table = other.table; o.Replace || other.Replace {
			return blame("two OUTPUT statements write %s, and one would replace its rows", o.table.shown).
				WithFix("join the rowsets with UNION ALL, and write them once")
		}
	}
	if !o.table.exists && o.table.columns == nil {
		o.table.columns = mapped(o.Columns, o.newColumn)
		if err := s.checkNames(o.table); err != nil {
			return err
		}
	}
	if err := o.matchColumns(); err != nil {
		return err
	}
	o.method, err = s.dialect.method(ctx, s, o.table, o.columns)
	return err
}

func (o *Output) newColumn(from format.Column) column {
	c := column{name: from.Name, declared: o.Connection.dialect.declare(from.Type.Kind), notNull: !from.Type.CanBeNull()}
	c.classify(o.Connection.dialect)
	return c
}

func (o *Output) matchColumns() (err error) {
	if o.columns, err = match(o.Columns, o.table.columns, o.table.shown); err != nil {
		return err
	}
	for i, from := range o.Columns {
		c := &o.columns[i]
		if c.class == classAny && from.Type == types.Bytes {
			c.class = classBytes
		} else if c.class == classAny {
			c.form = o.newColumn(from).form
		}
		switch {
		case slices.ContainsFunc(o.columns[:i], func(earlier column) bool { return earlier.name == c.name }):
			return blame("two columns would go to %s in %s", diag.Quote(c.name), o.table.shown).WithFix("rename one, or leave it out")
		case c.generated || c.readOnly:
			return blame("the column %s of %s cannot be written", diag.Quote(c.name), o.table.shown).WithFix("leave it out of the rowset")
		case !accepts(c.class, from.Type.Kind):
			return blame("the column %s of %s is %s, which takes no %s", diag.Quote(c.name), o.table.shown, strings.ToLower(c.declared), from.Type.Plain()).
				WithFix("convert it to %s in a SELECT", c.natural)
		}
	}
	return nil
}

// explain also places an error, since one may come after the engine has finished with the output.
func (o *Output) explain(err error) error {
	err = o.Connection.explain("write the table "+diag.Quote(o.target.Name)+" of "+o.Connection.String(), err)
	if d, ok := err.(*diag.Diagnostic); ok && d.Span.Source == nil {
		d.Span = o.target.At
	}
	return err
}

// Create implements format.Outputter.
func (o *Output) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return format.WriteRows(o, to)
}

// Header implements format.RowOutputter.
func (o *Output) Header() []byte { return nil }

// NewEncoder implements format.RowOutputter.
func (o *Output) NewEncoder() format.Encoder { return &encoder{output: o, wire: o.method.wire} }

// spool keeps encoded rows on disk until their turn comes.
type spool struct {
	*format.SpillFile
	read int64
}

func (s *spool) Write(p []byte) (int, error) { return len(p), s.Append(p) }

// Close ends the writing. The transaction deletes the file.
func (s *spool) Close() error { return nil }

func (s *spool) Read(p []byte) (int, error) {
	n := min(int64(len(p)), s.Size()-s.read)
	if n == 0 {
		return 0, io.EOF
	}
	s.read += n
	return int(n), s.SpillFile.Read(p[:n], s.read-n)
}

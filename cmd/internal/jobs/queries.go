package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// queries runs statements until one fails, and keeps that error. Later ones
// then do nothing and find nothing, so a sequence needs only one check.
type queries struct {
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	err       error
	tx        *sql.Tx  // nil when it only reads
	committed []func() // to be called after the commit
}

// read runs queries that change nothing.
func (d *database) read(ctx context.Context, do func(*queries) error) error {
	q := &queries{ctx: ctx, on: d.reader}
	err := do(q)
	return cmp.Or(q.err, err)
}

// write runs a transaction. They take turns, over all servers, so each can
// look and then change with no locks of its own.
func (d *database) write(ctx context.Context, do func(*queries) error) error {
	connection, err := d.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	// Once begun it is brief, and a caller that leaves should not cost a connection.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	tx, err := connection.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which fails after a commit
	q := &queries{ctx: ctx, on: tx, tx: tx}
	if d.turn != "" {
		q.exec(d.turn)
	}
	if err := do(q); q.err != nil || err != nil {
		return cmp.Or(q.err, err)
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, call := range q.committed {
		call()
	}
	return nil
}

func (q *queries) afterCommit(call func()) { q.committed = append(q.committed, call) }

// exec returns how many rows a statement changed.
func (q *queries) exec(statement string, args ...any) (changed int64) {
	if q.err != nil {
		return 0
	}
	var result sql.Result
	if result, q.err = q.on.ExecContext(q.ctx, statement, storable(args)...); q.err == nil {
		changed, _ = result.RowsAffected() // both drivers know it
	}
	return changed
}

// query is a statement that gives rows.
type query struct {
	*queries
	statement string
	args      []any
}

func (q *queries) row(statement string, args ...any) query { return query{q, statement, args} }

// scan reads a query's only row, and reports whether there is one.
func (q query) scan(into ...any) (found bool) {
	q.each(func() []any { found = true; return into })
	return found && q.err == nil
}

// each reads each row into the variables that next gives.
func (q query) each(next func() []any) {
	if q.err != nil {
		return
	}
	var rows *sql.Rows
	if rows, q.err = q.on.QueryContext(q.ctx, q.statement, storable(q.args)...); q.err != nil {
		return
	}
	defer rows.Close()
	for q.err == nil && rows.Next() {
		into := next()
		for i := range into {
			if t, ok := into[i].(*time.Time); ok {
				into[i] = (*microseconds)(t)
			}
		}
		q.err = rows.Scan(into...)
	}
	q.err = cmp.Or(q.err, rows.Err())
}

// all reads rows into values, whose variables fields gives. The result is not nil.
func all[T any](q *queries, fields func(*T) []any, statement string, args ...any) []T {
	values := []T{}
	q.row(statement, args...).each(func() []any {
		values = append(values, *new(T))
		return fields(&values[len(values)-1])
	})
	return values
}

// column reads a query of one column.
func column[T any](q *queries, statement string, args ...any) []T {
	return all(q, func(value *T) []any { return []any{value} }, statement, args...)
}

func (q *queries) count(statement string, args ...any) (n int) {
	q.row("SELECT count(*) "+statement, args...).scan(&n)
	return n
}

// storable gives arguments the forms that the schema has. PostgreSQL refuses
// text with a NUL or broken UTF-8.
func storable(args []any) []any {
	stored := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			stored[i] = strings.ReplaceAll(strings.ToValidUTF8(arg, "\uFFFD"), "\x00", "\uFFFD")
		case time.Time:
			if stored[i] = int64(0); !arg.IsZero() {
				stored[i] = arg.UnixMicro()
			}
		case bool:
			if stored[i] = int64(0); arg {
				stored[i] = int64(1)
			}
		default:
			stored[i] = arg
		}
	}
	return stored
}

// microseconds is a time as it is stored.
type microseconds time.Time

func (m *microseconds) Scan(stored any) error {
	n, ok := stored.(int64)
	if *m = (microseconds{}); !ok {
		return fmt.Errorf("a time is stored as %T", stored)
	}
	if n != 0 {
		*m = microseconds(time.UnixMicro(n).UTC())
	}
	return nil
}

// asJSON stores a value as text, or reads into a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON) Scan(stored any) error {
	text, ok := stored.(string)
	if !ok {
		return fmt.Errorf("JSON is stored as %T", stored)
	}
	return json.Unmarshal([]byte(text), j.value)
}

// arguments numbers the arguments of a statement that is put together.
type arguments []any

// add returns the placeholders of some more arguments, with commas between them.
func (a *arguments) add(values ...any) string {
	places := make([]string, len(values))
	for i, value := range values {
		*a = append(*a, value)
		places[i] = fmt.Sprint("$", len(*a))
	}
	return strings.Join(places, ", ")
}

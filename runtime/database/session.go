package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/usql/usql/internal/transit"
)

// session is an open connection. Closing it rolls back its transaction.
type session struct {
	*Connection
	traits
	pool *sql.DB
	conn *sql.Conn
}

func (c *Connection) open(ctx context.Context, writing bool) (*session, error) {
	const patience = time.Minute
	connector, err := c.dialect.connector(c, writing)
	if err != nil {
		return nil, err
	}
	s := &session{Connection: c, traits: c.dialect.traits(), pool: sql.OpenDB(connector)}
	connecting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.conn, err = s.pool.Conn(connecting); err != nil {
		_ = s.pool.Close()
		fix := "check its address in usql.toml, and that the database is there"
		if c.OnServer() {
			fix = cmp.Or(transit.Fix(err, s.laxTLS), fix)
		}
		return nil, fmt.Errorf("cannot open %s: %s\n  fix: %s", c, c.redact(err.Error()), fix)
	}
	return s, nil
}

// read opens a session that can change nothing.
func (c *Connection) read(ctx context.Context) (*session, error) {
	s, err := c.open(ctx, false)
	if err != nil {
		return nil, err
	}
	if err := s.exec(ctx, s.beginReading...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// close cannot fail in a way that matters: what was not committed is gone either way.
func (s *session) close() {
	_ = s.conn.Close()
	_ = s.pool.Close()
}

func (s *session) exec(ctx context.Context, statements ...string) error {
	for _, text := range statements {
		if _, err := s.conn.ExecContext(ctx, text); err != nil {
			return err
		}
	}
	return nil
}

// collect runs a small query. Fields says where the values of a row go.
func collect[T any](ctx context.Context, s *session, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := s.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		var row T
		err = rows.Scan(fields(&row)...)
		all = append(all, row)
	}
	return all, errors.Join(err, rows.Err(), rows.Close())
}

// single runs a query of one value.
func single[T any](ctx context.Context, s *session, query string, args ...any) (value T, err error) {
	err = s.conn.QueryRowContext(ctx, query, args...).Scan(&value)
	return value, err
}

package database

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"
	"strconv"
	"time"
)

// cursor gives the rows of a query.
type cursor interface {
	// next returns a row that is valid until the next call, or io.EOF. A cell is
	// nil for null, a byte[]'s own bytes, 0 or 1 for a bool, and else text.
	next() ([][]byte, error)
	close()
}

// driverCursor reads through database/sql.
type driverCursor struct {
	prepared *sql.Stmt
	rows     *sql.Rows
	cells    [][]byte
	targets  []any // a *driverCell for each
}

// driverCell takes one column's values.
type driverCell struct {
	column *column
	cell   *[]byte
	buffer []byte
	// bytes appends what the driver gives as a []byte, which need not be a byte[].
	bytes func(dst, given []byte, c *column) ([]byte, error)
}

// queryDriver prepares its statement even if that has no parameters, since MySQL would else round floats to six digits.
func queryDriver(ctx context.Context, s *session, q statement, columns []column, bytes func(dst, given []byte, c *column) ([]byte, error)) (_ cursor, err error) {
	c := &driverCursor{cells: make([][]byte, len(columns))}
	for i := range columns {
		c.targets = append(c.targets, &driverCell{&columns[i], &c.cells[i], []byte{}, bytes})
	}
	if c.prepared, err = s.conn.PrepareContext(ctx, q.text); err != nil {
		return nil, err
	}
	if c.rows, err = c.prepared.QueryContext(ctx, q.args...); err != nil {
		_ = c.prepared.Close()
		return nil, err
	}
	return c, nil
}

func (c *driverCursor) next() ([][]byte, error) {
	if !c.rows.Next() {
		return nil, cmp.Or(c.rows.Err(), io.EOF)
	}
	return c.cells, c.rows.Scan(c.targets...)
}

func (c *driverCursor) close() {
	_ = c.rows.Close()
	_ = c.prepared.Close()
}

// Scan implements sql.Scanner.
func (c *driverCell) Scan(given any) (err error) {
	text := c.buffer[:0]
	switch given := given.(type) {
	case nil:
		*c.cell = nil
		return nil
	case []byte:
		text, err = c.bytes(text, given, c.column)
	case string:
		text = append(text, given...)
	case int64:
		text = strconv.AppendInt(text, given, 10)
	case uint64:
		text = strconv.AppendUint(text, given, 10)
	case bool:
		text = append(text, digitOf(given))
	case float32:
		text = strconv.AppendFloat(text, float64(given), 'g', -1, 32)
	case float64:
		text = strconv.AppendFloat(text, given, 'g', -1, cmp.Or(c.column.floatBits(), 64))
	case time.Time:
		text = given.AppendFormat(text, c.column.layout())
	default:
		err = fmt.Errorf("the driver gave a %T", given)
	}
	c.buffer, *c.cell = text, text
	return err
}

func (f *form) floatBits() int {
	if f.class == classFloat {
		return f.bits
	}
	return 0
}

// layout spells a driver's time as the other databases do.
func (f *form) layout() string {
	const date, clock = time.DateOnly, "15:04:05.9999999"
	switch {
	case f.timeOfDay:
		return clock
	case f.zoned:
		return date + " " + clock + "-07:00"
	case f.unit == dateForm().unit:
		return date
	}
	return date + " " + clock
}

package database

import (
	"context"
	"database/sql/driver"
	"io"
	"strings"

	"github.com/usql/usql/lang/types"
)

// dialect is what differs between databases.
type dialect interface {
	traits() traits
	// connector refuses an address with an error that is safe to show.
	connector(c *Connection, writing bool) (driver.Connector, error)
	// complaint reports whether the script or its data is at fault, and if so in what words.
	complaint(err error) (message string, blamed bool)

	// declare gives the type of a new column, and formOf says what a type holds.
	declare(kind types.Kind) string
	formOf(base string, args []int) form

	// describe gives the columns of a script's own query. It refuses what is not a query.
	describe(ctx context.Context, s *session, query string) ([]column, error)
	// query reads rows that have these columns.
	query(ctx context.Context, s *session, q statement, columns []column) (cursor, error)

	// method chooses how rows reach a table, or refuses the table.
	method(ctx context.Context, s *session, to *table, columns []column) (method, error)
	// clear removes a table's rows, within a transaction, and keeps other writers out until that ends.
	clear(ctx context.Context, s *session, t *table) error
}

// traits is the plain data of a dialect.
type traits struct {
	quotes    string // the two characters around a name
	parameter string // with %d for its number, if it has one
	// selectPrefix goes before each column of a SELECT.
	selectPrefix string
	// longestName is in bytes, and 0 if the database itself refuses a long name.
	longestName int
	// laxTLS is the option that lets a server go unchecked.
	laxTLS string

	// These statements start a transaction, and check one before its commit.
	beginReading, beginWriting, check []string
	commit                            string
	// createCommits says that CREATE TABLE cannot be part of a transaction.
	createCommits bool
	tableOptions  string

	// defaultSchema gives one name. The other queries take a schema and a table.
	defaultSchema string
	// tables gives schemas and names, whatever their case. The schema "" is the default.
	tables string
	// columns gives a name, a type, and whether it is NOT NULL and whether it is generated.
	columns string
	// cascades gives the tables, by schema and name, that deleting this one's rows would change.
	cascades string
	// claim, unless it is "", waits for any other run that is creating the table.
	claim string
}

func (t traits) quote(name string) string {
	closing := t.quotes[1:]
	return t.quotes[:1] + strings.ReplaceAll(name, closing, closing+closing) + closing
}

// statement is some SQL and the values of its parameters.
type statement struct {
	text string
	args []any
	own  bool // the script wrote it
}

// method is a database's bulk path: threads encode rows for its wire, and send hands them over.
type method struct {
	wire wire
	send func(ctx context.Context, s *session, rows io.Reader) error
}

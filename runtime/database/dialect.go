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

// server is the dialect of a database that other processes can reach too.
type server interface {
	// locate returns an address that depends on nothing of this process, and the hosts that it leads to.
	locate(c *Connection) (address string, hosts []string)
	// insert completes an INSERT with each of some queries, and checks their rows as its bulk path would.
	insert(ctx context.Context, s *session, head string, queries []string) error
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

	// stagingKind goes before TABLE, and stagingGuard, unless it is "", alters a new staging table.
	stagingKind, stagingGuard string
	// parsesText says that INSERT converts text to any type.
	parsesText bool
	countRows  string
	// stagingTables takes a schema, and gives at least its staging tables, with that schema.
	stagingTables string
	// lockWait, unless it is "", limits each wait for a table to %d seconds.
	lockWait string
	// rewritten, unless it is "", says whether an INSERT would do something else with a table than the bulk path does.
	rewritten string
}

func (t traits) qualify(n tableName) string { return t.quote(n.schema) + "." + t.quote(n.name) }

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

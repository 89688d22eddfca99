package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	client "github.com/go-sql-driver/mysql"

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/lang/types"
)

// mysql is MySQL and MariaDB.
type mysql struct{}

func (mysql) traits() traits {
	// A server may cut each SELECT short by default, and hangs up within a minute on a client that is busy with other work.
	const settings = "SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, net_read_timeout = 86400, net_write_timeout = 86400"
	return traits{
		quotes: "``", parameter: "?", laxTLS: "tls=preferred",
		beginReading: []string{settings, "START TRANSACTION READ ONLY"},
		beginWriting: []string{
			settings + ", sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', max_error_count = 64, lock_wait_timeout = LEAST(@@lock_wait_timeout, 60)",
			"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", // in which DELETE keeps others from inserting
			"START TRANSACTION",
		},
		commit:        "COMMIT",
		createCommits: true, tableOptions: " ENGINE = InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",

		defaultSchema: "SELECT DATABASE()",
		tables: `SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES
			WHERE TABLE_SCHEMA = COALESCE(NULLIF(?, ''), DATABASE()) AND LOWER(CONVERT(TABLE_NAME USING utf8mb4)) = LOWER(?)`,
		columns: `SELECT COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE = 'NO', COALESCE(GENERATION_EXPRESSION, '') <> ''
			FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION`,
		cascades: `SELECT CONSTRAINT_SCHEMA, TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS
			WHERE UNIQUE_CONSTRAINT_SCHEMA = ? AND REFERENCED_TABLE_NAME = ? AND DELETE_RULE NOT IN ('NO ACTION', 'RESTRICT')`,
		claim: `SELECT GET_LOCK(CONCAT('usql ', CRC32(CONCAT(?, '.', ?))), 60)`,

		parsesText: true, countRows: "COUNT(*)", lockWait: "SET lock_wait_timeout = %d",
		stagingTables: `SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME LIKE '` + stagingPrefix + `%'`,
	}
}

func (mysql) connector(c *Connection, _ bool) (driver.Connector, error) {
	const fix = "check the options after ?, such as tls=true"
	options, err := url.ParseQuery(c.url.RawQuery) // Query would drop what it cannot read, even a demand for TLS
	// The driver panics at the option strict, which it once had.
	if err != nil || options.Has("strict") {
		return nil, c.badAddress(fix)
	}
	network := "tcp(" + c.url.Host + ")"
	if socket := options.Get("socket"); socket != "" {
		network = "unix(" + socket + ")"
	}
	for _, ours := range []string{"socket", "charset", "collation"} { // text is always utf8mb4
		options.Del(ours)
	}
	if !options.Has("tls") {
		options.Set("tls", "true")
		if transit.IsLocal(cmp.Or(c.url.Hostname(), "localhost")) || strings.HasPrefix(network, "unix") {
			options.Set("tls", "preferred")
		}
	}
	config, err := client.ParseDSN(network + "/?" + options.Encode())
	if err == nil { // a server may ignore the character set of the handshake, or change it in init_connect
		err = config.Apply(client.Charset("utf8mb4", "utf8mb4_general_ci"))
	}
	if err != nil {
		return nil, c.badAddress(fix)
	}
	config.User, config.DBName = c.url.User.Username(), c.Database()
	config.Passwd, _ = c.url.User.Password()
	// A server can then ask for no local file, and a query can hide no second statement.
	config.AllowAllFiles, config.MultiStatements, config.InterpolateParams = false, false, false
	config.ParseTime, config.Loc, config.ColumnsWithAlias, config.Logger = false, time.UTC, false, &client.NopLogger{}
	connector, err := client.NewConnector(config)
	if err != nil {
		return nil, c.badAddress(fix)
	}
	return connector, nil
}

func (mysql) locate(c *Connection) (string, []string) {
	if c.url.Query().Get("socket") != "" {
		return c.address, []string{"localhost"}
	}
	return c.address, []string{cmp.Or(c.url.Hostname(), "localhost")}
}

func (mysql) complaint(err error) (string, bool) {
	const noDefault, badValue, truncated = 1364, 1366, 1265
	e, ok := errors.AsType[*client.MySQLError](err)
	if !ok {
		return "", false
	}
	return e.Message, slices.Contains([]string{"01", "21", "22", "23", "25", "42", "45"}, string(e.SQLState[:2])) ||
		slices.Contains([]uint16{noDefault, badValue, truncated}, e.Number)
}

func (mysql) declare(kind types.Kind) string {
	return [...]string{
		types.KindBool: "tinyint(1)", types.KindSByte: "tinyint", types.KindByte: "tinyint unsigned", types.KindShort: "smallint",
		types.KindUShort: "smallint unsigned", types.KindInt: "int", types.KindUInt: "int unsigned", types.KindLong: "bigint", types.KindULong: "bigint unsigned",
		types.KindFloat: "float", types.KindDouble: "double", types.KindDecimal: "decimal(57,28)", types.KindChar: "varchar(1)",
		types.KindDateTime: "datetime(6)", types.KindGuid: "char(36)", types.KindString: "longtext", types.KindBytes: "longblob",
	}[kind]
}

func (mysql) formOf(base string, args []int) form {
	unsigned := strings.Contains(base, "unsigned")
	base, _, _ = strings.Cut(strings.TrimPrefix(base, "unsigned "), " ")
	if size := slices.Index([]string{"tinyint", "smallint", "mediumint", "int"}, base); size >= 0 {
		f := integerForm(8*(size+1), unsigned)
		if size == 0 && argument(args, 0, 0) == 1 {
			f.natural = types.Bool
		}
		return f
	}
	switch length := argument(args, 0, 0); base {
	case "bigint":
		if unsigned {
			return form{class: classDecimal, natural: types.ULong, digits: 20}
		}
		return integerForm(64, false)
	case "year":
		return form{class: classInteger, natural: types.Short, least: 1901, greatest: 2155, opaque: true}
	case "bit":
		if length == 1 {
			return form{class: classBool, natural: types.Bool}
		}
		return form{class: classBytes, natural: types.Bytes, readOnly: true}
	case "float", "double":
		f := floatForm(map[string]int{"float": 32, "double": 64}[base], true)
		f.digits, f.scale = length, argument(args, 1, 0)
		return f
	case "decimal":
		return decimalForm(length, argument(args, 1, 0))
	case "char", "varchar":
		return form{class: classText, length: length, padded: base == "char", trims: base == "char"}
	case "tinytext", "text", "mediumtext", "longtext":
		return form{class: classText}
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return form{class: classBytes, natural: types.Bytes, length: length, padded: base == "binary"}
	case "date":
		return dateForm()
	case "datetime", "timestamp":
		f := timeForm(length, base == "timestamp")
		f.opaque = f.zoned // a constant may be outside its few years
		return f
	case "uuid":
		return form{class: classGuid, natural: types.Guid}
	}
	return form{}
}

// describe puts the query within another, where nothing else is valid.
func (d mysql) describe(ctx context.Context, s *session, query string) (columns []column, err error) {
	rows, err := s.conn.QueryContext(ctx, "SELECT * FROM (\n"+query+"\n) AS q LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found, err := rows.ColumnTypes()
	for _, t := range found {
		c := column{name: t.Name(), declared: t.DatabaseTypeName()}
		if digits, scale, _ := t.DecimalSize(); c.declared == "DECIMAL" {
			c.declared = fmt.Sprintf("decimal(%d,%d)", digits, scale)
		}
		c.classify(d)
		columns = append(columns, c)
	}
	return columns, err
}

func (mysql) query(ctx context.Context, s *session, q statement, columns []column) (cursor, error) {
	return queryDriver(ctx, s, q, columns, func(dst, given []byte, c *column) ([]byte, error) {
		if c.class == classBool && len(given) == 1 {
			return append(dst, digitOf(given[0] == 1)), nil
		}
		return append(dst, given...), nil
	})
}

// method is LOAD DATA LOCAL, or INSERT on a server that has turned that off.
func (mysql) method(ctx context.Context, s *session, to *table, columns []column) (method, error) {
	if to.exists {
		undoable, err := single[bool](ctx, s, `SELECT COUNT(*) > 0 FROM information_schema.TABLES t JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE
			WHERE t.TABLE_SCHEMA = ? AND t.TABLE_NAME = ? AND e.TRANSACTIONS = 'YES'`, to.schema, to.name)
		if err != nil {
			return method{}, err
		}
		if !undoable {
			return method{}, blame("%s is a view or has no transactions, so a failed script could not leave its rows as they were", to.shown).
				WithFix("write to an InnoDB table: ALTER TABLE ... ENGINE = InnoDB")
		}
	}
	const parameters = 8192
	if local, err := single[bool](ctx, s, "SELECT @@local_infile"); !local {
		return inserts("INSERT", to, columns, parameters, firstWarning), err
	}
	return method{textWire{}, func(ctx context.Context, s *session, rows io.Reader) error {
		return loadData(ctx, s, to, columns, rows)
	}}, nil
}

func loadData(ctx context.Context, s *session, to *table, columns []column, rows io.Reader) error {
	file := rand.Text() // the driver's list is the whole process's, so no other server may guess it
	client.RegisterReaderHandler(file, func() io.Reader { return struct{ io.Reader }{rows} })
	defer client.DeregisterReaderHandler(file)
	decodings := map[class]string{classBytes: "UNHEX(@v%d)", classBool: "CAST(@v%d AS UNSIGNED)"}
	if slices.ContainsFunc(columns, func(c column) bool { return decodings[c.class] != "" }) {
		// Beside a SET, MariaDB gives an AUTO_INCREMENT column that is not in it a new number for 0.
		decodings[classInteger], decodings[classDecimal] = "@v%d", "@v%d"
	}
	var fields, settings []string
	for i, c := range columns {
		field := s.quote(c.name)
		if decoding := decodings[c.class]; decoding != "" {
			settings, field = append(settings, field+" = "+fmt.Sprintf(decoding, i)), fmt.Sprint("@v", i)
		}
		fields = append(fields, field)
	}
	text := "LOAD DATA LOCAL INFILE 'Reader::" + file + "' INTO TABLE " + to.quoted + " CHARACTER SET utf8mb4 (" + strings.Join(fields, ", ") + ")"
	if settings != nil {
		text += " SET " + strings.Join(settings, ", ")
	}
	if err := s.exec(ctx, text); err != nil {
		return err
	}
	return firstWarning(ctx, s)
}

// firstWarning makes an error of a warning, which is all that LOAD DATA LOCAL gives for a value that it changes or a row that it skips.
func firstWarning(ctx context.Context, s *session) error {
	const unsafeForReplicas = 1592
	warnings, err := collect(ctx, s, func(e *client.MySQLError) []any { return []any{new(string), &e.Number, &e.Message} }, "SHOW WARNINGS")
	for _, warning := range warnings {
		if warning.Number != unsafeForReplicas {
			copy(warning.SQLState[:], "01000")
			return &warning
		}
	}
	return err
}

// insert has a statement for each query, since a union could go through a temporary table.
func (mysql) insert(ctx context.Context, s *session, head string, queries []string) error {
	for _, query := range queries {
		if err := s.exec(ctx, head+query); err != nil {
			return err
		}
		if err := firstWarning(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// clear does not truncate, which would commit.
func (mysql) clear(ctx context.Context, s *session, t *table) error {
	return s.exec(ctx, "DELETE FROM "+t.quoted)
}

// dropIfEmpty undoes a CREATE TABLE, unless another client has used the table since.
func dropIfEmpty(ctx context.Context, s *session, t *table) error {
	if err := s.exec(ctx, "LOCK TABLES "+t.quoted+" WRITE"); err != nil {
		return err
	}
	if used, err := single[bool](ctx, s, "SELECT EXISTS (SELECT 1 FROM "+t.quoted+")"); used || err != nil {
		return err
	}
	return s.exec(ctx, "DROP TABLE "+t.quoted)
}

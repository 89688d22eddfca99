package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/lang/types"
)

type postgres struct{}

// pgTable finds a relation by its schema and name.
const pgTable = `(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname::text = $1 AND c.relname::text = $2)`

func (postgres) traits() traits {
	// Settings are local to the transaction, since a pooler may pass the connection on.
	const settings = `; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'`
	return traits{
		quotes: `""`, parameter: "$%d", longestName: 63, laxTLS: transit.LaxPostgres,
		beginReading: []string{"BEGIN READ ONLY" + settings},
		// At a higher level, a load that has waited for another would not see its table or delete its rows.
		beginWriting: []string{"BEGIN ISOLATION LEVEL READ COMMITTED" + settings + `; SELECT set_config('lock_timeout', '60s', true) WHERE current_setting('lock_timeout') = '0'`},
		check:        []string{"SET CONSTRAINTS ALL IMMEDIATE"},
		commit:       "COMMIT",

		defaultSchema: "SELECT current_schema()::text",
		tables: `SELECT n.nspname::text, c.relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(c.relname::text COLLATE "default") = lower($2::text)
			AND CASE WHEN $1::text = '' THEN pg_table_is_visible(c.oid) ELSE lower(n.nspname::text COLLATE "default") = lower($1::text) END`,
		columns: `SELECT a.attname::text,
			CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END, a.attnotnull, a.attgenerated <> ''
			FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid WHERE a.attrelid = ` + pgTable + ` AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`,
		cascades: `SELECT n.nspname::text, c.relname::text FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE k.confrelid = ` + pgTable + ` AND k.confdeltype NOT IN ('a', 'r') AND NOT c.relispartition`,
		claim: `SELECT pg_advisory_xact_lock(hashtext($1::text), hashtext($2::text))`,

		// Row security with no policy hides the rows from all but their owner, whatever the default privileges.
		stagingKind: "UNLOGGED ", stagingGuard: "ENABLE ROW LEVEL SECURITY", countRows: "COUNT(*)",
		stagingTables: `SELECT schemaname::text, tablename::text FROM pg_tables WHERE schemaname::text = $1 AND tablename LIKE '` + stagingPrefix + `%'`,
		rewritten:     `SELECT relhasrules OR row_security_active(oid) FROM pg_class WHERE oid = ` + pgTable,
	}
}

func (postgres) connector(c *Connection, _ bool) (driver.Connector, error) {
	config, err := pgx.ParseConfig(transit.Postgres(c.url.String())) // String escapes an @ in the password, where pgx would start the host
	if err != nil {
		return nil, c.badAddress("check its port and the options after ?, such as sslmode")
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams["client_encoding"], config.RuntimeParams["standard_conforming_strings"] = "UTF8", "on"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "usql")
	return stdlib.GetConnector(*config), nil
}

// locate spells out what the PG variables and .pgpass have filled in.
func (postgres) locate(c *Connection) (string, []string) {
	config, err := pgconn.ParseConfig(c.url.String())
	if err != nil {
		return "", nil
	}
	var hosts, ports []string
	servers := append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}, config.Fallbacks...)
	for _, to := range slices.CompactFunc(servers, func(a, b *pgconn.FallbackConfig) bool { return a.Host == b.Host && a.Port == b.Port }) {
		hosts, ports = append(hosts, to.Host), append(ports, fmt.Sprint(to.Port))
	}
	options := url.Values{
		"host": {strings.Join(hosts, ",")}, "port": {strings.Join(ports, ",")},
		"user": {config.User}, "password": {config.Password}, "dbname": {cmp.Or(config.Database, config.User)},
	}
	for name, value := range config.RuntimeParams {
		options.Set(name, value)
	}
	maps.Copy(options, demandsOfVariables(c.url.Query()))
	address := *c.url
	address.Path, address.RawPath = "/"+c.Database(), ""
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+strings.ReplaceAll(options.Encode(), "+", "%20"), "&") // libpq's + is no space
	return address.String(), hosts
}

// demandsOfVariables returns the options, beyond those given, by which the PG variables choose and check a server.
// A service file outranks the variables, so there are none beside one.
func demandsOfVariables(given url.Values) url.Values {
	options := url.Values{}
	if given.Has("service") || os.Getenv("PGSERVICE") != "" {
		return options
	}
	for name := range strings.FieldsSeq("sslmode sslrootcert sslcert sslkey sslpassword sslcertmode sslsni sslnegotiation channel_binding require_auth target_session_attrs connect_timeout") {
		variable := "PG" + strings.ToUpper(name)
		if value := cmp.Or(os.Getenv(variable), os.Getenv(strings.ReplaceAll(variable, "_", ""))); value != "" && !given.Has(name) {
			options.Set(name, value)
		}
	}
	return options
}

func (postgres) complaint(err error) (string, bool) {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return "", false
	}
	classes := []string{"0A", "21", "22", "23", "25", "3F", "42", "44", "54", "P0"}
	return strings.TrimSuffix(e.Message+"; "+e.Detail, "; "), slices.ContainsFunc(classes, func(class string) bool { return strings.HasPrefix(e.Code, class) })
}

func (postgres) declare(kind types.Kind) string {
	return [...]string{
		types.KindBool: "boolean", types.KindSByte: "smallint", types.KindByte: "smallint", types.KindShort: "smallint",
		types.KindUShort: "integer", types.KindInt: "integer", types.KindUInt: "bigint", types.KindLong: "bigint", types.KindULong: "numeric(20,0)",
		types.KindFloat: "real", types.KindDouble: "double precision", types.KindDecimal: "numeric", types.KindChar: "character varying(1)",
		types.KindDateTime: "timestamp without time zone", types.KindGuid: "uuid", types.KindString: "text", types.KindBytes: "bytea",
	}[kind]
}

func (postgres) formOf(base string, args []int) form {
	switch base {
	case "boolean":
		return form{class: classBool, natural: types.Bool}
	case "smallint":
		return integerForm(16, false)
	case "integer":
		return integerForm(32, false)
	case "bigint":
		return integerForm(64, false)
	case "real":
		return floatForm(32, false)
	case "double precision":
		return floatForm(64, false)
	case "numeric":
		f := decimalForm(argument(args, 0, 0), argument(args, 1, 0))
		f.readOnly = f.scale < 0 || f.scale > f.digits
		return f
	case "text", "character varying", "character", "bpchar":
		return form{class: classText, length: argument(args, 0, 0), padded: base == "character" || base == "bpchar", noNUL: true}
	case "bytea":
		return form{class: classBytes, natural: types.Bytes}
	case "date":
		return dateForm()
	case "timestamp without time zone", "timestamp with time zone":
		return timeForm(argument(args, 0, 6), base == "timestamp with time zone")
	case "uuid":
		return form{class: classGuid, natural: types.Guid}
	}
	return form{noNUL: true, readOnly: base == "name" || base == `"char"`} // those two cut text short
}

// pgConn gives the protocol's own connection, which stays the session's.
func pgConn(s *session) (conn *pgconn.PgConn, err error) {
	err = s.conn.Raw(func(raw any) error {
		conn = raw.(*stdlib.Conn).Conn().PgConn()
		return nil
	})
	return conn, err
}

func (postgres) describe(ctx context.Context, s *session, query string) ([]column, error) {
	conn, err := pgConn(s)
	if err != nil {
		return nil, err
	}
	described, err := conn.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, err
	}
	fields := described.Fields
	return s.collectColumns(ctx, `SELECT name, format_type(id::oid, modifier), false, false
		FROM unnest($1::text[], $2::bigint[], $3::integer[]) WITH ORDINALITY AS f(name, id, modifier, place) ORDER BY place`,
		mapped(fields, func(f pgconn.FieldDescription) string { return f.Name }),
		mapped(fields, func(f pgconn.FieldDescription) int64 { return int64(f.DataTypeOID) }),
		mapped(fields, func(f pgconn.FieldDescription) int32 { return f.TypeModifier }))
}

func (postgres) query(ctx context.Context, s *session, q statement, columns []column) (cursor, error) {
	conn, err := pgConn(s)
	if err != nil {
		return nil, err
	}
	args := mapped(q.args, func(arg any) []byte { return fmt.Append([]byte{}, arg) })
	return &pgCursor{conn.ExecParams(ctx, q.text, args, nil, nil, nil), columns}, nil
}

// pgCursor gives the server's own text, with no copy.
type pgCursor struct {
	result  *pgconn.ResultReader
	columns []column
}

func (c *pgCursor) next() ([][]byte, error) {
	if !c.result.NextRow() {
		_, err := c.result.Close()
		return nil, cmp.Or(err, io.EOF)
	}
	cells := c.result.Values()
	if len(cells) != len(c.columns) {
		return nil, errors.New("its columns changed while the script ran")
	}
	for i, cell := range cells {
		switch class := c.columns[i].class; {
		case len(cell) == 0:
		case class == classBool:
			cell[0] = digitOf(cell[0] == 't')
		case class == classBytes:
			n, err := hex.Decode(cell, cell[min(len(cell), len(`\x`)):])
			if cells[i] = cell[:n]; err != nil {
				return nil, err
			}
		}
	}
	return cells, nil
}

func (c *pgCursor) close() { _, _ = c.result.Close() }

// method is COPY: binary, unless a column has a type that only the server can parse.
func (postgres) method(_ context.Context, s *session, to *table, columns []column) (method, error) {
	var rows wire = copyWire{}
	text, header, trailer := "COPY "+to.quoted+" ("+s.list(columns)+") FROM STDIN", copyHeader, copyTrailer
	if slices.ContainsFunc(columns, func(c column) bool { return c.class == classOther }) {
		rows, header, trailer = textWire{hexPrefix: `\\x`}, "", ""
	} else {
		text += " (FORMAT binary)"
	}
	return method{rows, func(ctx context.Context, s *session, rows io.Reader) error {
		conn, err := pgConn(s)
		if err == nil {
			_, err = conn.CopyFrom(ctx, io.MultiReader(strings.NewReader(header), rows, strings.NewReader(trailer)), text)
		}
		return err
	}}, nil
}

// insert is one statement, since foreign keys are checked at its end. Like COPY, it may set an identity column.
// A synchronized scan of a large table could start in its middle.
func (postgres) insert(ctx context.Context, s *session, head string, queries []string) error {
	return s.exec(ctx, "SET LOCAL synchronize_seqscans = off", head+"OVERRIDING SYSTEM VALUE "+strings.Join(queries, " UNION ALL "))
}

// clear deletes, which lets readers see the old rows until the commit. A large table
// is truncated instead, which is far quicker, where that is allowed and has no other effect.
func (postgres) clear(ctx context.Context, s *session, t *table) error {
	plain, err := single[bool](ctx, s, `SELECT has_table_privilege(r.oid, 'TRUNCATE') AND r.relkind = 'r' AND NOT (r.relhastriggers OR r.relhasrules OR r.relrowsecurity OR r.relhassubclass)
		AND (pg_table_size(r.oid) > pg_size_bytes('16 MB') OR NOT has_table_privilege(r.oid, 'DELETE'))
		FROM pg_class r WHERE r.oid = `+pgTable, t.schema, t.name)
	switch {
	case err != nil:
		return err
	case plain:
		return s.exec(ctx, "TRUNCATE "+t.quoted)
	}
	return s.exec(ctx, "LOCK TABLE "+t.quoted+" IN EXCLUSIVE MODE", "DELETE FROM "+t.quoted)
}

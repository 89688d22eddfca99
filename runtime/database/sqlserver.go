package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	client "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

type sqlServer struct{}

// typeName is of a described column. A CLR type has no system name.
const typeName = "COALESCE(system_type_name, user_type_name)"

func (sqlServer) traits() traits {
	const table = "OBJECT_ID(QUOTENAME(@p1) + '.' + QUOTENAME(@p2))"
	return traits{
		quotes: "[]", parameter: "@p%d", laxTLS: "TrustServerCertificate=true or encrypt=disable",
		// It has no read-only transactions, but this one is never committed.
		beginReading: []string{"BEGIN TRANSACTION"},
		beginWriting: []string{"SET XACT_ABORT ON; SET LOCK_TIMEOUT 60000; BEGIN TRANSACTION"},
		commit:       "COMMIT TRANSACTION",

		defaultSchema: "SELECT SCHEMA_NAME()",
		tables: `SELECT s.name, o.name FROM sys.all_objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
			WHERE o.type IN ('U', 'V', 'SN', 'ET') AND LOWER(o.name) = LOWER(@p2)
			AND (LOWER(s.name) = LOWER(@p1) OR @p1 = '' AND o.object_id = OBJECT_ID(QUOTENAME(o.name)))`,
		columns: `SELECT name, ` + typeName + `, ~is_nullable, is_identity_column | is_computed_column
			FROM sys.dm_exec_describe_first_result_set('SELECT * FROM ' + QUOTENAME(@p1) + '.' + QUOTENAME(@p2), NULL, 0)
			WHERE ` + table + ` IS NOT NULL AND error_number IS NULL ORDER BY column_ordinal`,
		cascades: `SELECT OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id) FROM sys.foreign_keys
			WHERE referenced_object_id = ` + table + ` AND delete_referential_action <> 0`,

		parsesText: true, countRows: "COUNT_BIG(*)", lockWait: "SET LOCK_TIMEOUT %d000",
		// Without the hint, it would wait for every table that another run is still loading.
		stagingTables: `SELECT SCHEMA_NAME(schema_id), name FROM sys.tables WITH (NOLOCK) WHERE schema_id = SCHEMA_ID(@p1) AND name LIKE '` + stagingPrefix + `%'`,
	}
}

func (sqlServer) connector(c *Connection, _ bool) (driver.Connector, error) {
	config, err := sqlServerConfig(c.address)
	if err != nil {
		return nil, c.badAddress("write sqlserver://user:password@host:port?database=name, and check the other options")
	}
	return client.NewConnectorConfig(config), nil
}

func sqlServerConfig(address string) (msdsn.Config, error) {
	config, err := msdsn.Parse(address)
	// The driver would encrypt only the login, and check no certificate.
	if _, chosen := config.Parameters[msdsn.Encrypt]; !chosen && err == nil {
		options := msdsn.Encrypt + "=true"
		if _, chosen := config.Parameters[msdsn.TrustServerCertificate]; !chosen && transit.IsLocal(config.Host) {
			options += "&" + msdsn.TrustServerCertificate + "=true"
		}
		base, query, _ := strings.Cut(address, "?")
		config, err = msdsn.Parse(base + "?" + options + "&" + query)
	}
	config.Encoding, config.LogFlags = msdsn.EncodeParameters{Timezone: time.UTC}, 0
	return config, err
}

func (sqlServer) locate(c *Connection) (string, []string) {
	config, err := sqlServerConfig(c.address)
	if err != nil {
		return "", nil
	}
	return c.address, []string{config.Host}
}

func (sqlServer) complaint(err error) (string, bool) {
	const gravest, deadlock, lockTimeout = 16, 1205, 1222 // up to that class, the user can correct an error
	e, ok := errors.AsType[client.Error](err)
	return e.Message, ok && e.Class <= gravest && e.Number != deadlock && e.Number != lockTimeout
}

func (sqlServer) declare(kind types.Kind) string {
	return [...]string{
		types.KindBool: "bit", types.KindSByte: "smallint", types.KindByte: "tinyint", types.KindShort: "smallint",
		types.KindUShort: "int", types.KindInt: "int", types.KindUInt: "bigint", types.KindLong: "bigint", types.KindULong: "decimal(20,0)",
		types.KindFloat: "real", types.KindDouble: "float", types.KindDecimal: "decimal(38,18)", types.KindChar: "nchar(1)",
		types.KindDateTime: "datetime2(7)", types.KindGuid: "uniqueidentifier", types.KindString: "nvarchar(max)", types.KindBytes: "varbinary(max)",
	}[kind]
}

// formOf must be strict: the driver's bulk copy wraps integers and money, and cuts times, without a word.
func (sqlServer) formOf(base string, args []int) form {
	switch length := argument(args, 0, 0); base {
	case "bit":
		return form{class: classBool, natural: types.Bool}
	case "tinyint":
		return integerForm(8, true)
	case "smallint":
		return integerForm(16, false)
	case "int":
		return integerForm(32, false)
	case "bigint":
		return integerForm(64, false)
	case "real":
		return floatForm(32, true)
	case "float":
		return floatForm(64, true)
	case "decimal", "numeric":
		return decimalForm(length, argument(args, 1, 0))
	case "money":
		return decimalForm(18, 4)
	case "smallmoney":
		return decimalForm(9, 4)
	case "char", "varchar", "text", "nchar", "nvarchar", "ntext":
		// The driver sends UTF-8 to a column of any code page.
		return form{class: classText, length: length, utf16: true, ascii: base[0] != 'n',
			padded: base == "char" || base == "nchar", opaque: base == "text" || base == "ntext"}
	case "binary", "varbinary", "image":
		return form{class: classBytes, natural: types.Bytes, length: length, padded: base == "binary"}
	case "timestamp", "rowversion", "geography", "geometry", "hierarchyid":
		return form{class: classBytes, natural: types.Bytes, readOnly: true}
	case "date":
		return dateForm()
	case "datetime2", "datetimeoffset":
		return timeForm(argument(args, 0, 7), base == "datetimeoffset")
	case "datetime":
		return oldTimeForm(value.TicksPerMillisecond, func(t value.DateTime) bool {
			return t.Year() >= 1753 && slices.Contains([]int{0, 3, 7}, t.Millisecond()%10) // it counts 300ths of a second
		})
	case "smalldatetime":
		return oldTimeForm(value.TicksPerMinute, func(t value.DateTime) bool { return t.Year() >= 1900 && t.Year() < 2079 })
	case "uniqueidentifier":
		return form{class: classGuid, natural: types.Guid}
	}
	return form{readOnly: base != "xml", timeOfDay: base == "time"}
}

// oldTimeForm is opaque, since how such a column reads a constant depends on the user's language.
func oldTimeForm(unit int64, holds func(value.DateTime) bool) form {
	return form{class: classTime, natural: types.DateTime, unit: unit, holds: holds, opaque: true}
}

func (sqlServer) describe(ctx context.Context, s *session, query string) ([]column, error) {
	const described = " FROM sys.dm_exec_describe_first_result_set(@p1, NULL, 0) "
	mistake, err := single[string](ctx, s, "SELECT COALESCE((SELECT TOP 1 error_message"+described+"WHERE error_number IS NOT NULL), '')", query)
	if err != nil {
		return nil, err
	}
	if mistake != "" {
		return nil, client.Error{Message: mistake}
	}
	return s.collectColumns(ctx, "SELECT COALESCE(name, ''), "+typeName+", ~is_nullable, 0"+described+"ORDER BY column_ordinal", query)
}

func (sqlServer) query(ctx context.Context, s *session, q statement, columns []column) (cursor, error) {
	return queryDriver(ctx, s, q, columns, func(dst, given []byte, c *column) ([]byte, error) {
		if c.class == classGuid && len(given) == len(value.Guid{}) {
			return value.Guid(given).SwapBytes().Append(dst), nil
		}
		return append(dst, given...), nil
	})
}

// method is bulk copy, with the checks and triggers of an INSERT.
func (sqlServer) method(_ context.Context, _ *session, to *table, columns []column) (method, error) {
	return method{valueWire{native: true}, func(ctx context.Context, s *session, rows io.Reader) error {
		return s.conn.Raw(func(raw any) error {
			bulk := raw.(*client.Conn).CreateBulkContext(ctx, to.quoted, mapped(columns, func(c column) string { return c.name }))
			bulk.Options = client.BulkOptions{CheckConstraints: true, FireTriggers: true, KeepNulls: true}
			if err := eachBatch(rows, len(columns), 1, func(row []any) error { return errors.Join(ctx.Err(), bulk.AddRow(row)) }); err != nil {
				return err
			}
			_, err := bulk.Done()
			return err
		})
	}}, nil
}

func (sqlServer) insert(ctx context.Context, s *session, head string, queries []string) error {
	return s.exec(ctx, head+strings.Join(queries, " UNION ALL "))
}

func (sqlServer) clear(ctx context.Context, s *session, t *table) error {
	return s.exec(ctx, "DELETE FROM "+t.quoted+" WITH (TABLOCKX)")
}

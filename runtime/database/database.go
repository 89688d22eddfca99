// Package database reads and writes the tables of SQL databases: PostgreSQL,
// MySQL and MariaDB, SQL Server, and SQLite.
//
// A value arrives as it was, or there is an error: nothing is rounded, cut or
// guessed. Only configured connections can be reached, none is opened before it
// is needed, and no error holds a password. What differs between databases is
// in a file for each, behind the dialect interface.
package database

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
)

// Connection is a configured database. It holds nothing open.
type Connection struct {
	name    string
	address string
	url     *url.URL // nil for SQLite
	dialect dialect
}

// Find returns the connection with a name, or nil if none is configured.
func Find(connections format.Connections, name string) (*Connection, error) {
	if connections == nil {
		return nil, nil
	}
	address, err := connections(name)
	if address == "" || err != nil {
		return nil, err
	}
	c := &Connection{name: name, address: address}
	switch scheme, _, _ := strings.Cut(address, ":"); scheme {
	case "sqlite":
		c.dialect = sqlite{}
		return c, nil
	case "postgres", "postgresql":
		c.dialect = postgres{}
	case "mysql", "mariadb":
		c.dialect = mysql{}
	case "sqlserver":
		c.dialect = sqlServer{}
	default:
		return nil, c.badAddress("start it with postgres://, mysql://, mariadb://, sqlserver:// or sqlite:")
	}
	// An @ further on is the sign of a password whose start would pass for a host and a port.
	if c.url, err = url.Parse(address); err != nil || strings.Contains(address, "#") || c.url.Opaque != "" ||
		strings.Contains(c.url.EscapedPath()+c.url.RawQuery, "@") {
		return nil, c.badAddress("write scheme://user:password@host:port/database, with %40 for @, %2F for /, %3F for ?, %23 for # and %25 for % within a part")
	}
	return c, nil
}

// Need returns the connection that a format's connection argument names.
func Need(options format.Options) (*Connection, error) {
	name := format.Arg(options, "connection", "")
	if name == "" || strings.ContainsAny(name, ":;=") {
		return nil, blame("connection must be the name of a database in usql.toml; a script cannot give an address").
			WithFix(`write connection: "warehouse", and in usql.toml under [connections]: warehouse = "sqlite:warehouse.db"`)
	}
	c, err := Find(options.Connections, name)
	if c == nil && err == nil {
		return nil, Unconfigured(name, "")
	}
	return c, err
}

// Unconfigured is the error for a connection that Find does not find. More goes at the end of its message.
func Unconfigured(name, more string) error {
	return &diag.Lack{Need: diag.NeedConnection, Name: name, Err: blame("there is no connection %s%s", diag.Quote(name), more).
		WithFix(`add it to usql.toml under [connections], as in: %s = "postgres://user:${PASSWORD}@host/database"`, diag.Quote(name))}
}

// OnServer is false for a database that is a file.
func (c *Connection) OnServer() bool { return c.url != nil }

// Database returns the name of a database that is OnServer, or "" if the address has none.
func (c *Connection) Database() string {
	if c.dialect == (sqlServer{}) {
		config, _ := sqlServerConfig(c.address) // a wrong address is reported when it is opened
		return config.Database
	}
	return strings.TrimPrefix(c.url.Path, "/")
}

// Access is that of a format.Delegator. SQLite has none, since it is a library in the process that commits.
func (c *Connection) Access(elsewhere bool) (name, address string) {
	if dialect, ok := c.dialect.(server); ok {
		if address, hosts := dialect.locate(c); !elsewhere || !slices.ContainsFunc(hosts, transit.IsLocal) {
			return c.name, address
		}
	}
	return c.name, ""
}

// Reach is that of a format.Delegator.
func (c *Connection) Reach(ctx context.Context) error {
	s, err := c.open(ctx, false)
	if err == nil {
		s.close()
	}
	return err
}

// String names the connection in messages.
func (c *Connection) String() string { return "the connection " + diag.Quote(c.name) }

// badAddress does not repeat a parser's own words, which quote the address.
func (c *Connection) badAddress(fix string) error {
	return fmt.Errorf("the address of %s in usql.toml is not valid\n  fix: %s", c, fix)
}

// explain turns a driver's error into ours. It wraps nothing, so that no password can be dug out.
func (c *Connection) explain(doing string, err error) error {
	if _, ours := errors.AsType[*diag.Diagnostic](err); ours || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if message, blamed := c.dialect.complaint(err); blamed {
		return blame("cannot %s: %s", doing, c.redact(message))
	}
	return fmt.Errorf("cannot %s: %s", doing, c.redact(err.Error()))
}

func (c *Connection) redact(text string) string {
	if c.url == nil {
		return text
	}
	password, _ := c.url.User.Password()
	secrets := []string{c.address, password}
	for key, values := range c.url.Query() {
		if key = strings.ToLower(key); strings.Contains(key, "password") || key == "pwd" {
			secrets = append(secrets, values...)
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// blame returns an error for which the script or its data is at fault. The engine gives it a place.
func blame(message string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, message, args...)
}

// CheckColumns refuses the columns that no table can have.
func CheckColumns(columns []format.Column) error {
	for _, c := range columns {
		if !c.Type.IsScalarColumn() {
			return blame("a database's column cannot have the type %s of %s", c.Type, c.Name).
				WithFix("use a string, as String.Join gives, or a row for each element, with CROSS APPLY EXPLODE")
		}
	}
	return nil
}

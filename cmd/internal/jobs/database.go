package jobs

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/runtime/storage"
)

//go:embed migrations/*.sql
var migrations embed.FS

// database is SQLite or PostgreSQL. Its fields are all that differs between them.
type database struct {
	writer, reader *sql.DB
	driver         riverdriver.Driver[*sql.Tx]
	// shared says that other servers may use it too.
	shared bool
	file   string // of SQLite
	// turn is a statement that makes a transaction wait until no other is writing.
	turn string
	// now is an expression for the database's clock, and position names the function that finds text in text.
	now, position string
	// announce tells this server's queue of a new ticket, where the database does not.
	announce func(queue string)
	closers  []func() error
}

// openSQLite opens the database in a state directory. It is put in a folder
// that storage hides at any depth, so no script or request reaches it even if
// the directory is in the data root or in a mount.
func openSQLite(ctx context.Context, stateDir string, log *slog.Logger) (*database, error) {
	folder, err := filepath.Abs(filepath.Join(stateDir, storage.StateFolder, "server"))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the state directory: %w", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	patience, cancel := context.WithTimeout(ctx, 2*time.Second) // a server that was just killed may still be going
	defer cancel()
	if _, err := lock.TryLockContext(patience, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another server uses the state directory %s; servers can share only a PostgreSQL database", stateDir)
	} else if err != nil {
		return nil, err
	}
	d := &database{now: "CAST(unixepoch('subsec') * 1000000 AS INTEGER)", position: "instr", file: filepath.Join(folder, "server.db"), closers: []func() error{lock.Unlock}}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(d.file), "/"),
		RawQuery: "_pragma=busy_timeout(60000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)&_txlock=immediate",
	}
	// One connection writes, so writers wait in line and not in SQLite's loop of retries.
	if d.writer, err = d.pool(address.String(), 1); err == nil {
		d.reader, err = d.pool(address.String()+"&_pragma=query_only(ON)&_pragma=cache_size(-32000)", 4)
	}
	if err == nil {
		local := newLocalDriver(riversqlite.New(d.writer))
		d.driver, d.announce = local, local.announce
		err = d.migrate(ctx, log)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database in %s: %w", folder, err), d.close())
	}
	return d, nil
}

func (d *database) pool(address string, size int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", address)
	if err == nil {
		pool.SetMaxOpenConns(size)
		pool.SetMaxIdleConns(size)
		d.closers = append(d.closers, pool.Close)
	}
	return pool, err
}

func openPostgres(ctx context.Context, address string, log *slog.Logger) (*database, error) {
	config, err := pgxpool.ParseConfig(transit.Postgres(address))
	if err != nil || !storage.IsURL(address) { // the error may repeat a password
		return nil, errors.New("the database's address is not a URL like postgres://user:password@host/database")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 15 * time.Second
	}
	// A server that freezes in its turn must not keep the others from theirs.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	listeners, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	d := &database{
		writer: stdlib.OpenDB(*config.ConnConfig), reader: stdlib.OpenDB(*config.ConnConfig), shared: true,
		turn: "SELECT pg_advisory_xact_lock(hashtext('usql write'), hashtext(current_schema()))",
		now:  "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)", position: "strpos",
		announce: func(string) {},
	}
	for _, pool := range []*sql.DB{d.writer, d.reader} {
		pool.SetMaxOpenConns(6)
		pool.SetMaxIdleConns(6)
	}
	d.driver = riverdatabasesql.NewWithPgxListener(d.writer, listeners)
	d.closers = []func() error{d.writer.Close, d.reader.Close, func() error { listeners.Close(); return nil }}
	if err := d.migrateInTurn(ctx, listeners, log); err != nil {
		if fix := transit.Fix(err, transit.LaxPostgres); fix != "" {
			err = fmt.Errorf("%w\n  fix: %s", err, fix)
		}
		return nil, errors.Join(fmt.Errorf("cannot open the database: %w", err), d.close())
	}
	return d, nil
}

// migrateInTurn keeps servers that start together from migrating together.
func (d *database) migrateInTurn(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	borrowed, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	connection := borrowed.Hijack()
	defer connection.Close(ctx) // which releases the lock
	if _, err := connection.Exec(ctx, "SELECT pg_advisory_lock(hashtext('usql migrate'), hashtext(current_schema()))"); err != nil {
		return err
	}
	return d.migrate(ctx, log)
}

// migrate brings River's tables and ours up to date.
func (d *database) migrate(ctx context.Context, log *slog.Logger) error {
	if err := d.upgrade(ctx, migrations); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(d.driver, &rivermigrate.Config{Logger: warningsOf(log)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// upgrade runs the files that the database has not had. Each is a version, so one that has been released never changes.
func (d *database) upgrade(ctx context.Context, from fs.FS) error {
	files, err := fs.Glob(from, "migrations/*.sql")
	if err != nil {
		return err
	}
	return d.write(ctx, func(q *queries) error {
		var version int
		q.exec("CREATE TABLE IF NOT EXISTS usql_migrations (version BIGINT PRIMARY KEY)")
		if q.row("SELECT coalesce(max(version), 0) FROM usql_migrations").scan(&version); version > len(files) {
			return fmt.Errorf("a newer usql has upgraded it to version %d, and this one knows only %d; upgrade usql", version, len(files))
		}
		for i, file := range files[version:] {
			text, err := fs.ReadFile(from, file)
			if err != nil {
				return err
			}
			q.exec(string(text))
			q.exec("INSERT INTO usql_migrations VALUES ($1)", version+i+1)
		}
		return nil
	})
}

func (d *database) close() (err error) {
	for i := range d.closers {
		err = errors.Join(err, d.closers[len(d.closers)-1-i]())
	}
	return err
}

// warningsOf returns a log that leaves out a library's chatter.
func warningsOf(log *slog.Logger) *slog.Logger { return slog.New(warnings{log.Handler()}) }

type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

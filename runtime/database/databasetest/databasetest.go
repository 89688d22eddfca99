// Package databasetest gives tests real PostgreSQL and MariaDB servers.
//
// A server starts when a test first asks for it, on a free loopback port, and
// serves the whole test process. Each call gets an empty database of its own.
// Call [Main] from TestMain, so that the servers have stopped when the process
// ends. They also stop by themselves if it is killed.
//
// A test is skipped under -short, and if the server is not installed. With
// USQL_CI=1 a missing server fails it.
package databasetest

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the "mysql" driver
	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
)

// Password is the password in the URLs that this package returns.
const Password = "test-pa55word"

// Database is an empty database that one test owns.
type Database struct {
	URL string  // as usql.toml has it, with a user and [Password]
	DB  *sql.DB // a way in for the test itself, closed when the test ends
}

// Main runs the tests, stops the servers that they started, and exits.
func Main(m *testing.M) {
	code := m.Run()
	Stop()
	os.Exit(code)
}

// Stop stops the servers, for a TestMain that cannot call [Main].
func Stop() {
	postgres.stop()
	mariadb.stop()
}

// Postgres returns a new database on the PostgreSQL server.
func Postgres(t testing.TB) Database {
	t.Helper()
	return postgres.database(t)
}

// MariaDB returns a new database on the MariaDB server.
func MariaDB(t testing.TB) Database {
	t.Helper()
	return mariadb.database(t)
}

var postgres = &server{
	program: "pg_config",
	driver:  "pgx",
	signal:  "QUIT",
	system:  "postgres",
	url:     postgresURL,
	source:  postgresURL,
	prepare: func(s *server) ([]string, error) {
		out, err := exec.Command("pg_config", "--bindir").Output()
		if err != nil {
			return nil, err
		}
		bin, data := strings.TrimSpace(string(out)), filepath.Join(s.dir, "data")
		if _, err := exec.LookPath(filepath.Join(bin, "initdb")); err != nil {
			return nil, fmt.Errorf("%w: %w", errNotInstalled, err)
		}
		password := filepath.Join(s.dir, "password")
		if err := os.WriteFile(password, []byte(Password), 0o644); err != nil {
			return nil, err
		}
		err = s.run(filepath.Join(bin, "initdb"), "--no-sync", "-U", "usql", "-A", "md5", "--pwfile", password,
			"-E", "UTF8", "--locale", "C", "-D", data)
		return []string{filepath.Join(bin, "postgres"), "-D", data, "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F"}, err
	},
}

func postgresURL(port, name string) string {
	return fmt.Sprintf("postgres://usql:%s@127.0.0.1:%s/%s?sslmode=disable", Password, port, name)
}

var mariadb = &server{
	program: "mariadbd",
	driver:  "mysql",
	signal:  "KILL",
	system:  "mysql",
	url: func(port, name string) string {
		return fmt.Sprintf("mysql://usql:%s@127.0.0.1:%s/%s", Password, port, name)
	},
	source: func(port, name string) string {
		return fmt.Sprintf("usql:%s@tcp(127.0.0.1:%s)/%s?multiStatements=true", Password, port, name)
	},
	prepare: func(s *server) ([]string, error) {
		users := filepath.Join(s.dir, "users.sql")
		grant := fmt.Sprintf("GRANT ALL ON *.* TO 'usql'@'127.0.0.1' IDENTIFIED BY '%s' WITH GRANT OPTION;\n", Password)
		if err := os.WriteFile(users, []byte(grant), 0o644); err != nil {
			return nil, err
		}
		options := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--tmpdir=" + s.dir,
			"--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"}
		err := s.run("mariadb-install-db", append(options, "--skip-test-db", "--skip-name-resolve")...)
		command := append([]string{"mariadbd"}, options...)
		return append(command, "--bind-address=127.0.0.1", "--port="+s.port, "--socket="+filepath.Join(s.dir, "socket"),
			"--skip-name-resolve", "--init-file="+users), err
	},
}

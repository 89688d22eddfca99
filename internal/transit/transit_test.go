package transit

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestPostgresChecksOtherMachinesUnlessToldNotTo(t *testing.T) {
	services := filepath.Join(t.TempDir(), "services")
	if err := os.WriteFile(services, []byte("[plain]\nhost=db\nsslmode=disable\n[far]\nhost=db\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGSERVICEFILE", services)
	t.Setenv("PGSSLMODE", "")
	t.Setenv("PGHOST", "db")
	for address, want := range map[string]string{
		"postgres://me@db/sales":                  "postgres://me@db/sales?sslmode=verify-full",
		"postgres://me@10.0.0.7/sales?port=1":     "postgres://me@10.0.0.7/sales?sslmode=verify-full&port=1",
		"postgres://me@localhost,db/sales":        "postgres://me@localhost,db/sales?sslmode=verify-full",
		"postgres://me@localhost/sales?host=db":   "postgres://me@localhost/sales?sslmode=verify-full&host=db",
		"postgres:///sales":                       "postgres:///sales?sslmode=verify-full",
		"postgres:///sales?service=far":           "postgres:///sales?sslmode=verify-full&service=far",
		"postgres://me:a?b@db/sales":              "postgres://me:a?b@db/sales?sslmode=verify-full",
		"postgres://me:a?b@db/?sslmode=prefer":    "",
		"postgres://db/sales?user=me@db":          "postgres://db/sales?sslmode=verify-full&user=me@db",
		"postgres://db?sslnegotiation=direct":     "postgres://db?sslmode=verify-full&sslnegotiation=direct",
		"postgres:///sales?service=plain":         "",
		"postgres://me@db/sales?sslmode=prefer":   "",
		"postgres://me@db/sales?ssl=true":         "",
		"postgres://me@LocalHost/sales":           "",
		"postgres://me@[::1]:5433/sales":          "",
		"postgres://me@/sales?host=/run/postgres": "",
	} {
		if want == "" {
			want = address
		}
		if got := Postgres(address); got != want {
			t.Errorf("%s became %s", address, got)
		}
	}
	t.Setenv("PGSSLMODE", "prefer")
	if got := Postgres("postgres://db"); got != "postgres://db" {
		t.Errorf("with PGSSLMODE: %s", got)
	}
}

func TestOnlyARefusalOfTLSOrOfACertificateGetsTheFix(t *testing.T) {
	for text, want := range map[string]bool{
		"tls error: server refused TLS connection":                                          true,
		"TLS requested but server does not support TLS":                                     true,
		"server does not support encryption":                                                true,
		"TLS Handshake failed: x509: certificate signed by unknown authority":               true,
		"lookup atlsql01: no such host":                                                     false,
		`no pg_hba.conf entry for host "10.0.0.7", user "me", database "d", SSL encryption`: false,
	} {
		if fix := Fix(errors.New(text), LaxPostgres); (fix != "") != want {
			t.Errorf("%s: %q", text, fix)
		}
	}
}

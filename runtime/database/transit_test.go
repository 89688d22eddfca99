package database_test

import (
	"strings"
	"testing"

	"github.com/usql/usql/runtime/database/databasetest"
)

func TestAWrongPasswordIsNotBlamedOnTLS(t *testing.T) {
	l := newLake(t, databasetest.Postgres(t))
	l.URL, _, _ = strings.Cut(strings.Replace(l.URL, databasetest.Password, "wrong", 1), "?") // so it tries TLS first
	_, err := l.run(t.Context(), `@n = SELECT * FROM (VALUES (7)) AS v(n); OUTPUT @n TO "t" REPLACING;`)
	if err == nil || !strings.Contains(err.Error(), "authentication failed") || !strings.Contains(err.Error(), "check its address") {
		t.Error(err)
	}
}

func TestAnotherMachineNeedsTLS(t *testing.T) {
	const script = `@n = SELECT * FROM (VALUES (7)) AS v(n); OUTPUT @n TO "t" REPLACING;`
	for lax, start := range map[string]func(testing.TB) databasetest.Database{"sslmode=prefer": databasetest.Postgres, "tls=preferred": databasetest.MariaDB} {
		t.Run(lax, func(t *testing.T) {
			l := newLake(t, start(t))
			// That leads to the same server, but is no loopback address.
			l.URL, _, _ = strings.Cut(strings.Replace(l.URL, "127.0.0.1", "0.0.0.0", 1), "?")
			if _, err := l.run(t.Context(), script); err == nil || !strings.Contains(err.Error(), "add "+lax) {
				t.Errorf("by default: %v", err)
			}
			l.URL += "?" + lax
			l.mustRun(script)
			l.expect(lax, l.query("SELECT * FROM t"), "7")
		})
	}
}

package transit

import (
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// LaxPostgres is libpq's own default, which checks no certificate and falls back to plain text.
const LaxPostgres = "sslmode=prefer"

// Postgres returns a PostgreSQL URL that checks the certificate of a server on another
// machine, unless the URL, the environment or a service file has chosen a mode.
func Postgres(address string) string {
	config, err := pgconn.ParseConfig(address)
	if err != nil || os.Getenv("PGSSLMODE") != "" {
		return address
	}
	base, query := cutQuery(address)
	if options, _ := url.ParseQuery(query); options.Has("sslmode") {
		return address
	}
	// Only the default, or one as lax, tries a host both ways. Direct negotiation leaves out the plain one.
	plain, encrypted := config.SSLNegotiation == "direct", false
	for _, attempt := range append(config.Fallbacks, &pgconn.FallbackConfig{Host: config.Host, TLSConfig: config.TLSConfig}) {
		if !IsLocal(attempt.Host) {
			plain, encrypted = plain || attempt.TLSConfig == nil, encrypted || attempt.TLSConfig != nil
		}
	}
	if !plain || !encrypted {
		return address
	}
	return base + "?" + strings.TrimSuffix("sslmode=verify-full&"+query, "&")
}

// cutQuery parts a URL as libpq does, for which a ? in the password starts no options.
func cutQuery(address string) (base, query string) {
	_, rest, _ := strings.Cut(address, "://")
	if i := strings.IndexAny(rest, "@/"); i >= 0 && rest[i] == '@' {
		rest = rest[i:]
	}
	host, query, _ := strings.Cut(rest, "?")
	return strings.TrimSuffix(address, rest) + host, query
}

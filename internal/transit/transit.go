// Package transit decides when a connection needs TLS: whenever it leaves
// the machine, unless its address says otherwise.
package transit

import (
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// IsLocal reports whether a host's name, its address or a socket's path is on this machine.
func IsLocal(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() || strings.HasPrefix(host, "/")
}

// refusals are how the drivers say that a server has no TLS or no trusted certificate. Most of those errors have no type.
var refusals = []string{"server refused TLS", "does not support TLS", "does not support encryption", "x509: ", "failed to verify certificate"}

// Fix is the advice for a database that was not reached for want of TLS or of a trusted certificate, and otherwise "".
// Lax is the option with which its driver does without.
func Fix(err error, lax string) string {
	_, reached := errors.AsType[*pgconn.PgError](err) // maybe in plain text, after a refusal
	if reached || !slices.ContainsFunc(refusals, func(words string) bool { return strings.Contains(err.Error(), words) }) {
		return ""
	}
	return "give the server a certificate that this machine trusts; or, on a network that you trust, add " + lax + " to the address"
}

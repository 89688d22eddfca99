// Package transit decides when a connection needs TLS: whenever it leaves
// the machine, unless its address says otherwise.
package transit

import (
	"net"
	"strings"
)

// IsLocal reports whether a host's name, its address or a socket's path is on this machine.
func IsLocal(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() || strings.HasPrefix(host, "/")
}

// Fix is the advice for a database's error that is about TLS, and otherwise "".
// Lax is the option with which its driver does without.
func Fix(err error, lax string) string {
	if text := strings.ToLower(err.Error()); !strings.Contains(text, "tls") && !strings.Contains(text, "encryption") {
		return "" // most of these errors have no type
	}
	return "give the server a certificate that this machine trusts; or, on a network that you trust, add " + lax + " to the address"
}

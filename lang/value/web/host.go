package web

import (
	"net/netip"
	"strconv"
	"strings"
)

// HostType is .NET's UriHostNameType.
type HostType int32

// The kinds of host.
const (
	UnknownHost HostType = iota
	BasicHost
	DNSHost
	IPv4Host
	IPv6Host
)

// CheckHostName is Uri.CheckHostName, which takes IPv6 without brackets too.
func CheckHostName(name string) HostType {
	if strings.Contains(name, ":") && name[0] != '[' {
		name = "[" + name + "]"
	}
	if _, kind := parseHost(name); kind != BasicHost {
		return kind
	}
	return UnknownHost
}

// parseHost returns a host's canonical form and kind.
func parseHost(host string) (string, HostType) {
	if host == "" {
		return "", BasicHost
	}
	if inside, ok := strings.CutSuffix(host, "]"); ok && host[0] == '[' {
		address, err := netip.ParseAddr(inside[1:])
		if err != nil || !address.Is6() {
			return "", UnknownHost
		}
		return "[" + address.WithZone("").String() + "]", IPv6Host
	}
	if address, ok := parseIPv4(host); ok {
		return address.String(), IPv4Host
	}
	return strings.ToLower(host), nameType(host)
}

func nameType(host string) HostType {
	const maxLabel = 63
	kind, start := DNSHost, 0
	for i := range len(host) {
		switch b := host[i]; {
		case b == '.' && i == start, b < 0x80 && (b == '~' || !unreserved.has(b)):
			return UnknownHost
		case b == '.':
			start = i + 1
		case i == start && (b == '-' || b == '_'), i-start >= maxLabel && b < 0x80:
			kind = BasicHost
		}
	}
	return kind
}

// parseIPv4 also reads the old forms: octal or hexadecimal parts, and a last
// part that fills the bytes left.
func parseIPv4(host string) (netip.Addr, bool) {
	var bytes [4]byte
	for filled := 0; filled < len(bytes) && host != "" && host[0]-'0' <= 9; filled++ {
		part, rest, more := strings.Cut(host, ".")
		size := len(bytes) - filled
		if more {
			size = 1
		}
		n, err := strconv.ParseUint(part, 0, 8*size)
		if err != nil || strings.ContainsAny(part, "_oO") || strings.HasPrefix(strings.ToLower(part), "0b") {
			break
		}
		for i := range size {
			bytes[filled+i] = byte(n >> (8 * (size - 1 - i)))
		}
		if !more {
			return netip.AddrFrom4(bytes), true
		}
		host = rest
	}
	return netip.Addr{}, false
}

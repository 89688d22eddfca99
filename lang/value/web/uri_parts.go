package web

import (
	"github.com/usql/usql/lang/value/wtf8"

	"strconv"
	"strings"
)

// Partial is .NET's UriPartial.
type Partial int32

// How far LeftPart goes.
const (
	UpToScheme Partial = iota
	UpToAuthority
	UpToPath
	UpToQuery
)

// IsAbsolute reports whether u has its parts.
func (u *URI) IsAbsolute() bool { return u.Scheme != "" }

// IsDefaultPort reports whether the port is the scheme's own.
func (u *URI) IsDefaultPort() bool {
	port, _ := scheme(u.Scheme)
	return u.Port == port
}

// IsLoopback reports whether u names the local machine.
func (u *URI) IsLoopback() bool {
	return u.Host == "localhost" || u.Host == "[::1]" || u.Host == "" && u.slashes ||
		u.HostType == IPv4Host && strings.HasPrefix(u.Host, "127.")
}

// Authority returns the host, and the port unless it is the default.
func (u *URI) Authority() string {
	if u.IsDefaultPort() {
		return u.Host
	}
	return u.Host + ":" + strconv.Itoa(u.Port)
}

// LeftPart returns u from its start through a part.
func (u *URI) LeftPart(part Partial) string {
	s := u.Scheme + ":"
	if u.slashes {
		s += "//"
	}
	switch {
	case part == UpToScheme:
		return s
	case part == UpToAuthority && !u.slashes:
		return ""
	case u.UserInfo != "":
		s += u.UserInfo + "@"
	}
	if s += u.Authority(); part >= UpToPath {
		s += u.Path
	}
	if part == UpToQuery {
		s += u.Query
	}
	return s
}

// AbsoluteURI returns all of u, escaped.
func (u *URI) AbsoluteURI() string { return u.LeftPart(UpToQuery) + u.Fragment }

// String returns u for reading: unescaped where that keeps its meaning.
func (u *URI) String() string {
	if !u.IsAbsolute() {
		return u.Original
	}
	return string(appendUnescaped(nil, u.AbsoluteURI(), meaningful))
}

// AbsolutePath returns the path, which starts with its drive if it has one.
func (u *URI) AbsolutePath() string {
	if u.drive(u.Path) != "" {
		return u.Path[1:]
	}
	return u.Path
}

// LocalPath returns the path unescaped; for a drive or share, as Windows writes it.
func (u *URI) LocalPath() string {
	path := string(AppendUnescaped(nil, u.AbsolutePath()))
	if u.Scheme == "file" && u.Host != "" {
		path = "//" + u.Host + path
	} else if u.drive(u.Path) == "" {
		return path
	}
	return strings.ReplaceAll(path, "/", `\`)
}

// AppendSegments appends the parts of the path, each with its closing slash.
func (u *URI) AppendSegments(dst []string) []string {
	for segment := range strings.SplitAfterSeq(u.Path, "/") {
		if segment != "" {
			dst = append(dst, segment)
		}
	}
	return dst
}

// Key returns what decides whether two URIs are equal: all but the user and
// the fragment.
func (u *URI) Key() string {
	if !u.IsAbsolute() {
		return u.Original
	}
	return u.Scheme + "://" + u.Authority() + u.Path + u.Query
}

func (u *URI) sameSite(other *URI) bool {
	return u.Scheme == other.Scheme && u.Host == other.Host && u.Port == other.Port
}

// IsBaseOf reports whether other lies in or below the folder of u.
func (u *URI) IsBaseOf(other *URI) bool {
	return u.sameSite(other) && strings.HasPrefix(other.Path, u.Path[:strings.LastIndexByte(u.Path, '/')+1])
}

// RelativeTo returns the reference that leads from u to target.
func (u *URI) RelativeTo(target *URI) URI {
	if !u.sameSite(target) {
		return *target
	}
	from, to := u.Path, target.Path
	for {
		folder, rest, found := strings.Cut(from, "/")
		if !found || !strings.HasPrefix(to, folder+"/") {
			break
		}
		from, to = rest, to[len(folder)+1:]
	}
	path := strings.Repeat("../", strings.Count(from, "/")) + to
	if first, _, _ := strings.Cut(path, "/"); from == to {
		path = ""
	} else if path == "" || strings.Contains(first, ":") {
		path = "./" + path
	}
	return URI{Original: path + target.Query + target.Fragment}
}

// IsWellFormed reports whether the original text needed no escaping or mending.
func (u *URI) IsWellFormed() bool {
	s := u.Original
	if u.IsAbsolute() {
		if s = trimSpace(s); !strings.EqualFold(s[:min(len(s), len(u.Scheme)+1)], u.Scheme+":") {
			return false
		}
	} else if i := strings.IndexAny(s, ":/?"); i >= 0 && s[i] == ':' || strings.Contains(s, "#") || !wtf8.IsASCII([]byte(s)) {
		return false // a colon so early could be taken for a scheme's
	}
	for i := range len(s) {
		const startsPair = 0xF0 // .NET wants a character beyond U+FFFF escaped
		if _, ok := escaped(s[i:], "%", 2); !ok && s[i] < 0x80 && !uriSafe.has(s[i]) || s[i] >= startsPair {
			return false
		}
	}
	return true
}

package web

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/usql/usql/lang/value/wtf8"
)

// URI is .NET's Uri. Its parts are in canonical form, escaped, and share the
// bytes of Original where they can. A relative URI has only Original.
type URI struct {
	Original string
	Scheme   string
	UserInfo string
	Host     string
	HostType HostType
	Port     int    // the scheme's own if none is given, which may be -1
	Path     string // "/c:/a" for a file on a drive
	Query    string // with its ?
	Fragment string // with its #

	slashes bool // "//" follows the scheme
}

// ErrRelative is the error for a URI that is well formed but has no scheme.
var ErrRelative = errors.New("it does not start with a scheme such as https://")

const maxURIUnits = 65519 // as in .NET

// scheme returns a scheme's default port, and whether it must have a host.
func scheme(name string) (port int, needsHost bool) {
	switch name {
	case "http", "ws":
		return 80, true
	case "https", "wss":
		return 443, true
	case "ftp":
		return 21, true
	case "telnet":
		return 23, true
	case "gopher":
		return 70, true
	case "nntp":
		return 119, true
	case "net.tcp":
		return 808, true
	case "ldap":
		return 389, false
	case "mailto":
		return 25, false
	}
	return -1, false
}

// IsSchemeName reports whether s may be a scheme.
func IsSchemeName(s string) bool {
	return s != "" && isLetter(s[0]) && span(s, asciiSet{digitBits | 1<<'+' | 1<<'-' | 1<<'.', letterBits}) == len(s)
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }
func isSlash(b byte) bool  { return b == '/' || b == '\\' }

// span returns the length of the start of s that is all in set.
func span(s string, set asciiSet) int {
	for i := range len(s) {
		if !set.has(s[i]) {
			return i
		}
	}
	return len(s)
}

func trimSpace(s string) string { return strings.Trim(s, " \t\r\n") }

func startsWithDrive(s string) bool {
	return len(s) >= 3 && isLetter(s[0]) && s[1] == ':' && isSlash(s[2])
}

// ParseURI parses an absolute URI, or a Windows path as a file URI.
func ParseURI(original string) (URI, error) {
	u, s := URI{Original: original}, trimSpace(original)
	if len(s) > maxURIUnits && wtf8.Len(s) > maxURIUnits {
		return u, errors.New("it is longer than 65,519 characters")
	}
	if startsWithDrive(s) || strings.HasPrefix(s, `\\`) {
		s = "file://" + strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(strings.TrimLeft(s, `\`))
	}
	name, rest, found := strings.Cut(s, ":")
	if !found || !IsSchemeName(name) {
		return u, ErrRelative
	}
	if len(name) == 1 {
		return u, errors.New("a path with a drive letter must start at its root")
	}
	u.Scheme = strings.ToLower(name)
	rest, err := u.cutAuthority(rest)
	if err == nil {
		u.setPath(rest)
	}
	return u, err
}

// cutAuthority reads what follows the scheme, up to the path.
func (u *URI) cutAuthority(s string) (rest string, err error) {
	var needsHost bool
	u.Port, needsHost = scheme(u.Scheme)
	u.slashes = len(s) >= 2 && isSlash(s[0]) && isSlash(s[1])
	switch {
	case u.slashes && u.Scheme == "file" && startsWithDrive(strings.TrimLeft(s, `/\`)):
		u.HostType = BasicHost
		return "/" + strings.TrimLeft(s, `/\`), nil
	case u.slashes:
		s = s[2:]
	case needsHost || u.Scheme == "file":
		return "", errors.New("// must follow its scheme")
	case u.Scheme != "mailto":
		return s, nil
	}
	end := 0
	for end < len(s) && !isSlash(s[end]) && s[end] != '?' && s[end] != '#' {
		end++
	}
	host := s[:end]
	if user, after, found := strings.Cut(host, "@"); found {
		u.UserInfo, host = canonical(user), after
	}
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		if digits := host[colon+1:]; digits != "" {
			port, err := strconv.ParseUint(digits, 10, 16)
			if err != nil {
				return "", errors.New("its port is not a number up to 65535")
			}
			u.Port = int(port)
		}
		host = host[:colon]
	}
	if u.Host, u.HostType = parseHost(host); u.HostType == UnknownHost || host == "" && (needsHost || end > 0) {
		return "", errors.New("its host name is not valid")
	}
	return s[end:], nil
}

// setPath reads the path, query and fragment.
func (u *URI) setPath(s string) {
	if i := strings.IndexByte(s, '#'); i >= 0 {
		s, u.Fragment = s[:i], canonical(s[i:])
	}
	if i := strings.IndexByte(s, '?'); i >= 0 && u.Scheme != "ftp" {
		s, u.Query = s[:i], canonical(s[i:])
	}
	if !u.slashes {
		u.Path = canonical(s)
		return
	}
	s = canonical(strings.ReplaceAll(strings.ReplaceAll(s, `\`, "/"), "?", "%3F"))
	drive := u.drive(s)
	u.Path = drive + removeDots(s[len(drive):])
}

// drive returns the "/c:" that a file's path starts with, or "".
func (u *URI) drive(path string) string {
	if u.Scheme == "file" && u.Host == "" && path != "" && startsWithDrive(path[1:]) {
		return path[:3]
	}
	return ""
}

// canonical escapes what must be escaped, and unescapes what need not be.
func canonical(s string) string {
	if span(s, uriSafe) == len(s) {
		return s
	}
	var out []byte
	for s = wtf8.ToValid(s); s != ""; {
		b, ok := escaped(s, "%", 2)
		switch {
		case !ok:
			out, s = EscapeURIString.AppendBytes(out, s[:1]), s[1:]
		case unreserved.has(byte(b)) || b >= utf8.RuneSelf:
			out, s = EscapeDataString.AppendBytes(out, string([]byte{byte(b)})), s[3:]
		default:
			out, s = append(out, s[:3]...), s[3:]
		}
	}
	return string(out)
}

// removeDots resolves the . and .. segments of a path that is empty or rooted.
func removeDots(path string) string {
	if path == "" {
		return "/"
	}
	if !strings.Contains(path, "/.") {
		return path
	}
	var kept []string
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if segment == ".." {
			kept = kept[:max(0, len(kept)-1)]
		}
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
		} else if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// Resolve returns the URI that a reference means on the page at u.
func (u *URI) Resolve(reference string) (URI, error) {
	if resolved, err := ParseURI(reference); !errors.Is(err, ErrRelative) {
		return resolved, err
	}
	reference = trimSpace(reference)
	base := u.LeftPart(UpToAuthority)
	if !u.slashes {
		base = strings.TrimSuffix(u.LeftPart(UpToPath), u.Path)
	}
	switch {
	case reference == "":
		return *u, nil
	case len(reference) >= 2 && isSlash(reference[0]) && isSlash(reference[1]):
		base = u.Scheme + ":"
	case isSlash(reference[0]):
		base += u.drive(u.Path)
	case reference[0] == '#':
		base += u.Path + u.Query
	case reference[0] == '?':
		base += u.Path
	default:
		reference = u.merge(reference)
	}
	return ParseURI(base + reference)
}

// merge puts a relative path in u's folder. Its dots go, even from Original.
func (u *URI) merge(reference string) string {
	folder := u.Path[:strings.LastIndexByte(u.Path, '/')+1]
	if !u.slashes {
		return folder + reference
	}
	end := strings.IndexAny(reference+"#", "?#")
	drive := u.drive(folder)
	return drive + removeDots(folder[len(drive):]+strings.ReplaceAll(reference[:end], `\`, "/")) + reference[end:]
}

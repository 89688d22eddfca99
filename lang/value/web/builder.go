package web

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Part names a text of a Builder.
type Part uint8

// The parts, in the order of a URI.
const (
	Scheme Part = iota
	UserName
	Password
	Host
	Path
	Query
	Fragment
)

// Builder is .NET's UriBuilder.
type Builder struct {
	Port  int // -1 for none
	parts [Fragment + 1]string
}

// NewBuilder returns a Builder for http://localhost/.
func NewBuilder() *Builder {
	return &Builder{-1, [...]string{Scheme: "http", Host: "localhost", Path: "/", Fragment: ""}}
}

// BuilderOf returns a Builder with the parts of an absolute URI.
func BuilderOf(u *URI) *Builder {
	user, password, _ := strings.Cut(u.UserInfo, ":")
	return &Builder{u.Port, [...]string{u.Scheme, user, password, u.Host, u.AbsolutePath(), u.Query, u.Fragment}}
}

// Clone returns a copy that changes apart from b.
func (b *Builder) Clone() any {
	clone := *b
	return &clone
}

// Get returns a part. A query and a fragment start with their mark.
func (b *Builder) Get(part Part) string { return b.parts[part] }

// Set changes a part. As in the .NET Framework, a query or a fragment gets a mark even if it has one.
func (b *Builder) Set(part Part, s string) error {
	switch {
	case part == Path:
		s = strings.NewReplacer(`\`, "/", "?", "%3F", "#", "%23").Replace(cmp.Or(s, "/"))
		s = canonical(s)
	case s == "":
	case part == Scheme:
		if s, _, _ = strings.Cut(strings.ToLower(s), ":"); !IsSchemeName(s) {
			return fmt.Errorf("%q is not a scheme", s)
		}
	case part == Host && strings.Contains(s, ":") && s[0] != '[':
		s = "[" + s + "]"
	case part == Query:
		s = "?" + s
	case part == Fragment:
		s = "#" + s
	}
	b.parts[part] = strings.Clone(s)
	return nil
}

// String joins the parts. It shows even a default port.
func (b *Builder) String() string {
	p, s := &b.parts, ""
	if _, needsHost := scheme(p[Scheme]); needsHost || p[Scheme] == "file" || p[Host] != "" && p[Scheme] != "mailto" && p[Scheme] != "" {
		s = p[Scheme] + "://"
	} else if p[Scheme] != "" {
		s = p[Scheme] + ":"
	}
	if s += p[UserName]; p[Password] != "" {
		s += ":" + p[Password]
	}
	if p[UserName] != "" {
		s += "@"
	}
	if s += p[Host]; p[Host] != "" && b.Port >= 0 {
		s += ":" + strconv.Itoa(b.Port)
	}
	if p[Host] != "" && p[Path] != "" && p[Path][0] != '/' {
		s += "/"
	}
	return s + p[Path] + p[Query] + p[Fragment]
}

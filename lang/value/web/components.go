package web

import (
	"strconv"
	"strings"
)

// Components is .NET's UriComponents.
type Components int32

const (
	withScheme Components = 1 << iota
	withUser
	withHost
	withPort // unless it is the default
	withPath
	withQuery
	withFragment
	withAnyPort
	withNormalizedHost
)

// Format is .NET's UriFormat.
type Format int32

// How Components writes escapes.
const (
	Escaped Format = iota + 1
	Unescaped
	SafelyUnescaped
)

// Components returns some parts of an absolute URI. A part that is asked for alone has no delimiter.
func (u *URI) Components(wanted Components, format Format) string {
	if wanted < 0 { // SerializationInfoString
		wanted = withAnyPort - 1
	}
	if wanted&withNormalizedHost != 0 {
		wanted = wanted&^withNormalizedHost | withHost
	}
	var s string
	add := func(part Components, before, text, after string) {
		switch {
		case wanted == part:
			s = text
		case wanted&part != 0:
			s += before + text + after
		}
	}
	add(withScheme, "", u.Scheme, u.LeftPart(UpToScheme)[len(u.Scheme):])
	if u.UserInfo != "" {
		add(withUser, "", u.UserInfo, "@")
	}
	add(withHost, "", u.Host, "")
	if wanted&withAnyPort != 0 && u.Port >= 0 {
		wanted &^= withPort
		add(withAnyPort, ":", strconv.Itoa(u.Port), "")
	} else if !u.IsDefaultPort() {
		add(withPort, ":", strconv.Itoa(u.Port), "")
	}
	for i, text := range [...]string{u.Path, u.Query, u.Fragment} {
		bare := strings.TrimPrefix(text, "/?#"[i:i+1])
		add(withPath<<i, text[:len(text)-len(bare)], bare, "")
	}
	switch format {
	case Unescaped:
		return string(AppendUnescaped(nil, s))
	case SafelyUnescaped:
		return string(appendUnescaped(nil, s, meaningful))
	}
	return s
}

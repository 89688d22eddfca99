package dotnet

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file lists the public types of a script's own code without .NET, since a
// script that uses none of them must not need it. Nested types are left out.

// longestName is more than C# allows a type's full name.
const longestName = 1024

// className is in two parts so that many can share the bytes of a long one.
type className struct{ namespace, name string }

// Declares implements bind.Host.
func (c *Compiler) Declares(name string) bool {
	if c.declared == nil {
		c.declared = map[className]bool{}
		if c.codeBehind != nil {
			c.declare(typesInSource(c.codeBehind.Text))
		}
	}
	for ; c.listed < len(c.script.Assemblies); c.listed++ {
		c.declare(typesInAssembly(c.script.Assemblies[c.listed].Image))
	}
	dot := strings.LastIndex(name, ".")
	return c.declared[className{name[:max(0, dot)], name[dot+1:]}]
}

func (c *Compiler) declare(names []className) {
	for _, name := range names {
		c.declared[name] = true
	}
}

// sourceToken matches comments, directives and literals, so that the words and braces between them are code.
// One that is not closed matches too, or each of many would be searched to the end.
var sourceToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*(?s:.*?)(?:\*/|$)|#.*|"""(?s:.*?)(?:"""|$)|@\$?"(?:[^"]|"")*"?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[\pL\pN_.]+|[{};]`)
})

func typesInSource(source string) (names []className) {
	namespaces := []string{""} // the full names of those that are open
	var words []string         // of the declaration so far
	depth := 0                 // of other braces
	for _, token := range sourceToken().FindAllString(source, -1) {
		switch {
		case strings.ContainsAny(token[:1], `/#"@'`):
			continue
		case !strings.Contains("{};", token):
			words = append(words, token)
			continue
		case token == "}" && depth == 0:
			namespaces = namespaces[:max(1, len(namespaces)-1)]
		case token == "}":
			depth--
		case depth == 0 && len(words) > 0 && words[0] == "namespace":
			inner := strings.TrimPrefix(namespaces[len(namespaces)-1]+"."+strings.Join(words[1:], ""), ".")
			namespaces = append(namespaces, inner[:min(len(inner), longestName)])
		default:
			if name := publicType(words); name != "" && depth == 0 {
				names = append(names, className{namespaces[len(namespaces)-1], name})
			}
			if token == "{" {
				depth++
			}
		}
		words = words[:0]
	}
	return names
}

// publicType returns the name that some words declare, or "".
func publicType(words []string) string {
	isKind := func(word string) bool {
		return slices.Contains([]string{"class", "struct", "enum", "interface", "record"}, word)
	}
	for i := slices.Index(words, "public") + 1; i > 0 && i < len(words); i++ {
		if isKind(words[i-1]) && !isKind(words[i]) {
			return words[i]
		}
	}
	return ""
}

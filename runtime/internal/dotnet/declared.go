package dotnet

import (
	"bytes"
	"debug/pe"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file lists the public types of a script's own code without .NET, since a
// script that uses none of them must not need it. Nested types are left out.

// Declares implements bind.Host.
func (c *Compiler) Declares(name string) bool {
	if c.declared == nil {
		c.declared = map[string]bool{}
		if c.codeBehind != nil {
			c.declare(typesInSource(c.codeBehind.Text))
		}
	}
	for ; c.listed < len(c.script.Assemblies); c.listed++ {
		c.declare(typesInAssembly(c.script.Assemblies[c.listed].Image))
	}
	return c.declared[name]
}

func (c *Compiler) declare(names []string) {
	for _, name := range names {
		c.declared[strings.TrimPrefix(name, ".")] = true
	}
}

// sourceToken matches comments, directives and literals, so that the words and braces between them are code.
var sourceToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|#.*|"""(?s:.*?)"""|@\$?"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\pL\pN_.]+|[{};]`)
})

func typesInSource(source string) (names []string) {
	var namespaces, words []string // those that are open, and the declaration so far
	depth := 0                     // of other braces
	for _, token := range sourceToken().FindAllString(source, -1) {
		switch {
		case strings.ContainsAny(token[:1], `/#"@'`):
			continue
		case !strings.Contains("{};", token):
			words = append(words, token)
			continue
		case token == "}" && depth == 0:
			namespaces = namespaces[:max(0, len(namespaces)-1)]
		case token == "}":
			depth--
		case depth == 0 && len(words) > 0 && words[0] == "namespace":
			namespaces = append(namespaces, strings.Join(words[1:], ""))
		default:
			if name := publicType(words); name != "" && depth == 0 {
				names = append(names, strings.Join(namespaces, ".")+"."+name)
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
	for i := 1; i < len(words); i++ {
		if isKind(words[i-1]) && !isKind(words[i]) && slices.Contains(words[:i], "public") {
			return words[i]
		}
	}
	return ""
}

// cursor reads little-endian numbers, and zeros past its end.
type cursor []byte

func (c *cursor) skip(size int) { *c = c.from(size) }

func (c cursor) from(offset int) cursor { return c[min(uint(offset), uint(len(c))):] }

func (c *cursor) number(size int) (n int) {
	for i, b := range (*c)[:min(size, len(*c))] {
		n |= int(b) << (8 * i)
	}
	c.skip(size)
	return n
}

func (c cursor) text() string {
	const longestName = 1024
	text, _, _ := bytes.Cut(c[:min(longestName, len(c))], []byte{0})
	return string(text)
}

// metadataStreams finds the streams of an assembly's metadata (ECMA-335, II.24.2), or none.
func metadataStreams(image []byte) map[string]cursor {
	const cli = pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR
	file, err := pe.NewFile(bytes.NewReader(image))
	if err != nil {
		return nil
	}
	at := func(address uint32) cursor {
		for _, s := range file.Sections {
			if offset := address - s.VirtualAddress; offset < s.Size {
				return cursor(image).from(int(s.Offset + offset))
			}
		}
		return nil
	}
	var header cursor
	switch optional := file.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		header = at(optional.DataDirectory[cli].VirtualAddress)
	case *pe.OptionalHeader64:
		header = at(optional.DataDirectory[cli].VirtualAddress)
	}
	header.skip(8)
	root := at(uint32(header.number(4)))
	c, streams := root.from(12), map[string]cursor{}
	c.skip(c.number(4) + 2) // the version and flags
	for range c.number(2) {
		stream := root.from(c.number(4))
		name := c.from(4).text()
		streams[name] = stream
		c.skip(4 + (len(name)+4)&^3)
	}
	return streams
}

// typesInAssembly reads the TypeDef table. Of a file that is no assembly, .NET will tell.
func typesInAssembly(image []byte) (names []string) {
	const module, typeRef, typeDef, field, method, moduleRef, typeSpec, assemblyRef = 0, 1, 2, 4, 6, 0x1A, 0x1B, 0x23
	const visibility, public = 7, 1
	streams := metadataStreams(image)
	c := streams["#~"].from(6)
	wide := c.number(2)
	text, guid, present := 2+2*(wide&1), 2+wide&2, c
	c.skip(16)
	var rows [64]int
	for table := range rows {
		if b := present.from(table / 8); b.number(1)>>(table%8)&1 != 0 {
			rows[table] = c.number(4)
		}
	}
	index := func(tagBits int, tables ...int) int {
		if slices.ContainsFunc(tables, func(table int) bool { return rows[table] >= 1<<(16-tagBits) }) {
			return 4
		}
		return 2
	}
	c.skip(rows[module]*(2+text+3*guid) + rows[typeRef]*(index(2, module, moduleRef, assemblyRef, typeRef)+2*text))
	for row := 0; row < rows[typeDef] && len(c) > 0; row++ {
		flags, name, namespace := c.number(4), c.number(text), c.number(text)
		c.skip(index(2, typeDef, typeRef, typeSpec) + index(0, field) + index(0, method))
		if flags&visibility == public {
			simple, _, _ := strings.Cut(streams["#Strings"].from(name).text(), "`")
			names = append(names, streams["#Strings"].from(namespace).text()+"."+simple)
		}
	}
	return names
}

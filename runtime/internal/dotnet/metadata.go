package dotnet

import (
	"slices"
	"strings"
)

// cursor reads little-endian numbers, and zeros past its end.
type cursor string

func (c *cursor) skip(size int) { *c = c.from(size) }

func (c cursor) from(offset int) cursor { return c[min(uint(offset), uint(len(c))):] }

func (c *cursor) number(size int) (n int) {
	for i, b := range []byte((*c)[:min(size, len(*c))]) {
		n |= int(b) << (8 * i)
	}
	c.skip(size)
	return n
}

func (c cursor) text() string {
	text, _, _ := strings.Cut(string(c[:min(longestName, len(c))]), "\x00")
	return text
}

// at returns the number at an offset.
func (c cursor) at(offset, size int) int {
	c.skip(offset)
	return c.number(size)
}

// metadataRoot finds an assembly's metadata (ECMA-335, II.25). Go's debug/pe is
// not used, since a damaged file can make it panic or fill the memory.
func metadataRoot(image cursor) cursor {
	const sectionSize, wideMagic = 40, 0x20B
	header := image.from(image.at(0x3C, 4))
	if !strings.HasPrefix(string(header), "PE\x00\x00") {
		return ""
	}
	optional, cliDirectory := header.from(24), 208
	if optional.at(0, 2) == wideMagic {
		cliDirectory += 16
	}
	locate := func(address int) cursor {
		for i := range header.at(6, 2) {
			section := optional.from(header.at(20, 2) + i*sectionSize)
			if offset := address - section.at(12, 4); uint(offset) < uint(section.at(16, 4)) {
				return image.from(section.at(20, 4) + offset)
			}
		}
		return ""
	}
	return locate(locate(optional.at(cliDirectory, 4)).at(8, 4))
}

// metadataStreams finds the streams of an assembly's metadata (ECMA-335, II.24.2), or none.
func metadataStreams(image []byte) map[string]cursor {
	root := metadataRoot(cursor(image))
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
func typesInAssembly(image []byte) (names []className) {
	const module, typeRef, typeDef, field, method, moduleRef, typeSpec, assemblyRef = 0, 1, 2, 4, 6, 0x1A, 0x1B, 0x23
	const visibility, public = 7, 1
	streams := metadataStreams(image)
	c := streams["#~"].from(6)
	wide := c.number(2)
	text, guid, present := 2+2*(wide&1), 2+wide&2, c
	c.skip(16)
	var rows [64]int
	for table := range rows {
		if present.at(table/8, 1)>>(table%8)&1 != 0 {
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
			names = append(names, className{streams["#Strings"].from(namespace).text(), simple})
		}
	}
	return names
}

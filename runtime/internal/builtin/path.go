package builtin

import (
	"strings"

	"github.com/usql/usql/lang/value/wtf8"
)

// pathEntries read both / and \ as separators, since scripts hold Windows paths
// and data lake paths alike. They write /, unless a path has only \.
func pathEntries() []Entry {
	return []Entry{
		{Signature: "static string Path.GetFileName(string path)", Kernel: pathPart(fileName),
			Example: Example{`System.[IO].Path.GetFileName("/logs/a.tar.gz")`, `"a.tar.gz"`}},
		{Signature: "static string Path.GetFileNameWithoutExtension(string path)", Kernel: pathPart(func(path string) string { return withoutExtension(fileName(path)) }),
			Example: Example{`System.[IO].Path.GetFileNameWithoutExtension("/logs/a.tar.gz")`, `"a.tar"`}},
		{Signature: "static string Path.GetExtension(string path)", Kernel: pathPart(fileExtension),
			Example: Example{`System.[IO].Path.GetExtension("/logs/a.tar.gz")`, `".gz"`}},
		{Signature: "static bool Path.HasExtension(string path)", Kernel: map1(func(path nullable[string]) bool { return fileExtension(path.Value) != "" }),
			Example: Example{`System.[IO].Path.HasExtension("/a.b/c")`, `false`}},
		{Signature: "static string Path.ChangeExtension(string path, string extension)", Kernel: kernel(changeExtension),
			Example: Example{`System.[IO].Path.ChangeExtension("a.csv", "tsv")`, `"a.tsv"`}},
		{Signature: "static string Path.GetDirectoryName(string path)", Throws: true, Kernel: try1(directoryName),
			Example: Example{`System.[IO].Path.GetDirectoryName("/logs/2021/a.csv")`, `"/logs/2021"`}},
		{Signature: "static string Path.GetPathRoot(string path)", Kernel: pathPart(pathRoot),
			Example: Example{`System.[IO].Path.GetPathRoot(@"C:\logs\a.csv")`, `@"C:\"`}},
		{Signature: "static bool Path.IsPathRooted(string path)", Kernel: map1(func(path nullable[string]) bool { return pathRoot(path.Value) != "" }),
			Example: Example{`System.[IO].Path.IsPathRooted("logs/a.csv")`, `false`}},
		{Signature: "static string Path.Combine(params string[] paths)", Throws: true, Kernel: kernel(combinePaths),
			Example: Example{`System.[IO].Path.Combine("/logs", "2021", "a.csv")`, `"/logs/2021/a.csv"`}},
		{Signature: "static char Path.DirectorySeparatorChar", Kernel: constant(uint16('/')),
			Example: Example{`System.[IO].Path.DirectorySeparatorChar`, `'/'`}},
		{Signature: "static char Path.AltDirectorySeparatorChar", Kernel: constant(uint16('/')),
			Example: Example{`System.[IO].Path.AltDirectorySeparatorChar`, `'/'`}},
		{Signature: "static char[] Path.GetInvalidPathChars()", Kernel: map0(func() list[uint16] { return withControlChars(`"<>|`, "") }),
			Example: Example{`System.[IO].Path.GetInvalidPathChars().Length`, `36`}},
		{Signature: "static char[] Path.GetInvalidFileNameChars()", Kernel: map0(func() list[uint16] { return withControlChars(`"<>|`, `:*?\/`) }),
			Example: Example{`System.[IO].Path.GetInvalidFileNameChars().Length`, `41`}},
	}
}

const pathSeparators = `/\`

func isPathSeparator(b byte) bool { return b == '/' || b == '\\' }

func withControlChars(before, after string) []uint16 {
	chars := wtf8.Units(before)
	for c := range uint16(' ') {
		chars = append(chars, c)
	}
	return wtf8.AppendUnits(chars, after)
}

// pathPart makes the kernel of a member that gives null for null.
func pathPart(part func(path string) string) Prepare {
	return map1(func(path nullable[string]) nullable[string] { return nullable[string]{part(path.Value), path.Null} })
}

// pathRoot returns the start of a path that is a slash, a drive or a share.
func pathRoot(path string) string {
	switch {
	case strings.HasPrefix(path, `\\`):
		server, rest, found := strings.Cut(path[2:], `\`)
		share, _, _ := strings.Cut(rest, `\`)
		return path[:2+len(server)+Bit(found)+len(share)]
	case path != "" && isPathSeparator(path[0]):
		return path[:1]
	case len(path) >= 2 && path[1] == ':' && path[0]|0x20-'a' < 26:
		return path[:2+Bit(len(path) > 2 && isPathSeparator(path[2]))]
	}
	return ""
}

func fileName(path string) string {
	start := len(path)
	for start > 0 && !isPathSeparator(path[start-1]) {
		start--
	}
	if start == 0 {
		return path[len(pathRoot(path)):]
	}
	return path[start:]
}

func withoutExtension(path string) string {
	name := fileName(path)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return path[:len(path)-len(name)+dot]
	}
	return path
}

func fileExtension(path string) string {
	if extension := path[len(withoutExtension(path)):]; extension != "." {
		return extension
	}
	return ""
}

// directoryName gives null for a root.
func directoryName(path nullable[string]) (nullable[string], error) {
	root := pathRoot(path.Value)
	if !path.Null && path.Value == "" {
		return path, throw("ArgumentException", "test for an empty string first", `"" is not a path`)
	}
	folder := strings.TrimRight(strings.TrimSuffix(path.Value, fileName(path.Value)), pathSeparators)
	return nullable[string]{path.Value[:max(len(root), len(folder))], path.Value == root}, nil
}

func changeExtension(c *call) error {
	paths, extensions := read[nullable[string]](c, 0), read[nullable[string]](c, 1)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		path, extension := paths[row], extensions[row]
		if path.Null {
			c.out.SetNull(row)
		}
		if dst = append(dst, withoutExtension(path.Value)...); extension.Null || path.Value == "" {
			return dst, nil
		}
		return append(append(dst, '.'), strings.TrimPrefix(extension.Value, ".")...), nil
	})
}

func combinePaths(c *call) error {
	paths := read[list[string]](c, 0)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		for _, path := range paths[row] {
			switch sofar := wtf8.View(dst); {
			case pathRoot(path) != "":
				dst = dst[:0]
			case path == "" || sofar == "" || isPathSeparator(sofar[len(sofar)-1]):
			case strings.Contains(sofar, `\`) && !strings.Contains(sofar, "/"):
				dst = append(dst, '\\')
			default:
				dst = append(dst, '/')
			}
			dst = append(dst, path...)
		}
		return dst, nil
	})
}

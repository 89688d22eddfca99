package storage

import (
	"context"
	"path"
	"strconv"
	"strings"
)

// StateFolder holds the product's own files. No script can reach a folder of
// this name, at any depth or in any letter case.
const StateFolder = ".usql"

const (
	longestName = 255 // bytes, on common file systems
	longestPath = 4000
)

// Clean turns a path as a script has it into the form that a Root takes:
// relative, unescaped, and with single slashes. It leaves {patterns} alone.
func Clean(scriptPath string) (string, error) {
	slashed := slash(scriptPath)
	switch {
	case scriptPath == "":
		return "", refuse(scriptPath, "is empty").WithFix("name a file, as in /In/data.csv")
	case foreign(slashed):
		return "", unmapped(scriptPath)
	}
	clean := path.Clean(strings.TrimLeft(slashed, "/"))
	if err := validate(clean, scriptPath); err != nil {
		return "", err
	}
	return clean, nil
}

func slash(scriptPath string) string { return strings.ReplaceAll(unescape(scriptPath), `\`, "/") }

// foreign reports whether a path with forward slashes is a URL or starts with a drive.
func foreign(slashed string) bool {
	first, rest, _ := strings.Cut(slashed, "/")
	return isDrive(first) || strings.HasSuffix(first, ":") && strings.HasPrefix(rest, "/")
}

func isDrive(name string) bool { return len(name) == 2 && name[1] == ':' }

// unescape decodes each %XX. Unlike url.PathUnescape, it keeps any other %.
func unescape(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+3 <= len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

// admit checks a path again before it is used, since data can name files too.
func admit(ctx context.Context, name string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	clean := path.Clean(strings.TrimLeft(name, "/"))
	return clean, validate(clean, name)
}

// validate refuses a clean path that no script may use, calling it shown.
func validate(clean, shown string) error {
	if len(clean) > longestPath {
		return refuse(shown, "is too long").WithFix("keep a path within %d bytes", longestPath)
	}
	for name := range strings.SplitSeq(clean, "/") {
		switch {
		case name == "..":
			return refuse(shown, "leads outside the data root").
				WithFix("move the file under the data root, or choose a data root that holds it")
		case reserved(name):
			return refuse(shown, "is in "+StateFolder+", which is reserved for usql's own files").
				WithFix("use another folder")
		case strings.ContainsRune(name, 0):
			return refuse(shown, "has a NUL character").WithFix("remove it")
		case len(name) > longestName:
			return refuse(shown, "has a name that is too long").WithFix("keep each name within %d bytes", longestName)
		}
	}
	return nil
}

// reserved reports whether some file system would take name for StateFolder.
// Windows ignores dots and spaces at the end of a name.
func reserved(name string) bool {
	return strings.EqualFold(strings.TrimRight(name, ". "), StateFolder)
}

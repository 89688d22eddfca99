package storage

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// private is what Config.Private keeps out of reach in one folder, as fold spells it.
type private struct {
	names []string // at any depth
	paths []string // from the folder, with no link in them
}

func (d *disk) hide(entries []string) {
	for _, entry := range entries {
		if !filepath.IsAbs(entry) {
			d.private.names = append(d.private.names, fold(entry))
			continue
		}
		name, err := filepath.Rel(d.location, entry)
		if err == nil {
			name, err = d.follow(filepath.ToSlash(name))
		}
		if err == nil && name != "." && filepath.IsLocal(name) { // else no path of this store leads there
			d.private.paths = append(d.private.paths, fold(name))
		}
	}
}

func (p *private) none() bool { return p.names == nil && p.paths == nil }

// covers reports whether a path with no link in it is private, or is in a folder that is.
func (p *private) covers(resolved string) bool {
	if p.none() {
		return false
	}
	folded := fold(resolved)
	return slices.ContainsFunc(p.names, func(name string) bool { return strings.Contains(folded, name) }) ||
		slices.ContainsFunc(p.paths, func(top string) bool { return strings.HasPrefix(folded, top) })
}

// privateIn returns a test of the names in a folder.
func (d *disk) privateIn(folder string) (func(name string) bool, error) {
	if d.private.none() {
		return func(string) bool { return false }, nil
	}
	resolved, err := d.follow(folder)
	return func(name string) bool { return d.private.covers(path.Join(resolved, name)) }, err
}

// allow refuses a path with no link in it that no script may use, calling it shown.
func (d *disk) allow(resolved, shown string) (err error) {
	if d.private.covers(resolved) {
		err = refuse(shown, "is among the server's own files, which are out of reach").WithFix("use another name")
	}
	return cmp.Or(validate(resolved, shown), err)
}

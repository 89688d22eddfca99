// Package transfer lists, copies and waits for files in any store.
package transfer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/usql/usql/cmd/internal/jobs/trigger"
	"github.com/usql/usql/runtime/storage"
)

// Place is a file, a folder or a pattern in a root. It need not exist.
type Place struct {
	Root *storage.Root
	Path string
}

// At returns the place at a local path or a store's URL. Its Root must be closed.
func At(ctx context.Context, location string) (p Place, err error) {
	var top string
	if storage.IsURL(location) {
		top, p.Path, err = storage.SplitURL(location)
	} else {
		top, p.Path, err = splitLocal(location)
	}
	if p.Path = path.Clean(p.Path); err == nil {
		p.Root, err = storage.Config{DataRoot: top}.Attach(ctx)
	}
	return p, err
}

// splitLocal cuts a path after the last folder that exists, following links.
func splitLocal(location string) (top, rest string, err error) {
	if top, err = filepath.Abs(location); err != nil {
		return "", "", err
	}
	for {
		resolved, err := filepath.EvalSymlinks(top)
		switch {
		case err == nil && isFolder(resolved):
			return resolved, rest, nil
		case err == nil:
			top = resolved
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) || top == filepath.Dir(top):
			return "", "", err
		}
		top, rest = filepath.Dir(top), path.Join(filepath.Base(top), rest)
	}
}

func isFolder(location string) bool {
	info, err := os.Stat(location)
	return err == nil && info.IsDir()
}

// Join returns a place under this one.
func (p Place) Join(name string) Place { return Place{p.Root, path.Join(p.Path, name)} }

// Kind is what a place turned out to be.
type Kind int

// The kinds of place.
const (
	Nothing Kind = iota
	File
	Folder
	Pattern
)

// Found is what a place holds. The Name of each entry is its path from Base.
type Found struct {
	Kind    Kind
	Base    Place
	Entries []storage.Info
}

// Find returns a file, what a folder holds, or the files that match a pattern.
// With deep, a folder gives all the files under it and no folders.
func (p Place) Find(ctx context.Context, deep bool) (found Found, err error) {
	info, err := p.Root.Stat(ctx, p.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p.match(ctx)
	case err != nil:
		return found, err
	case !info.Folder:
		return Found{File, Place{p.Root, path.Dir(p.Path)}, []storage.Info{info}}, nil
	case deep:
		found.Entries, err = p.Root.Walk(ctx, p.Path)
	default:
		found.Entries, err = p.Root.List(ctx, p.Path)
	}
	found.Kind, found.Base = Folder, p
	return found, err
}

func (p Place) match(ctx context.Context) (Found, error) {
	pattern := strings.ReplaceAll(p.Path, "{*}", "*")
	wild := strings.IndexAny(pattern, "*?[{")
	if wild < 0 {
		return Found{}, nil
	}
	base := pattern[:strings.LastIndex(pattern[:wild], "/")+1]
	found := Found{Kind: Pattern, Base: Place{p.Root, path.Clean(base)}}
	files, err := trigger.Match(ctx, p.Root, "/"+strings.ReplaceAll(pattern, "%", "%25"))
	for _, file := range files {
		file.Name = strings.TrimPrefix(strings.TrimPrefix(file.Path, "/"), base)
		found.Entries = append(found.Entries, file.Info)
	}
	return found, err
}

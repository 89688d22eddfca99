// Package catalog stores databases and their objects under the data root, in
// the format that docs/catalog-format.md describes.
//
// No file is ever changed. A commit adds a version, a tree of keys that shares
// all but a few pages with the one before. A script reads one version, and its
// commit checks that what it read is still so.
package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/storage"
)

// Snapshot is the version of the catalog that was the newest at its first use.
// It reads only what it is asked for, and writes nothing. It serves one thread.
type Snapshot struct {
	files
	at         *version // nil until the first use
	pages      map[string]node
	extents    map[string]ownedExtent // those of the tables that Get has given
	listed     map[string]listedFile  // the files that Files has given, by path
	superseded bool
}

type ownedExtent struct {
	extent
	table *model.Object
}

type listedFile struct {
	dataFile
	span span
}

// Open returns a snapshot, which touches no file until it is used.
func Open(ctx context.Context, state storage.State) *Snapshot {
	return &Snapshot{files: files{ctx, state}, pages: map[string]node{}, extents: map[string]ownedExtent{}, listed: map[string]listedFile{}}
}

// Used reports whether anything was asked of the snapshot.
func (s *Snapshot) Used() bool { return s.at != nil }

// Superseded reports whether a call failed because the version, which nothing
// held, was reclaimed after a later commit. A new snapshot will do better.
func (s *Snapshot) Superseded() bool { return s.superseded }

func (s *Snapshot) tree() (t tree, err error) {
	if s.at == nil {
		if s.at, err = s.newest(); err != nil {
			return tree{}, err
		}
	}
	return tree{s.at.Root, s.page}, nil
}

func (s *Snapshot) page(path string, level int) (node, error) {
	n, known := s.pages[path]
	if known && n.Level == level {
		return n, nil
	}
	if known {
		return n, damaged(folder+path, "is on two levels of its tree")
	}
	switch err := s.read(path, &n); {
	case errors.Is(err, fs.ErrNotExist):
		return n, s.gone(path)
	case err != nil:
		return n, err
	case n.Level != level || !n.valid():
		return n, damaged(folder+path, "is not a page of its tree")
	}
	s.pages[path] = n
	return n, nil
}

// gone says why a file of the snapshot's version does not exist.
func (s *Snapshot) gone(path string) error {
	if newest, err := s.newestNumber(); err == nil && newest > s.at.Number {
		s.superseded = true
		return errors.New("other scripts kept changing the catalog while it was being read\n  fix: try again")
	}
	return damaged(folder+path, "is missing")
}

// record returns what is stored under a name, or nil.
func (t tree) record(name model.Name) (*record, error) {
	text, err := t.get(keyOf(name))
	if text == nil {
		return nil, err
	}
	r := &record{}
	return r, invalid(name, json.Unmarshal(text, r))
}

func invalid(name model.Name, err error) error {
	if err == nil {
		return nil
	}
	return damaged("the entry of "+name.String(), "is not valid: "+err.Error())
}

// Get implements catalog.Reader. A table has one File for each of its extents.
func (s *Snapshot) Get(name model.Name) (*model.Object, error) {
	t, err := s.tree()
	if err != nil {
		return nil, err
	}
	r, err := t.record(name)
	if r == nil || err != nil {
		return nil, err
	}
	object, err := r.object(name)
	if err != nil {
		return nil, invalid(name, err)
	}
	for _, e := range r.Extents {
		s.extents[e.ID] = ownedExtent{e, object}
	}
	return object, nil
}

// List implements catalog.Reader.
func (s *Snapshot) List(parent model.Name) ([]model.Name, error) {
	t, err := s.tree()
	if err != nil {
		return nil, err
	}
	return t.names(parent)
}

func (t tree) names(parent model.Name) ([]model.Name, error) {
	entries, err := t.under(childKeys(parent))
	names := make([]model.Name, len(entries))
	for i, e := range entries {
		if names[i], err = nameOf(e.Key); err != nil {
			return nil, invalid(parent, err)
		}
	}
	return names, err
}

// dataFiles returns the files of a table's extent, oldest first.
func (t tree) dataFiles(table model.Name, e extent) ([]dataFile, error) {
	entries, err := t.under(fileKeys(e.ID))
	if err != nil {
		return nil, err
	}
	if int64(len(entries)) != e.Files {
		return nil, invalid(table, fmt.Errorf("it lists %d files in place of %d", len(entries), e.Files))
	}
	files := make([]dataFile, len(entries))
	for i := range files {
		if err := json.Unmarshal(entries[i].Value, &files[i]); err != nil {
			return nil, invalid(table, err)
		}
		if path := files[i].Path; !within(path, data) {
			return nil, invalid(table, expect(false, path, "the path of a table's file"))
		}
	}
	return files, nil
}

// Expand returns the files for which one File of a table that Get has given stands.
func (s *Snapshot) Expand(file model.File) ([]model.File, error) {
	e := s.extents[file.Path]
	stored, err := tree{s.at.Root, s.page}.dataFiles(e.table.Name, e.extent)
	files := make([]model.File, len(stored))
	for i, f := range stored {
		file.Path, file.Rows, file.Size = folder+f.Path, f.Rows, f.Bytes
		files[i] = file
		span, err := f.Bounds.span(e.table.Columns)
		if err != nil {
			return nil, invalid(e.table.Name, err)
		}
		s.listed[file.Path] = listedFile{f, span}
	}
	return files, err
}

// Files is Expand for some of the Stored files of a scan.
func (s *Snapshot) Files(stored []plan.File) (files []plan.File, err error) {
	for _, extent := range stored {
		expanded, err := s.Expand(model.File{Path: extent.Path})
		if err != nil {
			return nil, err
		}
		for _, file := range expanded {
			files = append(files, plan.File{Path: file.Path, Size: file.Size, Virtuals: extent.Virtuals})
		}
	}
	return files, nil
}

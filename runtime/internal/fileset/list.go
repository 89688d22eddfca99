// Package fileset finds the files that an EXTRACT names, with the values that
// their paths give to its virtual columns, and names the files of an OUTPUT
// from its rows.
package fileset

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/storage"
)

// List returns the files that match an Extract's paths and that no FileFilter
// rules out: those of each path in turn, in order of their own paths. It does
// not enter a folder whose name already rules out all within. For the scan of a
// table, it takes the files from Stored.
func List(ctx context.Context, root *storage.Root, extract *plan.Extract, run *builtin.Run) ([]plan.File, error) {
	l := &lister{root: root, virtuals: extract.Virtuals, matcher: matcher{map[*plan.Column]int{}, map[string]*regexp.Regexp{}, run.Now}}
	for i, virtual := range extract.Virtuals {
		l.index[virtual.Column] = i
	}
	for _, condition := range extract.FileFilters {
		filter, err := newFilter(condition, l.index, run)
		if err != nil {
			return nil, err
		}
		l.filters = append(l.filters, filter)
	}
	if l.files = slices.Clone(extract.Stored); extract.Stored == nil {
		for _, each := range extract.Paths {
			if err := l.list(ctx, each); err != nil {
				return nil, located(err, each.At)
			}
		}
	}
	for _, filter := range l.filters {
		l.files = filter.keepFiles(l.files)
	}
	return l.files, ctx.Err()
}

// located gives a place in the script to a complaint about a path.
func located(err error, at diag.Span) error {
	if complaint, ok := errors.AsType[*diag.Diagnostic](err); ok {
		complaint.Span = at
		return complaint
	}
	return err
}

type lister struct {
	matcher
	root     *storage.Root
	virtuals []plan.Virtual
	filters  []*filter
	files    []plan.File

	// dateUnits has, for each virtual column, the date parts in the current path.
	dateUnits []unitSet
}

func (l *lister) list(ctx context.Context, pattern plan.Path) error {
	l.dateUnits = make([]unitSet, len(l.virtuals))
	for _, part := range pattern.Parts {
		if part.Format != "" {
			l.dateUnits[l.index[part.Column]] |= 1 << unitOf(part.Format)
		}
	}
	known := make(bindings, len(l.virtuals))
	if name, ok := segment(pattern.Parts).literal(); ok {
		info, err := l.root.Stat(ctx, name)
		if err == nil && info.Folder {
			return diag.Errorf(pattern.At, "%s is a folder", diag.Quote(pattern.Text)).
				WithFix("name a file, or use a pattern such as %s", path.Join("/", name, "{*}.csv"))
		}
		l.add(name, info, known)
		return err
	}
	first := len(l.files)
	err := l.walk(ctx, []branch{{known: known}}, segmentsOf(pattern))
	slices.SortFunc(l.files[first:], func(a, b plan.File) int { return strings.Compare(a.Path, b.Path) })
	return err
}

// branch is a folder that has matched the start of a path.
type branch struct {
	folder string
	known  bindings
}

// walk adds the files under some folders that match the segments. It lists many
// folders at once, since an object store makes each listing wait.
func (l *lister) walk(ctx context.Context, branches []branch, segments []segment) error {
	const atOnce = 32
	current, last := segments[0], len(segments) == 1
	if name, isLiteral := current.literal(); isLiteral && !last {
		for i := range branches {
			branches[i].folder = path.Join(branches[i].folder, name)
		}
		return l.walk(ctx, branches, segments[1:])
	}
	var below []branch
	for some := range slices.Chunk(branches, atOnce) {
		entries, errs := make([][]storage.Info, len(some)), make([]error, len(some))
		var listing sync.WaitGroup
		for i, b := range some {
			listing.Go(func() { entries[i], errs[i] = l.candidates(ctx, b.folder, current) })
		}
		listing.Wait()
		for i, b := range some {
			matched, err := l.matchAll(b, entries[i], current, last)
			if err = cmp.Or(errs[i], err); err != nil {
				return err
			}
			below = append(below, matched...)
		}
	}
	if len(below) == 0 {
		return nil
	}
	return l.walk(ctx, below, segments[1:])
}

// matchAll adds the files that match a path's last segment, or returns the folders that match an earlier one.
func (l *lister) matchAll(b branch, entries []storage.Info, s segment, last bool) (folders []branch, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	compiled, err := l.compile(s, b.known)
	for _, entry := range entries {
		if err != nil || entry.Folder == last {
			continue
		}
		switch known, ok := l.match(s, compiled, entry.Name, b.known); {
		case ok && last:
			l.add(path.Join(b.folder, entry.Name), entry, known)
		case ok && l.mayHoldFiles(s, known):
			folders = append(folders, branch{path.Join(b.folder, entry.Name), known})
		}
	}
	return folders, err
}

// candidates returns what a folder has that may match a segment. A missing folder has nothing.
func (l *lister) candidates(ctx context.Context, folder string, s segment) (entries []storage.Info, err error) {
	if name, ok := s.literal(); ok {
		entries = make([]storage.Info, 1)
		entries[0], err = l.root.Stat(ctx, path.Join(folder, name))
	} else {
		entries, err = l.root.ListPrefix(ctx, folder, s.prefix())
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return entries, nil
}

// mayHoldFiles tries the filters on a folder that has just matched a segment.
func (l *lister) mayHoldFiles(s segment, known bindings) bool {
	return !slices.ContainsFunc(l.filters, func(f *filter) bool { return f.reads(s) && f.rulesOut(known, l.dateUnits) })
}

// add takes a file, unless its path spells a date that does not exist.
func (l *lister) add(name string, info storage.Info, known bindings) {
	file := plan.File{Path: name, Size: info.Size, Modified: info.Modified, Changed: info.Changed, Virtuals: make([]any, len(l.virtuals))}
	for i, virtual := range l.virtuals {
		file.Virtuals[i] = known[i].value
		switch virtual.From {
		case plan.FileURI:
			file.Virtuals[i] = l.root.URI(name)
		case plan.FileLength:
			file.Virtuals[i] = info.Size
		case plan.FileCreated:
			file.Virtuals[i] = value.DateTimeFromTime(info.Created)
		case plan.FileModified:
			file.Virtuals[i] = value.DateTimeFromTime(info.Modified)
		}
		if l.dateUnits[i] != 0 {
			t, valid := known[i].date.value()
			if !valid {
				return
			}
			file.Virtuals[i] = t
		}
	}
	l.files = append(l.files, file)
}

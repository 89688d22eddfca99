package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/storage"
)

const dataSuffix = ".parquet"

// Update is what a script will do to the catalog.
type Update struct {
	Base    *Snapshot
	effects model.Effects
	writes  map[*plan.Output]*Write
}

// Write is the rows that a script adds to a table.
type Write struct {
	Table *model.Object
	// Watcher, if not nil, must see all the rows.
	Watcher *Watcher

	prefix      string
	partitioned bool
	mutex       sync.Mutex
	files       map[string]*newFile // by path
}

// Update takes on the effects of a script that was bound to the snapshot, and
// gives a path to each of its outputs to a table.
func (s *Snapshot) Update(effects model.Effects) *Update {
	u := &Update{Base: s, effects: effects, writes: map[*plan.Output]*Write{}}
	for _, change := range effects.Changes {
		if change.Write == nil {
			continue
		}
		output := change.Write.Output
		w := &Write{Table: change.After, Watcher: newWatcher(change), files: map[string]*newFile{}}
		w.prefix = folder + data + change.After.ID.String() + "/" + rand.Text()
		output.Path.Parts = []plan.PathPart{{Literal: w.prefix + dataSuffix}}
		if column := change.Write.Partition; column != nil {
			w.partitioned = true
			output.Path.Parts = []plan.PathPart{{Literal: w.prefix + "-"}, {Column: column}, {Literal: dataSuffix}}
		}
		u.writes[output] = w
	}
	return u
}

// Begin starts a run of a script that has used its snapshot. It keeps the files
// of that version, and of all later ones, as long as the transaction lasts. If
// the version is no longer current, that came too late, and only later ones are safe.
func (u *Update) Begin(ctx context.Context, transaction *storage.Transaction) (current bool, err error) {
	for _, w := range u.writes {
		clear(w.files) // of an earlier run
	}
	u.Base.ctx = ctx
	at := u.Base.at
	if err := transaction.Hold(ctx, at.Number); err != nil {
		return false, err
	}
	newest, err := u.Base.newest()
	return err == nil && newest.Number == at.Number && newest.Committed.Equal(at.Committed), err
}

// Write returns the table that an output goes to, or nil if it goes to the script's own files.
func (u *Update) Write(output *plan.Output) *Write { return u.writes[output] }

// Writes returns the tables that get rows, in order of name.
func (u *Update) Writes() []*Write {
	return slices.SortedFunc(maps.Values(u.writes), func(a, b *Write) int { return a.Table.Name.Compare(b.Table.Name) })
}

// Finish notes the rows of a file that the run has written and closed.
func (w *Write) Finish(transaction *storage.Transaction, path string, rows int64) {
	if rows == 0 {
		delete(w.files, path)
		transaction.Discard(path)
		return
	}
	file, number := w.files[path], w.partitionOf(path)
	if file.Rows > 0 { // Adopt was told all
		return
	}
	if w.partitioned {
		file.partition = id(w.Table.Table.Partitions[number].ID)
	}
	file.Rows, file.Bounds = rows, w.Watcher.bounds(number)
}

// partitionOf returns the index of the partition that Update has spelled in a path, or 0.
func (w *Write) partitionOf(path string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path, w.prefix+"-"), dataSuffix))
	return number
}

// Totals sums up the finished files.
func (w *Write) Totals() (rows, bytes, files int64) {
	for _, file := range w.files {
		rows, bytes = rows+file.Rows, bytes+file.Bytes
	}
	return rows, bytes, int64(len(w.files))
}

// Commit commits a transaction that holds the snapshot, together with the
// update. It fails if another script has since changed what this one depends on.
// If first is not nil, its files are committed too.
// When no conflict is left to find it calls decided, maybe more than once, whose error stops the commit.
func (u *Update) Commit(ctx context.Context, transaction *storage.Transaction, first storage.Conclusion, decided func() error) error {
	conclude := u.conclusion(ctx, first)
	if conclude == nil {
		if err := decided(); err != nil {
			return errors.Join(err, transaction.Abort())
		}
		return transaction.Commit(ctx)
	}
	return transaction.CommitWith(ctx, func() ([]storage.StateFile, error) {
		files, err := conclude()
		if err != nil {
			return nil, err
		}
		return files, decided()
	})
}

func (u *Update) conclusion(ctx context.Context, first storage.Conclusion) storage.Conclusion {
	if len(u.effects.Changes) == 0 {
		return first // it counts as having run when its version was the newest
	}
	u.Base.ctx = ctx
	return func() (files []storage.StateFile, err error) {
		if first != nil {
			if files, err = first(); err != nil {
				return nil, err
			}
		}
		newest, err := u.Base.newest()
		if err != nil {
			return nil, err
		}
		then, now := tree{u.Base.at.Root, u.Base.page}, tree{newest.Root, u.Base.page}
		if err := u.check(then, now); err != nil {
			return nil, err
		}
		version, err := u.apply(now, newest.Number+1)
		return append(files, version...), err
	}
}

// check makes sure that the script would do the same if it started now.
func (u *Update) check(then, now tree) error {
	needsRows := map[model.Name]bool{}
	for _, change := range u.effects.Changes {
		needsRows[change.Name] = !change.Appends()
	}
	for _, name := range u.effects.Scanned {
		needsRows[name] = true
	}
	for _, name := range u.effects.Read {
		was, err := then.record(name)
		if err != nil {
			return err
		}
		is, err := now.record(name)
		if err != nil {
			return err
		}
		if how := difference(was, is, needsRows[name]); how != "" {
			return conflict(how + " " + name.String())
		}
	}
	for _, parent := range u.effects.Listed {
		if err := checkListing(then, now, parent); err != nil {
			return err
		}
	}
	return nil
}

// difference says what was done to an object, or "" if nothing that matters.
func difference(was, is *record, rowsMatter bool) string {
	switch {
	case was == nil && is == nil:
		return ""
	case was == nil:
		return "created the " + string(is.Kind)
	case is == nil:
		return "dropped the " + string(was.Kind)
	case was.ID != is.ID:
		return "replaced the " + string(was.Kind)
	case rowsMatter && !slices.Equal(was.Extents, is.Extents):
		return "changed the rows of the table"
	}
	if is.Extents, is.Modified = was.Extents, was.Modified; !reflect.DeepEqual(was, is) {
		return "altered the " + string(was.Kind)
	}
	return ""
}

func checkListing(then, now tree, parent model.Name) error {
	were, err := then.names(parent)
	if err != nil {
		return err
	}
	are, err := now.names(parent)
	switch {
	case err != nil || slices.Equal(were, are):
		return err
	case parent == model.Name{}:
		return conflict("created or dropped a database")
	}
	return conflict("created or dropped something in " + parent.String())
}

func conflict(what string) error {
	return fmt.Errorf("conflict: another script %s while this one was running, so this one has changed nothing\n  fix: run it again", what)
}

package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// appendsFolder has an empty file for each run that has begun to commit rows
// which a second run would repeat, and has not yet succeeded. No commit spans a
// database and the data root, so only a person can tell whether to run it again.
const appendsFolder = storage.StateFolder + "/appends"

// appendKey is the same for the runs of one script with the same parameters.
func (j *Job) appendKey() string {
	return fmt.Sprintf("%x-", sha256.Sum256(fmt.Appendf(nil, "%q %q", j.script.Text, j.options.Parameters)))
}

// noteAppend comes before the commit of remote work. forget follows once its outcome is known.
func (j *Job) noteAppend(ctx context.Context, remote *format.Transaction) (forget func(), err error) {
	if !remote.Appends() {
		return func() {}, nil
	}
	note := storage.StateFile{Path: appendsFolder + "/" + j.appendKey() + rand.Text()}
	transaction, err := j.root.Begin(ctx)
	if err == nil {
		err = transaction.CommitWith(ctx, func() ([]storage.StateFile, error) { return []storage.StateFile{note}, nil })
	}
	return func() { _ = j.root.State().Remove(ctx, note.Path) }, err // one that stays errs on the safe side
}

// checkAppends refuses to repeat a run that has left its note.
func (j *Job) checkAppends(ctx context.Context) error {
	if !slices.ContainsFunc(j.plan.Outputs, func(o *plan.Output) bool { return o.Outputter.Remote }) {
		return nil
	}
	// The note of a run that is committing just now soon goes.
	const looks, pause = 50, 100 * time.Millisecond
	notes, err := j.appendNotes(ctx)
	if err == nil && j.options.AppendAgain {
		return j.root.State().Remove(ctx, notes...)
	}
	for look := 0; err == nil && len(notes) > 0; look++ {
		if look == looks {
			return errors.New("an earlier run of this script had begun to commit the rows that it appends to a database, and has not succeeded\n" +
				"  fix: see whether they are there, and remove them if so; then run it with --append-again")
		}
		time.Sleep(pause)
		var now []string
		now, err = j.appendNotes(ctx)
		notes = slices.DeleteFunc(notes, func(note string) bool { return !slices.Contains(now, note) })
	}
	return err
}

func (j *Job) appendNotes(ctx context.Context) (paths []string, err error) {
	names, err := j.root.State().List(ctx, appendsFolder)
	key := j.appendKey()
	for _, name := range names {
		if strings.HasPrefix(name, key) {
			paths = append(paths, appendsFolder+"/"+name)
		}
	}
	return paths, err
}

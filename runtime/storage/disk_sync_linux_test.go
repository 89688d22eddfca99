package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

// unsyncable takes every write and fails every sync, as the null device does.
type unsyncable struct{ changer }

func (unsyncable) OpenFile(string, int, fs.FileMode) (*os.File, error) {
	return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
}

func TestFailedEarlySyncForbidsTheCommit(t *testing.T) {
	dir := plant(t, tree{"a": "old"})
	tx := must(open(t, dir).Begin(t.Context()))
	w := must(tx.Create(t.Context(), "a"))
	staging := tx.branches[0].staging.(*diskStaging)
	working := staging.change
	staging.change = unsyncable{working}
	must(w.Write(make([]byte, syncEvery)))
	staging.change = working
	if err := w.Close(); !errors.Is(err, syscall.EINVAL) {
		t.Errorf("closing gives %v", err)
	}
	if err := tx.Commit(t.Context()); !errors.Is(err, syscall.EINVAL) || survey(dir)["a"] != "old" {
		t.Errorf("the commit gives %v", err)
	}
}

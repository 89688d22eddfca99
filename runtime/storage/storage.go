// Package storage is the data root: the only files that a script can reach.
//
// Its paths are as Clean gives them. What a Transaction writes appears all at
// once or not at all. An error is a diagnostic where the script's path is at
// fault, and is fs.ErrNotExist too where nothing has that path.
package storage

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
)

// Info describes a file or a folder.
type Info struct {
	Name   string // without its folder
	Folder bool
	Size   int64
	// Created and Modified are in UTC. They are equal where the store keeps no time of creation.
	Created, Modified time.Time
}

// File is a file that many threads can read at once.
type File interface {
	io.ReaderAt
	io.Closer
	Info() Info
}

// store is where a root's files are kept. The paths that it gets are valid.
type store interface {
	stat(ctx context.Context, path string) (Info, error)
	list(ctx context.Context, folder string) ([]Info, error)
	open(ctx context.Context, path string) (File, error)
	uri(path string) string
	begin(ctx context.Context) (staging, error)
	stateStore
	close() error
}

// Root is a data root. Many threads, and many processes, can use one at once.
type Root struct {
	store  store
	config Config
}

// Close releases the root, after its transactions have ended.
func (r *Root) Close() error { return r.store.close() }

// Stat describes a file or a folder.
func (r *Root) Stat(ctx context.Context, path string) (Info, error) {
	path, err := admit(ctx, path)
	if err != nil {
		return Info{}, err
	}
	return r.store.stat(ctx, path)
}

// List describes what a folder holds, in order of name. The top folder is "" or ".".
func (r *Root) List(ctx context.Context, folder string) ([]Info, error) {
	folder, err := admit(ctx, folder)
	if err != nil {
		return nil, err
	}
	entries, err := r.store.list(ctx, folder)
	entries = slices.DeleteFunc(entries, func(entry Info) bool { return reserved(entry.Name) })
	slices.SortFunc(entries, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Open opens a file for reading.
func (r *Root) Open(ctx context.Context, path string) (File, error) {
	path, err := admit(ctx, path)
	if err != nil {
		return nil, err
	}
	return r.store.open(ctx, path)
}

// URI returns the address of a file, as FILE.URI() gives it.
func (r *Root) URI(path string) string { return r.store.uri(path) }

// absent says that nothing has a path.
type absent struct{ path string }

func (a absent) Error() string { return a.Unwrap().Error() }

func (a absent) Is(target error) bool { return target == fs.ErrNotExist }

func (a absent) Unwrap() error {
	return refuse(a.path, "does not exist").WithFix("check the path, its letter case, and the data root")
}

// refuse blames a script for a path. The caller knows where the script has it.
func refuse(path, why string) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, `the path "%s" %s`, shorten(path), why)
}

// shorten keeps the two ends of a path that is too long to read.
func shorten(path string) string {
	const end = 150
	if len(path) <= 2*end {
		return path
	}
	return strings.ToValidUTF8(path[:end]+"..."+path[len(path)-end:], "")
}

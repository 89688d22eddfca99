// Package storage is the data root and its mounts, on disk or in object stores:
// the only files that a script can reach.
//
// Its paths are as Root.Clean gives them. What a Transaction writes appears all at
// once or not at all. An error is a diagnostic where the script's path is at
// fault, and is fs.ErrNotExist too where nothing has that path.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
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
	// Changed moves with every change, even one that sets Modified back. It is 0 where the store has no such time.
	Changed int64
}

// File is a file that many threads can read at once.
type File interface {
	io.ReaderAt
	io.Closer
	Info() Info
}

// store is where a root's files are kept. The paths that it gets are valid.
type store interface {
	// where is its location, from any current folder.
	where() string
	// tidy finishes a commit that was cut short, and removes what dead runs left.
	tidy(ctx context.Context) error
	stat(ctx context.Context, path string) (Info, error)
	list(ctx context.Context, folder, prefix string) ([]Info, error)
	open(ctx context.Context, path string) (File, error)
	uri(path string) string
	makeFolder(ctx context.Context, path string) error
	// begin may, if direct, put each file in place as soon as it is closed.
	begin(ctx context.Context, direct bool) (staging, error)
	stateStore
	partStore
	pledgeStore
	close() error
}

// Root is a data root. Many threads, and many processes, can use one at once.
type Root struct {
	store   store
	config  Config
	mounts  []mount // the longest prefix first
	volumes []*volume
	tidies  bool // it recovers each store that it opens
	onOpen  func(path, version string)
}

// Close releases the root, after its transactions have ended.
func (r *Root) Close() error {
	err := r.store.close()
	for _, v := range r.volumes {
		v.mutex.Lock()
		if v.store != nil {
			err = errors.Join(err, v.store.close())
		}
		v.mutex.Unlock()
	}
	return err
}

// Stat describes a file or a folder.
func (r *Root) Stat(ctx context.Context, name string) (Info, error) {
	at, err := r.locate(ctx, name)
	if err != nil {
		return Info{}, err
	}
	info, err := at.store.stat(ctx, at.path)
	info.Name = path.Base(at.whole)
	return info, at.blame(err)
}

// List describes what a folder holds, in order of name. The top folder is "" or ".".
func (r *Root) List(ctx context.Context, folder string) ([]Info, error) {
	return r.ListPrefix(ctx, folder, "")
}

// ListPrefix is List for the names that start with prefix. A missing folder may then seem empty.
func (r *Root) ListPrefix(ctx context.Context, folder, prefix string) ([]Info, error) {
	at, err := r.locate(ctx, folder)
	if err != nil || strings.Contains(prefix, "/") {
		return nil, err
	}
	entries, err := at.store.list(ctx, at.path, prefix)
	entries = slices.DeleteFunc(entries, func(entry Info) bool { return reserved(entry.Name) })
	slices.SortFunc(entries, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return entries, at.blame(err)
}

// Open opens a file for reading. In an object store, reads fail once the file has been replaced.
func (r *Root) Open(ctx context.Context, name string) (File, error) {
	at, err := r.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	file, err := at.store.open(ctx, at.path)
	if err == nil && r.onOpen != nil {
		r.onOpen(name, versionOf(file))
	}
	return file, at.blame(err)
}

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

func isFolder(name string) error {
	return refuse(name, "is a folder").WithFix("name a file, or use a pattern such as %s", path.Join("/", name, "{*}.csv"))
}

func targetIsFolder(target string) error {
	return refuse(target, "is a folder").WithFix("name a file, such as %s", path.Join("/", target, "result.csv"))
}

func underAFile(target, file string) error {
	return refuse(target, "is under "+file+", which is not a folder").WithFix("remove %s, or name another folder", file)
}

// shorten keeps the two ends of a path that is too long to read.
func shorten(path string) string {
	const end = 150
	if len(path) <= 2*end {
		return path
	}
	return strings.ToValidUTF8(path[:end]+"..."+path[len(path)-end:], "")
}

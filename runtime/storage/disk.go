package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// disk is a store in a local folder. It follows links itself, to see where
// they lead; os.Root then keeps it inside even if one changes meanwhile.
type disk struct {
	location string // absolute, with no link in it
	root     *os.Root
	top      *os.File // the same folder, for openDirect
	change   changer  // root again, for every call that writes
	private  private
}

// changer is the calls that change a folder, so that tests can break each one.
type changer interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Mkdir(name string, perm fs.FileMode) error
	Link(oldname, newname string) error
	Rename(oldname, newname string) error
	Remove(name string) error
	RemoveAll(name string) error
}

func newDisk(location string, private ...string) (d *disk, err error) {
	if location, err = filepath.Abs(location); err != nil {
		return nil, err
	}
	d = &disk{}
	if d.location, err = filepath.EvalSymlinks(location); err != nil {
		return nil, err
	}
	if d.root, err = os.OpenRoot(d.location); err != nil {
		return nil, err
	}
	if d.top, err = d.root.Open("."); err != nil {
		return nil, errors.Join(err, d.root.Close())
	}
	d.change = d.root
	d.hide(private)
	return d, nil
}

func (d *disk) where() string { return d.location }

func (d *disk) close() error { return errors.Join(d.top.Close(), d.root.Close()) }

func (d *disk) absolute(name string) string {
	return filepath.Join(d.location, filepath.FromSlash(name))
}

func (d *disk) uri(name string) string {
	address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(d.absolute(name)))}
	return address.String()
}

// follow returns where a path leads, relative to the root. Its end need not exist.
func (d *disk) follow(name string) (string, error) {
	for known, rest := name, ""; ; {
		target, err := filepath.EvalSymlinks(d.absolute(known))
		if missing(err) && known != "." {
			known, rest = path.Dir(known), path.Join(path.Base(known), rest)
			continue
		}
		if err != nil {
			return "", fmt.Errorf("cannot reach %s: %w", name, cause(err))
		}
		if target, err = filepath.Rel(d.location, target); err != nil {
			target = ".." // on another drive
		}
		return path.Join(filepath.ToSlash(target), rest), nil
	}
}

// resolve is follow for a path that a script uses.
func (d *disk) resolve(name string) (string, error) {
	resolved, err := d.follow(name)
	if err != nil {
		return "", err
	}
	return resolved, d.allow(resolved, name)
}

// openAny opens a file or a folder for reading, without waiting on a pipe.
func (d *disk) openAny(name string) (*os.File, error) {
	if !d.private.covers(name) {
		if file := openDirect(d.top, name); file != nil {
			return file, nil
		}
	}
	resolved, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	file, err := d.root.OpenFile(resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, readError(name, err)
}

func (d *disk) stat(_ context.Context, name string) (Info, error) {
	resolved, err := d.resolve(name)
	if err != nil {
		return Info{}, err
	}
	found, err := statIn(d.top, resolved)
	if err == nil && found.mode&fs.ModeSymlink != 0 {
		err = fs.ErrNotExist // resolve has followed every link that leads somewhere
	}
	if err == nil && !found.Folder && !found.mode.IsRegular() {
		return Info{}, notAFile(name)
	}
	found.Name = path.Base(name)
	return found.Info, readError(name, err)
}

func (d *disk) list(ctx context.Context, name, prefix string) ([]Info, error) {
	folder, err := d.openAny(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return nil, readError(name, err)
	}
	hidden, err := d.privateIn(name)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(child string) bool { return !strings.HasPrefix(child, prefix) || hidden(child) })
	entries := make([]Info, len(names))
	for i, child := range names {
		entries[i].Name = child
	}
	const share = 512 // a system call for each, so a large folder is worth every core
	err = each(ctx, slices.Collect(slices.Chunk(entries, share)), func(some []Info) error { return d.describeAll(folder, name, some) })
	return slices.DeleteFunc(entries, func(entry Info) bool { return entry.Name == "" }), err
}

// describeAll fills in entries of a folder, and clears those that are gone or are neither files nor folders.
func (d *disk) describeAll(folder *os.File, name string, entries []Info) error {
	for i, entry := range entries {
		found, err := statIn(folder, entry.Name)
		if err == nil && found.mode&fs.ModeSymlink != 0 {
			found, err = d.statLink(path.Join(name, entry.Name))
		}
		if err != nil && !missing(err) {
			return readError(path.Join(name, entry.Name), err)
		}
		if entries[i] = (Info{}); err == nil && (found.Folder || found.mode.IsRegular()) {
			found.Name = entry.Name
			entries[i] = found.Info
		}
	}
	return nil
}

// statLink describes the target of a listed link. A link that leaves the root
// stays in the list, so that a file set which needs it fails rather than lose rows.
func (d *disk) statLink(name string) (entry, error) {
	target, err := os.Stat(d.absolute(name))
	if missing(err) || errors.Is(err, syscall.ELOOP) {
		return entry{}, fs.ErrNotExist
	}
	resolved, followErr := d.follow(name)
	switch {
	case err != nil || followErr != nil || !filepath.IsLocal(resolved):
		return entry{Info: Info{Folder: err == nil && target.IsDir()}}, nil
	case d.allow(resolved, name) != nil:
		return entry{}, fs.ErrNotExist
	}
	return statIn(d.top, resolved)
}

func (d *disk) open(_ context.Context, name string) (File, error) {
	file, err := d.openAny(name)
	if err != nil {
		return nil, err
	}
	found, err := statOpen(file)
	switch {
	case err != nil:
		err = readError(name, err)
	case found.Folder:
		err = isFolder(name)
	case !found.mode.IsRegular():
		err = notAFile(name)
	default:
		found.Name = path.Base(name)
		return &diskFile{file, found.Info}, nil
	}
	_ = file.Close()
	return nil, err
}

type diskFile struct {
	*os.File
	info Info
}

func (f *diskFile) Info() Info { return f.info }

// entry is what the system says of a file, a folder or a link.
type entry struct {
	Info
	mode        fs.FileMode
	user, group int
	mount       uint64 // a file can be renamed only within one
}

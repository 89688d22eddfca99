package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// cloud is a store in a bucket or a container. A folder is there if it has a
// marker, or if some key starts with its name.
type cloud struct {
	address address
	bucket  *object.Bucket
	// patience is how long a run gets to finish its own commit, before others join in.
	patience time.Duration
	// lapse is how long a run may leave its lease unrenewed. Both stores refuse a clock that is 15 minutes wrong.
	lapse time.Duration
	// renewal is how often a run renews its lease.
	renewal time.Duration
}

func newCloud(ctx context.Context, location string) (*cloud, error) {
	a, err := parseAddress(location)
	if err != nil {
		return nil, err
	}
	bucket, err := a.connect(ctx)
	return &cloud{address: a, bucket: bucket, patience: 2 * time.Second, lapse: 30 * time.Minute, renewal: time.Minute}, err
}

func (c *cloud) where() string          { return c.address.at("") }
func (c *cloud) uri(name string) string { return c.address.url(name) }
func (*cloud) close() error             { return nil }

func (c *cloud) key(name string) string { return path.Join("/", c.address.prefix, name)[1:] }

// under is the start of the keys in a folder.
func (c *cloud) under(folder string) string { return strings.TrimPrefix(c.key(folder)+"/", "/") }

// checkName refuses a path that the store would not keep as it is.
func (c *cloud) checkName(name string) error {
	const longestKey = 1024
	switch {
	case len(c.key(name)) > longestKey:
		return refuse(name, "is too long").WithFix("an object store takes %d bytes, with the data root's prefix", longestKey)
	case c.address.service() == "azure" && name != "." && strings.Contains(name+"/", "./"):
		return refuse(name, "has a name that ends in a dot, which Azure would drop").WithFix("remove the dot, as with x.TrimEnd('.')")
	}
	return nil
}

// failed names the object that could not be read or written. It is never
// fs.ErrNotExist, which callers take to be about the path that they gave.
func (c *cloud) failed(verb, name string, err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New(err.Error())
	}
	return fmt.Errorf("cannot %s %s: %w", verb, c.uri(name), err)
}

func infoOf(name string, o object.Object) Info {
	return Info{Name: path.Base(name), Folder: o.Folder, Size: o.Size, Created: o.Created, Modified: o.Modified}
}

func (c *cloud) stat(ctx context.Context, name string) (Info, error) {
	if name == "." {
		return Info{Name: name, Folder: true}, nil
	}
	found, err := c.bucket.Stat(ctx, c.key(name))
	found, err = c.orFolder(ctx, name, found, err)
	return infoOf(name, found), err
}

// orFolder looks for a folder where there is no object, or an empty one that may only mark it.
func (c *cloud) orFolder(ctx context.Context, name string, found object.Object, err error) (object.Object, error) {
	gone := errors.Is(err, fs.ErrNotExist)
	if !gone && (err != nil || found.Size > 0 || found.Folder) {
		return found, c.failed("read", name, err)
	}
	inside, err := c.bucket.List(ctx, c.under(name), 1)
	switch {
	case len(inside) > 0:
		return object.Object{Folder: true}, nil
	case !gone && errors.Is(err, fs.ErrPermission):
		return found, nil
	case gone && (err == nil || errors.Is(err, fs.ErrPermission)):
		return found, absent{name}
	}
	return found, c.failed("read", name, err)
}

func (c *cloud) list(ctx context.Context, folder, prefix string) ([]Info, error) {
	objects, err := c.bucket.List(ctx, c.under(folder)+prefix, 0)
	if err != nil {
		return nil, c.failed("list", folder, err)
	}
	if len(objects) == 0 && prefix == "" {
		return nil, c.checkEmptyFolder(ctx, folder)
	}
	type entry struct {
		name   string
		folder bool
	}
	entries := map[entry]Info{}
	for _, o := range objects {
		// No path leads to the names that are left out. The empty one is the folder's own marker.
		if name := strings.TrimPrefix(o.Key, c.under(folder)); name != "." && fs.ValidPath(name) && !strings.Contains(name, "/") {
			entries[entry{name, o.Folder}] = infoOf(name, o)
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(entries)), func(info Info) bool {
		return !info.Folder && info.Size == 0 && entries[entry{info.Name, true}].Folder
	}), nil
}

// checkEmptyFolder tells a folder that only has a marker beside it from one that is missing.
func (c *cloud) checkEmptyFolder(ctx context.Context, folder string) error {
	if folder == "." {
		return nil
	}
	beside, err := c.bucket.List(ctx, c.key(folder), 100)
	if err != nil || slices.ContainsFunc(beside, func(o object.Object) bool { return o.Folder && o.Key == c.key(folder) }) {
		return c.failed("list", folder, err)
	}
	return absent{folder}
}

func (c *cloud) open(ctx context.Context, name string) (File, error) {
	if name == "." {
		return nil, isFolder(name)
	}
	var found object.Object
	reader, err := c.bucket.Open(ctx, c.key(name))
	if err == nil {
		found = reader.Object
	}
	if found, err = c.orFolder(ctx, name, found, err); err == nil && found.Folder {
		err = isFolder(name)
	}
	if err != nil {
		return nil, err // a Reader that has not been used holds nothing
	}
	return &cloudFile{c, name, reader}, nil
}

type cloudFile struct {
	cloud  *cloud
	name   string
	reader *object.Reader
}

func (f *cloudFile) Info() Info   { return infoOf(f.name, f.reader.Object) }
func (f *cloudFile) Close() error { return f.reader.Close() }

func (f *cloudFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.reader.ReadAt(p, offset)
	if err == io.EOF {
		return n, err
	}
	return n, f.cloud.failed("read", f.name, err)
}

func (f *cloudFile) Expect(pairs [][2]int64) {
	ranges := make([]object.Range, len(pairs))
	for i, pair := range pairs {
		ranges[i] = object.Range{Offset: pair[0], Length: pair[1]}
	}
	f.reader.Expect(ranges)
}

func (c *cloud) openState(ctx context.Context, name string) (File, error) {
	reader, err := c.bucket.Open(ctx, c.key(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lost{name}
	}
	if err != nil {
		return nil, c.failed("read", name, err)
	}
	return &cloudFile{c, name, reader}, nil
}

func (c *cloud) listState(ctx context.Context, folder string) (names []string, err error) {
	objects, err := c.bucket.List(ctx, c.under(folder), 0)
	for _, o := range objects {
		if name := strings.TrimPrefix(o.Key, c.under(folder)); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), c.failed("list", folder, err)
}

func (c *cloud) removeState(ctx context.Context, names []string) error {
	return each(ctx, names, func(name string) error { return c.failed("remove", name, c.bucket.Delete(ctx, c.key(name))) })
}

package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// Temporary returns the location of a new, empty folder under another, and what removes it with all that it holds.
func Temporary(ctx context.Context, under string) (location string, remove func() error, err error) {
	const start = "usql-test-"
	if !IsURL(under) {
		location, err = os.MkdirTemp(under, start)
		return location, func() error { return os.RemoveAll(location) }, err
	}
	c, err := newCloud(ctx, under)
	if err != nil {
		return "", nil, err
	}
	name := start + rand.Text()
	return c.address.at(name), func() error { return c.failed("remove", name, c.removeAll(context.WithoutCancel(ctx), c.under(name))) }, nil
}

func (c *cloud) removeAll(ctx context.Context, prefix string) error {
	objects, err := c.bucket.List(ctx, prefix, 0)
	if err != nil {
		return err
	}
	err = each(ctx, objects, func(o object.Object) error {
		if o.Folder {
			return c.removeAll(ctx, o.Key+"/")
		}
		return c.bucket.Delete(ctx, o.Key)
	})
	return errors.Join(err, c.bucket.Delete(ctx, strings.TrimSuffix(prefix, "/"))) // a hierarchical namespace keeps folders
}

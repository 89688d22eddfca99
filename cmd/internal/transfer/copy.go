package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/runtime/storage"
)

// Item is a file to copy.
type Item struct {
	From Place
	To   string // a path in the target's root
	Size int64
}

// Items pairs the entries with the same paths in a folder.
func (f Found) Items(folder Place) (items []Item) {
	for _, entry := range f.Entries {
		items = append(items, Item{f.Base.Join(entry.Name), folder.Join(entry.Name).Path, entry.Size})
	}
	return items
}

// Progress counts what has been read so far.
type Progress struct{ Files, Bytes atomic.Int64 }

// Copy copies files into a root, several at once. Each appears whole or not at all.
func Copy(ctx context.Context, items []Item, to *storage.Root, progress *Progress) error {
	const atOnce = 16
	transaction, err := to.BeginCopy(ctx)
	if err != nil {
		return err
	}
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	aborted := make(chan error, 1)
	keep := context.AfterFunc(ctx, func() { aborted <- transaction.Abort() }) // which wakes those that wait to write
	for _, item := range items {
		if failed.Err() == nil {
			group.Go(func() error { return item.copy(failed, transaction, progress) })
		}
	}
	if err = group.Wait(); !keep() {
		return errors.Join(ctx.Err(), <-aborted)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return errors.Join(err, transaction.Abort())
	}
	return transaction.Commit(ctx)
}

func (item Item) copy(ctx context.Context, transaction *storage.Transaction, progress *Progress) error {
	from, err := item.From.Root.Open(ctx, item.From.Path)
	if err != nil {
		return err
	}
	defer from.Close()
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	to, err := transaction.Create(ctx, item.To)
	if err != nil {
		return err
	}
	size := from.Info().Size
	buffer := make([]byte, min(size+1, 1<<20))
	if _, err := io.CopyBuffer(counted{to, &progress.Bytes}, io.NewSectionReader(from, 0, size), buffer); err != nil {
		return err
	}
	progress.Files.Add(1)
	return to.Close()
}

type counted struct {
	to    io.Writer
	bytes *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	n, err := c.to.Write(p)
	c.bytes.Add(int64(n))
	return n, err
}

// CopyFolder copies all the files under one local path or URL to another.
func CopyFolder(ctx context.Context, from, to string) error {
	source, err := At(ctx, from)
	if err != nil {
		return err
	}
	defer source.Root.Close()
	target, err := At(ctx, to)
	if err != nil {
		return err
	}
	defer target.Root.Close()
	found, err := source.Find(ctx, true)
	if err != nil {
		return err
	}
	return Copy(ctx, found.Items(target), target.Root, &Progress{})
}

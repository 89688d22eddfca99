package storage

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/usql/usql/runtime/storage/internal/object"
)

func (s *cloudStaging) share(ctx context.Context, _ string) (string, error) {
	s.litter = true
	return s.run.staged() + partPrefix, s.ensureLease(ctx)
}

func (f *stagedObject) adopt(ctx context.Context, part string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	found, err := f.staging.bucket.Stat(ctx, f.staging.key(part))
	if err == nil {
		f.From, f.Size, f.writer = part, found.Size, nil
	}
	return f.staging.failed("read", part, err)
}

func (c *cloud) createPart(ctx context.Context, name string) (partWriter, error) {
	uploads := c.bucket.NewUploader(func(context.Context) error { return nil })
	writer := uploads.Create(c.key(name), func(err error) error { return c.failed("write", name, err) })
	release := context.AfterFunc(ctx, func() { _ = uploads.Close() })
	finish := sync.OnceValue(func() error {
		defer release()
		err := ctx.Err()
		if err == nil {
			err = cmp.Or(writer.Close(), uploads.Wait(ctx))
		}
		if closeErr := uploads.Close(); closeErr != nil {
			return fmt.Errorf("%w; and its upload is still open: %v", err, closeErr)
		}
		return err
	})
	return cloudPart{writer, c, finish}, nil
}

type cloudPart struct {
	*object.Writer
	cloud  *cloud
	finish func() error
}

func (p cloudPart) Close() error { return p.finish() }

func (p cloudPart) borrow(part string, offset, size int64) error {
	return p.Append(p.cloud.key(part), object.Range{Offset: offset, Length: size})
}

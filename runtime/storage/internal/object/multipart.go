package object

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"
)

// multipart is an open upload. It must be completed or aborted.
type multipart struct {
	*Bucket
	Upload
	// strays says that its key may have other uploads of ours, whose ids were lost.
	strays bool
}

func (b *Bucket) begin(ctx context.Context, key string) (*multipart, error) {
	tries := 0
	upload, err := retryWrite(ctx, b, func(ctx context.Context) (Upload, error) { tries++; return b.client.Begin(ctx, key) })
	m := &multipart{b, Upload{key, upload.ID}, tries > 1 || tries == 1 && err != nil}
	if err != nil {
		_ = m.abortStrays(ctx) // there is already an error to report
		return nil, err
	}
	return m, nil
}

func (m *multipart) putPart(ctx context.Context, number int32, data []byte) (string, error) {
	return retryWrite(ctx, m.Bucket, func(ctx context.Context) (string, error) {
		return m.client.PutPart(ctx, m.Upload, number, data)
	})
}

func (m *multipart) copyPart(ctx context.Context, number int32, from string, r Range) (string, error) {
	return retryWrite(ctx, m.Bucket, func(ctx context.Context) (string, error) {
		return m.client.CopyPart(ctx, m.Upload, number, from, r)
	})
}

func (m *multipart) complete(ctx context.Context, tags []string, size int64, c Condition) error {
	tries := 0
	_, err := retryWrite(ctx, m.Bucket, func(ctx context.Context) (any, error) {
		tries++
		return nil, m.client.Complete(ctx, m.Upload, tags, c)
	})
	if tries > 1 && errors.Is(err, fs.ErrNotExist) { // the upload is gone if an earlier try succeeded
		if found, statErr := m.Stat(ctx, m.Key); statErr == nil && found.Size == size && (c.Version == "" || found.Version != c.Version) {
			err = nil
		}
	}
	if err == nil {
		_ = m.abortStrays(ctx) // the object is whole
	}
	return err
}

func (m *multipart) abort(ctx context.Context) error {
	return errors.Join(m.AbortUpload(context.WithoutCancel(ctx), m.Upload), m.abortStrays(ctx))
}

func (m *multipart) abortStrays(ctx context.Context) error {
	if !m.strays {
		return nil
	}
	return m.abortUploads(context.WithoutCancel(ctx), m.Key, true)
}

// AbortUpload aborts an upload, if it is open.
func (b *Bucket) AbortUpload(ctx context.Context, u Upload) error {
	return ignoreMissing(b.retry(ctx, func() error { return b.client.Abort(ctx, u) }))
}

// Uploads lists the open uploads whose keys start with prefix.
func (b *Bucket) Uploads(ctx context.Context, prefix string) ([]Upload, error) {
	return retried(ctx, b, func() ([]Upload, error) { return b.client.Uploads(ctx, prefix) })
}

// AbortUploads aborts the open uploads whose keys start with prefix, if it may list them.
func (b *Bucket) AbortUploads(ctx context.Context, prefix string) error {
	return b.abortUploads(ctx, prefix, false)
}

func (b *Bucket) abortUploads(ctx context.Context, prefix string, exact bool) error {
	uploads, err := b.Uploads(ctx, prefix)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	for _, u := range uploads {
		if !exact || u.Key == prefix {
			err = errors.Join(err, b.AbortUpload(ctx, u))
		}
	}
	return err
}

// Copy copies an object of a given size within the store. The copy appears whole or not at all.
func (b *Bucket) Copy(ctx context.Context, from, to string, size int64, c Condition) error {
	switch {
	case size == 0: // not every store copies nothing
		_, err := b.Put(ctx, to, nil, c)
		return err
	case size <= b.largestCopy:
		return b.retry(ctx, func() error { return b.client.Copy(ctx, from, to, c) })
	}
	for tries := 0; ; tries++ {
		if err := b.copyInParts(ctx, from, to, size, c); !errors.Is(err, ErrUploadLost) || tries >= b.retries {
			return err
		}
	}
}

func (b *Bucket) copyInParts(ctx context.Context, from, to string, size int64, c Condition) error {
	m, err := b.begin(ctx, to)
	if err != nil {
		return err
	}
	// Some stores, such as R2, want all parts but the last to be of one size.
	most := int64(b.client.Limits().MostParts)
	var ranges []Range
	for at, length := int64(0), max(b.largestCopy/2, (size+most-1)/most); at < size; at += length {
		ranges = append(ranges, Range{at, min(length, size-at)})
	}
	tags := make([]string, len(ranges))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, r := range ranges {
		group.Go(func() (err error) {
			tags[i], err = m.copyPart(failed, int32(i+1), from, r)
			return err
		})
	}
	if err = group.Wait(); err == nil {
		m.strays = true // a killed process may have begun the same copy
		if err = m.complete(ctx, tags, size, c); err == nil {
			return nil
		}
		m.strays = false // another may be finishing it
	}
	if abortErr := m.abort(ctx); abortErr != nil {
		return fmt.Errorf("%w; and its upload is still open: %v", err, abortErr)
	}
	return err
}

// evenly cuts a range into the fewest pieces of at most some length, none of them much shorter than the others.
func evenly(r Range, longest int64) (pieces []Range) {
	for left := (r.Length + longest - 1) / longest; left > 0; left-- {
		piece := Range{r.Offset, r.Length / left}
		pieces, r = append(pieces, piece), Range{piece.end(), r.Length - piece.Length}
	}
	return pieces
}

package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// DefaultRetries waits for about half a minute in all.
const DefaultRetries = 12

// Bucket is a Client whose requests are retried. Many threads can use one at once.
type Bucket struct {
	client  Client
	retries int
	// largestCopy is the most bytes that one request copies, which is Azure's limit.
	largestCopy int64
	// room is the most bytes for reading ahead, and also for an Uploader's buffers.
	room  int64
	ahead atomic.Int64 // bytes that its Readers have asked for, and nobody has read yet
}

// NewBucket repeats a request at most so many times.
func NewBucket(client Client, retries int) *Bucket {
	return &Bucket{client: client, retries: retries, largestCopy: 256 << 20, room: room()}
}

// room is a share of the process's memory limit.
func room() int64 { return min(max(debug.SetMemoryLimit(-1)/8, 16<<20), 128<<20) }

// Buffers is the room of a Bucket's Readers and of one Uploader.
func Buffers() int64 { return 2 * room() }

// firstBytes of an object come with its description.
const firstBytes = 1 << 20

// MostOpenedEarly is how many Readers there is room for, that wait for their turn.
func MostOpenedEarly() int { return int(room() / 2 / firstBytes) }

// Pause waits longer after each failure, and a random time, so that rivals spread out.
func Pause(ctx context.Context, failures int) error {
	longest := min(25*time.Millisecond<<min(failures, 10), 8*time.Second)
	select {
	case <-time.After(longest/2 + rand.N(longest/2)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retry repeats a request while its failures are transient.
func (b *Bucket) retry(ctx context.Context, request func() error) error {
	const retriesIfUnreachable = 6
	for failures := 0; ; failures++ {
		err := request()
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !Transient(err):
			return err
		case failures >= b.retries, failures >= retriesIfUnreachable && unreachable(err):
			return fmt.Errorf("gave up at try %d: %w", failures+1, err)
		}
		if err := Pause(ctx, failures); err != nil {
			return err
		}
	}
}

func retried[T any](ctx context.Context, b *Bucket, request func() (T, error)) (result T, err error) {
	err = b.retry(ctx, func() error { result, err = request(); return err })
	return result, err
}

// retryWrite is retried for a request that makes something. Once ctx has ended, one that is
// on its way still gets time to arrive: else it might do so after the cleaning up.
func retryWrite[T any](ctx context.Context, b *Bucket, request func(context.Context) (T, error)) (result T, err error) {
	const grace = 20 * time.Second
	if err := ctx.Err(); err != nil {
		return result, err
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	return retried(ctx, b, func() (T, error) { return request(lingering) })
}

// Stat describes an object.
func (b *Bucket) Stat(ctx context.Context, key string) (Object, error) {
	return retried(ctx, b, func() (Object, error) { return b.client.Stat(ctx, key) })
}

// VersionOf returns an object's version, or "" if there is none.
func (b *Bucket) VersionOf(ctx context.Context, key string) (string, error) {
	found, err := b.Stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return found.Version, err
}

// List gives the objects and folders whose keys start with prefix and have no further slash.
// With most above 0, it may stop once it has so many.
func (b *Bucket) List(ctx context.Context, prefix string, most int) (all []Object, err error) {
	pageSize := int32(1000)
	if most > 0 {
		pageSize = min(pageSize, int32(most))
	}
	for token := ""; ; {
		var next string
		page, err := retried(ctx, b, func() (page []Object, err error) {
			page, next, err = b.client.List(ctx, prefix, token, pageSize)
			return page, err
		})
		if all = append(all, page...); err != nil || next == "" || most > 0 && len(all) >= most {
			return all, err
		}
		if next == token {
			return nil, &Error{Reason: "the store keeps sending the same page of a listing"}
		}
		token = next
	}
}

// Put writes a small object. If it has a condition, ErrChanged may also mean that an earlier try had succeeded.
func (b *Bucket) Put(ctx context.Context, key string, data []byte, c Condition) (version string, err error) {
	version, err = retryWrite(ctx, b, func(ctx context.Context) (string, error) { return b.client.Put(ctx, key, data, c) })
	if c.Version != "" && errors.Is(err, fs.ErrNotExist) {
		err = &Error{Status: http.StatusPreconditionFailed}
	}
	return version, err
}

// Delete removes an object, if it exists.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	return ignoreMissing(b.retry(ctx, func() error { return b.client.Delete(ctx, key) }))
}

// MakeFolder makes an empty folder.
func (b *Bucket) MakeFolder(ctx context.Context, key string) error {
	return b.retry(ctx, func() error { return b.client.MakeFolder(ctx, key) })
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// ReadAll reads one version of a small object.
func (b *Bucket) ReadAll(ctx context.Context, key string) ([]byte, Object, error) {
	for {
		found, data, err := b.readStart(ctx, key)
		if err != nil || int64(len(data)) == found.Size {
			return data, found, err
		}
		whole := make([]byte, found.Size)
		start := copy(whole, data)
		if err := b.read(ctx, found, int64(start), whole[start:]); !errors.Is(err, ErrChanged) {
			return whole, found, err
		}
	}
}

// readStart describes an object and reads its first bytes, in one request.
func (b *Bucket) readStart(ctx context.Context, key string) (found Object, data []byte, err error) {
	err = b.retry(ctx, func() (err error) {
		var body io.ReadCloser
		if found, body, err = b.client.Get(ctx, key, "", Range{0, firstBytes}); err != nil {
			return err
		}
		defer body.Close()
		data = make([]byte, min(found.Size, firstBytes))
		n, _ := io.ReadFull(body, data) // what is cut off is read when it is needed
		data = data[:n]
		return nil
	})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		found, err = b.Stat(ctx, key) // it is empty
	}
	return found, data, err
}

// read fills p from one version of an object. After a cut it asks only for the rest.
func (b *Bucket) read(ctx context.Context, o Object, offset int64, p []byte) error {
	for len(p) > 0 {
		err := b.retry(ctx, func() error {
			found, body, err := b.client.Get(ctx, o.Key, o.Version, Range{offset, int64(len(p))})
			if err != nil {
				return err
			}
			defer body.Close()
			if o.Version != "" && found.Version != o.Version {
				return &Error{Status: http.StatusPreconditionFailed}
			}
			n, err := io.ReadFull(body, p)
			if p, offset = p[n:], offset+int64(n); n > 0 {
				return nil // progress earns new tries
			}
			return fmt.Errorf("the connection was cut: %v", Broken(err)) // and must not look like the file's end
		})
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrChanged) {
			return fmt.Errorf("%w while it was being read\n  fix: run again", ErrChanged)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

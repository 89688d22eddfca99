package object

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/usql/usql/lang/diag"
)

// Uploader sends the bytes of any number of Writers in the background, in
// bounded memory. The first failure stops them all.
type Uploader struct {
	// Began, if it is set before the first Create, is told of each upload in parts.
	Began func(Upload)

	bucket  *Bucket
	prepare func(context.Context) error
	ctx     context.Context
	stop    context.CancelCauseFunc
	sending *semaphore.Weighted // bytes on their way
	held    atomic.Int64        // bytes that wait in memory for their part to fill
	began   atomic.Bool

	mutex     sync.Mutex
	running   sync.WaitGroup // grows only under the mutex, while ctx lives
	open      map[*multipart]bool
	spool     *os.File // bytes that wait on disk, once too many are held
	spoolSize int64
	spooled   int64 // those of them that are not sent yet
}

// NewUploader returns an Uploader that must be closed. It calls prepare before each object's first request.
func (b *Bucket) NewUploader(prepare func(context.Context) error) *Uploader {
	u := &Uploader{bucket: b, prepare: prepare, sending: semaphore.NewWeighted(b.room / 2), open: map[*multipart]bool{}}
	u.ctx, u.stop = context.WithCancelCause(context.Background())
	return u
}

// start runs a request that holds some bytes, once there is room for them.
func (u *Uploader) start(size int64, request func() error) error {
	const mostRequests = 32
	room := u.bucket.room / 2
	weight := min(max(size, room/mostRequests), room)
	if u.sending.Acquire(u.ctx, weight) != nil {
		return context.Cause(u.ctx)
	}
	return u.spawn(func() error {
		defer u.sending.Release(weight)
		return request()
	})
}

// spawn runs work in the background, unless it returns an error.
func (u *Uploader) spawn(work func() error) error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if err := context.Cause(u.ctx); err != nil {
		return err
	}
	u.running.Go(func() {
		if err := diag.Recover(work); err != nil {
			u.stop(err)
		}
	})
	return nil
}

// Wait returns once the Writers that were closed have made their objects.
func (u *Uploader) Wait(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { u.stop(ctx.Err()) })()
	u.running.Wait()
	return context.Cause(u.ctx)
}

// Close stops the sending, and aborts the uploads that are open.
func (u *Uploader) Close() (err error) {
	u.mutex.Lock()
	u.stop(os.ErrClosed)
	u.mutex.Unlock()
	u.running.Wait()
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for m := range u.open {
		err = errors.Join(err, m.abort(u.ctx))
	}
	clear(u.open)
	if u.spool != nil {
		_ = u.spool.Close()
		_ = os.Remove(u.spool.Name()) // only Windows has kept the name
	}
	return err
}

// BeganUploads reports whether any object was sent in parts.
func (u *Uploader) BeganUploads() bool { return u.began.Load() }

func (u *Uploader) begin(key string) (*multipart, error) {
	if err := u.prepare(u.ctx); err != nil {
		return nil, err
	}
	u.began.Store(true)
	m, err := u.bucket.begin(u.ctx, key)
	if err == nil {
		u.mutex.Lock()
		defer u.mutex.Unlock()
		if u.open[m] = true; u.Began != nil {
			u.Began(m.Upload)
		}
	}
	return m, err
}

func (u *Uploader) forget(m *multipart) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	delete(u.open, m)
}

// putAside moves bytes to the spool.
func (u *Uploader) putAside(data []byte) (s segment, err error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if err := context.Cause(u.ctx); err != nil {
		return s, err
	}
	if u.spool == nil {
		if u.spool, err = os.CreateTemp("", "usql-upload-"); err != nil {
			return s, err
		}
		_ = os.Remove(u.spool.Name()) // so that a killed run leaves none behind
	}
	if u.spooled == 0 {
		u.spoolSize = 0
	}
	s.Range = Range{u.spoolSize, int64(len(data))}
	u.spoolSize, u.spooled = s.end(), u.spooled+s.Length
	_, err = u.spool.WriteAt(data, s.Offset)
	return s, err
}

// segment is some bytes of a part: of another object, or else of the spool.
type segment struct {
	Range
	from string
}

// gather reads a part's segments, and adds its tail.
func (u *Uploader) gather(segments []segment, tail []byte, size int64) ([]byte, error) {
	if len(segments) == 0 {
		return tail, nil
	}
	data := newPart(size)
	rest := data
	for _, s := range segments {
		if err := u.fetch(s, rest[:s.Length]); err != nil {
			return nil, err
		}
		rest = rest[s.Length:]
	}
	copy(rest, tail)
	return data, nil
}

func (u *Uploader) fetch(s segment, p []byte) error {
	if s.from != "" {
		return u.bucket.read(u.ctx, Object{Key: s.from}, s.Offset, p)
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	_, err := u.spool.ReadAt(p, s.Offset)
	u.spooled -= s.Length
	return err
}

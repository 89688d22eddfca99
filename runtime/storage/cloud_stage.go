package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// cloudStaging uploads a transaction's files under names of its own. The commit copies them within the store.
type cloudStaging struct {
	*cloud
	run     cloudRun
	uploads *object.Uploader
	direct  bool       // files go straight to their targets
	notes   *copyNotes // if so
	files   []*stagedObject
	made    int
	folders sync.Map // those that are known not to be files
	holds   []string
	// litter says that the run may have objects that only a listing will find.
	litter bool
	// kept says that its staged files must outlast it, for others to finish its commit.
	kept, pledged bool

	leasing  sync.Once
	lease    *lease // nil until it has an object
	leaseErr error
}

func (c *cloud) begin(ctx context.Context, direct bool) (staging, error) {
	s := &cloudStaging{cloud: c, run: cloudRun(rand.Text()), direct: direct}
	s.uploads = c.bucket.NewUploader(s.ensureLease)
	if direct {
		c.abortDeadCopies(ctx)
		s.notes = c.newCopyNotes(s.run)
		s.uploads.Began = s.notes.add
	}
	return s, nil
}

func (s *cloudStaging) ensureLease(ctx context.Context) error {
	if !s.direct {
		s.leasing.Do(func() { s.lease, s.leaseErr = s.takeLease(ctx, s.run) })
	}
	return s.leaseErr
}

func (s *cloudStaging) end() error {
	ctx := context.Background()
	err := s.failed("abort the uploads in", ".", s.uploads.Close())
	if s.direct {
		s.notes.close(err == nil)
	}
	if s.leasing.Do(func() {}); s.lease == nil {
		return err
	}
	s.lease.drop()
	switch {
	case s.kept || s.pledged:
		return err
	case s.litter || len(s.files) > 0 || s.uploads.BeganUploads():
		return errors.Join(err, s.sweep(ctx, s.run))
	}
	if err := s.removeState(ctx, s.holds); err != nil {
		return err
	}
	return s.release(ctx, s.run)
}

func (s *cloudStaging) resolve(name string) (string, error) { return name, s.checkName(name) }

func (s *cloudStaging) create(ctx context.Context, target string) (staged, error) {
	// A wrong path is best found before the work. The many files of a pattern are checked together, at the commit.
	const checkedAtOnce = 4
	checked := s.made < checkedAtOnce
	if checked {
		if err := s.checkTargets(ctx, []string{target}); err != nil {
			return nil, err
		}
	}
	file := s.add(target)
	file.checked = checked
	return file, nil
}

func (s *cloudStaging) createState(_ context.Context, target string) (staged, error) {
	file := s.add(target)
	file.fresh = true
	return file, nil
}

func (s *cloudStaging) add(target string) *stagedObject {
	file := &stagedObject{staging: s, cloudMove: cloudMove{move: move{From: s.run.staged() + strconv.Itoa(s.made), To: target}}}
	if file.waits = s.made == 0 && !s.direct; s.direct {
		file.From = target
	}
	file.writer = s.uploads.Create(s.key(file.From), func(err error) error { return s.failed("write", target, err) })
	s.files, s.made = append(s.files, file), s.made+1
	return file
}

// checkTargets refuses a file where there is a folder, or under a file.
func (s *cloudStaging) checkTargets(ctx context.Context, targets []string) error {
	var checks []func() error
	for _, target := range targets {
		checks = append(checks, func() error { return s.checkNoMarker(ctx, target) }, func() error { return s.checkNothingUnder(ctx, target) })
		for folder := path.Dir(target); folder != "."; folder = path.Dir(folder) {
			if _, known := s.folders.LoadOrStore(folder, true); !known {
				checks = append(checks, func() error { return s.checkNoFile(ctx, folder, target) })
			}
		}
	}
	err := each(ctx, checks, func(check func() error) error { return check() })
	if err != nil {
		s.folders.Clear()
	}
	return err
}

func (s *cloudStaging) checkNoMarker(ctx context.Context, target string) error {
	found, err := s.bucket.Stat(ctx, s.key(target))
	if err == nil && found.Folder {
		return targetIsFolder(target)
	}
	return s.failed("read", target, unlessHidden(err))
}

func (s *cloudStaging) checkNothingUnder(ctx context.Context, target string) error {
	inside, err := s.bucket.List(ctx, s.under(target), 1)
	if len(inside) > 0 {
		return targetIsFolder(target)
	}
	return s.failed("list", target, unlessHidden(err))
}

func (s *cloudStaging) checkNoFile(ctx context.Context, folder, target string) error {
	found, err := s.bucket.Stat(ctx, s.key(folder))
	if err == nil && !found.Folder && found.Size > 0 {
		return underAFile(target, folder)
	}
	return s.failed("read", folder, unlessHidden(err))
}

// unlessHidden lets a run write where there is nothing, or where it may not look.
func unlessHidden(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func (s *cloudStaging) leaveOut(target string) {
	s.litter = true
	s.files = slices.DeleteFunc(s.files, func(file *stagedObject) bool { return file.To == target })
}

func (s *cloudStaging) hold(ctx context.Context, version int64) error {
	if err := s.ensureLease(ctx); err != nil {
		return err
	}
	name := s.run.lease() + holdsInfix + strconv.FormatInt(version, 10)
	s.holds = append(s.holds, name)
	_, err := s.bucket.Put(ctx, s.key(name), nil, object.Condition{})
	return s.failed("write", name, err)
}

// stagedObject is an output on its way.
type stagedObject struct {
	cloudMove
	staging *cloudStaging
	fresh   bool // it may replace nothing
	checked bool

	mutex  sync.Mutex
	writer *object.Writer // nil once it has been told to send the rest
	// waits keeps a small first file in memory. If it stays alone, one request is its whole commit.
	waits  bool
	closed bool
	err    error
}

func (f *stagedObject) Write(p []byte) (n int, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed {
		return 0, writeError(f.To, fs.ErrClosed)
	}
	n, err = f.writer.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, err
}

func (f *stagedObject) Close() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.closed = true; f.writer != nil && (!f.waits || !f.writer.Unsent()) {
		f.send()
	}
	return f.err
}

func (f *stagedObject) send() {
	if f.writer != nil && f.err == nil {
		f.Size, f.err = f.writer.Size(), f.writer.Close()
	}
	f.writer = nil
}

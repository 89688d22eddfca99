package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
)

// share chooses the target's file system, so that adopting a part is a rename.
func (s *diskStaging) share(ctx context.Context, target string) (string, error) {
	if admitState(ctx, target) != nil {
		var err error
		if target, err = s.resolve(target); err != nil {
			target = "." // if a file is to have that path, Adopt says what is wrong with it
		}
	}
	home, err := s.homeOf(path.Dir(target), target)
	if err != nil {
		return "", err
	}
	stage, err := s.stageFor(home)
	return stage + "/" + partPrefix, writeError(StateFolder, err)
}

func (d *disk) createPart(ctx context.Context, name string) (partWriter, error) {
	file, err := d.change.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, writeError(name, err)
	}
	return &diskPart{ctx: ctx, disk: d, name: name, file: file}, nil
}

type diskPart struct {
	ctx  context.Context
	disk *disk
	name string
	file *os.File
	err  error
}

func (p *diskPart) Write(data []byte) (int, error) {
	n, err := p.file.Write(data)
	p.err = cmp.Or(p.err, writeError(p.name, err))
	return n, p.err
}

func (p *diskPart) Close() error {
	if err := p.file.Close(); errors.Is(err, os.ErrClosed) {
		return p.err
	} else if p.err = cmp.Or(p.err, p.ctx.Err(), writeError(p.name, err)); p.err != nil {
		_ = p.disk.remove(p.name) // else it goes with its transaction
	}
	return p.err
}

// borrow has the kernel copy, which some file systems leave to their server.
func (p *diskPart) borrow(part string, offset, size int64) error {
	const step = 64 << 20 // after which it looks whether it is still wanted, and starts the write-back
	from, err := p.disk.openOwn(part)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = from.Seek(offset, io.SeekStart)
	for n := int64(0); size > 0 && cmp.Or(err, p.ctx.Err()) == nil; size -= n {
		if n, err = io.CopyN(p.file, from, min(size, step)); errors.Is(err, io.EOF) {
			err = errShortPart
		}
		startWriteBack(p.file)
	}
	p.err = cmp.Or(p.err, writeError(p.name, err), p.ctx.Err())
	return p.err
}

func (f *stagedFile) adopt(_ context.Context, part string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.fail(f.staging.change.Rename(part, f.From))
}

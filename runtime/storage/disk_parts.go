package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
)

func (s *diskStaging) share(context.Context) (string, error) {
	top, err := s.homeOf(".", ".")
	if err != nil {
		return "", err
	}
	stage, err := s.stageFor(top)
	return stage + "/" + partPrefix, writeError(StateFolder, err)
}

func (d *disk) createPart(ctx context.Context, name string) (io.WriteCloser, error) {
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

// join takes the first part as it is, and has the kernel copy the others to its end.
func (f *stagedFile) join(ctx context.Context, parts []string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.staging.change.Rename(parts[0], f.From) == nil { // it fails if the target is on another file system
		parts = parts[1:]
	}
	if err := f.fail(f.ensureOpen()); err != nil {
		return err
	}
	var err error
	f.size, err = f.file.Seek(0, io.SeekEnd)
	for _, part := range parts {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = f.appendPart(part)
		}
	}
	return f.fail(err)
}

func (f *stagedFile) appendPart(name string) error {
	part, err := f.staging.openOwn(name)
	if err != nil {
		return err
	}
	n, err := f.file.ReadFrom(part) // copy_file_range, on Linux
	f.size += n
	f.writeBack()
	return errors.Join(err, part.Close(), f.staging.remove(name))
}

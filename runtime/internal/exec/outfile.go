package exec

import (
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// piece is consecutive rows of a file: bytes for a RowOutputter, a block for a BlockOutputter, else a batch.
type piece struct {
	bytes []byte
	block format.Block
	batch *vector.Batch
	rows  int
}

func (p piece) memory() int64 {
	switch {
	case p.block != nil:
		return p.block.Memory()
	case p.batch != nil:
		return p.batch.Memory()
	}
	return int64(cap(p.bytes))
}

// outFile is a file that is being written, by one thread at a time.
type outFile struct {
	WrittenFile
	job     *job
	figures *StageProgress
	stored  io.WriteCloser
	to      io.Writer
	blocks  format.BlockWriter // for a BlockOutputter
	writer  format.Writer      // for a plain Outputter
	// closers are in the order in which they were opened.
	closers []io.Closer
}

func (s *running) create(ctx context.Context, output *plan.Output, outputter format.Outputter, path string) (*outFile, error) {
	stored, err := s.job.createStored(ctx, output, outputter, path)
	if err != nil {
		return nil, diag.Locate(output.Path.At, err)
	}
	f := &outFile{WrittenFile: WrittenFile{Path: path, Output: output}, job: s.job, figures: s.figures, stored: stored, closers: []io.Closer{stored}}
	f.to = f
	if !output.Outputter.Remote && !s.job.Unpacked {
		if packed, ok := storage.Compress(path, f); ok {
			f.to, f.closers = packed, append(f.closers, packed)
		}
	}
	switch outputter := outputter.(type) {
	case format.RowOutputter:
		if encloser, ok := outputter.(format.Encloser); ok {
			enclosed := encloser.Enclose(f.to)
			f.to, f.closers = enclosed, append(f.closers, enclosed)
		}
		_, err = f.add(ctx, piece{bytes: outputter.Header()})
	case format.BlockOutputter:
		if f.blocks, err = outputter.CreateBlocks(ctx, path, f.to); err == nil {
			f.closers = append(f.closers, f.blocks)
		}
	default:
		if f.writer, err = outputter.Create(ctx, path, f.to); err == nil {
			f.closers = append(f.closers, f.writer)
		}
	}
	if err != nil {
		f.abandon()
		return nil, err
	}
	return f, nil
}

// Write counts the bytes as they are stored.
func (f *outFile) Write(p []byte) (int, error) {
	n, err := f.stored.Write(p)
	f.Bytes += int64(n)
	f.job.Progress.BytesWritten.Add(int64(n))
	f.figures.BytesWritten.Add(int64(n))
	return n, err
}

// add takes the next piece. The caller runs the tasks before it calls finish.
func (f *outFile) add(ctx context.Context, p piece) (tasks []format.Task, err error) {
	f.Rows += int64(p.rows)
	f.job.Progress.RowsWritten.Add(int64(p.rows))
	switch {
	case p.block != nil:
		tasks, err = f.blocks.Add(p.block)
	case p.batch != nil:
		err = f.writer.Write(ctx, p.batch)
	case len(p.bytes) > 0:
		_, err = f.to.Write(p.bytes)
	}
	return tasks, diag.Locate(f.Output.Outputter.At, err)
}

func (f *outFile) closeAll() (err error) {
	for ; len(f.closers) > 0; f.closers = f.closers[:len(f.closers)-1] {
		err = cmp.Or(err, f.closers[len(f.closers)-1].Close())
	}
	return err
}

// finish ends the file, leaving its last tasks to run.
func (f *outFile) finish(run func([]format.Task) error) error {
	if f.blocks != nil {
		tasks, err := f.blocks.End()
		if err = cmp.Or(err, run(tasks)); err != nil {
			return diag.Locate(f.Output.Outputter.At, err)
		}
		if reporter, ok := f.blocks.(format.Reporter); ok {
			f.Report = reporter.Report()
		}
	}
	if err := f.closeAll(); err != nil {
		return diag.Locate(f.Output.Path.At, err)
	}
	f.job.mutex.Lock()
	defer f.job.mutex.Unlock()
	f.job.written = append(f.job.written, f.WrittenFile)
	return nil
}

// abandon closes a file that the failed run will throw away, if it is still open.
func (f *outFile) abandon() {
	if f != nil {
		_ = f.closeAll()
	}
}

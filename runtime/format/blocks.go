package format

import (
	"context"
	"io"

	"github.com/usql/usql/runtime/vector"
)

// BlockOutputter is an Outputter that encodes many rows together, such as a
// row group. The engine then shares the work among all threads, and does not
// call Create.
//
// Where one block ends and the next starts may differ from run to run, so a
// file's bytes should not depend on it.
type BlockOutputter interface {
	Outputter
	// Prepare copies the Rows of a batch. Many threads call it at once.
	Prepare(batch *vector.Batch) (Block, error)
	// CreateBlocks starts a file, which may get no rows.
	CreateBlocks(ctx context.Context, path string, to io.Writer) (BlockWriter, error)
}

// Block is some rows, in whatever form their outputter likes.
type Block interface {
	// Memory returns the bytes that the block keeps allocated.
	Memory() int64
}

// Task is slow work that any thread may do, beside other tasks and later calls
// of Add. Tasks start in the order in which they were returned.
type Task func(ctx context.Context) error

// BlockWriter takes the blocks of one file in order, from one thread at a time.
type BlockWriter interface {
	// Add takes over a block. Other blocks wait meanwhile, so it leaves what it can to tasks.
	Add(block Block) ([]Task, error)
	// End is called after the last Add, once every task has succeeded.
	End() ([]Task, error)
	// Close ends the file when no task is running. It is also called after a
	// failure, when tasks may not have run and the file is thrown away.
	Close() error
}

// Reporter is a BlockWriter with something to tell the user about its finished file.
type Reporter interface {
	BlockWriter
	// Report returns lines of text. It is called before Close, if all has succeeded.
	Report() string
}

// CreateSerial is the Create of a BlockOutputter: its Writer does all the work on the calling thread.
func CreateSerial(ctx context.Context, outputter BlockOutputter, path string, to io.Writer) (Writer, error) {
	blocks, err := outputter.CreateBlocks(ctx, path, to)
	if err != nil {
		return nil, err
	}
	return &serialWriter{ctx: ctx, outputter: outputter, blocks: blocks}, nil
}

type serialWriter struct {
	ctx       context.Context // for the tasks that Close runs
	outputter BlockOutputter
	blocks    BlockWriter
	failure   error
}

func (w *serialWriter) Write(ctx context.Context, batch *vector.Batch) error {
	var block Block
	if block, w.failure = w.outputter.Prepare(batch); w.failure == nil {
		w.run(ctx, func() ([]Task, error) { return w.blocks.Add(block) })
	}
	return w.failure
}

func (w *serialWriter) Close() error {
	if w.failure == nil {
		w.run(w.ctx, w.blocks.End)
	}
	if err := w.blocks.Close(); w.failure == nil {
		return err
	}
	return w.failure
}

func (w *serialWriter) run(ctx context.Context, step func() ([]Task, error)) {
	var tasks []Task
	for tasks, w.failure = step(); w.failure == nil && len(tasks) > 0; tasks = tasks[1:] {
		w.failure = tasks[0](ctx)
	}
}

package worker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/stream"
)

// stream checks a stream, or runs it until it fails or is stopped. Its checkpoint
// makes it safe to start again, so the mark says only that it has started over.
func (w *work) stream(ctx context.Context, root *storage.Root, script engine.Script, compiler engine.Options) error {
	options := w.Submission.Stream.Runtime()
	if w.Mode != Run {
		return stream.Check(ctx, root, script, compiler, options)
	}
	if err := w.resume(ctx, root, &options); err != nil {
		return err
	}
	silent := compiler
	silent.Warn = nil // the first batch gives the same warnings
	if err := stream.Check(ctx, root, script, silent, options); err != nil {
		return err
	}
	w.send(func(u *Update) { u.Compiled = time.Now() })
	var latest *engine.Result
	unmarked := options.StartOver
	compiler.BeforeCommit = func(ctx context.Context, transaction *storage.Transaction, result *engine.Result) error {
		if latest = result; !unmarked {
			return nil
		}
		return write(ctx, transaction, string(w.Mark), api.Report{})
	}
	return stream.Run(ctx, root, script, compiler, options, func(batch stream.Batch) {
		unmarked = false
		fmt.Fprintln(w.log, batch)
		w.send(func(u *Update) {
			u.Report.Outputs, u.Stream = nil, api.StreamStatusOf(options.Checkpoint, batch)
			u.Report = completed(u.Report, latest)
			u.Report.Outputs = slices.DeleteFunc(u.Report.Outputs, func(o api.Output) bool { return o.Rows == 0 }) // a batch drops empty files
		})
	})
}

// resume keeps a stream from starting over twice, and tells the server where it stands.
func (w *work) resume(ctx context.Context, root *storage.Root, options *stream.Options) error {
	if options.StartOver {
		if done, err := w.Mark.Find(ctx, root); done == nil || err != nil {
			return err
		}
		options.StartOver = false
	}
	last, err := stream.Last(ctx, root, options.Checkpoint)
	if err == nil {
		w.send(func(u *Update) { u.Stream = api.StreamStatusOf(options.Checkpoint, last) })
	}
	return err
}

package stream

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// longestChain is the most manifests that follow one with all files.
const longestChain = 100

// Finish implements engine.Increment.
func (b *batch) Finish(ctx context.Context, result *engine.Result) (storage.Conclusion, error) {
	if err := cmp.Or(b.closeStates(), b.confirmAll(ctx), b.verify(ctx, b.changed), b.checkLateRows(), b.checkOutputs(ctx, result)); err != nil {
		return nil, err
	}
	if b.next.Base = b.last.Base; b.next.Base == 0 || b.number()-b.next.Base > longestChain {
		b.next.Base = b.number()
	}
	b.next.Files = b.files.list(b.changes(), b.next.Base == b.number())
	b.tally(result)
	text, err := json.Marshal(b.next)
	return func() ([]storage.StateFile, error) {
		return []storage.StateFile{{Path: b.store.path(b.number(), "json"), Data: text}}, b.store.expect(ctx, b.last.Batch.Number)
	}, err
}

func (b *batch) closeStates() error {
	windows := map[int]int{}
	for _, c := range b.carriers {
		if err := c.close(); err != nil {
			return err
		}
		if windows[c.Aggregate] = len(c.starts); c.Groups > 0 {
			b.next.States = append(b.next.States, c.stateFile)
		}
	}
	for _, open := range windows {
		b.next.Batch.OpenWindows += int64(open)
	}
	return nil
}

// checkOutputs drops the files that have no rows, and lets none of the others replace an earlier batch's.
func (b *batch) checkOutputs(ctx context.Context, result *engine.Result) error {
	for _, output := range result.Outputs {
		if !strings.Contains(output.Path, b.Part()) {
			continue
		}
		if output.Rows == 0 {
			b.transaction.Discard(output.Path)
		} else if _, err := b.root.Stat(ctx, output.Path); err == nil {
			return diag.DataErrorf(diag.Place{File: output.Path}, "the stream would replace this file, which its checkpoint does not know").
				WithFix("move the earlier outputs away, or use another --checkpoint")
		}
	}
	return nil
}

// changes returns the entries of the files that the batch has looked at or missed.
func (b *batch) changes() []seenFile {
	changes := append(make([]seenFile, 0, len(b.removed)+len(b.visited)), b.removed...)
	for _, v := range b.visited {
		if v.after != b.files.seen[v.after.fileKey] {
			changes = append(changes, v.after)
		}
	}
	return changes
}

// tally works out the batch's figures.
func (b *batch) tally(result *engine.Result) {
	f := &b.next.Batch
	f.Number, f.Committed, f.Elapsed = b.number(), time.Now().UTC(), time.Since(b.started)
	f.Rows, f.Written = b.rows.Load(), result.Written.Rows
	b.tallyLateFiles(f, result.Outputs)
	b.countFiles(f)
	for i, c := range b.shape.clocks {
		b.next.Clocks, f.LateRows = append(b.next.Clocks, b.timeOf(i)), f.LateRows+c.late.Load()
	}
	f.TotalLateRows = b.last.Batch.TotalLateRows + f.LateRows
	if len(b.next.Clocks) == 0 {
		return
	}
	if earliest := slices.MinFunc(b.next.Clocks, func(a, b clockTime) int { return cmp.Compare(a.Watermark, b.Watermark) }); earliest.Watermark > 0 {
		f.Watermark = value.DateTime(earliest.Watermark).Time()
		f.Lag = max(0, f.Committed.Sub(f.Watermark))
	}
}

// countFiles counts a file once, even if several file sets have it.
func (b *batch) countFiles(f *Batch) {
	first := func(v *visit, has func(*visit) bool) bool {
		for scan := range v.after.Scan {
			if other := b.visits[fileKey{scan, v.after.Path}]; other != nil && has(other) {
				return false
			}
		}
		return has(v)
	}
	for _, v := range b.visited {
		if first(v, (*visit).reads) {
			f.Files, f.Bytes = f.Files+1, f.Bytes+v.after.Offset-v.start
		}
		if first(v, (*visit).waits) {
			f.Waiting++
		}
	}
}

// accept makes the stream go on from a batch that was committed, or from a look that found nothing to do.
func (b *batch) accept(ctx context.Context, committed bool) {
	changes := b.changes()
	b.files.enter(changes)
	for i := 0; i < len(changes) && !committed; i++ {
		b.files.unsaved[changes[i].fileKey] = true
	}
	if b.restart {
		b.warnings = append(b.warnings, diag.Errorf(diag.Span{}, "the stream has started over with batch %d, and what earlier batches wrote is still there", b.number()).
			WithFix("remove those files or rows if the new ones take their place").AsWarning())
	}
	if b.last.Pins = b.next.Pins; committed {
		b.next.Files = nil
		b.last, b.restart = b.next, false
		clear(b.files.unsaved)
		b.store.sweep(ctx, b.last)
		b.warnOfTimes()
	}
	clear(b.files.waiting)
	for _, v := range b.visited {
		b.acceptVisit(v)
	}
	for _, warning := range b.warnings {
		b.compiler.Warn(warning)
	}
}

func (b *batch) acceptVisit(v *visit) {
	key := v.after.fileKey
	if v.warning != nil {
		b.warnings = append(b.warnings, v.warning)
	}
	if v.reads() {
		delete(b.files.failures, key)
	}
	if !v.waits() {
		return
	}
	b.files.waiting[key] = v
	unread := english.Plural(int(v.after.Size-v.after.Offset), "byte", "")
	switch {
	case b.Once:
		b.warnings = append(b.warnings, fileWarning(key.Path, "the file is still being written, so its last %s will be read by a later run", unread))
	case b.stalled(v) && b.firstTime("stalled "+key.Path):
		b.warnings = append(b.warnings, fileWarning(key.Path, "the file is open for writing but stands still, with %s unread; the watermark no longer waits for it", unread))
	}
}

func (b *batch) warnOfTimes() {
	var untimed, ahead int64
	for _, m := range b.shape.meters {
		untimed, ahead = untimed+m.untimed, ahead+m.ahead
	}
	warn := func(rows int64, what, fix string) {
		if rows > 0 {
			b.warnings = append(b.warnings, diag.Errorf(diag.Span{}, "in batch %d, the %s of %s is %s", b.last.Batch.Number,
				b.Watermark.Column, english.Plural(int(rows), "row", ""), what).WithFix("%s", fix).AsWarning())
		}
	}
	if b.shape.clocks != nil && b.shape.clocks[0].entrance != nil {
		warn(untimed, "null, which is in no window", "give such rows a time with ??, in a SELECT before the window")
	}
	warn(ahead, fmt.Sprintf("more than %s ahead of the clock, and does not move the watermark", cmp.Or(b.MaxAhead, DefaultMaxAhead)),
		"if such times are right, raise --max-ahead; if not, filter the rows out, or their windows stay open")
}

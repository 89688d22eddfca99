package stream

import (
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// batch is one try at the stream's next commit. It implements engine.Increment and exec.Stream.
type batch struct {
	*stream
	dry     bool // it only checks the script
	wary    bool // it looks at every file before it reads any, since an earlier try has failed
	started time.Time
	shape   *shape
	next    manifest

	keeps      keeping
	latePath   string
	latePaths  map[string]bool
	ownOutputs *regexp.Regexp

	listed   map[int]bool // the file sets
	visits   map[fileKey]*visit
	visited  []*visit // the same, in the order of the listings
	removed  []seenFile
	warnings []*diag.Diagnostic // they are given once the batch counts

	transaction *storage.Transaction
	createState func(path string) (io.WriteCloser, error)
	rows        atomic.Int64
	mutex       sync.Mutex
	held        []*diag.Diagnostic // the engine's warnings
	carriers    []*carrier
	changed     []*visit // between the look and the reading
}

func (b *batch) number() int64 { return b.last.Batch.Number + 1 }

// Part implements engine.Increment. With the checkpoint's name in it, streams can share a folder.
func (b *batch) Part() string { return fmt.Sprintf("%s-%010d", b.Checkpoint, b.number()) }

// Rewrite implements engine.Increment.
func (b *batch) Rewrite(bound engine.Bound) (err error) {
	b.started, b.listed, b.visits, b.latePaths = time.Now(), map[int]bool{}, map[fileKey]*visit{}, map[string]bool{}
	b.next, b.visited, b.removed, b.warnings = manifest{Version: formatVersion}, nil, nil, nil
	if b.shape, err = newShape(b, bound); err != nil {
		return err
	}
	if b.next.Fingerprint, err = b.shape.fingerprint(); err != nil {
		return err
	}
	if b.last.Fingerprint != "" && b.last.Fingerprint != b.next.Fingerprint {
		return diag.DataErrorf(diag.Place{File: b.script.Name},
			"the script, a parameter, the branch that an IF takes, or a view or routine that it uses has changed since the checkpoint %s was made", b.Checkpoint).
			WithFix("undo the change, or %s", startOver)
	}
	return b.findLatePath()
}

// Extend implements engine.Increment.
func (b *batch) Extend(script *plan.Script) {
	if b.keeps != noColumns {
		b.shape.writeLateRows(script)
	}
	b.next.Pins = b.pins()
}

func (b *batch) reading() []*visit {
	return slices.DeleteFunc(slices.Clone(b.visited), func(v *visit) bool { return !v.reads() })
}

func (b *batch) stalled(v *visit) bool { return time.Since(v.quiet) > patience+b.Settle }

// pins keeps the rows of unfinished files from becoming late while they wait.
func (b *batch) pins() (pins []pin) {
	earlier := map[fileKey][]int64{}
	for _, p := range b.last.Pins {
		earlier[p.fileKey] = p.Latest
	}
	for _, v := range b.visited {
		if !v.waits() || b.stalled(v) {
			continue
		}
		p := pin{v.after.fileKey, earlier[v.after.fileKey]}
		if v.reads() || len(p.Latest) != len(b.shape.clocks) {
			p.Latest = make([]int64, len(b.shape.clocks))
			for i := range p.Latest {
				p.Latest[i] = b.committedTime(i).Latest
			}
		}
		pins = append(pins, p)
	}
	return pins
}

func (b *batch) committedTime(clock int) clockTime {
	if clock < len(b.last.Clocks) {
		return b.last.Clocks[clock]
	}
	return clockTime{}
}

// timeOf returns where a clock stands after the rows so far. Rows are judged by
// the committed time, so the order of those within a batch never makes one late.
func (b *batch) timeOf(clock int) clockTime {
	now := b.committedTime(clock)
	for _, m := range b.shape.clocks[clock].meters {
		now.Latest = max(now.Latest, m.latest)
	}
	held := now.Latest
	for _, p := range b.next.Pins {
		held = min(held, p.Latest[clock])
	}
	now.Watermark = max(now.Watermark, held-ticksOf(b.Watermark.Delay))
	return now
}

func (b *batch) hasWork() bool {
	for i := range b.shape.clocks {
		if b.timeOf(i) != b.committedTime(i) { // a file no longer holds the watermark back
			return true
		}
	}
	return b.restart || len(b.reading()) > 0
}

// Start implements engine.Increment.
func (b *batch) Start(ctx context.Context, transaction *storage.Transaction) exec.Stream {
	b.transaction = transaction
	if b.Late == "" {
		transaction.AllowState(slices.Collect(maps.Keys(b.latePaths)))
	}
	b.createState = func(path string) (io.WriteCloser, error) { return transaction.CreateState(ctx, path) }
	return b
}

// Opened implements exec.Stream. Whatever happens to the file later, the next look will see.
func (b *batch) Opened(path string, file storage.File) {
	for scan := range len(b.shape.scans) {
		v := b.visits[fileKey{scan, path}]
		if v == nil || !v.reads() {
			continue
		}
		if v.presumed != nil {
			v.confirm(file)
		}
		if !v.after.describes(file.Info()) {
			b.mutex.Lock()
			b.changed = append(b.changed, v)
			b.mutex.Unlock()
		}
	}
}

func (b *batch) holdWarning(warning *diag.Diagnostic) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.held = append(b.held, warning)
}

func (b *batch) giveWarnings() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, warning := range b.held {
		b.compiler.Warn(warning)
	}
}

// CountRows implements exec.Stream.
func (b *batch) CountRows(rows int) { b.rows.Add(int64(rows)) }

// Pass implements exec.Stream.
func (b *batch) Pass(gate int, times *vector.Vector, rows, scratch []int32) []int32 {
	return b.shape.passers[gate](times, rows, scratch)
}

// Carrier implements exec.Stream.
func (b *batch) Carrier(carry plan.Carry, states []*types.Type) exec.Carrier {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.carriers = append(b.carriers, newCarrier(b, carry, states))
	return b.carriers[len(b.carriers)-1]
}

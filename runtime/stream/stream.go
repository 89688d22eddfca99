// Package stream runs a script in micro-batches over the files that are new in its file sets.
//
// Each batch is an ordinary job. The script is compiled again, its scans are
// given only the bytes that no batch has read, and its windowed aggregates take
// over the groups that the last batch left open. One commit holds the outputs,
// those groups and the offsets, so each row counts exactly once however the
// process ends. docs/streaming.md has the rules and the checkpoint's format.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// The defaults of Options.
const (
	DefaultInterval = 5 * time.Second
	DefaultMaxAhead = 24 * time.Hour
	DefaultSettle   = 5 * time.Second
)

// Options say how a stream runs. Only Checkpoint is required. They hold no
// function, so they can be stored and sent as JSON.
type Options struct {
	// Checkpoint names the stream's state in the data root. It is part of each output's name.
	Checkpoint string `json:"checkpoint"`
	// Watermark is needed by a script with a windowed aggregate.
	Watermark Watermark `json:"watermark,omitzero"`
	// Interval is the time from one look for new files to the next.
	Interval time.Duration `json:"interval,omitempty"`
	// Once ends the stream when it has handled the files that are there.
	Once bool `json:"once,omitempty"`
	// Late is a path with {*}, at which late rows are kept as CSV. By default they are in the checkpoint's folder.
	Late string `json:"late,omitempty"`
	// StartOver forgets the checkpoint, and reads all files again. Earlier outputs stay.
	StartOver bool `json:"startOver,omitempty"`
	// Reread takes a file whose contents were replaced for a new one, where otherwise the stream would stop.
	Reread bool `json:"reread,omitempty"`
	// Settle is how long a file must be unchanged to count as finished. If it
	// is 0, that is DefaultSettle for a last line with no line end, and half a
	// second for a file that is read as a whole.
	Settle time.Duration `json:"settle,omitempty"`
	// MaxAhead is how far past the clock a row's time may be and still move the watermark.
	MaxAhead time.Duration `json:"maxAhead,omitempty"`
}

// Watermark says that rows come at most Delay behind the latest time in Column.
type Watermark struct {
	Column string        `json:"column"`
	Delay  time.Duration `json:"delay"`
}

// ParseWatermark reads COLUMN=DELAY, such as time=10m.
func ParseWatermark(text string) (Watermark, error) {
	column, delay, _ := strings.Cut(text, "=")
	d, err := time.ParseDuration(strings.TrimSpace(delay))
	if column = strings.TrimSpace(column); err != nil || d < 0 || column == "" {
		return Watermark{}, errors.New("write it as COLUMN=DELAY, such as time=10m; the units are ms, s, m and h")
	}
	return Watermark{column, d}, nil
}

// Validate says what is wrong with the options, whatever the script.
func (o Options) Validate() error {
	switch {
	case !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`).MatchString(o.Checkpoint):
		return fmt.Errorf("the checkpoint %s needs a name of 1 to 64 letters, digits, _, . and -, such as clicks", diag.Quote(o.Checkpoint))
	case min(o.Interval, o.Settle, o.MaxAhead, o.Watermark.Delay) < 0:
		return errors.New("a stream's times cannot be negative")
	case o.Late != "" && (!strings.Contains(o.Late, "{*}") || strings.ContainsAny(strings.ReplaceAll(o.Late, "{*}", ""), "{}")):
		return errors.New("the path for late rows needs {*} and no other pattern, as in /late/{*}.csv, since each batch adds a file")
	case o.Late != "" && o.Watermark.Column == "":
		return errors.New("no row is late without a watermark")
	}
	return nil
}

// Batch describes a batch that was committed.
type Batch struct {
	Number    int64     `json:"number"` // from 1
	Committed time.Time `json:"committed"`
	// Files, Rows and Bytes are what it read from the file sets.
	Files int64 `json:"files"`
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
	// Written counts its rows in outputs and tables.
	Written int64 `json:"written"`
	// LateRows came for a closed window, or had no time. A row counts once for each window that it missed.
	LateRows      int64 `json:"lateRows"`
	TotalLateRows int64 `json:"totalLateRows"` // since the stream began
	// LateFiles has the path of the file that keeps the LateRows. Those of several aggregates are joined by ", ".
	LateFiles string `json:"lateFiles,omitempty"`
	// Watermark is zero until a row has given one. Lag is how far it was behind Committed.
	Watermark   time.Time     `json:"watermark,omitzero"`
	Lag         time.Duration `json:"lag"`
	OpenWindows int64         `json:"openWindows"`
	// Waiting counts the files that were still being written.
	Waiting int64         `json:"waiting"`
	Elapsed time.Duration `json:"elapsed"`
}

// Last returns the figures of a checkpoint's latest batch, whose Number is 0 if there is none.
func Last(ctx context.Context, root *storage.Root, checkpoint string) (Batch, error) {
	if err := (Options{Checkpoint: checkpoint}).Validate(); err != nil {
		return Batch{}, err
	}
	latest, err := newStore(root, checkpoint).latest(ctx)
	return latest.Batch, err
}

// stream is the state that lasts from batch to batch.
type stream struct {
	Options
	root     *storage.Root
	script   engine.Script
	compiler engine.Options
	store    store

	last    manifest // as committed, or empty but for its number if the stream starts over
	files   *ledger
	said    map[string]bool // the warnings that are given only once
	restart bool            // the next batch is committed even if it has nothing
}

// Run runs a stream until ctx ends or, with Once, until it has caught up. It
// calls report, if that is not nil, after each commit. An error leaves the
// checkpoint at the last batch, from which another Run goes on. Errors blame as
// those of package engine do.
func Run(ctx context.Context, root *storage.Root, script engine.Script, compiler engine.Options, options Options, report func(Batch)) error {
	s, err := open(ctx, root, script, compiler, options)
	if err != nil {
		return err
	}
	ticker := time.NewTicker(cmp.Or(options.Interval, DefaultInterval))
	defer ticker.Stop()
	for {
		ran, err := s.step(ctx)
		if ran && report != nil {
			report(s.last.Batch)
		}
		if err != nil || options.Once {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

// Check says why Run would refuse a script, or its checkpoint. It opens no input and writes nothing.
func Check(ctx context.Context, root *storage.Root, script engine.Script, compiler engine.Options, options Options) error {
	s, err := open(ctx, root, script, compiler, options)
	if err == nil {
		_, err = engine.CompileIncrement(ctx, root, script, s.compiler, &batch{stream: s, dry: true, keeps: s.firstKeeping()})
	}
	return err
}

func open(ctx context.Context, root *storage.Root, script engine.Script, compiler engine.Options, options Options) (_ *stream, err error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := &stream{Options: options, root: root, script: script, compiler: compiler, store: newStore(root, options.Checkpoint), said: map[string]bool{}}
	s.compiler.Warn = s.warner(compiler.Warn)
	s.files = newLedger()
	if !options.StartOver {
		s.last, err = s.store.load(ctx, s.files)
		return s, err
	}
	s.last.Batch.Number, err = s.store.newest(ctx)
	s.restart = s.last.Batch.Number > 0
	return s, err
}

// warner leaves out the warnings about the script that an earlier batch has given.
func (s *stream) warner(warn func(*diag.Diagnostic)) func(*diag.Diagnostic) {
	return func(warning *diag.Diagnostic) {
		if warn != nil && (warning.Place.File != "" || warning.Span.Source == nil || s.firstTime(warning.Error())) {
			warn(warning)
		}
	}
}

func (s *stream) firstTime(topic string) bool {
	said := s.said[topic]
	s.said[topic] = true
	return !said
}

// step looks for new rows, and commits a batch if there is anything to do.
func (s *stream) step(ctx context.Context) (ran bool, err error) {
	const mostTries = 20
	var failure error // of the latest try that kept all columns
	var b *batch
	defer func() { b.giveWarnings() }() // of the last try only, which finds again what earlier ones did
	for try, keeps := 1, s.firstKeeping(); ; {
		b = &batch{stream: s, wary: try > 1, keeps: keeps}
		compiler := s.compiler
		compiler.Warn = b.holdWarning
		job, err := engine.CompileIncrement(ctx, s.root, s.script, compiler, b)
		if err != nil {
			return false, err
		}
		if ran = b.hasWork(); ran {
			_, err = job.Run(ctx)
		}
		if err == nil {
			b.warnOfUsedColumns(failure)
			b.accept(ctx, ran)
			return ran, nil
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if overtaken := s.store.expect(ctx, s.last.Batch.Number); errors.Is(overtaken, ErrOvertaken) {
			return false, overtaken
		}
		_, ofData := errors.AsType[*diag.Diagnostic](err)
		switch changed := b.filesChanged(ctx, err); {
		case errors.Is(err, errLateRows):
			keeps = allColumns
		case keeps == allColumns && s.Late == "" && ofData && !changed:
			keeps, failure = usedColumns, err
		case try < mostTries && (changed || b.mayDoBetter(ctx, err)):
			try, keeps = try+1, min(keeps, allColumns)
		default:
			return false, err
		}
	}
}

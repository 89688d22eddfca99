package stream

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
)

// patience is how long an unfinished file may stand still before the stream goes on without it.
const patience = time.Minute

var errChanged = errors.New("input files kept changing while they were read")

// Select implements engine.Increment. The first listing of a file set decides
// what is read of it, and those of the optimizer's copies only narrow that.
func (b *batch) Select(ctx context.Context, scan *plan.Extract, files []plan.File) ([]plan.File, error) {
	number, streams := b.shape.scans[keyOf(scan)]
	if !streams {
		return files, nil
	}
	if !b.listed[number] && !b.dry {
		b.listed[number] = true
		if err := b.survey(ctx, number, b.resumerOf(scan), files); err != nil {
			return nil, err
		}
	}
	selected := make([]plan.File, 0, min(len(files), len(b.visited)))
	for _, file := range files {
		if v := b.visits[fileKey{number, file.Path}]; v != nil && v.reads() {
			file.Size, file.Slice = v.after.Offset, &plan.Slice{Start: v.start, Lines: v.after.Lines}
			selected = append(selected, file)
		}
	}
	return selected, nil
}

func (b *batch) resumerOf(scan *plan.Extract) format.Resumer {
	i := slices.IndexFunc(b.compiler.Extractors, func(f format.Factory[format.Extractor]) bool { return f.Name == scan.Extractor.Name })
	if i < 0 {
		return nil // it is user code
	}
	fields := scan.Fields
	if scan.RejectsOf != nil {
		fields = scan.RejectsOf
	}
	var columns []format.Column
	for _, field := range fields {
		columns = append(columns, format.Column{Name: field.Name, Type: field.Type})
	}
	extractor, _ := b.compiler.Extractors[i].New(columns, format.Options{Args: scan.Extractor.Args, Flags: scan.Extractor.Flags}) // the binder has checked it
	resumer, _ := extractor.(format.Resumer)
	return resumer
}

// survey looks at those of a file set's files that are new, changed or not read to their ends.
func (b *batch) survey(ctx context.Context, scan int, resumer format.Resumer, files []plan.File) error {
	var visits []*visit
	listed := make(map[string]bool, len(files))
	if len(b.visits) == 0 { // a map that grows costs more than a look at a small file
		b.visits = make(map[fileKey]*visit, max(0, len(files)-len(b.files.seen)))
	}
	for _, file := range files {
		key := fileKey{scan, file.Path}
		seen, known := b.files.seen[key]
		if seen.fileKey = key; !seen.settles(file) && !listed[file.Path] {
			if !known && b.isOwnOutput(file.Path) {
				return diag.DataErrorf(diag.Place{File: file.Path}, "the stream would read this file, which it wrote itself").
					WithFix("write the outputs where the pattern of the EXTRACT does not reach")
			}
			v := &visit{stream: b.stream, resumer: resumer, before: seen}
			v.after.Size, v.after.Modified = file.Size, file.Modified.UnixNano()
			b.visits[key], visits = v, append(visits, v)
		}
		listed[file.Path] = true
	}
	b.visited = append(b.visited, visits...)
	b.noteRemoved(ctx, scan, listed, visits)
	if !b.wary {
		visits = slices.DeleteFunc(visits, (*visit).presume)
	}
	if err := inParallel(ctx, visits, (*visit).look); err != nil {
		return err
	}
	return b.lookAgain(ctx, visits)
}

// isOwnOutput goes by the name alone, since the stream keeps no list of its outputs.
func (b *batch) isOwnOutput(path string) bool {
	if !strings.Contains(path, b.Checkpoint+"-") {
		return false
	}
	if b.ownOutputs == nil {
		var patterns []string
		for _, output := range b.shape.bound.Plan.Outputs {
			patterns = append(patterns, output.Path.Pattern())
		}
		patterns = append(patterns, regexp.QuoteMeta(strings.ReplaceAll(b.latePath, "{*}", b.Part())))
		all := strings.ReplaceAll(strings.Join(patterns, "|"), regexp.QuoteMeta(b.Part()), regexp.QuoteMeta(b.Checkpoint)+`-[0-9-]+`)
		b.ownOutputs = regexp.MustCompile("^(" + strings.ToValidUTF8(all, ".") + ")$")
	}
	return b.ownOutputs.MatchString(path)
}

// lookAgain waits for the files that will soon have settled, so that they need not wait for the next batch.
func (b *batch) lookAgain(ctx context.Context, visits []*visit) error {
	var wait time.Duration
	visits = slices.DeleteFunc(visits, func(v *visit) bool {
		left := time.Until(v.ready)
		soon := v.waits() && (left <= wholeSettle || b.Once)
		if soon {
			wait, b.files.waiting[v.before.fileKey] = max(wait, left), new(*v)
		}
		return !soon
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return inParallel(ctx, visits, (*visit).look)
	}
}

// noteRemoved deals with the files that a set no longer has. They keep their
// entries, so that one which comes back is not read twice.
func (b *batch) noteRemoved(ctx context.Context, scan int, listed map[string]bool, visits []*visit) {
	var removed []seenFile
	for key, seen := range b.files.seen {
		if key.Scan == scan && !seen.Gone && !listed[key.Path] {
			removed = append(removed, seen)
		}
	}
	renamed := b.followRenames(ctx, removed, visits)
	for _, seen := range removed {
		if renamed[seen.Path] {
			seen = seenFile{fileKey: seen.fileKey}
		} else if seen.Offset < seen.Size {
			b.warnings = append(b.warnings, fileWarning(seen.Path, "the file was removed with %d bytes that the stream had not read", seen.Size-seen.Offset))
		}
		seen.Gone = true
		b.removed = append(b.removed, seen)
	}
}

// followRenames lets a file that has another name go on where it stopped, as when logs
// are rotated, and returns the old names. It knows one by its time of creation and its bytes.
func (b *batch) followRenames(ctx context.Context, removed []seenFile, visits []*visit) (renamed map[string]bool) {
	candidates, renamed, heirs := map[int64][]seenFile{}, map[string]bool{}, map[*visit]bool{}
	for _, seen := range removed {
		candidates[seen.Created] = append(candidates[seen.Created], seen)
	}
	for _, v := range visits {
		if v.before.Offset > 0 && !v.before.Gone && len(visits) > 1 && !b.stillHolds(ctx, v.before.Path, v.before) {
			candidates[v.before.Created] = append(candidates[v.before.Created], v.before)
		}
	}
	for i := 0; i < len(visits) && len(candidates) > 0; i++ {
		v, key := visits[i], visits[i].before.fileKey
		info, _ := b.root.Stat(ctx, key.Path) // looking at the file will tell of any trouble
		for _, seen := range candidates[info.Created.UnixNano()] {
			if !renamed[seen.Path] && !heirs[v] && b.stillHolds(ctx, key.Path, seen) {
				renamed[seen.Path], heirs[v] = true, true
				seen.fileKey = key
				v.before = seen
			}
		}
	}
	for _, v := range visits {
		if renamed[v.before.Path] && !heirs[v] {
			v.before = seenFile{fileKey: v.before.fileKey}
		}
	}
	return renamed
}

// verify fails if a file is no longer what the batch set out to read.
func (b *batch) verify(ctx context.Context, visits []*visit) error {
	return inParallel(ctx, visits, func(v *visit, ctx context.Context) error {
		if b.stillHolds(ctx, v.after.Path, v.after) {
			return nil
		}
		return errChanged
	})
}

// filesChanged reports whether a batch that has failed did not read what it had looked at.
func (b *batch) filesChanged(ctx context.Context, err error) bool {
	return errors.Is(err, errChanged) || b.confirmAll(ctx) != nil || b.verify(ctx, b.reading()) != nil
}

// mayDoBetter reports whether a batch has failed because of a file that is still
// being written. The next try leaves that file until it changes or is finished.
func (b *batch) mayDoBetter(ctx context.Context, err error) bool {
	blame, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || blame.Span.Source != nil { // a row that reached an expression was whole
		return false
	}
	retry := false
	for _, v := range b.reading() {
		if v.after.Path == strings.TrimPrefix(blame.Place.File, "/") && !b.isAtFault(ctx, v, blame.Error()) {
			retry = true
		}
	}
	return retry
}

func (b *batch) isAtFault(ctx context.Context, v *visit, text string) bool {
	file, err := openPieces(ctx, b.root, v.after.Path)
	if err != nil {
		return false
	}
	defer file.close()
	failed := b.files.failures[v.after.fileKey]
	if failed.text != text {
		failed = failure{text: text, since: time.Now()}
	}
	failed.size, failed.modified = v.after.Size, v.after.Modified
	b.files.failures[v.after.fileKey], b.files.waiting[v.after.fileKey] = failed, v
	return time.Since(failed.since) > patience || file.Info().Size == v.after.Size && v.finished(file, cmp.Or(b.Settle, DefaultSettle))
}

func inParallel(ctx context.Context, visits []*visit, do func(*visit, context.Context) error) error {
	const atOnce = 16 // an object store answers slowly
	group, ctx := errgroup.WithContext(ctx)
	for share := range slices.Chunk(visits, 1+len(visits)/atOnce) {
		group.Go(func() (err error) {
			for i := 0; i < len(share) && err == nil; i++ {
				err = do(share[i], ctx)
			}
			return err
		})
	}
	return group.Wait()
}

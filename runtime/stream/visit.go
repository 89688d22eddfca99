package stream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// wholeSettle is the default for a file that is read as a whole. Such formats mostly fail if they are cut short.
const wholeSettle = 500 * time.Millisecond

// coarsestTime is the longest step of a store whose times are whole seconds.
const coarsestTime = 2 * time.Second

// visit is one look at a file that is new or has changed. Many are made at once.
type visit struct {
	*stream
	resumer format.Resumer // nil if the file can be read only as a whole
	before  seenFile       // zero but for its key if the file is new
	// after is the file's entry once the batch has read from start to its Offset.
	after seenFile
	start int64
	// quiet is the time since which it has been unchanged, and ready when that will be long enough.
	quiet, ready time.Time
	warning      *diag.Diagnostic
	presumed     *presumption // nil if it was looked at before the batch
}

func (v *visit) reads() bool { return v.start < v.after.Offset }

func (v *visit) waits() bool { return v.after.Offset < v.after.Size && !v.after.Gone }

// look decides what of the file the batch reads.
func (v *visit) look(ctx context.Context) error {
	v.after, v.start, v.ready, v.warning = v.before, v.before.Offset, time.Time{}, nil
	file, err := openPieces(ctx, v.root, v.before.Path)
	if err == nil {
		defer file.close()
		err = v.inspect(file)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) { // it is changing now, so the next look will tell
		v.after, v.start, v.warning = v.before, v.before.Offset, nil
		return nil
	}
	return err
}

func (v *visit) inspect(file *pieces) error {
	info := file.Info()
	v.after.Size, v.after.Modified, v.after.Created, v.after.Gone = info.Size, info.Modified.UnixNano(), info.Created.UnixNano(), false
	v.after.Changed = info.Changed
	v.after.Fresh = info.Modified.Nanosecond() == 0 && time.Since(info.Modified).Abs() < coarsestTime
	v.noteQuiet(info.Modified)
	rowEnd, err := v.rowEnd(file)
	if err == nil && v.before.Offset > 0 {
		err = v.resume(file, rowEnd)
	}
	if err != nil {
		return err
	}
	end, err := v.readable(file, rowEnd)
	if err != nil {
		return err
	}
	if v.after.Offset = end; v.reads() {
		err = v.countLines(file)
	}
	if _, local := file.File.(syscall.Conn); local && len(rowEnd) > 0 && end > 2*sampleBytes {
		v.after.Head = longHead
	}
	if err == nil && v.after.Head > 0 && end > v.after.Head+sampleBytes {
		err = file.sumRest(&v.after)
	}
	if err == nil {
		v.after.Sample, err = file.sample(v.after)
	}
	return err
}

// noteQuiet does not rely on the time of modification alone, since that may be by another machine's clock.
func (v *visit) noteQuiet(modified time.Time) {
	now := time.Now()
	if earlier := v.files.waiting[v.before.fileKey]; earlier != nil && earlier.after.Size == v.after.Size && earlier.after.Modified == v.after.Modified {
		now = earlier.quiet
	}
	if v.quiet = modified; now.Before(modified) {
		v.quiet = now
	}
}

func (v *visit) rowEnd(file *pieces) (end []byte, err error) {
	if v.resumer == nil || storage.Compressed(v.before.Path) {
		return nil, nil
	}
	err = file.each(0, min(sampleBytes, v.after.Size), func(head []byte) { end = []byte(v.resumer.RowEnd(head)) })
	return end, err
}

// resume checks that the rows which were read are still the file's first, and sets start to the next.
func (v *visit) resume(file *pieces, rowEnd []byte) error {
	same, err := file.holds(v.before)
	if same && err == nil && v.before.Summed > 0 {
		same, err = v.checkRest(file)
	}
	switch {
	case err != nil:
		return err
	case !same:
		return v.changed("was replaced or cut short after the stream had read it")
	case v.after.Size == v.start || v.after.Created != v.before.Created:
		if v.before.Offset > max(v.before.Summed, v.before.head()+sampleBytes) && v.after.Modified != v.before.Modified {
			v.warning = fileWarning(v.before.Path, "the file was touched or rewritten after it was read; its first and last rows are as they were, so none is read again").
				WithFix("if rows between them have changed, %s", startOver)
		}
	}
	if v.after.Size == v.start {
		return nil
	}
	if len(rowEnd) == 0 {
		return v.changed("grew after the stream had read it, and a file in this format can be read only as a whole")
	}
	return v.skipRowEnd(file, rowEnd)
}

// checkRest reads the rest of a large file again. For one that grows it does so only
// now and then, at a small share of a disk's speed, and until then the file stays Fresh.
func (v *visit) checkRest(file *pieces) (same bool, err error) {
	const bytesPerSecond = 16 << 20
	// Where the file system keeps no time of creation, that moves with every append.
	replaced := v.after.Created != v.before.Created && (v.after.Created != v.after.Modified || v.before.Created != v.before.Modified)
	rewritten := replaced || v.after.Size == v.before.Size && !v.before.describes(file.Info())
	if earned := time.Since(time.Unix(0, v.before.Checked)).Abs().Seconds() * bytesPerSecond; !rewritten && earned < float64(v.before.Summed-v.before.Head) {
		v.after.Fresh = true
		return true, nil
	}
	again := seenFile{Head: v.before.Head, Offset: v.before.Summed}
	err = file.sumRest(&again)
	v.after.Checked = again.Checked
	return again.Rest == v.before.Rest, err
}

// skipRowEnd deals with a last row that was read before it had its row end.
func (v *visit) skipRowEnd(file *pieces, rowEnd []byte) error {
	from := max(0, v.start-int64(len(rowEnd)))
	around := make([]byte, min(v.after.Size, v.start+int64(len(rowEnd))+1)-from)
	if _, err := io.ReadFull(io.NewSectionReader(file, from, int64(len(around))), around); err != nil {
		return err
	}
	if bytes.HasSuffix(around[:v.start-from], rowEnd) {
		return nil
	}
	switch next := around[v.start-from:]; {
	case bytes.HasPrefix(next, rowEnd):
		v.start += int64(len(rowEnd))
	case string(rowEnd) == "\n" && bytes.HasPrefix(next, []byte("\r\n")):
		v.start += 2
	default:
		return v.changed("had a last row with no line end, which the stream read as it was; more of that row has now been written")
	}
	return nil
}

// changed stops the stream, unless it is to read such a file again.
func (v *visit) changed(how string) error {
	if !v.Reread {
		return diag.DataErrorf(diag.Place{File: v.before.Path}, "the file %s", how).
			WithFix("give it another name to have it read as a new file, or move it away; --reread does the first for all such files, and --start-over begins anew")
	}
	v.warning = fileWarning(v.before.Path, "the file %s, so it is read again from its start", how)
	v.start, v.after.Lines, v.after.Counted, v.after.Rest, v.after.Summed = 0, 0, 0, 0, 0
	return nil
}

// readable returns how far the file can be read now.
func (v *visit) readable(file *pieces, rowEnd []byte) (end int64, err error) {
	size, settle := v.after.Size, cmp.Or(v.Settle, DefaultSettle)
	failed, hasFailed := v.files.failures[v.before.fileKey]
	switch end = v.start; {
	case end == size, hasFailed && failed.size == size && failed.modified == v.after.Modified:
	case len(rowEnd) == 0:
		settle = cmp.Or(v.Settle, wholeSettle)
	default:
		end, err = lastRowEnd(file, v.start, size, rowEnd)
	}
	if end == size || err != nil || v.finished(file, settle) {
		return size, err
	}
	v.ready = v.quiet.Add(settle)
	return end, nil
}

func (v *visit) finished(file *pieces, settle time.Duration) bool {
	return time.Since(v.quiet) >= settle && !hasWriter(file.File)
}

// lastRowEnd returns the offset after the last row end between from and to, or from.
func lastRowEnd(file *pieces, from, to int64, rowEnd []byte) (end int64, err error) {
	const overlap = sampleBytes / 2
	for end = from; err == nil && end == from && to > from; to -= sampleBytes - min(int64(len(rowEnd)), overlap) {
		first := max(from, to-sampleBytes)
		err = file.each(first, to, func(piece []byte) {
			if i := bytes.LastIndex(piece, rowEnd); i >= 0 {
				end = first + int64(i+len(rowEnd))
			}
		})
	}
	return end, err
}

func (v *visit) countLines(file *pieces) error {
	from := v.after.Counted
	v.after.Counted = v.start
	return file.each(from, v.start, func(piece []byte) { v.after.Lines += int64(bytes.Count(piece, []byte("\n"))) })
}

func fileWarning(path, format string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: path}, format, args...).AsWarning()
}

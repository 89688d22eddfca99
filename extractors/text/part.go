package text

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/stretch"
	"github.com/usql/usql/runtime/vector"
)

// workspace is the memory of a part, which parts and files take in turn.
type workspace struct {
	scanner
	buffer     []byte   // headroom, the part, padding, and room for unescaped text
	fieldEnds  []uint32 // positions in the text
	rowEndList []uint32
	rows       []row
	fields     fieldSet
	vectors    []*vector.Vector
	batch      vector.Batch
	badValues  []badValue
	kept       []int32
	habits     []habit
	isNull     [vector.MaxRows]bool
	filled     [vector.MaxRows]int32
}

func (e *extractor) takeWorkspace() *workspace {
	if w, ok := e.workspaces.Get().(*workspace); ok {
		return w
	}
	w := &workspace{scanner: scanner{dialect: &e.Dialect}, buffer: make([]byte, 2*(e.headroom+e.part)+padding)}
	// Quotes are first noticed when a value fails to parse, unless they might not make it fail.
	quoted := e.Escape != "" || e.dates != nil || e.CharAsText || strings.Contains(e.Null, `"`)
	for _, column := range e.columns {
		w.vectors = append(w.vectors, vector.New(column.Type))
		w.habits = append(w.habits, habit{quoted: quoted, dense: vector.New(column.Type)})
	}
	w.batch.Columns = make([]*vector.Vector, len(e.columns))
	return w
}

// progress is what a part hands to the next.
type progress struct {
	// rest is a block of padding and then the text after the last row end.
	rest []byte
	line int64 // on which that text starts
	// scanAt is the length at which a long rest is next searched for a row end.
	// It grows by a share, so that a long row takes linear time.
	scanAt int
	// searched is how much of a long rest is known to hold no row end, and inQuotes whether that much ends in quotes.
	searched int
	inQuotes bool
	// bitmaps is the memory of the last such search, for the next.
	bitmaps []uint64
	skip    int  // rows that are still to be skipped
	header  bool // it is still to come
	hasData bool
}

// part reads the rows that end in one stretch of a file.
type part struct {
	*file
	*workspace
	stretch.Stretch[progress]
	started bool
	skimmed bool // only its progress is wanted

	line        int64 // on which the text starts
	opensData   bool  // rows[0] is the file's first data row
	badText     bool  // it holds invalid UTF-8, which the script allows
	from, to    int   // the rows of the current batch
	store       []byte
	lost        losses
	rejected    []reject
	placed      int // a position in the text, or 0, and the lines before it
	placedLines int64
	afterwards  error // follows the rows
}

// Next returns the next batch, which is a view of the part's text.
func (p *part) Next(ctx context.Context) (*vector.Batch, error) {
	if !p.started {
		p.started, p.afterwards, p.rows = true, io.EOF, p.rows[:0]
		if err := p.index(ctx); err != nil {
			p.afterwards = err
		}
		p.Release()
	}
	for p.from = p.to; p.from < len(p.rows); p.from = p.to {
		p.to = p.batchEnd()
		if err := p.convert(); err != nil {
			return nil, err
		}
		if p.batch.Len() > 0 {
			return &p.batch, nil
		}
	}
	return nil, p.afterwards
}

// index finds the part's rows. An error comes after those that it has found.
func (p *part) index(ctx context.Context) error {
	if err := p.Fetch(); err != nil {
		return err
	}
	p.load(p.buffer[:p.headroom+p.Size], p.headroom)
	progress, err := p.Await(ctx, p.firstProgress)
	if err != nil {
		return err
	}
	p.line = progress.line
	if !p.join(progress) {
		if p.isTooLong(len(progress.rest) - block) {
			p.text, p.start = progress.rest, block
			return p.longRowError(block)
		}
		p.Pass(progress)
		return nil
	}
	cut, lines := p.scan(p.Last)
	if err := p.keepRest(progress, cut, lines); err != nil {
		return cmp.Or(p.findRows(progress, cut), err)
	}
	if progress.hasData {
		own := *progress
		if p.Pass(progress); p.skimmed {
			return nil
		}
		return p.findRows(&own, cut)
	}
	// The next part must know whether the rows to skip and the first data row are here.
	if err := p.findRows(progress, cut); err != nil {
		return err
	}
	p.Pass(progress)
	return nil
}

func (f *file) firstProgress() *progress { return f.first }

// join puts the unfinished row before the part's own text. It reports false
// if the row is so long that the part only adds to it.
func (p *part) join(progress *progress) bool {
	if rest := progress.rest[block:]; len(rest) <= p.headroom-block {
		p.prepend(rest)
		return true
	}
	progress.rest = append(format.WithRoom(progress.rest, p.Size+padding, p.rowLimit+2*p.part), p.text[p.start:]...)
	if len(progress.rest) < progress.scanAt && !p.Final() {
		return false
	}
	if !p.Final() && !p.mayEndRow(progress) {
		progress.searched, progress.scanAt = len(progress.rest), p.nextScan(progress)
		return false
	}
	if p.memory, progress.bitmaps = progress.bitmaps, nil; len(p.memory) < bitmapWords(len(progress.rest)) {
		p.memory = make([]uint64, bitmapWords(cap(progress.rest)))
	}
	p.load(progress.rest, block)
	return true
}

// mayEndRow saves the bitmaps of a long rest, which are nearly its size, while it lacks the byte that its row must end with.
func (p *part) mayEndRow(progress *progress) bool {
	// An end may have begun, or a CR have waited, at the end of the last search.
	fresh := progress.rest[max(block, progress.searched-len(p.RowDelimiter)-1):]
	switch {
	case progress.inQuotes:
		return bytes.IndexByte(fresh, '"') >= 0
	case p.RowDelimiter != "":
		return bytes.Contains(fresh, []byte(p.RowDelimiter))
	}
	return bytes.IndexByte(fresh, '\n') >= 0 || bytes.IndexByte(fresh, '\r') >= 0
}

// nextScan keeps what is read past a long row's end, whose index may be several times its size, to a small share.
func (p *part) nextScan(progress *progress) int {
	return min(len(progress.rest)+len(progress.rest)/4, p.rowLimit+block+1)
}

// isTooLong judges a row that is unfinished, and may hold the start of its end.
func (p *part) isTooLong(size int) bool { return size > p.rowLimit+max(2, len(p.RowDelimiter)) }

// keepRest records the text after cut, which is some lines on, for the next part.
func (p *part) keepRest(progress *progress, cut int, lines int64) error {
	if inRest := &p.text[0] == &progress.rest[0]; !inRest {
		progress.rest = append(progress.rest[:block], p.text[cut:]...)
	} else if cut > p.start {
		progress.rest = slices.Concat(make([]byte, block), p.text[cut:])
	} else {
		progress.bitmaps, p.memory = p.memory, nil // this part has no row to read
	}
	progress.line += lines
	progress.scanAt, progress.searched, progress.inQuotes = p.nextScan(progress), len(progress.rest), p.endsInQuotes
	switch {
	case p.isTooLong(len(p.text) - cut):
		return p.longRowError(cut)
	case p.Undecodable != nil:
		return p.encodingError(len(p.text), p.Undecodable.Value)
	}
	return nil
}

// batchEnd shares the rows that are left evenly among the fewest batches.
func (p *part) batchEnd() int {
	left := len(p.rows) - p.from
	batches := (left + vector.MaxRows - 1) / vector.MaxRows
	end := p.from + (left+batches-1)/batches
	for p.rows[end-1].start-p.rows[p.from].start > vector.MaxBytes {
		end = (p.from + end) / 2
	}
	return end
}

// Locate returns the line on which a row of the current batch starts.
func (p *part) Locate(row int32) diag.Place { return p.place(int(p.rows[p.from+int(row)].start)) }

// place counts on from the last position, so that many bad rows take linear time.
func (p *part) place(at int) diag.Place {
	if p.placed == 0 || at < p.placed {
		p.placed, p.placedLines = p.start, 0
	}
	p.placed, p.placedLines = at, p.placedLines+p.countLines(p.text[p.placed:at])
	return diag.Place{File: p.in.Path, Line: p.line + p.placedLines}
}

// Close gives the workspace back.
func (p *part) Close() error {
	p.Release()
	if p.workspace == nil {
		return nil
	}
	p.lossLock.Lock()
	p.losses.add(p.lost)
	p.lossLock.Unlock()
	if len(p.text) <= len(p.buffer) { // what a long row has grown is let go
		p.workspaces.Put(p.workspace)
	}
	p.workspace = nil
	return nil
}

package json

import (
	"bytes"
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/jsondoc"
	"github.com/usql/usql/runtime/format/stretch"
	"github.com/usql/usql/runtime/vector"
)

// workspace is the memory of a part, which parts and files take in turn.
type workspace struct {
	buffer    []byte // a part's size of room for the record that it finishes, and then the part
	document  jsondoc.Document
	keys      *jsondoc.Keys
	near      *nearNames
	guessed   []jsondoc.ID
	records   []jsondoc.ID
	isElement []bool // for the first records: whether it is from the array of a wrapper
	selected  []jsondoc.ID
	matches   []jsondoc.ID

	// The current batch: its rows, and each column's values.
	rows       []jsondoc.ID
	cells      [][]jsondoc.ID
	converters []*jsondoc.Converter
	vectors    []*vector.Vector
	batch      vector.Batch
}

func (e *extractor) takeWorkspace() *workspace {
	if w, ok := e.workspaces.Get().(*workspace); ok {
		return w
	}
	w := &workspace{
		buffer:   make([]byte, 2*e.partSize),
		document: jsondoc.Document{JsonNet: e.jsonNet, Levels: e.levels},
		cells:    make([][]jsondoc.ID, len(e.columns)),
		batch:    vector.Batch{Columns: make([]*vector.Vector, len(e.columns))},
	}
	var names []string
	for _, column := range e.columns {
		names = append(names, column.Name)
		w.converters = append(w.converters, jsondoc.NewConverter(column.Type))
		w.vectors = append(w.vectors, vector.New(column.Type))
	}
	if w.keys = jsondoc.NewKeys(names); e.rowPath == nil && e.columnPaths == nil {
		w.document.Keys = w.keys
	}
	if w.near = newNearNames(names); !e.jsonNet {
		w.keys.Other = w.near.slot
	}
	return w
}

// progress is what a part hands to the next.
type progress struct {
	frame
	rest []byte // the unfinished record
	line int64  // on which the next part starts
	// retryAt is the length at which a long rest is next parsed. It grows by a share, so
	// that a long record takes linear time.
	retryAt int
	started bool // there has been a record
	adrift  bool // nothing is known of what came before
}

// part reads the records that end in one stretch of a file.
type part struct {
	*file
	*workspace
	stretch.Stretch[progress]

	parsed        bool
	guessedCommas bool  // the guessed records have commas between them
	passed        int   // how many of them lie behind
	lastLine      int64 // on which the text ends
	opensData     bool  // its first record is the file's

	pending    []jsondoc.ID // the rows that no batch has had
	inherited  map[inheritance]jsondoc.ID
	afterwards error // follows the rows
}

// Next returns the next batch.
func (p *part) Next(ctx context.Context) (*vector.Batch, error) {
	if !p.parsed {
		p.parsed, p.afterwards = true, io.EOF
		if err := p.parse(ctx); err != nil {
			p.afterwards = err
		}
		p.Release()
		p.selectRows()
	}
	if len(p.pending) == 0 {
		return nil, p.afterwards
	}
	return p.nextBatch()
}

// parse finds the part's records. An error comes after those that it has found.
func (p *part) parse(ctx context.Context) error {
	p.records, p.isElement = p.records[:0], p.isElement[:0]
	if err := p.Fetch(); err != nil {
		return err
	}
	own := p.buffer[p.partSize:][:p.Size]
	lines := int64(bytes.Count(own, []byte("\n")))
	p.document.Reset(p.buffer[:p.partSize+p.Size])
	if p.guessed = p.guessed[:0]; !p.First {
		p.guess(p.partSize)
	}
	progress, err := p.Await(ctx, func() *progress { return &progress{line: 1 + p.in.Lines} })
	if err != nil {
		return err
	}
	progress.line += lines
	p.lastLine, p.opensData = progress.line, !progress.started
	if start, ready := p.join(progress, own); ready {
		if progress.adrift {
			if start, err = p.anchor(progress); err != nil {
				return err
			}
		}
		cut, err := p.findRecords(&progress.frame, start)
		if err != nil {
			return err
		}
		if err := p.keepRest(progress, cut); err != nil {
			return err
		}
	} else if len(progress.rest) > p.recordLimit {
		p.document.Reset(progress.rest)
		return p.longRecordError(0)
	}
	p.Pass(progress)
	return nil
}

// join puts the unfinished record before the part's own text, and returns where
// it starts. It is not ready if the record is so long that the part only adds to it.
func (p *part) join(progress *progress, own []byte) (start int, ready bool) {
	rest := progress.rest
	if start = p.partSize - len(rest); start >= 0 {
		copy(p.buffer[start:], rest)
		return start, true
	}
	rest = format.WithRoom(rest, len(own), p.recordLimit+2*p.partSize)
	if progress.rest = append(rest, own...); !p.Final() && p.goesOn(progress) {
		return 0, false
	}
	p.document.Reset(progress.rest)
	p.guessed = p.guessed[:0]
	return 0, true
}

// goesOn reports whether a long record is left for a later part. It looks for
// the record's end without building its tree, which takes far more memory.
func (p *part) goesOn(progress *progress) bool {
	size := len(progress.rest)
	if size < progress.retryAt && size <= p.recordLimit {
		return true
	}
	probe := jsondoc.Document{JsonNet: p.jsonNet, Text: progress.rest, Keys: jsondoc.NewKeys(nil), Levels: 1}
	id, end := probe.Parse(0)
	progress.retryAt = size + size/2
	return id == jsondoc.None && end == size
}

// keepRest records the text after cut for the next part.
func (p *part) keepRest(progress *progress, cut int) error {
	text := p.document.Text
	switch {
	case len(text)-cut > p.recordLimit:
		return p.longRecordError(cut)
	case p.Undecodable != nil:
		return p.errorAt(len(text), "byte 0x%02X is not valid in the encoding %s", p.Undecodable.Value, p.cutter.Encoding.Name()).
			WithFix("check the encoding, and that the file is whole")
	case len(progress.rest) <= p.partSize:
		progress.rest = append(progress.rest[:0], text[cut:]...)
	case cut > 0: // the rest is the text, which this part still needs
		progress.rest = bytes.Clone(text[cut:])
	}
	progress.retryAt = len(progress.rest) + len(progress.rest)/2
	progress.started = progress.started || len(p.records) > 0
	return nil
}

func (p *part) longRecordError(start int) error {
	return p.errorAt(start, "the JSON value is longer than the limit of %d MiB", p.recordLimit>>20).
		WithFix("save the rows as JSON lines or as one array, or look for a bracket or a quote that is never closed")
}

func (p *part) place(at int) diag.Place {
	return diag.Place{File: p.in.Path, Line: p.lastLine - int64(bytes.Count(p.document.Text[at:], []byte("\n")))}
}

func (p *part) errorAt(at int, format string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(p.place(at), format, args...)
}

// Close gives the workspace back, unless a long record has grown it.
func (p *part) Close() error {
	p.Release()
	if p.workspace != nil && len(p.document.Text) <= len(p.buffer) {
		p.workspaces.Put(p.workspace)
	}
	p.workspace = nil
	return nil
}

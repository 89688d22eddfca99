package exec

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// scan is the source of an Extract. A split is a part of a large file, or a whole small one.
type scan struct {
	job       *job
	figures   *StageProgress
	node      *plan.Extract
	extractor format.Extractor
	used      []bool
	opener    *storage.Opener
	files     []plan.File // those not yet dealt
	current   *openFile   // the file that is being cut into parts
	shapers   perThread[shaper]
}

func newScan(j *job, node *plan.Extract, figures *StageProgress) (source, error) {
	extractor, err := j.Extractor(node, format.MemoryOf(&memory.Account{Budget: j.budget}))
	if err != nil {
		return nil, err
	}
	s := &scan{job: j, figures: figures, node: node, extractor: extractor, files: j.filesOf(node)}
	wanted := plan.PlacesIn(node.Columns)
	for _, field := range node.Fields {
		sorted := slices.ContainsFunc(node.SortedBy, func(key plan.SortKey) bool { return key.Column == field })
		s.used = append(s.used, sorted || wanted.Of(field) >= 0)
	}
	paths := make([]string, len(s.files))
	for i, file := range s.files {
		paths[i] = file.Path
	}
	s.opener = j.Root.NewOpener(paths, s.openStored)
	s.shapers = newPerThread(j.Threads, func() *shaper { return newShaper(node) })
	return s, nil
}

func (s *scan) next(ctx context.Context, t *thread) (Operator, error) {
	for {
		if s.current != nil {
			reader, err := s.current.parts.Next(ctx)
			if err == nil {
				s.current.users.Add(1)
				return &fileReader{s, s.current.File, s.shapers.of(t), s.current, reader}, nil
			}
			if !ended(err) {
				return nil, s.located(err)
			}
			if err := s.endFile(); err != nil {
				return nil, err
			}
		}
		if len(s.files) == 0 {
			return nil, io.EOF
		}
		file := &s.files[0]
		s.files = s.files[1:]
		splitter, ok := s.extractor.(format.Splitter)
		if !ok || !Cuts(s.node, file) {
			return &fileReader{scan: s, file: file, shaper: s.shapers.of(t)}, nil
		}
		// Parts outlive this thread's turn, so they must not end with its context.
		if err := s.cut(context.WithoutCancel(ctx), file, splitter); err != nil {
			return nil, err
		}
	}
}

// Cuts reports whether a format.Splitter gets to cut a file. Threads do better with a file each if
// it is small, or one of many that must each be unpacked from the start. An order is checked by one reader.
func Cuts(node *plan.Extract, file *plan.File) bool {
	const small, several = 256 << 10, 4
	worthwhile := node.Extractor.Remote || file.Size > small && (len(node.Files) < several || !storage.Compressed(file.Path))
	return worthwhile && len(node.SortedBy) == 0
}

func (s *scan) cut(ctx context.Context, file *plan.File, splitter format.Splitter) (err error) {
	if s.current, err = s.open(ctx, file); err == nil {
		s.current.parts, err = splitter.Split(ctx, &s.current.input)
	}
	return err
}

// located places a remote source's complaint in the script, since it has no file.
func (s *scan) located(err error) error {
	if s.node.Extractor.Remote {
		return diag.Locate(s.node.Extractor.At, err)
	}
	return err
}

func (s *scan) close() error {
	s.opener.Close()
	return s.endFile()
}

func (s *scan) endFile() error {
	current := s.current
	s.current = nil
	return current.release()
}

// openFile is closed by the last of its users.
type openFile struct {
	*plan.File
	input   format.Input
	parts   format.Parts
	closers []io.Closer
	users   atomic.Int32
}

func (s *scan) open(ctx context.Context, file *plan.File) (*openFile, error) {
	f := &openFile{File: file, input: format.Input{Path: file.Path, Used: s.used, Sampled: s.node.Sampled, Now: s.job.Now, Predicates: predicates(s.node), Warn: s.job.warn}}
	if f.users.Store(1); s.node.Extractor.Remote {
		return f, nil
	}
	stored, err := s.opener.Open(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	s.job.Progress.FilesRead.Add(1)
	size, slice := stored.Info().Size, plan.Slice{}
	if file.Slice != nil {
		size, slice = file.Size, *file.Slice
		s.job.Stream.Opened(file.Path, stored)
	}
	at := countedReader{stored, &s.job.Progress.BytesRead, &s.figures.BytesRead, size, new(atomic.Int64)}
	f.input.Stream, f.input.At, f.input.Size, f.closers = io.NewSectionReader(at, 0, size), at, size, []io.Closer{stored}
	f.input.Path = strings.TrimPrefix(storage.Spell(file.Path), "/")
	f.input.Start, f.input.Lines = slice.Start, slice.Lines
	if unpacked, ok := storage.Decompress(file.Path, f.input.Stream); ok {
		f.input.Stream, f.input.At, f.closers = unpacked, nil, []io.Closer{unpacked, stored}
	} else if remote, ok := stored.(storage.Expecter); ok {
		f.input.Expect = remote.Expect
	}
	return f, nil
}

func predicates(node *plan.Extract) (predicates []format.Predicate) {
	for _, filter := range node.RowFilters {
		p := format.Predicate{Column: slices.Index(node.Fields, filter.Column), Op: format.Op(filter.Op), Values: filter.Values}
		if filter.Op == plan.NotEqual {
			p.Op = format.NotNull
		}
		predicates = append(predicates, p)
	}
	return predicates
}

func (f *openFile) release() (err error) {
	if f == nil || f.users.Add(-1) > 0 {
		return nil
	}
	if f.parts != nil {
		err = f.parts.Close()
	}
	for _, closer := range f.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// countedReader reports the bytes read from a file, up to its size: parts overlap a little.
type countedReader struct {
	io.ReaderAt
	total, stage *atomic.Int64
	size         int64
	read         *atomic.Int64
}

func (c countedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	read := c.read.Add(int64(n))
	fresh := min(read, c.size) - min(read-int64(n), c.size)
	c.total.Add(fresh)
	c.stage.Add(fresh)
	return n, err
}

// fileReader reads one split. A whole file is opened by its first Next.
type fileReader struct {
	scan   *scan
	file   *plan.File
	shaper *shaper
	open   *openFile
	reader format.Reader
}

func (r *fileReader) Next(ctx context.Context) (_ *vector.Batch, err error) {
	if r.open == nil {
		if r.open, err = r.scan.open(ctx, r.file); err != nil {
			return nil, err
		}
		reader, err := r.scan.extractor.Open(ctx, &r.open.input)
		if err != nil {
			return nil, err
		}
		r.reader = inOrder(reader, r.scan.node.Fields, r.scan.node.SortedBy, r.file.Path)
	}
	batch, err := r.reader.Next(ctx)
	if err != nil {
		return nil, r.scan.located(err)
	}
	r.scan.job.Progress.RowsRead.Add(int64(batch.Len()))
	if r.file.Slice != nil && r.scan.node.RejectsOf == nil {
		r.scan.job.Stream.CountRows(batch.Len())
	}
	return r.shaper.shape(batch, r.file), nil
}

func (r *fileReader) Close() (err error) {
	if r.reader != nil {
		err = r.reader.Close()
	}
	return errors.Join(err, r.open.release())
}

// shaper turns an extractor's batches into the Extract's columns, virtual ones included.
type shaper struct {
	columns  picker // from the fields and then the virtuals
	all      []*vector.Vector
	virtuals []*vector.Vector // nil where unused
	out      vector.Batch
}

func newShaper(node *plan.Extract) *shaper {
	s, schema := &shaper{virtuals: make([]*vector.Vector, len(node.Virtuals))}, slices.Clone(node.Fields)
	for i, virtual := range node.Virtuals {
		if schema = append(schema, virtual.Column); slices.Contains(node.Columns, virtual.Column) {
			s.virtuals[i] = vector.New(virtual.Column.Type)
		}
	}
	s.columns = pick(schema, node.Columns)
	return s
}

func (s *shaper) shape(batch *vector.Batch, file *plan.File) *vector.Batch {
	for i, virtual := range s.virtuals {
		if virtual != nil {
			virtual.SetConstant(batch.Size, file.Virtuals[i])
		}
	}
	s.all = append(append(s.all[:0], batch.Columns...), s.virtuals...)
	s.out = *batch
	s.out.Columns = s.columns.of(s.all)
	return &s.out
}

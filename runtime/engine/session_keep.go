package engine

import (
	"context"
	"io"
	"sync"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// shelf has the rowsets that a session keeps, by name, each in a temporary file.
type shelf struct {
	mutex sync.Mutex
	rows  map[string]*keptRows
}

type keptRows struct {
	file *memory.File
	ends []int64 // of each batch
}

// formats returns the two sides of bind.KeepFormat.
func (s *shelf) formats() (format.Factory[format.Extractor], format.Factory[format.Outputter]) {
	read := func(columns []format.Column, _ format.Options) (format.Extractor, error) {
		return keptSource{s, format.TypesOf(columns)}, nil
	}
	write := func([]format.Column, format.Options) (format.Outputter, error) { return &keeper{shelf: s}, nil }
	return format.Factory[format.Extractor]{Name: bind.KeepFormat, Remote: true, New: read},
		format.Factory[format.Outputter]{Name: bind.KeepFormat, Remote: true, New: write}
}

func (s *shelf) close() {
	for _, rows := range s.rows {
		rows.file.Close()
	}
	s.rows = nil
}

// keeper puts a rowset on the shelf.
type keeper struct {
	shelf *shelf
	keptRows
	buffer []byte
}

func (k *keeper) Open(_ context.Context, target format.Target) (_ io.WriteCloser, err error) {
	if k.file, err = new(memory.Budget).NewFile(); err != nil {
		return nil, err
	}
	k.shelf.mutex.Lock()
	defer k.shelf.mutex.Unlock()
	if failed := k.shelf.rows[target.Name]; failed != nil { // only a cell that did not succeed has had the name
		failed.file.Close()
	} else if k.shelf.rows == nil {
		k.shelf.rows = map[string]*keptRows{}
	}
	k.shelf.rows[target.Name] = &k.keptRows
	return nowhere{io.Discard}, nil
}

func (k *keeper) Create(context.Context, string, io.Writer) (format.Writer, error) { return k, nil }

func (k *keeper) Write(_ context.Context, batch *vector.Batch) error {
	k.buffer = vector.AppendColumns(k.buffer[:0], batch.Columns, batch.Rows)
	k.ends = append(k.ends, k.file.Size()+int64(len(k.buffer)))
	return k.file.Append(k.buffer)
}

func (k *keeper) Close() error {
	k.buffer = nil
	return nil
}

// keptSource reads rowsets from the shelf.
type keptSource struct {
	shelf   *shelf
	columns []*types.Type
}

func (s keptSource) Open(_ context.Context, in *format.Input) (format.Reader, error) {
	s.shelf.mutex.Lock()
	defer s.shelf.mutex.Unlock()
	return &keptReader{keptRows: *s.shelf.rows[in.Path], batch: vector.NewBatch(s.columns)}, nil
}

type keptReader struct {
	keptRows // those that are left
	offset   int64
	batch    *vector.Batch
}

func (r *keptReader) Next(context.Context) (*vector.Batch, error) {
	if len(r.ends) == 0 {
		return nil, io.EOF
	}
	encoded := make([]byte, r.ends[0]-r.offset)
	if err := r.file.Read(encoded, r.offset); err != nil {
		return nil, err
	}
	r.offset, r.ends = r.ends[0], r.ends[1:]
	_, err := r.batch.ReadColumns(encoded)
	return r.batch, err
}

func (*keptReader) Close() error { return nil }

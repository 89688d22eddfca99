package exec

import (
	"slices"
	"sync"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// largestGroups keeps a table's text within the 32 bits of a span.
const largestGroups = 1 << 30

// partition is the groups of one range of hashes, and rows that are yet to be added to them.
type partition struct {
	sync.Mutex
	groups *groups // nil while there are none
	memory memory.Reservation

	lent []loan

	waiting                   []*buffer
	waitingRows, waitingBytes int64

	spilled                    bool
	spilledRows, spilledStates []shelved
}

// buffer is rows on their way to a partition's groups.
type buffer struct {
	*vector.Batch
	hashes []uint64 // of all the rows, if their keys are long
}

// crowded reports whether some more rows like its own might outgrow its text, which would double.
// A little text may, since the buffer would otherwise leave with few rows, and come back as small.
func (b *buffer) crowded(more int) bool {
	const little = 32 << 10
	return slices.ContainsFunc(b.Columns, func(v *vector.Vector) bool {
		return len(v.Bytes) > little && (cap(v.Bytes)-len(v.Bytes))*b.Len() < 2*more*len(v.Bytes)
	})
}

// loan is some groups of a thread's own table, which others only read.
type loan struct {
	from *groups
	ids  []int32
}

// takeLent merges the lent groups into others.
func (p *partition) takeLent(w *groupingThread, to *groups) error {
	for _, lent := range p.lent {
		if err := w.mergeGroups(to, lent.from, lent.ids); err != nil {
			return err
		}
	}
	p.lent = nil
	return nil
}

func (p *partition) table(w *groupingThread) *groups {
	if p.groups == nil {
		p.groups = w.newGroups()
	}
	return p.groups
}

func (p *partition) wait(rows *buffer) {
	p.waiting = append(p.waiting, rows)
	p.waitingRows, p.waitingBytes = p.waitingRows+int64(rows.Len()), p.waitingBytes+rows.Memory()+8*int64(cap(rows.hashes))
}

// takeWaiting passes on the waiting rows, and leaves their batches to a thread for reuse.
func (p *partition) takeWaiting(w *groupingThread, use func(*buffer) error) error {
	waiting := p.waiting
	p.waiting, p.waitingRows, p.waitingBytes = nil, 0, 0
	for _, rows := range waiting {
		if err := use(rows); err != nil {
			return err
		}
		if len(w.spare) < partitions {
			rows.Reset(0)
			rows.hashes = rows.hashes[:0]
			w.spare = append(w.spare, rows)
		}
	}
	return nil
}

// fold adds the waiting rows to some groups.
func (p *partition) fold(w *groupingThread, to *groups) error {
	return p.takeWaiting(w, func(rows *buffer) error { return w.updateHashed(to, rows) })
}

// merge adds some groups of another table.
func (p *partition) merge(w *groupingThread, from *groups, ids []int32) error {
	if len(ids) == 0 {
		return nil
	}
	p.Lock()
	defer p.Unlock()
	if err := w.mergeGroups(p.table(w), from, ids); err != nil {
		return err
	}
	return p.spillUnlessFits(w)
}

func (p *partition) fits() bool {
	size := p.groups.memory() + p.waitingBytes
	return size <= largestGroups && p.memory.TryResize(size)
}

func (p *partition) spillUnlessFits(w *groupingThread) error {
	if !p.spilled && p.fits() {
		return nil
	}
	return p.spill(w)
}

// spill puts all that the partition holds on a thread's shelf.
func (p *partition) spill(w *groupingThread) error {
	shelve := func(list *[]shelved, b *vector.Batch) error {
		w.encoded.Reset()
		w.encoded.Encode(b.Columns, b.Rows)
		put, err := w.shelf.put(&w.encoded)
		*list = append(*list, put)
		return err
	}
	p.spilled = true
	p.memory.Resize(0)
	if from := p.groups; from != nil {
		if err := w.checkState(from); err != nil {
			return err
		}
		p.groups = nil
		for ids := range slices.Chunk(from.table.Keys.Rows, from.batchRows()) {
			if err := shelve(&p.spilledStates, w.export(from, ids)); err != nil {
				return err
			}
		}
	}
	return p.takeWaiting(w, func(rows *buffer) error { return shelve(&p.spilledRows, rows.Batch) })
}

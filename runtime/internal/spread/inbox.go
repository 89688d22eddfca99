package spread

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// inbox holds the blocks that a task was sent. They come in any order, and
// leave in that of their senders, so a sink sees rows as it would on one machine.
type inbox struct {
	channels map[channel][]received
	file     *memory.File // has what memory does not
}

type received struct {
	place  uint64
	bytes  []byte // nil if it is in the file
	offset int64
	size   int
}

// receive reads blocks up to the last frame. The caller closes the inbox, whatever the error.
func (in *inbox) receive(from io.Reader, budget *memory.Budget) error {
	in.channels = map[channel][]received{}
	for total := int64(0); ; {
		frame, err := readBlock(from)
		if err != nil || frame.Tag == cluster.End {
			// What it truly holds depends on the order of arrival, which must not decide when a sink spills.
			held := (&memory.Account{Budget: budget}).Reserve()
			held.Resize(min(total, budget.Limit/4))
			return err
		}
		on := channel(binary.BigEndian.Uint32(frame.Bytes))
		block := received{place: binary.BigEndian.Uint64(frame.Bytes[4:]), bytes: frame.Bytes, size: len(frame.Bytes)}
		if total += int64(block.size); total > budget.Limit/4 {
			if err := in.spill(&block, budget); err != nil {
				return err
			}
		}
		in.channels[on] = append(in.channels[on], block)
	}
}

func (in *inbox) spill(block *received, budget *memory.Budget) (err error) {
	if in.file == nil {
		if in.file, err = budget.NewFile(); err != nil {
			return err
		}
	}
	bytes := block.bytes
	block.offset, block.bytes = in.file.Size(), nil
	return in.file.Append(bytes)
}

func (in *inbox) close() {
	if in.file != nil {
		in.file.Close()
	}
}

// read takes the rows of a channel.
func (in *inbox) read(on channel, columns []*types.Type) exec.Batches {
	blocks := in.channels[on]
	delete(in.channels, on)
	slices.SortFunc(blocks, func(a, b received) int { return cmp.Compare(a.place, b.place) })
	var buffer []byte
	return unpacked(columns, func() ([]byte, error) {
		if len(blocks) == 0 {
			return nil, io.EOF
		}
		block := blocks[0]
		if blocks[0], blocks = (received{}), blocks[1:]; block.bytes != nil {
			return block.bytes, nil
		}
		buffer = slices.Grow(buffer[:0], block.size)[:block.size]
		return buffer, in.file.Read(buffer, block.offset)
	})
}

// unpacked gives the rows of the blocks that come from next, until that returns io.EOF.
func unpacked(columns []*types.Type, next func() ([]byte, error)) exec.Batches {
	batch := vector.NewBatch(columns)
	var packer packer
	var rest []byte
	return func() (*vector.Batch, error) {
		for len(rest) <= wordSlack {
			block, err := next()
			if err != nil {
				return nil, err
			}
			rest = block[headerSize:]
		}
		rest = packer.unpack(batch, rest)
		return batch, nil
	}
}

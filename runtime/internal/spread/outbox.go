package spread

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/vector"
)

// outbox sends a task's blocks, and notes them in its report.
type outbox struct {
	to      io.Writer
	ordinal int
	blocks  uint32
	report  *report
}

func (o *outbox) send(on channel, partition int, block []byte) error {
	binary.BigEndian.PutUint32(block, uint32(on))
	binary.BigEndian.PutUint64(block[4:], uint64(o.ordinal)<<32|uint64(o.blocks))
	o.blocks++
	o.report.SentBytes += int64(len(block))
	o.report.Checksum = crc32.Update(o.report.Checksum+uint32(partition), crc32.IEEETable, seal(block))
	return cluster.Frame{Tag: partition, Bytes: block}.Write(o.to)
}

// everywhere is the partition of a row that goes to all.
const everywhere = -1

// sender divides rows among partitions. It stages enough rows to give each
// partition a batch, and packs batches until they make a block.
type sender struct {
	outbox  *outbox
	channel channel
	room    int64 // the bytes that it may stage, and again those that it may keep packed

	staged      *vector.Batch
	stagedBytes int64
	rows        [][]int32 // those of staged, for each partition
	blocks      [][]byte
	packedBytes int64
	packer      packer
}

func newSender(to *outbox, on channel, columns []*types.Type, partitions int, room int64) *sender {
	return &sender{
		outbox: to, channel: on, room: room,
		staged: vector.NewBatch(columns), rows: make([][]int32, partitions), blocks: make([][]byte, partitions),
	}
}

// add takes some rows, and the partition of each.
func (s *sender) add(columns []*vector.Vector, rows, partitions []int32) error {
	first := int32(s.staged.Size)
	for i, partition := range partitions {
		if partition != everywhere {
			s.rows[partition] = append(s.rows[partition], first+int32(i))
			continue
		}
		for each := range s.rows {
			s.rows[each] = append(s.rows[each], first+int32(i))
		}
		s.stagedBytes += 4 * int64(len(s.rows))
	}
	s.staged.Append(columns, rows)
	size := vector.Weight(columns, rows)
	s.outbox.report.SentRows += int64(len(rows))
	s.outbox.report.SentWeight += size
	// Three quarters of a batch leave room for chance, so that few batches are cut in two.
	if s.stagedBytes += size + 4*int64(len(rows)); s.stagedBytes < s.room && s.staged.Size < len(s.rows)*vector.MaxRows*3/4 {
		return nil
	}
	return s.pack()
}

func (s *sender) pack() error {
	const blockSize = 512 << 10
	batchRows := int(min(vector.MaxRows, 1+vector.MaxBytes*int64(s.staged.Size)/max(1, s.stagedBytes)))
	for partition, all := range s.rows {
		for rows := range slices.Chunk(all, batchRows) {
			block := s.blocks[partition]
			if len(block) == 0 {
				block = append(block, make([]byte, headerSize)...)
			}
			before := len(s.blocks[partition])
			s.blocks[partition] = s.packer.pack(block, s.staged.Columns, rows)
			if s.packedBytes += int64(len(s.blocks[partition]) - before); len(s.blocks[partition]) >= blockSize || s.packedBytes > s.room {
				if err := s.flush(partition); err != nil {
					return err
				}
			}
		}
		s.rows[partition] = all[:0]
	}
	s.staged.Reset(0)
	s.stagedBytes = 0
	return nil
}

func (s *sender) flush(partition int) error {
	block := s.blocks[partition]
	if len(block) == 0 {
		return nil
	}
	s.packedBytes -= int64(len(block))
	block = append(block, make([]byte, wordSlack)...)
	if s.blocks[partition] = block[:0]; int64(cap(block)*len(s.blocks)) > 2*s.room {
		s.blocks[partition] = nil
	}
	return s.outbox.send(s.channel, partition, block)
}

func (s *sender) close() error {
	err := s.pack()
	for partition := 0; err == nil && partition < len(s.blocks); partition++ {
		err = s.flush(partition)
	}
	return err
}

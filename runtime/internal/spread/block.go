package spread

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/usql/usql/runtime/cluster"
)

// A block is a header, packed batches and wordSlack, which ends with a checksum of the rest. The header has
// its channel in 4 bytes, and then its place: its sender's ordinal and its number there, in 4 bytes each.
const headerSize = 12

var errDamaged = errors.New("a block of rows was damaged on its way between tasks\n" +
	"  fix: run the job again; if that does not help, check the executors' disks and the data root's")

func checksum(block []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Checksum(block[:len(block)-crc32.Size], crc32.MakeTable(crc32.Castagnoli)))
}

// seal sets a block's checksum, and returns it.
func seal(block []byte) []byte {
	sum := checksum(block)
	copy(block[len(block)-crc32.Size:], sum)
	return sum
}

// readBlock reads a sound block, or a last frame.
func readBlock(from io.Reader) (cluster.Frame, error) {
	frame, err := cluster.ReadFrame(from)
	if block := frame.Bytes; err == nil && (frame.Tag != cluster.End || len(block) > 0) {
		if frame.Tag == cluster.End || len(block) < headerSize+wordSlack || !bytes.HasSuffix(block, checksum(block)) {
			err = errDamaged
		}
	}
	return frame, err
}

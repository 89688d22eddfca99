package cluster

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// Frame is a unit of a task's input or output: a tag and a length, each in 32
// little-endian bits, and then the bytes.
//
// A task reads the ticket, the wave's Spec, its entry of Tasks tagged with its
// index, its blocks in any order, and a frame tagged End. Its input then stays
// open for as long as it is wanted. It writes blocks, each tagged with its
// partition, and then its report tagged End.
type Frame struct {
	Tag   int
	Bytes []byte
}

// End is the tag of a last frame.
const End = -1

// Write writes the frame.
func (f Frame) Write(to io.Writer) error {
	header := binary.LittleEndian.AppendUint64(nil, uint64(uint32(f.Tag))|uint64(len(f.Bytes))<<32)
	if _, err := to.Write(header); err != nil || len(f.Bytes) == 0 {
		return err
	}
	_, err := to.Write(f.Bytes)
	return err
}

// ReadFrame reads a frame into new memory.
func ReadFrame(from io.Reader) (Frame, error) {
	var header [8]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return Frame{}, err
	}
	f, size := Frame{Tag: int(int32(binary.LittleEndian.Uint32(header[:])))}, int(binary.LittleEndian.Uint32(header[4:]))
	for have := 0; have < size; have = len(f.Bytes) { // a damaged length gets no more memory than its bytes earn
		const trusted = 4 << 20
		more := min(size-have, max(have, trusted))
		f.Bytes = slices.Grow(f.Bytes, more)[:have+more]
		if _, err := io.ReadFull(from, f.Bytes[have:]); err != nil {
			return Frame{}, fmt.Errorf("cluster: a frame is cut short: %v", err) // which is no io.EOF
		}
	}
	return f, nil
}

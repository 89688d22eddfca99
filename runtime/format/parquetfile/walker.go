package parquetfile

import (
	"encoding/binary"
	"errors"
	"io"
)

// walker steps over encoded bytes. After a failure it stays at their end, and gives zeros.
type walker struct {
	rest []byte
	err  error
}

func (w *walker) fail(err error) {
	if w.rest = nil; w.err == nil {
		w.err = err
	}
}

func (w *walker) take(n uint64) (taken []byte) {
	if n > uint64(len(w.rest)) {
		w.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken, w.rest = w.rest[:n], w.rest[n:]
	return taken
}

// little reads a little-endian number of n bytes.
func (w *walker) little(n uint64) (number uint64) {
	for i, b := range w.take(n) {
		number |= uint64(b) << (8 * i)
	}
	return number
}

func (w *walker) varint() uint64 {
	number, n := binary.Uvarint(w.rest)
	if n <= 0 {
		w.fail(io.ErrUnexpectedEOF)
		return 0
	}
	w.rest = w.rest[n:]
	return number
}

// The types of Thrift's compact protocol that Parquet uses.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftStruct = 12
)

// value steps over a Thrift value, which proves that the sizes in it are real.
func (w *walker) value(kind uint64, depth int) {
	if depth > maxDepth {
		w.fail(errors.New("it is nested too deeply"))
		return
	}
	switch kind {
	case thriftTrue, thriftFalse, thriftByte:
		w.take(1)
	case thriftI16, thriftI32, thriftI64:
		w.varint()
	case thriftDouble:
		w.take(8)
	case thriftBinary:
		w.take(w.varint())
	case thriftList:
		w.list(depth)
	case thriftStruct:
		w.fields(depth)
	default:
		w.fail(errors.New("it has a field of an unknown type"))
	}
}

func (w *walker) list(depth int) {
	header := w.little(1)
	length := header >> 4
	if length == 15 {
		length = w.varint()
	}
	if length > maxListLength {
		w.fail(errors.New("it has a list of over a million entries"))
	}
	for ; length > 0 && w.err == nil; length-- {
		if header&15 == thriftStruct && len(w.rest) > 0 && w.rest[0] == 0 { // a byte that would take hundreds in memory
			w.fail(errors.New("it lists an empty structure"))
		}
		w.value(header&15, depth+1)
	}
}

func (w *walker) fields(depth int) {
	for header := w.little(1); header != 0; header = w.little(1) {
		if header>>4 == 0 {
			w.varint() // the field's number
		}
		if kind := header & 15; kind != thriftTrue && kind != thriftFalse {
			w.value(kind, depth+1)
		}
	}
}

// deltas steps over at most so many numbers in DELTA_BINARY_PACKED, and returns their bytes.
func (w *walker) deltas(most int) []byte {
	start := w.rest
	blockSize, miniBlocks, count := w.varint(), w.varint(), w.varint()
	if w.varint(); count > uint64(most) || miniBlocks == 0 || blockSize < miniBlocks || blockSize > maxListLength {
		w.fail(errors.New("their header is wrong"))
	}
	for done := uint64(1); done < count && w.err == nil; {
		w.varint()
		for _, width := range w.take(miniBlocks) {
			if done >= count {
				break
			}
			if width > 64 {
				w.fail(errors.New("they are wider than 64 bits"))
			}
			done += blockSize / miniBlocks
			size := blockSize / miniBlocks * uint64(width) / 8
			if done >= count { // some writers do not pad the last run
				size = max(min(size, uint64(len(w.rest))), ((count+blockSize/miniBlocks-done)*uint64(width)+7)/8)
			}
			w.take(size)
		}
	}
	return start[:len(start)-len(w.rest)]
}

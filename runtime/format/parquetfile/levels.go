package parquetfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// levels decodes definition or repetition levels, as bytes.
type levels struct {
	runs
	highest uint8
	wide    []int32
}

func (l *levels) start(bytes []byte, highest int32) {
	l.runs.start(bytes, bits.Len32(uint32(highest)))
	l.highest = uint8(highest)
}

// skipHighest steps over n levels if they are one run of the highest.
func (l *levels) skipHighest(n int) bool {
	if l.spared > 0 || !l.nextRun() || l.packed != nil || l.value != int32(l.highest) || l.left < uint64(n) {
		return false
	}
	l.left -= uint64(n)
	return true
}

// countHighest counts the entries that have a value.
func (l *levels) countHighest(levels []uint8) int { return bytes.Count(levels, []byte{l.highest}) }

func (l *levels) read(dst []uint8) error {
	for len(dst) > 0 {
		n := len(dst)
		if l.spared > 0 {
			n = min(n, l.spared)
		} else if !l.nextRun() {
			return errShortPage
		} else if n = int(min(l.left, uint64(n))); n >= 8 && l.packed != nil && l.width == 1 {
			dst = dst[l.spreadBits(dst[:n]):]
			continue
		}
		if err := l.narrow(dst[:n]); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

// spreadBits is the quick way for a column that is merely optional. It returns how many of dst it set.
func (l *levels) spreadBits(dst []uint8) int {
	const ones, diagonal = 0x0101010101010101, 0x8040201008040201
	eights := len(dst) / 8
	for i, eight := range l.packed[:eights] {
		binary.LittleEndian.PutUint64(dst[8*i:], (uint64(eight)*ones&diagonal+0x7f*ones)>>7&ones)
	}
	l.packed, l.left = l.packed[eights:], l.left-uint64(8*eights)
	return 8 * eights
}

func (l *levels) narrow(dst []uint8) error {
	l.wide = slices.Grow(l.wide[:0], len(dst))[:len(dst)]
	if err := l.runs.read(l.wide); err != nil {
		return err
	}
	var above int32
	for i, level := range l.wide {
		dst[i], above = uint8(level), above|(int32(l.highest)-level)
	}
	if above < 0 {
		return Corrupt("a level is too high")
	}
	return nil
}

package storage

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

// Compress packs each block of a gzip stream by itself, with the end of the block before as its
// dictionary. So many processes can each pack some blocks, and together give the same bytes.

const gzipDictionary = 16 << 10

// Gzipped reports whether the extension of path names gzip, whose files can be packed as Stretches.
func Gzipped(path string) bool { return Compressed(path) && codecOf(path).extension == ".gz" }

// Stretch is some whole blocks of a gzip file's text.
type Stretch struct {
	// Text starts with the dictionary, unless the stretch is the First.
	Text        []Piece
	First, Last bool
}

// Stretches cuts a text into stretches of about some size.
func Stretches(text []Piece, size int64) (stretches []Stretch) {
	size = max(1, (size+blockSize-1)/blockSize) * blockSize
	ends, total := make([]int64, len(text)), int64(0)
	for i, piece := range text {
		total += piece.Size
		ends[i] = total
	}
	for start := int64(0); start == 0 || start < total; start += size {
		s, from, to := Stretch{First: start == 0, Last: start+size >= total}, max(0, start-gzipDictionary), min(start+size, total)
		for i, _ := slices.BinarySearch(ends, from+1); from < to; i++ {
			begin, end := ends[i]-text[i].Size, min(ends[i], to)
			s.Text, from = append(s.Text, text[i].cut(from-begin, end-begin)), end
		}
		stretches = append(stretches, s)
	}
	return stretches
}

// Checksum is that of some text.
type Checksum struct {
	CRC  uint32
	Size int64
}

// PackStretch writes a stretch's share of the file. After all shares comes the GzipTrailer.
func (r *Root) PackStretch(ctx context.Context, s Stretch, to io.Writer) (sum Checksum, err error) {
	text, buffer := r.ReadPieces(ctx, s.Text), make([]byte, gzipDictionary+blockSize)
	defer text.Close()
	dictionary, left := buffer[:0], SizeOf(s.Text)
	if s.First {
		_, err = to.Write([]byte{0x1f, 0x8b, 8, 9: 255}) // deflate, with no flags, time or system
	} else {
		dictionary, left = buffer[:gzipDictionary], left-gzipDictionary
		_, err = io.ReadFull(text, dictionary)
	}
	packer, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a level can be wrong
	for ; err == nil && (left > 0 || s.Last && left == 0); left -= blockSize {
		block := buffer[gzipDictionary:][:min(left, blockSize)]
		if _, err := io.ReadFull(text, block); err != nil {
			return sum, err
		}
		sum = Checksum{crc32.Update(sum.CRC, crc32.IEEETable, block), sum.Size + int64(len(block))}
		packer.ResetDict(to, dictionary)
		_, err = packer.Write(block)
		if err = cmp.Or(err, packer.Flush(), ctx.Err()); len(block) < blockSize {
			return sum, cmp.Or(err, packer.Close())
		}
		dictionary = append(buffer[:0], block[blockSize-gzipDictionary:]...)
	}
	return sum, err
}

// GzipTrailer ends a file whose stretches had these checksums.
func GzipTrailer(sums []Checksum) []byte {
	var whole Checksum
	for _, sum := range sums {
		whole = Checksum{shiftCRC(whole.CRC, sum.Size) ^ sum.CRC, whole.Size + sum.Size}
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, whole.CRC), uint32(whole.Size))
}

// shiftCRC gives what a text's CRC adds to that of a longer text, in which n bytes follow it.
// A CRC is a remainder of polynomials, so that is its product with x^(8n).
func shiftCRC(crc uint32, n int64) uint32 {
	for power := uint32(1) << (31 - 8); n > 0; n, power = n>>1, timesCRC(power, power) {
		if n&1 != 0 {
			crc = timesCRC(crc, power)
		}
	}
	return crc
}

// timesCRC multiplies modulo the CRC's polynomial. The top bit stands for x^0.
func timesCRC(a, b uint32) (product uint32) {
	for ; a != 0; a, b = a<<1, b>>1^b&1*crc32.IEEE {
		product ^= a >> 31 * b
	}
	return product
}

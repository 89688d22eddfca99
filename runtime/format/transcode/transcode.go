// Package transcode reads text files of any encoding as UTF-8.
package transcode

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/value"
)

// InvalidByte is the first byte that is not valid in a file's encoding.
type InvalidByte struct{ Value byte }

func (b *InvalidByte) Error() string { return fmt.Sprintf("invalid byte 0x%02X", b.Value) }

// NewReader reads text in an encoding as UTF-8. After the last valid
// character it returns an *InvalidByte.
func NewReader(source io.Reader, encoding *value.Encoding) io.Reader {
	return &decoder{source: source, encoding: encoding}
}

type decoder struct {
	source   io.Reader
	encoding *value.Encoding
	raw      []byte // read but not decoded
	text     []byte
	sent     int // of text
	err      error
}

func (d *decoder) Read(b []byte) (int, error) {
	for d.sent == len(d.text) {
		if d.err != nil {
			return 0, d.err
		}
		d.decodeMore()
	}
	n := copy(b, d.text[d.sent:])
	d.sent += n
	return n, nil
}

func (d *decoder) decodeMore() {
	const least, most = 1 << 10, 64 << 10 // small files stay cheap
	held := len(d.raw)
	// Reading at least as much as is held keeps a long run of UTF-7 linear.
	more := max(held, min(most, least+2*cap(d.raw)))
	d.raw = slices.Grow(d.raw, more)[:held+more]
	more, d.err = Fill(d.source, d.raw[held:])
	text, n, ok := d.encoding.DecodeStrict(d.text[:0], d.raw[:held+more], d.err == io.EOF)
	if !ok {
		d.err = &InvalidByte{d.raw[n]}
	}
	d.text, d.sent, d.raw = text, 0, append(d.raw[:0], d.raw[n:held+more]...)
}

// ByteOrderMark returns the encoding that a file's mark selects, and the mark's size.
func ByteOrderMark(head []byte, declared *value.Encoding) (*value.Encoding, int) {
	for _, encoding := range []*value.Encoding{declared, value.UTF8, value.UTF32, value.Unicode, value.BigEndianUnicode} {
		if mark := encoding.Preamble(); mark != nil && bytes.HasPrefix(head, mark) {
			return encoding, len(mark)
		}
	}
	return declared, 0
}

// Fill reads until b is full. Unlike io.ReadFull it keeps a stream that has
// ended apart from one that is cut off.
func Fill(source io.Reader, b []byte) (n int, err error) {
	for n < len(b) && err == nil {
		var more int
		more, err = source.Read(b[n:])
		n += more
	}
	return n, err
}

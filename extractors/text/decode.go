package text

import (
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/value"
)

// invalidByte is the first byte that is not valid in a file's encoding.
type invalidByte struct{ value byte }

func (b *invalidByte) Error() string { return fmt.Sprintf("invalid byte 0x%02X", b.value) }

// decoder reads text in another encoding as UTF-8. After the last valid
// character it returns an *invalidByte.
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
	more, d.err = fill(d.source, d.raw[held:])
	text, n, ok := d.encoding.DecodeStrict(d.text[:0], d.raw[:held+more], d.err == io.EOF)
	if !ok {
		d.err = &invalidByte{d.raw[n]}
	}
	d.text, d.sent, d.raw = text, 0, append(d.raw[:0], d.raw[n:held+more]...)
}

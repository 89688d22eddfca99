package storage

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestManyMembersAreOneFile(t *testing.T) {
	text := make([]byte, 4*runBytes)
	must(rand.NewChaCha8([32]byte{}).Read(text))
	stored := func(text []byte) []byte {
		var member bytes.Buffer
		w := must(gzip.NewWriterLevel(&member, gzip.NoCompression))
		must(w.Write(text))
		check(w.Close())
		return member.Bytes()
	}
	join := func(text []byte, size int, pack func([]byte) []byte) (file []byte) {
		for some := range slices.Chunk(text, size) {
			file = append(file, pack(some)...)
		}
		return file
	}
	small, encoder := join(text, 70_000, stored), must(zstd.NewWriter(nil))
	for name, c := range map[string]struct{ file, want []byte }{
		"small.gz":        {small, text},
		"then-large.gz":   {slices.Concat(small, stored(text)), slices.Concat(text, text)},
		"false-starts.gz": {join(small, 300_000, stored), small},
		"frames.zst":      {join(text, 70_000, func(some []byte) []byte { return encoder.EncodeAll(some, nil) }), text},
	} {
		stream, _ := Decompress(name, bytes.NewReader(c.file))
		if got, err := io.ReadAll(stream); err != nil || !bytes.Equal(got, c.want) {
			t.Errorf("%s: %d bytes in place of %d (%v)", name, len(got), len(c.want), err)
		}
	}
	_, err := unpack(bytes.NewReader(small[:len(small)-1]))
	wantDiagnostic(t, err, "In/a.gz: error: the gzip file is truncated")
	small[2*runBytes] ^= 1
	_, err = unpack(bytes.NewReader(small))
	wantDiagnostic(t, err, "In/a.gz: error: the file is corrupt")
}

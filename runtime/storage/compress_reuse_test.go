package storage

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestStreamsInTurnAreIndependent(t *testing.T) {
	for _, name := range []string{"a.gz", "a.zst"} {
		for _, text := range []string{strings.Repeat("a row\n", 1_000_000), "", "a row\n", strings.Repeat("another\n", 50_000)} {
			var packed bytes.Buffer
			w, _ := Compress(name, &packed)
			if _, err := io.WriteString(w, text); err != nil || w.Close() != nil || w.Close() != nil {
				t.Fatalf("%s: cannot write %d bytes: %v", name, len(text), err)
			}
			r, _ := Decompress(name, &packed)
			if got, err := io.ReadAll(r); err != nil || r.Close() != nil || string(got) != text {
				t.Errorf("%s: wrote %d bytes, and read back %d that differ: %v", name, len(text), len(got), err)
			}
		}
	}
}

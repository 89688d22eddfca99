package storage

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func TestGzipStreamsInTurnAreIndependent(t *testing.T) {
	for _, text := range []string{strings.Repeat("a row\n", 200_000), "", "a row\n", strings.Repeat("another\n", 50_000)} {
		var packed bytes.Buffer
		w, _ := Compress("a.gz", &packed)
		if _, err := io.WriteString(w, text); err != nil || w.Close() != nil || w.Close() != nil {
			t.Fatalf("cannot write %d bytes: %v", len(text), err)
		}
		r, err := gzip.NewReader(&packed)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || string(got) != text {
			t.Errorf("wrote %d bytes, and read back %d that differ: %v", len(text), len(got), err)
		}
	}
}

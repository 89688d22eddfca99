package storage

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"
)

func sampleText(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "%d,row\n", random.IntN(1000))
	}
	return text[:size]
}

func pack(text []byte) []byte {
	var packed bytes.Buffer
	w, _ := Compress("a.GZ", &packed)
	must(w.Write(text))
	check(w.Close())
	return packed.Bytes()
}

func unpack(r io.Reader) ([]byte, error) {
	stream, _ := Decompress("In/a.gz", r)
	defer stream.Close()
	return io.ReadAll(stream)
}

func TestGzipRoundTrip(t *testing.T) {
	for _, size := range []int{0, 1, blockSize, 3*blockSize + 7} {
		text := sampleText(size)
		packed := pack(text)
		if got := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))); !bytes.Equal(got, text) {
			t.Errorf("%d bytes: the standard library reads something else", size)
		}
		if got := must(unpack(bytes.NewReader(slices.Concat(packed, packed)))); !bytes.Equal(got, slices.Concat(text, text)) {
			t.Errorf("%d bytes: two members do not read as one file", size)
		}
	}
	if _, ok := Decompress("a.gz/b.csv", nil); ok {
		t.Error("a plain file was unpacked")
	}
}

func TestDamagedGzip(t *testing.T) {
	packed := pack(sampleText(300))
	for n := range packed {
		_, err := unpack(bytes.NewReader(packed[:n]))
		wantDiagnostic(t, err, "In/a.gz: error: the gzip file is truncated")
	}
	_, err := unpack(io.MultiReader(bytes.NewReader(packed[:50]), iotest.ErrReader(errBroken)))
	if !errors.Is(err, errBroken) {
		t.Errorf("a failed read became %v", err)
	}
	packed[len(packed)-5]++
	for _, file := range [][]byte{packed, sampleText(300)} {
		_, err := unpack(bytes.NewReader(file))
		wantDiagnostic(t, err, "corrupt")
	}
}

func TestClosingEarlyStopsTheGoroutine(t *testing.T) {
	member, ahead := pack(sampleText(blockSize)), (runtime.GOMAXPROCS(0)+4)*runBytes+16*blockSize
	packed := bytes.NewReader(bytes.Repeat(member, 2*ahead/len(member)))
	stream, _ := Decompress("a.gz", packed)
	must(stream.Read(make([]byte, 1)))
	check(stream.Close())
	if packed.Len() == 0 {
		t.Error("the whole file was read")
	}
}

func TestZstdRoundTrip(t *testing.T) {
	for _, size := range []int{0, 1, 40*blockSize + 7} {
		text := sampleText(size)
		var packed bytes.Buffer
		w, _ := Compress("a.zst", &packed)
		must(w.Write(text))
		check(w.Close())
		if got := must(unpackAs("a.zst", bytes.Repeat(packed.Bytes(), 2))); !bytes.Equal(got, slices.Concat(text, text)) {
			t.Errorf("%d bytes: two frames do not read as one file", size)
		}
	}
}

func unpackAs(name string, packed []byte) ([]byte, error) {
	stream, _ := Decompress(name, bytes.NewReader(packed))
	defer stream.Close()
	return io.ReadAll(stream)
}

func TestDamagedZstdAndBzip2(t *testing.T) {
	for name, packed := range map[string]string{ // each holds "a,1\n"
		"a.zst": "\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00\x61\x2c\x31\x0a",
		"a.bz2": "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x20\xbf\x92\x6c\x00\x00\x01\xd9\x00\x00\x10\x00\x04\x20\x00\x20\x00\x20\x00\x21\x9a\x68\x33\x4d\x32\xbc\x5d\xc9\x14\xe1\x42\x40\x82\xfe\x49\xb0",
	} {
		if got := must(unpackAs(name, []byte(packed))); string(got) != "a,1\n" {
			t.Errorf("%s holds %q", name, got)
		}
		for n := range len(packed) {
			_, err := unpackAs(name, []byte(packed[:n]))
			wantDiagnostic(t, err, name+": error: the ")
		}
	}
	_, err := unpackAs("a.zst", []byte("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a")) // a window of 2 GiB
	wantDiagnostic(t, err, "more than 128 MiB")
}

// fullDisk takes so many bytes.
type fullDisk struct{ room int }

func (f *fullDisk) Write(p []byte) (int, error) {
	if f.room -= len(p); f.room < 0 {
		return 0, errBroken
	}
	return len(p), nil
}

func TestPackingOntoAFullDisk(t *testing.T) {
	text := sampleText(12 * blockSize)
	size := len(pack(text))
	for _, room := range []int{0, 20, size / 2, size - 1} {
		w, _ := Compress("a.gz", &fullDisk{room})
		_, err := w.Write(text)
		if err = errors.Join(err, w.Close()); !errors.Is(err, errBroken) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}

func TestFailedPackingLeavesNoGoroutines(t *testing.T) {
	const files = 20
	text := sampleText(blockSize)
	for _, name := range []string{"a.gz", "a.zst"} {
		before := runtime.NumGoroutine()
		for range files {
			packer, _ := Compress(name, &fullDisk{room: 100})
			for err := error(nil); err == nil; {
				_, err = packer.Write(text)
			}
			if packer.Close() == nil {
				t.Fatalf("%s was closed with no error", name)
			}
		}
		if left := runtime.NumGoroutine() - before; left >= files {
			t.Errorf("%s leaves %d goroutines", name, left)
		}
	}
}

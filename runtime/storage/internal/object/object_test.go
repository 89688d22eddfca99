package object

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// memory is a Client that counts what passes through it.
type memory struct {
	Client
	mutex          sync.Mutex
	objects, parts map[string][]byte
	open           int
	gets, got, put int
	cutAt          int // the most bytes that an answer has, if above 0
	refuseParts    bool
}

func newMemory() (*memory, *Bucket) {
	m := &memory{objects: map[string][]byte{}, parts: map[string][]byte{}}
	b := NewBucket(m, 0)
	b.room = 16 << 20
	return m, b
}

func (m *memory) lock() func() {
	m.mutex.Lock()
	return m.mutex.Unlock
}

func (m *memory) Get(_ context.Context, key, _ string, r Range) (Object, io.ReadCloser, error) {
	defer m.lock()()
	data := m.objects[key]
	sent := data[r.Offset:min(r.end(), int64(len(data)))]
	if m.cutAt > 0 {
		sent = sent[:min(len(sent), m.cutAt)]
	}
	m.gets, m.got = m.gets+1, m.got+len(sent)
	return Object{Key: key, Size: int64(len(data))}, io.NopCloser(bytes.NewReader(sent)), nil
}

func (m *memory) Put(_ context.Context, key string, data []byte, _ Condition) (string, error) {
	defer m.lock()()
	m.objects[key], m.put = slices.Clone(data), m.put+len(data)
	return "", nil
}

func (*memory) Limits() Limits { return Limits{SmallestPart: 1000, MostParts: 10_000} }

func (m *memory) Begin(_ context.Context, key string) (Upload, error) {
	defer m.lock()()
	m.open++
	return Upload{Key: key}, nil
}

func (m *memory) keep(data []byte) (string, error) {
	if m.refuseParts {
		return "", &Error{Status: http.StatusForbidden}
	}
	tag := strconv.Itoa(len(m.parts))
	m.parts[tag] = slices.Clone(data)
	return tag, nil
}

func (m *memory) PutPart(_ context.Context, _ Upload, _ int32, data []byte) (string, error) {
	defer m.lock()()
	m.put += len(data)
	return m.keep(data)
}

func (m *memory) CopyPart(_ context.Context, _ Upload, _ int32, from string, r Range) (string, error) {
	defer m.lock()()
	return m.keep(m.objects[from][r.Offset:r.end()])
}

func (m *memory) Complete(_ context.Context, u Upload, tags []string, _ Condition) error {
	defer m.lock()()
	var whole []byte
	for i, tag := range tags {
		if i < len(tags)-1 && int64(len(m.parts[tag])) < m.Limits().SmallestPart {
			return &Error{Status: http.StatusBadRequest, Code: "EntityTooSmall"}
		}
		whole = append(whole, m.parts[tag]...)
	}
	m.objects[u.Key], m.open = whole, m.open-1
	return nil
}

func (m *memory) Abort(context.Context, Upload) error {
	defer m.lock()()
	m.open--
	return nil
}

func (*memory) Uploads(context.Context, string) ([]Upload, error) { return nil, nil }

func noise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return data
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func openNoise(t *testing.T, size int) (*memory, *Reader) {
	m, b := newMemory()
	m.objects["a"] = noise(1, size)
	r, err := b.Open(t.Context(), "a")
	check(t, err)
	t.Cleanup(func() {
		if check(t, r.Close()); b.ahead.Load() != 0 {
			t.Errorf("%d bytes of the bucket's room are lost", b.ahead.Load())
		}
	})
	return m, r
}

func wantBytes(t *testing.T, m *memory, r *Reader, at Range) {
	got := make([]byte, at.Length)
	n, err := r.ReadAt(got, at.Offset)
	want := m.objects["a"][at.Offset:min(at.end(), r.Size)]
	if !bytes.Equal(got[:n], want) || (err == io.EOF) != (len(want) < len(got)) {
		t.Errorf("%v: got %d bytes and %v", at, n, err)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var held int64
	for _, b := range r.blocks {
		held += b.Length
	}
	if held > 3*r.bucket.room {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestScanFetchesEachByteOnceAndEarly(t *testing.T) {
	const size, step = 70<<20 + 3, 300_000
	m, r := openNoise(t, size)
	for at := int64(0); at < size; at += step {
		if wantBytes(t, m, r, Range{at, step}); at < size-2*blockSize && r.bucket.ahead.Load() < blockSize {
			t.Fatalf("nothing is on its way at byte %d", at)
		}
	}
	if m.got != size || m.gets != 2+size/blockSize {
		t.Errorf("fetched %d bytes in %d requests", m.got, m.gets)
	}
}

func TestReadsAnywhereOnManyThreads(t *testing.T) {
	const size = 60 << 20
	m, r := openNoise(t, size)
	var reading sync.WaitGroup
	for seed := range uint64(4) {
		reading.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 30 {
				wantBytes(t, m, r, Range{random.Int64N(size), 1 + random.Int64N(1<<random.IntN(23))})
			}
		})
	}
	reading.Wait()
}

func TestOnlyExpectedRangesAreFetched(t *testing.T) {
	const size, length = 64 << 20, 5 << 20
	m, r := openNoise(t, size)
	groups := [][]Range{{{2 << 20, length}, {20 << 20, length}}, {{34 << 20, length}, {52 << 20, length}}}
	for _, group := range groups {
		r.Expect(append(group, Range{-1, 5}, Range{size, 1}))
	}
	for _, group := range groups {
		for at := int64(0); at < length; at += 64 << 10 {
			wantBytes(t, m, r, Range{group[0].Offset + at, 64 << 10})
			wantBytes(t, m, r, Range{group[1].Offset + at, 64 << 10})
		}
	}
	if m.got != 1<<20+4*length || m.gets != 9 {
		t.Errorf("fetched %d bytes in %d requests", m.got, m.gets)
	}
}

func TestCutAnswersAreResumed(t *testing.T) {
	m, r := openNoise(t, 6<<20)
	m.cutAt = 100_000
	if wantBytes(t, m, r, Range{0, 6 << 20}); m.got != 6<<20 {
		t.Errorf("fetched %d bytes", m.got)
	}
}

func newUploader(b *Bucket) *Uploader {
	return b.NewUploader(func(context.Context) error { return nil })
}

func same(err error) error { return err }

func TestManyWritersShareLittleMemory(t *testing.T) {
	m, b := newMemory()
	u, want := newUploader(b), map[*Writer][]byte{}
	for i := range 40 {
		want[u.Create(strconv.Itoa(i), same)] = noise(i, 1<<20+9<<20*(i/39))
	}
	for at := 0; at < 10<<20; at += 100_000 {
		for w, data := range want {
			_, err := w.Write(data[min(at, len(data)):min(at+100_000, len(data))])
			if check(t, err); u.held.Load() > b.room/2 {
				t.Fatalf("it holds %d bytes", u.held.Load())
			}
		}
	}
	for w := range want {
		check(t, w.Close())
	}
	check(t, errors.Join(u.Wait(t.Context()), u.Close()))
	for w, data := range want {
		if !bytes.Equal(m.objects[w.key], data) {
			t.Errorf("%s has changed", w.key)
		}
	}
}

func TestAppendCopiesWithinTheStore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		m, b := newMemory()
		b.largestCopy = 3000
		u, small := newUploader(b), 0
		w, sources := u.Create("joined", same), make([][]byte, 1+random.IntN(6))
		for i := range sources {
			sources[i] = noise(i, []int{0, 1, 999, 1000, 1500, 50_000}[random.IntN(6)])
			if m.objects[strconv.Itoa(i)] = sources[i]; len(sources[i]) < 1000 {
				small++
			}
		}
		for i, source := range sources {
			check(t, w.Append(strconv.Itoa(i), Range{Length: int64(len(source))}))
		}
		check(t, errors.Join(w.Close(), u.Wait(t.Context()), u.Close()))
		if !bytes.Equal(m.objects["joined"], slices.Concat(sources...)) || m.put > 1500*len(sources) || small == 0 && m.put > 0 {
			t.Fatalf("joined %d bytes, and sent %d", len(m.objects["joined"]), m.put)
		}
	}
}

func TestAppendTakesMoreRangesThanTheStoreTakesParts(t *testing.T) {
	m, b := newMemory()
	u, ranges := newUploader(b), m.Limits().MostParts+500
	w := u.Create("joined", same)
	m.objects["a"] = noise(1, 1000)
	for range ranges {
		check(t, w.Append("a", Range{Length: 1000}))
	}
	check(t, errors.Join(w.Close(), u.Wait(t.Context()), u.Close()))
	if !bytes.Equal(m.objects["joined"], bytes.Repeat(m.objects["a"], ranges)) {
		t.Errorf("joined %d bytes", len(m.objects["joined"]))
	}
}

func TestLargeCopyIsMadeInParts(t *testing.T) {
	m, b := newMemory()
	b.largestCopy, m.objects["a"] = 4000, noise(1, 9001)
	check(t, b.Copy(t.Context(), "a", "b", 9001, Condition{}))
	m.refuseParts = true
	if err := b.Copy(t.Context(), "a", "c", 9001, Condition{}); err == nil || m.open != 0 || !bytes.Equal(m.objects["a"], m.objects["b"]) {
		t.Errorf("got %v, with %d uploads open", err, m.open)
	}
}

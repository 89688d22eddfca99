package storage

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/storage/storagetest"
)

func writePart(ctx context.Context, root *Root, token string, data []byte) string {
	w, name, err := root.CreatePart(ctx, token)
	check(err)
	must(w.Write(data))
	check(w.Close())
	return name
}

// adopt has another root write parts of some sizes beside a source, and join all but their first bytes for a target.
func adopt(t *testing.T, config Config, source, target string, sizes ...int) {
	ctx := t.Context()
	driver := must(config.Open(ctx))
	defer driver.Close()
	worker := must(driver.Config().Attach(ctx))
	defer worker.Close()
	tx := must(driver.Begin(ctx))
	token := must(tx.Share(ctx, target))
	want, pieces := []byte("head"), []Piece{Literal([]byte("head"))}
	for i, size := range sizes {
		data := noise(byte(i), 1+size)
		want = append(want, data[1:]...)
		pieces = append(pieces, Piece{Part: writePart(ctx, worker, must(tx.Share(ctx, source)), data), Offset: 1, Size: int64(size)})
	}
	joined, twin := must(worker.JoinParts(ctx, token, pieces)), must(worker.JoinParts(ctx, token, pieces))
	if joined == twin || !bytes.Equal(must(readAll(driver.OpenPart(ctx, twin))), want) {
		t.Error("a second attempt did not make a part of its own")
	}
	check(tx.Adopt(ctx, target, joined))
	check(tx.Commit(ctx))
	if _, err := worker.JoinParts(ctx, token, pieces); err == nil && len(sizes) > 0 {
		t.Error("parts outlived their transaction")
	}
	if !bytes.Equal(must(readAll(driver.Open(ctx, target))), want) {
		t.Errorf("parts of %d bytes were joined wrongly", sizes)
	}
}

func TestCloudJoinsParts(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		for _, sizes := range [][]int{{3}, {3, 0, 4}, {10, 11 << 20, 5 << 20, 7}} {
			adopt(t, Config{DataRoot: store.URL()}, "a", "out/joined", sizes...)
		}
		adopt(t, Config{DataRoot: t.TempDir(), Mounts: map[string]string{"D:": store.URL()}}, "a", "D:/mounted", 1, 2)
		wantNoLitter(t, store)
	})
}

func TestJoinsParts(t *testing.T) {
	dir := t.TempDir()
	for _, sizes := range [][]int{{}, {3}, {0, 5 << 20, 0, 4}} {
		adopt(t, Config{DataRoot: dir}, "a", "joined", sizes...)
	}
	if left := survey(dir); len(left) != 1 {
		t.Errorf("left %d files", len(left))
	}
	root, ctx := open(t, dir), t.Context()
	first, second := must(root.Begin(ctx)), must(root.Begin(ctx))
	token := must(first.Share(ctx, "a"))
	part := writePart(ctx, root, token, nil)
	if _, err := root.JoinParts(ctx, token, []Piece{{Part: part, Size: 1}}); err == nil || !strings.Contains(err.Error(), "shorter") {
		t.Errorf("joining a part that has lost its end gave %v", err)
	}
	if second.Adopt(ctx, "a", part) == nil || second.Commit(ctx) == nil || first.Adopt(ctx, "a", part) != nil || first.Adopt(ctx, "b", part) == nil {
		t.Error("a part was adopted by another transaction, or twice")
	}
	check(first.Abort())
}

func TestStretchesHaveTheBytesOfCompress(t *testing.T) {
	root, words := open(t, t.TempDir()), noise(1, 5*blockSize)
	for i := range words {
		words[i] = "aab \n"[words[i]%5]
	}
	for _, size := range []int{0, 1, blockSize - 1, blockSize, 2 * blockSize, 4*blockSize + 77} {
		var want, got bytes.Buffer
		text := words[:size]
		whole, _ := Compress("a.gz", &want)
		must(io.Copy(whole, bytes.NewReader(text)))
		check(whole.Close())
		var sums []Checksum
		for _, s := range Stretches([]Piece{Literal(text[:size/3]), Literal(nil), Literal(text[size/3:])}, blockSize+1) {
			sums = append(sums, must(root.PackStretch(t.Context(), s, &got)))
		}
		if got.Write(GzipTrailer(sums)); !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%d bytes pack to %d in stretches, and to %d others at once", size, got.Len(), want.Len())
		}
	}
}

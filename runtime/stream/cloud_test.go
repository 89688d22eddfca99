package stream_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestMain(m *testing.M) { os.Exit(storagetest.Main(m)) }

func TestObjectStores(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		l, ctx := newLake(t, sums), t.Context()
		check(l.root.Close())
		l.root = must(storage.Open(ctx, store.URL()))
		put := func(name, text string) {
			transaction := must(l.root.Begin(ctx))
			to := must(transaction.Create(ctx, name))
			must(io.WriteString(to, text))
			check(to.Close())
			check(transaction.Commit(ctx))
		}
		const first = "2024-03-01 10:00,1\n"
		put("in/a", first)
		l.once()
		put("in/a", first+"2024-03-01 10:01,2\n")
		put("in/b", "2024-03-01 11:00,4\n")
		if batch := l.once(); batch.Rows != 2 || l.once().Number != 0 {
			t.Errorf("the second batch was %+v, or there was a third", batch)
		}
		outputs := must(l.root.List(ctx, "out"))
		file := must(l.root.Open(ctx, "out/s-0000000002.csv"))
		defer file.Close()
		info := file.Info()
		if text := must(io.ReadAll(io.NewSectionReader(file, 0, info.Size))); len(outputs) != 1 || string(text) != "10:00,3\r\n" {
			t.Errorf("there are %d outputs, and the last has %q", len(outputs), text)
		}
		if !info.Modified.Equal(outputs[0].Modified) { // else each look would open every file
			t.Errorf("a file is listed as of %s, and opened as of %s", outputs[0].Modified, info.Modified)
		}
		put("in/c", first)
		late := must(l.root.State().Open(ctx, l.once().LateFiles))
		defer late.Close()
		if text := must(io.ReadAll(io.NewSectionReader(late, 0, late.Info().Size))); !strings.Contains(string(text), "10:00:00.0000000,1,") {
			t.Errorf("the late rows are %q", text)
		}
		put("in/d", "2024-03-01 11:01,8\n")
		l.once()
		if names := must(l.root.State().List(ctx, lateFolder)); len(names) != 1 {
			t.Errorf("the files of late rows are %q", names)
		}
	})
}

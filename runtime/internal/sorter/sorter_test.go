package sorter_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/internal/sorter"
)

func payloadOf(key string) string { return key[len(key)/2:] }

// fill adds n random records through three writers, and returns their keys in order.
func fill(t *testing.T, s *sorter.Sorter, n int) (keys []string, err error) {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	writers := []*sorter.Writer{s.NewWriter(), s.NewWriter(), s.NewWriter()}
	for i := range n {
		text := strings.Repeat("k", []int{0, 0, 0, 7, 30, 300}[r.IntN(6)])
		if r.IntN(5000) == 0 {
			text = strings.Repeat("k", 70_000)
		}
		key := binary.BigEndian.AppendUint64(fmt.Appendf(nil, "%s%d\x00", text, r.IntN(1+n/10)), uint64(i))
		w := writers[i/100%3]
		w.Keys.Add(key)
		w.Payloads.Add([]byte(payloadOf(string(key))))
		if keys = append(keys, string(key)); i%100 == 99 && err == nil {
			err = w.Added(t.Context())
		}
	}
	for _, w := range writers {
		if err == nil {
			err = w.Close(t.Context())
		}
	}
	slices.Sort(keys)
	return keys, err
}

func TestRangesGiveEveryRecordInOrder(t *testing.T) {
	for _, c := range []struct {
		records     int
		limit, keep int64
	}{
		{0, 1 << 30, sorter.All}, {1, 1, sorter.All}, {40_000, 1 << 30, sorter.All}, {40_000, 4 << 20, sorter.All},
		{40_000, 1, sorter.All}, {40_000, 1 << 30, 7}, {40_000, 1 << 30, 0}, {20_000, 1, 150},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			budget := &memory.Budget{Limit: c.limit, Threads: 3, SpillFolder: t.TempDir()}
			s := sorter.New(&memory.Account{Budget: budget}, c.keep)
			want, err := fill(t, s, c.records)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			r := s.NewReader()
			for _, keys := range s.Cut(sorter.MaxPrefix) {
				for r.Seek(keys); r.Valid(); r.Advance() {
					if got = append(got, string(r.Key())); string(r.Payload()) != payloadOf(string(r.Key())) {
						t.Fatalf("record %d has another's payload", len(got))
					}
				}
			}
			kept := min(int64(len(want)), c.keep)
			if r.Err() != nil || int64(len(got)) < kept || c.keep == sorter.All && len(got) != len(want) || !slices.Equal(got[:kept], want[:kept]) {
				t.Errorf("got %d records, error %v; want the first %d in order", len(got), r.Err(), kept)
			}
			if spilled := budget.Spilled() > 0; spilled != (c.limit < 1<<30) {
				t.Errorf("spilled is %v", spilled)
			}
			s.Release()
			if left, _ := os.ReadDir(budget.SpillFolder); budget.Used() != 0 || len(left) > 0 {
				t.Errorf("%d bytes and %d files are left", budget.Used(), len(left))
			}
		})
	}
}

func TestUnusableSpillFolderNamesTheFix(t *testing.T) {
	budget := &memory.Budget{Limit: 1, Threads: 1, SpillFolder: filepath.Join(t.TempDir(), "absent")}
	_, err := fill(t, sorter.New(&memory.Account{Budget: budget}, sorter.All), 500)
	if err == nil || !strings.Contains(err.Error(), budget.SpillFolder) || !strings.Contains(err.Error(), "--memory-limit") {
		t.Errorf("got %v", err)
	}
}

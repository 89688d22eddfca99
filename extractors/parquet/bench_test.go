package parquet_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	outputter "github.com/usql/usql/outputters/parquet"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// BenchmarkOrders writes and reads a small and a large file of eight ordinary columns, on one thread.
func BenchmarkOrders(b *testing.B) {
	columns := []format.Column{
		{Name: "id", Type: types.Long}, {Name: "customer", Type: types.Int}, {Name: "units", Type: types.Int.OrNull()},
		{Name: "price", Type: types.Decimal}, {Name: "weight", Type: types.Double}, {Name: "placed", Type: types.DateTime},
		{Name: "status", Type: types.String}, {Name: "note", Type: types.String},
	}
	for _, size := range []int{1000, 1_000_000} {
		random, rows := rand.New(rand.NewPCG(1, 2)), make([][]any, size)
		for i := range rows {
			rows[i] = []any{
				int64(i), random.Int32N(1e6), random.Int32N(20), value.NewDecimal(random.Int64N(1e6), 2), random.Float64(),
				value.DateTime(value.UnixEpochTicks + i*value.TicksPerSecond), fmt.Sprint("status ", i%5), fmt.Sprint("order number ", random.Uint32()),
			}
		}
		var batches []*vector.Batch
		for i := 0; i < size; i += vector.MaxRows {
			batches = append(batches, batchOf(columns, rows[i:min(i+vector.MaxRows, size)]))
		}
		file, o := write(columns, rows, nil), must(outputter.Factories()[0].New(columns, format.Options{}))
		b.Run(fmt.Sprint("out/", size), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				w := must(o.Create(b.Context(), "a.parquet", io.Discard))
				for _, batch := range batches {
					check(w.Write(b.Context(), batch))
				}
				check(w.Close())
			}
		})
		b.Run(fmt.Sprint("in/", size), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				check(scan(columns, input(file, len(columns)), func(*vector.Batch) {}))
			}
		})
	}
}

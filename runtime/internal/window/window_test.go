package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// The columns of the test rows.
const (
	partitionColumn = iota
	orderColumn
	numberColumn
	textColumn
)

var inputTypes = []*types.Type{types.Int.OrNull(), types.Double.OrNull(), types.Long.OrNull(), types.String}

type row = []any

// memoryRows overwrites its one batch at each read, and counts the rows read.
type memoryRows struct {
	all   *vector.Batch
	batch *vector.Batch
	read  *int64
}

func (m *memoryRows) Len() int64 { return int64(m.all.Size) }

func (m *memoryRows) Read(from, to int64) (*vector.Batch, error) {
	if to-from > vector.MaxRows || from >= to {
		return nil, fmt.Errorf("a read of [%d, %d)", from, to)
	}
	*m.read += to - from
	m.batch.Reset(0)
	if from%3 == 1 { // sometimes with a row outside the selection
		m.batch.Append(m.all.Columns, m.all.Rows[from-1:to])
		m.batch.Rows = m.batch.Rows[1:]
	} else {
		m.batch.Append(m.all.Columns, m.all.Rows[from:to])
	}
	return m.batch, nil
}

func opener(columns []*types.Type, rows []row, read *int64) func() Rows {
	all := vector.NewBatch(columns)
	all.Reset(len(rows))
	for i, r := range rows {
		for j, v := range r {
			all.Columns[j].Set(int32(i), v)
		}
	}
	return func() Rows { return &memoryRows{all, vector.NewBatch(columns), read} }
}

func newNode() (*plan.Window, []*plan.Column) {
	var columns []*plan.Column
	for i, t := range inputTypes {
		columns = append(columns, &plan.Column{ID: i, Name: fmt.Sprint("c", i), Type: t})
	}
	return &plan.Window{
		Input:     &plan.Values{Columns: columns},
		Partition: columns[:1],
		Order:     []plan.SortKey{{Column: columns[orderColumn]}},
	}, columns
}

func newCall(f plan.Function, result *types.Type, args ...*plan.Column) plan.WindowCall {
	return plan.WindowCall{Aggregation: plan.Aggregation{Function: f, Args: args, Column: &plan.Column{Type: result.OrNull()}}}
}

func drain(t *testing.T, c *Computer, open func() Rows) (rows []row) {
	t.Helper()
	c.Start(open, 0)
	for {
		batch, err := c.Next(t.Context())
		if errors.Is(err, io.EOF) {
			return rows
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, i := range batch.Rows {
			var r row
			for _, column := range batch.Columns {
				if column.Len() != batch.Size {
					t.Fatalf("a column has %d rows, in a batch of size %d", column.Len(), batch.Size)
				}
				r = append(r, column.Get(i))
			}
			rows = append(rows, r)
		}
	}
}

func randomPartitions(r *rand.Rand) [][]row {
	partitions := make([][]row, r.IntN(7))
	longest := []int{2, 6, 45}[r.IntN(3)]
	for p := range partitions {
		n, order := 1+r.IntN(longest), 0.0
		values := r.IntN(n + n/2 + 1)
		for i := range n {
			order += float64(r.IntN(3) / 2 * r.IntN(9))
			current := row{int32(p), order, int64(r.IntN(40) - 20), fmt.Sprint("s", r.IntN(50))}
			for column, null := range []bool{p == len(partitions)-1, i >= values, r.IntN(4) == 0, r.IntN(4) == 0} {
				if null {
					current[column] = nil
				}
			}
			partitions[p] = append(partitions[p], current)
		}
	}
	return partitions
}

func randomFrame(r *rand.Rand) plan.Frame {
	reach := []int64{2, 30}[r.IntN(2)]
	a, b := r.Int64N(2*reach+1)-reach, r.Int64N(2*reach+1)-reach
	frame := plan.Frame{Start: min(a, b), End: max(a, b)}
	if r.IntN(3) == 0 {
		frame.Start = -plan.Unbounded
	}
	if r.IntN(4) == 0 {
		frame.End = plan.Unbounded
	}
	return frame
}

func randomCalls(r *rand.Rand, columns []*plan.Column) []plan.WindowCall {
	order, number, text := columns[orderColumn], columns[numberColumn], columns[textColumn]
	calls := []plan.WindowCall{
		newCall(plan.RowNumber, types.Long), newCall(plan.Rank, types.Long), newCall(plan.DenseRank, types.Long),
		newCall(plan.Ntile, types.Long), newCall(plan.CumeDist, types.Double), newCall(plan.PercentRank, types.Double),
		newCall(plan.Lag, types.String, text), newCall(plan.Lead, types.Long, number),
		newCall(plan.FirstValue, types.Long, number), newCall(plan.LastValue, types.String, text),
		newCall(plan.PercentileCont, types.Double, order), newCall(plan.PercentileDisc, types.Double, order),
		newCall(plan.Count, types.Long), newCall(plan.Count, types.Long, text), newCall(plan.Sum, types.Long, number),
		newCall(plan.Min, types.String, text), newCall(plan.Max, types.Long, number), newCall(plan.VarP, types.Double, order),
	}
	for i := range calls {
		call := &calls[i]
		call.Frame, call.N, call.Fraction = randomFrame(r), r.Int64N(9), float64(r.IntN(11))/10
		if call.Function == plan.Ntile {
			call.N++
		}
		if call.Function == plan.Lag && r.IntN(2) == 0 {
			call.Default = "none"
		}
	}
	return calls
}

// naive computes a call for one row straight from its definition.
func naive(call plan.WindowCall, partition []row, i int) any {
	n := len(partition)
	firstPeer := slices.IndexFunc(partition, func(r row) bool { return r[orderColumn] == partition[i][orderColumn] })
	switch call.Function {
	case plan.RowNumber:
		return int64(i + 1)
	case plan.Rank:
		return int64(firstPeer + 1)
	case plan.DenseRank:
		return int64(len(slices.Compact(cells(partition[:i+1], orderColumn))))
	case plan.Ntile:
		var dealt []int64
		for j := range int64(n) {
			dealt = append(dealt, j%call.N+1)
		}
		slices.Sort(dealt)
		return dealt[i]
	case plan.CumeDist:
		for i+1 < n && partition[i+1][orderColumn] == partition[i][orderColumn] {
			i++
		}
		return float64(i+1) / float64(n)
	case plan.PercentRank:
		return float64(firstPeer) / math.Max(float64(n-1), 1)
	case plan.Lag, plan.Lead:
		if i += int(call.N) * map[plan.Function]int{plan.Lag: -1, plan.Lead: 1}[call.Function]; i < 0 || i >= n {
			return call.Default
		}
		return partition[i][call.Args[0].ID]
	case plan.PercentileCont, plan.PercentileDisc:
		return naivePercentile(call, present[float64](cells(partition, orderColumn)))
	}
	var frame []row
	for j, r := range partition {
		if distance := int64(j - i); call.Frame.Start <= distance && distance <= call.Frame.End {
			frame = append(frame, r)
		}
	}
	if len(call.Args) == 0 {
		return int64(len(frame))
	}
	return naiveAggregate(call.Function, cells(frame, call.Args[0].ID))
}

func naivePercentile(call plan.WindowCall, values []float64) any {
	for i, v := range values {
		index := call.Fraction * float64(len(values)-1)
		switch {
		case call.Function == plan.PercentileDisc && float64(i+1)/float64(len(values)) >= call.Fraction:
			return v
		case call.Function == plan.PercentileCont && i == int(index):
			return v + (index-float64(i))*(values[min(i+1, len(values)-1)]-v)
		}
	}
	return nil
}

func naiveAggregate(f plan.Function, values []any) any {
	switch count := len(present[any](values)); {
	case f == plan.Count:
		return int64(count)
	case count == 0:
		return nil
	case f == plan.FirstValue:
		return values[0]
	case f == plan.LastValue:
		return values[len(values)-1]
	case f == plan.Min:
		return slices.Min(present[string](values))
	case f == plan.Max:
		return slices.Max(present[int64](values))
	case f == plan.Sum:
		return sum(present[int64](values))
	default:
		numbers := present[float64](values)
		mean := sum(numbers) / float64(count)
		for i, x := range numbers {
			numbers[i] = (x - mean) * (x - mean)
		}
		return sum(numbers) / float64(count)
	}
}

func cells(rows []row, column int) (values []any) {
	for _, r := range rows {
		values = append(values, r[column])
	}
	return values
}

func present[T any](values []any) (kept []T) {
	for _, v := range values {
		if v != nil {
			kept = append(kept, v.(T))
		}
	}
	return kept
}

func sum[T cmp.Ordered](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}

func naiveRows(node *plan.Window, partitions [][]row) (rows []row) {
	for _, partition := range partitions {
		for i, r := range partition {
			r = slices.Clone(r)
			for _, call := range node.Calls {
				r = append(r, naive(call, partition, i))
			}
			if node.Top == 0 || r[len(inputTypes)+node.TopCall].(int64) <= node.Top {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func nearlyEqual(a, b any) bool {
	x, isDouble := a.(float64)
	y, alsoDouble := b.(float64)
	return a == b || isDouble && alsoDouble && math.Abs(x-y) < 1e-9
}

func TestAgreesWithDefinitions(t *testing.T) {
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 1))
		node, columns := newNode()
		node.Calls = randomCalls(r, columns)
		if r.IntN(4) == 0 {
			node.Top, node.TopCall = 1+r.Int64N(6), r.IntN(3)
		}
		if r.IntN(6) == 0 {
			node.Partition = nil
		}
		computer := New(node, []int{1, 2, 3, 7, 16, vector.MaxRows}[r.IntN(6)])
		for range 2 {
			partitions := randomPartitions(r)
			if node.Partition == nil {
				partitions = partitions[:min(1, len(partitions))]
			}
			got, want := drain(t, computer, opener(inputTypes, slices.Concat(partitions...), new(int64))), naiveRows(node, partitions)
			if len(got) != len(want) {
				t.Fatalf("seed %d: %d rows, want %d", seed, len(got), len(want))
			}
			for i := range want {
				if !slices.EqualFunc(got[i], want[i], nearlyEqual) {
					t.Fatalf("seed %d, %s, row %d:\n got %v\nwant %v", seed, plan.Describe(node), i, got[i], want[i])
				}
			}
		}
	}
}

func TestReadsAreLinearWhateverTheFrame(t *testing.T) {
	const n = 10_000
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{int32(0), float64(i), int64(i), ""}
	}
	for _, frame := range []plan.Frame{
		{Start: -3, End: 3}, {Start: -2000, End: 1500}, {Start: 0, End: plan.Unbounded},
		{Start: -plan.Unbounded, End: 0}, plan.WholePartition,
	} {
		node, columns := newNode()
		node.Calls = []plan.WindowCall{newCall(plan.Min, types.Long, columns[numberColumn])}
		node.Calls[0].Frame = frame
		var read int64
		got := drain(t, New(node, 32), opener(inputTypes, rows, &read))
		if last, want := got[n-1][len(inputTypes)], max(n-1+frame.Start, 0); last != want || read > 7*n {
			t.Errorf("frame %v: the last result is %v, want %d; read %d rows of %d", frame, last, want, read, n)
		}
	}
}

func TestSlidingSumForgetsWhatLeftTheFrame(t *testing.T) {
	var rows []row
	for _, x := range []float64{1e300, math.Inf(1), math.NaN(), 1, 2, 4, 8} {
		rows = append(rows, row{int32(0), x, nil, nil})
	}
	node, columns := newNode()
	node.Calls = []plan.WindowCall{newCall(plan.Sum, types.Double, columns[orderColumn])}
	node.Calls[0].Frame = plan.Frame{Start: -1}
	got := cells(drain(t, New(node, 4), opener(inputTypes, rows, new(int64))), len(inputTypes))[4:]
	if want := []any{3.0, 6.0, 12.0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	node, _ := newNode()
	computer := New(node, 2)
	computer.Start(opener(inputTypes, []row{{nil, nil, nil, nil}}, new(int64)), 0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := computer.Next(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRankAndSum(b *testing.B) {
	const n = 1 << 18
	for _, test := range []struct {
		partition int
		frame     plan.Frame
	}{{10, plan.WholePartition}, {10, plan.Frame{Start: -2}}, {n, plan.Frame{Start: -50_000}}} {
		rows := make([]row, n)
		for i := range rows {
			rows[i] = row{int32(i / test.partition), float64(i), int64(i), ""}
		}
		node, columns := newNode()
		node.Calls = []plan.WindowCall{newCall(plan.Rank, types.Long), newCall(plan.Sum, types.Long, columns[numberColumn])}
		node.Calls[1].Frame = test.frame
		open, computer := opener(inputTypes, rows, new(int64)), New(node, vector.MaxRows)
		b.Run(fmt.Sprintf("partition=%d/preceding=%d", test.partition, min(-test.frame.Start, n)), func(b *testing.B) {
			for b.Loop() {
				computer.Start(open, 0)
				for err := error(nil); err == nil; {
					_, err = computer.Next(b.Context())
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/row")
		})
	}
}

package engine

import (
	"slices"

	"github.com/usql/usql/lang/bind"
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/vector"
)

// sifter is the Sift of a bind.Environment.
type sifter = func(plan.Expr, []*plan.Column, []model.Partition) bind.Sifted

// partitionSifter compiles a condition once, and tries it on a batch of partitions at a time.
func partitionSifter(run *builtin.Run) sifter {
	return func(condition plan.Expr, keys []*plan.Column, partitions []model.Partition) (sifted bind.Sifted) {
		predicate, err := eval.New(run).CompilePredicate(condition, plan.PlacesIn(keys))
		if err != nil { // it is told where the statement itself is compiled
			for i := range partitions {
				sifted.Threw = append(sifted.Threw, i)
			}
			return sifted
		}
		var batch vector.Batch
		for _, key := range keys {
			batch.Columns = append(batch.Columns, vector.New(key.Type))
		}
		first := 0
		for some := range slices.Chunk(partitions, vector.MaxRows) {
			batch.Reset(len(some))
			for row, partition := range some {
				for i, v := range partition.Values {
					batch.Columns[i].Set(int32(row), v)
				}
			}
			batch.Rows = vector.All(len(some))
			predicate.Sift(batch, func(rows []int32, threw bool) {
				list := &sifted.Passed
				if threw {
					list = &sifted.Threw
				}
				for _, row := range rows {
					*list = append(*list, first+int(row))
				}
			})
			first += len(some)
		}
		return sifted
	}
}

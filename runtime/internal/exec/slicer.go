package exec

import (
	"context"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/vector"
)

const (
	// mostCopied bounds a batch whose rows share their text, as after a join, and so grow when they are copied.
	mostCopied = 4 * vector.MaxBytes
	// mostBuilt is what the expressions after a slicer should build for one batch.
	mostBuilt = 8 * vector.MaxBytes
	// mostValues bounds the rows of a batch times the vectors that it passes through.
	mostValues = 4 << 20
	// growth is how many times more rows a batch may have than the last, starting from one.
	growth = 16
)

// slicer cuts batches that have too many rows or bytes, or from which expressions
// would build too much, and drops empty ones.
type slicer struct {
	Operator
	job *job
	// after has the expressions between it and the next slicer.
	after *eval.Evaluator
	rows  int // the most that those should get at once
	out   vector.Batch
	in    vector.Batch // with the rows that are yet to be given

	dense  *vector.Batch
	origin derived
}

func (s *running) sliced(ctx context.Context, input Operator) *slicer {
	return &slicer{Operator: input, job: s.job, after: s.job.evaluator(ctx)}
}

func (s *slicer) Next(ctx context.Context) (*vector.Batch, error) {
	s.pace()
	for s.in.Len() == 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		batch, err := s.Operator.Next(ctx)
		if err != nil {
			return nil, err
		}
		s.in = *batch
	}
	n := min(s.in.Len(), s.rows, s.job.BatchRows, s.job.vectorRows)
	for n > 1 && vector.Weight(s.in.Columns, s.in.Rows[:n]) > mostCopied {
		n /= 2
	}
	s.out = s.in
	if s.out.Rows, s.in.Rows = s.in.Rows[:n], s.in.Rows[n:]; s.job.vectorRows < min(s.in.Size, vector.MaxRows) {
		return s.compact(), nil
	}
	return &s.out, nil
}

// pace sets rows by what the last batch cost.
func (s *slicer) pace() {
	switch given := int64(s.out.Len()); {
	case !s.after.Builds():
		s.rows = vector.MaxRows
	case s.rows == 0:
		s.rows = 1
	case given > 0:
		fit := given * mostBuilt / max(s.after.Load(), 1)
		s.rows, s.out.Rows = int(max(1, min(fit, max(int64(s.rows), growth*given)))), nil
	}
}

// compact leaves out the rows that are not selected, since each vector of an expression has as many as the batch.
func (s *slicer) compact() *vector.Batch {
	if s.dense == nil {
		s.dense = &vector.Batch{}
		for _, column := range s.out.Columns {
			s.dense.Columns = append(s.dense.Columns, vector.New(column.Type))
		}
	}
	for i, column := range s.dense.Columns {
		column.Gather(s.out.Columns[i], s.out.Rows)
	}
	s.dense.SelectAll(s.out.Len())
	s.dense.Origin = s.origin.from(&s.out, s.out.Rows)
	return s.dense
}

// enlarges reports whether a step's batches may be far larger than those that it gets, once they are copied.
func enlarges(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Explode, *plan.Join, *plan.Operate:
		return true
	case *plan.Project:
		passed := map[*plan.Column]bool{}
		for _, e := range node.Exprs {
			if ref, ok := e.(*plan.ColumnRef); ok && !passed[ref.Column] {
				passed[ref.Column] = true
			} else if layout, _ := vector.LayoutOf(e.Type()); layout != vector.Fixed {
				return true
			}
		}
	}
	return false
}

// vectorRows returns the rows that a graph's vectors may have. It is below
// vector.MaxRows only if some input has thousands of columns and operations.
func vectorRows(graph *stage.Graph) int {
	most := 1
	for _, planned := range graph.Stages {
		for _, input := range planned.Inputs {
			vectors := 0
			for _, step := range input.Steps {
				for _, e := range plan.Expressions(step.Node) {
					vectors += eval.Steps(*e)
				}
				switch step.Node.(type) {
				case *plan.Join, *plan.Explode:
					vectors += len(step.Node.Schema())
				}
			}
			most = max(most, vectors)
		}
	}
	return max(1, min(vector.MaxRows, mostValues/most))
}

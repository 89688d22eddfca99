package exec

import (
	"context"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/vector"
)

// explode repeats each row for the elements of its list.
type explode struct {
	Operator
	list     *eval.Expr
	outer    bool
	mostRows int
	repeated picker

	batch *vector.Batch
	lists *vector.Vector
	rest  []int32 // the batch's rows that are not finished
	done  uint32  // the elements of rest[0] already given

	parents, elements []int32 // of each output row; an element is -1 if there is none
	origin            derived
	out               *vector.Batch
}

func newExplode(input Operator, node *plan.Explode, evaluator *eval.Evaluator, mostRows int) (Operator, error) {
	list, err := evaluator.Compile(node.List, plan.PlacesIn(node.Input.Schema()))
	schema := node.Schema()
	repeated := pick(node.Input.Schema(), schema[:len(schema)-len(node.Columns)])
	return &explode{Operator: input, list: list, outer: node.Outer, mostRows: mostRows, repeated: repeated, out: newBatch(schema)}, err
}

func (e *explode) Next(ctx context.Context) (_ *vector.Batch, err error) {
	if len(e.rest) == 0 {
		if e.batch, err = e.Operator.Next(ctx); err != nil {
			return nil, err
		}
		if e.lists, err = e.list.Eval(e.batch); err != nil {
			return nil, err
		}
		e.rest = e.batch.Rows
	}
	gaps := e.advance()
	repeated := e.repeated.of(e.batch.Columns)
	for i, column := range repeated {
		e.out.Columns[i].Gather(column, e.parents)
	}
	elements := e.lists.Children[0]
	fields := e.lists.Children
	if elements.Layout() == vector.Record {
		fields, gaps = elements.Children, gaps || elements.Nulls != nil
	}
	for i, column := range e.out.Columns[len(repeated):] {
		if gaps {
			e.copyWithGaps(column, fields[i], elements)
		} else {
			column.Gather(fields[i], e.elements)
		}
	}
	e.out.SelectAll(len(e.parents))
	e.out.Origin = e.origin.from(e.batch, e.parents)
	return e.out, nil
}

// advance lists the next output rows, and reports whether any has no element.
func (e *explode) advance() (gaps bool) {
	parents, elements, spans := e.parents[:0], e.elements[:0], e.lists.Spans()
	for len(e.rest) > 0 && len(parents) < e.mostRows {
		row := e.rest[0]
		var span vector.Span
		if !e.lists.IsNull(row) {
			span = spans[row]
		}
		if span.Len == 0 && e.outer {
			parents, elements, gaps = append(parents, row), append(elements, -1), true
		}
		end := min(span.Len, e.done+uint32(e.mostRows-len(parents)))
		for i := e.done; i < end; i++ {
			parents, elements = append(parents, row), append(elements, int32(span.Offset+i))
		}
		if e.done = end; end == span.Len {
			e.rest, e.done = e.rest[1:], 0
		}
	}
	e.parents, e.elements = parents, elements
	return gaps
}

func (e *explode) copyWithGaps(out, field, elements *vector.Vector) {
	out.Reset(len(e.elements))
	var to, from []int32
	for i, element := range e.elements {
		if element < 0 || elements.IsNull(element) {
			out.SetNull(int32(i))
		} else {
			to, from = append(to, int32(i)), append(from, element)
		}
	}
	out.Copy(to, field, from)
}

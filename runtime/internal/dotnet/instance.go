package dotnet

import (
	"context"
	"errors"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// instance is a user's operator of any kind. It has a host to itself until it is closed.
type instance struct {
	*worker
	session *Session
	at      diag.Span // of the USING
	mode    operator.Mode

	received *vector.Batch // the columns that are not READONLY
	produced vector.Batch  // all of them, with nil for those that are
	parents  []int32
}

func (s *Session) newInstance(ctx context.Context, call *operator.Call) (*instance, error) {
	constructor := call.Args[plan.Hosted].(plan.HostedOperator).Call
	w, err := s.workerFor(ctx, constructor.Member)
	in := &instance{worker: w, session: s, at: constructor.At}
	if err != nil {
		return nil, in.blame(err, nil)
	}
	unit, err := s.load(ctx, w, constructor.Member.Unit)
	if err != nil {
		s.release(w)
		return nil, in.blame(err, nil)
	}
	request := appendInt(nil, unit)
	request = appendSchema(request, call.Input, nil, nil)
	request = appendSchema(request, call.Right, nil, nil)
	sources := call.CopiedFrom
	if len(call.Right) > 0 { // a key may come from either side
		sources = nil
	}
	request = appendSchema(request, call.Output, call.ReadOnly, sources)
	mode, err := w.request(ctx, frameNew, appendArguments(request, constructor.Args), nil)
	if err != nil {
		s.release(w)
		return nil, in.blame(err, nil)
	}
	in.mode = operator.Mode(readInt(mode))
	in.prepare(call.Output, call.ReadOnly)
	return in, nil
}

func appendSchema(dst []byte, columns []format.Column, readOnly []bool, sources []int) []byte {
	dst = appendInt(dst, len(columns))
	for i, column := range columns {
		source := -1
		if sources != nil {
			source = sources[i]
		}
		dst = appendString(appendString(dst, column.Name), runtimeName(column.Type))
		dst = appendInt(appendBool(dst, readOnly != nil && readOnly[i]), source)
	}
	return dst
}

func appendArguments(dst []byte, constants []plan.Expr) []byte {
	columns := make([]*vector.Vector, len(constants))
	for i, constant := range constants {
		columns[i] = vector.New(constant.Type())
		columns[i].SetConstant(1, constant.(*plan.Const).Value)
	}
	return vector.AppendColumns(dst, columns, vector.All(1))
}

func (in *instance) prepare(output []format.Column, readOnly []bool) {
	in.received, in.produced.Columns = &vector.Batch{}, make([]*vector.Vector, len(output))
	for i, column := range output {
		if readOnly == nil || !readOnly[i] {
			in.produced.Columns[i] = vector.New(column.Type)
			in.received.Columns = append(in.received.Columns, in.produced.Columns[i])
		}
	}
}

// decode reads a frame of Rows into produced and parents, each of which is below limit.
func (in *instance) decode(kind byte, payload []byte, limit int) error {
	rest, err := in.received.ReadColumns(payload)
	if kind != frameRows || err != nil || len(rest) != 4*in.received.Size {
		return garbled()
	}
	in.produced.SelectAll(in.received.Size)
	in.parents = in.parents[:0]
	for parent := range slices.Chunk(rest, 4) {
		if uint(readInt(parent)) >= uint(limit) {
			return garbled()
		}
		in.parents = append(in.parents, int32(readInt(parent)))
	}
	return nil
}

// blame puts a failure at the USING, and at its row of a batch, which may be nil.
func (in *instance) blame(err error, batch *vector.Batch) error {
	d, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || d.Span.Source != nil || d.Place.File != "" {
		return err
	}
	d.Span = in.at
	if t, ok := errors.AsType[*thrown](err); ok && batch != nil && batch.Origin != nil && uint(t.row) < uint(batch.Len()) {
		d.Place = batch.Origin.Locate(batch.Rows[t.row])
	}
	return d
}

// Close gives the host back.
func (in *instance) Close() error {
	if in.worker != nil {
		in.session.release(in.worker)
		in.worker = nil
	}
	return nil
}

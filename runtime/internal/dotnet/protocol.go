package dotnet

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/child"
)

// The kinds of frame. Each request ends with Done or Failed, and before that the
// host may send Rows, Bytes and More. Batches are as vector.AppendColumns writes
// them, numbers are little-endian int32, and a string follows its length.
const (
	frameDefine  = 'D' // a unit's paths; units are numbered from 0
	frameCall    = 'F' // a unit's number and a batch of arguments; Done has the results
	frameNew     = 'N' // a unit's number, three schemas and one row of arguments; Done has a combiner's mode
	frameRestart = 'S' // makes the operator anew
	frameWork    = 'W' // for the operator: a batch, groups, two sides' groups, or a file's int64 size
	frameClose   = 'C' // ends an outputter's file

	frameRows   = 'R' // a batch without the READONLY columns, then each row's parent
	frameBytes  = 'B' // from an outputter, or in answer to More
	frameMore   = 'M' // asks for a side's next batch, which is empty at its end, or for a file's bytes between two int64 offsets
	frameDone   = 'Z'
	frameFailed = 'E' // the row, or -1, then the exception as text
)

func appendInt(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func appendString(dst []byte, s string) []byte { return append(appendInt(dst, len(s)), s...) }

func appendBool(dst []byte, set bool) []byte {
	if set {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// readInt returns the number at the start of src, or -1 if there is none.
func readInt(src []byte) int {
	if len(src) < 4 {
		return -1
	}
	return int(int32(binary.LittleEndian.Uint32(src)))
}

// thrown is an exception that user code did not catch.
type thrown struct {
	row  int // in the batch, or -1
	text string
}

func (t *thrown) Error() string { return t.text }

// Unwrap blames the script.
func (t *thrown) Unwrap() error { return diag.Errorf(diag.Span{}, "%s", t.text) }

func garbled() error {
	return diag.Errorf(diag.Span{}, "user code wrote to the stream that carries its results").
		WithFix("print with Console.WriteLine or DiagnosticStream.WriteLine")
}

// worker is a host that runs code, for one thread at a time.
type worker struct {
	process *child.Process
	units   map[string]int
	buffer  []byte // for requests
	busy    bool   // a request has not ended, so it can take no other
}

func (w *worker) begin(ctx context.Context, kind byte, payload []byte) error {
	defer context.AfterFunc(ctx, w.process.Kill)()
	w.busy = true
	return explain(ctx, w.process.Send(kind, payload))
}

// next returns the next frame of the answer to a request, and Failed as a *thrown.
func (w *worker) next(ctx context.Context) (kind byte, payload []byte, err error) {
	defer context.AfterFunc(ctx, w.process.Kill)()
	kind, payload, err = w.process.Receive()
	w.busy = err != nil || kind != frameDone && kind != frameFailed
	if kind == frameFailed && len(payload) >= 4 {
		return kind, nil, &thrown{readInt(payload), string(payload[4:])}
	}
	return kind, payload, explain(ctx, err)
}

// request returns what Done carries, and gives the frames before it to handle, which may be nil.
func (w *worker) request(ctx context.Context, kind byte, payload []byte, handle func(kind byte, payload []byte) error) ([]byte, error) {
	err := w.begin(ctx, kind, payload)
	for err == nil {
		switch kind, payload, err = w.next(ctx); {
		case err != nil || kind == frameDone:
			return payload, err
		case handle == nil:
			err = garbled()
		default:
			err = handle(kind, payload)
		}
	}
	return nil, err
}

// explain blames user code for the end of a host.
func explain(ctx context.Context, err error) error {
	exit, ok := errors.AsType[*child.Exit](err)
	switch {
	case !ok:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return diag.Errorf(diag.Span{}, "%v", exit).
		WithFix("look in the user code for Environment.Exit, endless recursion, an exception on another thread, or a need for more memory than there is")
}

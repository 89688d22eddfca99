package dataframe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// The kinds of frame. Rows are as vector.AppendColumns writes them.
const (
	// To the host. setUp has rows of three strings: a role, a name and a value.
	setUp = 'S'
	// leftRows and rightRows add rows. groups has an int column for each side: the
	// end of each group among those rows. The host answers it, and forgets them.
	leftRows, rightRows, groups = 'L', 'R', 'G'

	// From the host: any number of results, which have each row's group and then
	// its settable columns, and then done. It also answers setUp with done.
	results, done = 'O', 'D'
	// failed blames the script and lacking the environment. Each has a message, a zero byte and a fix.
	failed, lacking = 'E', 'M'
)

// session is one thread's interpreter.
type session struct {
	*operator.Call
	language *language
	process  *child.Process
	folder   *child.Folder // its own, for temporary files
	sent     []byte
	received *vector.Batch
}

func (l *language) start(ctx context.Context, call *operator.Call) (*session, error) {
	s, wire := &session{Call: call, language: l}, []*types.Type{types.Int}
	for _, column := range settable(call) {
		wire = append(wire, wireType(column.Type))
	}
	s.received = vector.NewBatch(wire)
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *session) open(ctx context.Context) error {
	resources, err := s.Files.Folder(ctx)
	if err != nil {
		return err
	}
	description, err := s.describe(resources)
	if err != nil {
		return err
	}
	program, err := s.language.find()
	if err != nil {
		return err
	}
	if s.folder, err = child.NewFolder(); err != nil {
		return err
	}
	command, err := s.language.command(program, s.folder.Path)
	if err != nil {
		return err
	}
	command.Name, command.Dir, command.Stderr = s.language.name, resources, s.UserOutput
	if s.process, err = child.Start(ctx, command); err != nil {
		return err
	}
	// A host that lacks a package says so at once, and may be gone before this is sent.
	sendErr := s.send(setUp, description)
	if err := s.receive(nil); err != nil {
		return err
	}
	return sendErr
}

// describe returns the rows of the setUp frame.
func (s *session) describe(resources string) (*vector.Batch, error) {
	name, code, err := s.language.code(s.Call, resources)
	if err != nil {
		return nil, err
	}
	batch := vector.NewBatch([]*types.Type{types.String, types.String, types.String})
	add := func(cells ...string) {
		for i, column := range batch.Columns {
			column.SetStr(int32(column.Grow(1)), cells[i])
		}
		batch.SelectAll(batch.Size + 1)
	}
	add("code", name, code)
	for role, columns := range map[string][]format.Column{"left": s.Input, "right": s.Right, "output": settable(s.Call)} {
		for _, column := range columns {
			add(role, column.Name, column.Type.String())
		}
	}
	settings, err := s.language.settings(s.Call)
	for name, value := range settings {
		add("setting", name, value)
	}
	return batch, err
}

// Close implements io.Closer.
func (s *session) Close() error {
	if s.process != nil {
		s.process.Close()
	}
	if s.folder == nil {
		return nil
	}
	return s.folder.Remove()
}

// Reduce implements operator.Reducer.
func (s *session) Reduce(ctx context.Context, in *operator.Groups, emit operator.Emit) error {
	return s.exchange(ctx, emit, in)
}

// Combine implements operator.Combiner.
func (s *session) Combine(ctx context.Context, left, right *operator.Groups, emit operator.Emit) error {
	return s.exchange(ctx, emit, left, right)
}

// Mode implements operator.Combiner.
func (*session) Mode() operator.Mode { return operator.Full }

func (s *session) exchange(ctx context.Context, emit operator.Emit, sides ...*operator.Groups) error {
	ends := &vector.Batch{}
	ends.SelectAll(len(sides[0].Ends))
	for i, side := range sides {
		column := vector.New(types.Int)
		column.Reset(ends.Size)
		copy(vector.Values[int32](column), side.Ends)
		ends.Columns = append(ends.Columns, column)
		if err := s.sendSide(ctx, []byte{leftRows, rightRows}[i], side, &vector.Values[int32](column)[0]); err != nil {
			return err
		}
	}
	if err := s.send(groups, ends); err != nil {
		return err
	}
	return s.receive(emit)
}

// sendSide sends all of a side's rows. Those of a large group are added to its end.
func (s *session) sendSide(ctx context.Context, kind byte, side *operator.Groups, end *int32) error {
	for batch := side.Batch; ; *end += int32(batch.Len()) {
		if *end < 0 {
			return refuse("a group has more rows than a data frame can hold").WithFix("reduce on more columns")
		}
		err := s.send(kind, batch)
		if err != nil || side.More == nil {
			return err
		}
		if batch, err = side.More(ctx); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *session) send(kind byte, batch *vector.Batch) error {
	s.sent = appendRows(s.sent[:0], batch)
	return blameExit(s.process.Send(kind, s.sent))
}

// blameExit takes an interpreter's sudden end for the doing of the script's code.
func blameExit(err error) error {
	if exit, ok := errors.AsType[*child.Exit](err); ok {
		return refuse("%s", exit).WithFix("the code must not end its process; if the system killed it, its groups may be too large for the memory")
	}
	return err
}

// receive emits the host's results until it is done.
func (s *session) receive(emit operator.Emit) error {
	for {
		kind, payload, err := s.process.Receive()
		switch {
		case err != nil:
			return blameExit(err)
		case kind == done:
			return nil
		case kind == results && emit != nil:
			if err := s.emit(payload, emit); err != nil {
				return err
			}
			continue
		}
		message, fix, _ := strings.Cut(strings.ToValidUTF8(string(payload), "?"), "\x00")
		switch kind {
		case failed:
			return refuse("%s", message).WithFix("%s", fix)
		case lacking:
			return fmt.Errorf("%s\n  fix: %s", message, fix)
		}
		return fmt.Errorf("%s wrote something other than results to its standard output", s.language.name)
	}
}

func (s *session) emit(payload []byte, emit operator.Emit) (err error) {
	if _, err := s.received.ReadColumns(payload); err != nil {
		return err
	}
	out := &vector.Batch{Columns: make([]*vector.Vector, len(s.Output)), Size: s.received.Size, Rows: s.received.Rows}
	sent := s.received.Columns[1:]
	for i, column := range s.Output {
		if !s.ReadOnly[i] {
			if out.Columns[i], err = parsed(sent[0], column); err != nil {
				return err
			}
			sent = sent[1:]
		}
	}
	return emit(out, vector.Values[int32](s.received.Columns[0]))
}

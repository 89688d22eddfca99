package dotnet

import (
	"context"
	"errors"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/vector"
)

// Entry evaluates a member that has a Unit, with one exchange for each batch.
func (s *Session) Entry(member *types.Member) *builtin.Entry {
	return &builtin.Entry{Kernel: func(site *builtin.Site) builtin.Kernel { return s.kernel(site.Run.Context, member) }}
}

func (s *Session) kernel(ctx context.Context, member *types.Member) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		return exception(s.withWorker(ctx, member, func(w *worker) error {
			unit, err := s.load(ctx, w, member.Unit)
			if err != nil {
				return err
			}
			w.buffer = vector.AppendColumns(appendInt(w.buffer[:0], unit), args, rows)
			results, err := w.request(ctx, frameCall, w.buffer, nil)
			if err == nil && out.ReadColumn(rows, results) != nil {
				return garbled()
			}
			return err
		}), rows)
	}
}

// exception puts what user code threw on its row, where the script's own catch clauses see it.
func exception(err error, rows []int32) error {
	t, ok := errors.AsType[*thrown](err)
	if !ok {
		return err
	}
	kind, message, _ := strings.Cut(t.text, ": ")
	return &builtin.Exception{Row: rows[min(max(t.row, 0), len(rows)-1)], Type: kind, Message: message}
}

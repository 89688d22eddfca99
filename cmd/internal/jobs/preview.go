package jobs

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
)

// Preview reads a file's first rows in a process of its own, since a small file can unpack to a great deal.
func (s *Service) Preview(ctx context.Context, sample worker.Sample) (*api.Preview, error) {
	task := s.task(worker.Preview, api.Submission{})
	task.Sample = sample
	switch state := s.doNow(ctx, task); state.Ending.Fault {
	case "":
		return state.Preview, nil
	case api.ScriptFault:
		blamed := state.Report.Diagnostics
		return nil, &api.Error{Status: http.StatusUnprocessableEntity, Message: blamed[len(blamed)-1].Message, Diagnostics: blamed}
	case api.LimitFault:
		return nil, api.Errorf(http.StatusUnprocessableEntity, "reading the file's first rows ran %s", state.Ending.Error)
	default:
		return nil, cmp.Or(ctx.Err(), errors.New(state.Ending.Error))
	}
}

// Package shell reads statements from a terminal or a pipe, and runs each in a session.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/cmd/internal/session"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// Shell shows the results of a session.
type Shell struct {
	Session *session.Session
	Out     io.Writer
	// Watch is called before a cell runs, and its result before anything is printed.
	Watch func() (done func())
}

// Run runs a cell, and prints its tables and what it has written.
func (s *Shell) Run(ctx context.Context, source *diag.Source) error {
	done := s.Watch()
	result, err := s.Session.Run(ctx, source)
	if done(); err != nil {
		return err
	}
	for _, shown := range result.Shown {
		fmt.Fprintln(s.Out, preview.Text(shown))
	}
	_, err = io.WriteString(s.Out, session.Written(result.Result))
	return err
}

// Pipe runs each statement as soon as it has come, and stops at the first that fails.
func (s *Shell) Pipe(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, syntax.MaxScriptBytes)
	var pending session.Lines
	above := 0
	run := func() error {
		source, err := syntax.Decode("stdin", []byte(pending.String()))
		if err != nil {
			return err
		}
		source.Above, above = above, above+strings.Count(pending.String(), "\n")
		pending.Reset()
		return s.Run(ctx, source)
	}
	for lines.Scan() && pending.Len() <= syntax.MaxScriptBytes {
		if pending.Add(lines.Text()) {
			if err := run(); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return diag.DataErrorf(diag.Place{File: "stdin"}, "a line is longer than %d MiB", syntax.MaxScriptBytes>>20)
	} else if err != nil {
		return err
	}
	return run()
}

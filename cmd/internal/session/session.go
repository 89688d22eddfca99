// Package session is what the shell and the Jupyter kernel share: it runs
// cells, keeps their definitions, and answers questions about the next one.
//
// One thread uses a Session at a time, but any may interrupt it.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// ErrInterrupted ends a cell that Interrupt has stopped.
var ErrInterrupted = errors.New("interrupted")

// Config is the surroundings in which cells run.
type Config struct {
	// Open is called when a cell first needs the data root, so that a failure shows in that cell.
	Open func(context.Context) (*storage.Root, error)
	// Storage is the same root, for completion.
	Storage storage.Config
	Options engine.Options
	// CodeBehind is the path of a C# file, which need not exist. Each cell reads it anew.
	CodeBehind string
	// Rows is how many of a query's rows are shown.
	Rows int
}

// Session is the state of a shell or a notebook.
type Session struct {
	Config
	cells engine.Session
	root  *storage.Root

	mutex  sync.Mutex
	cancel context.CancelCauseFunc // of the latest cell
}

// Run runs a cell. If it fails, nothing has changed.
func (s *Session) Run(ctx context.Context, source *diag.Source) (result *engine.CellResult, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mutex.Lock()
	s.cancel = cancel
	s.mutex.Unlock()
	err = diag.Recover(func() (err error) {
		result, err = s.run(ctx, source)
		return err
	})
	if err != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) && errors.Is(context.Cause(ctx), ErrInterrupted) {
		err = ErrInterrupted
	}
	return result, err
}

func (s *Session) run(ctx context.Context, source *diag.Source) (_ *engine.CellResult, err error) {
	if s.root == nil {
		if s.root, err = s.Open(ctx); err != nil {
			return nil, err
		}
	}
	code := engine.Script{Name: source.Name}
	if s.CodeBehind != "" {
		if err := code.ReadCodeBehind(s.CodeBehind); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return s.cells.Run(ctx, s.root, engine.Cell{Source: source, Code: code, Rows: s.Rows}, s.Options)
}

// Interrupt stops the cell that is running, if there is one.
func (s *Session) Interrupt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.cancel != nil {
		s.cancel(ErrInterrupted)
	}
}

// Read returns a file that a cell has written.
func (s *Session) Read(ctx context.Context, path string) ([]byte, error) {
	file, err := s.root.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, file.Info().Size))
}

// Close releases the data root, and the rows that were kept.
func (s *Session) Close() {
	s.cells.Close()
	if s.root != nil {
		s.root.Close()
	}
}

// Written says what a cell has written, in a line for each of the first files and tables.
func Written(result *engine.Result) string {
	const most = 10
	if result == nil {
		return ""
	}
	var lines []string
	add := func(what, name string, rows int64, report string) {
		lines = append(lines, fmt.Sprintf("Wrote %s to %s%s\n%s", diag.Count(rows, "row"), what, diag.Quote(name), report))
	}
	for _, output := range result.Outputs {
		add("", storage.Spell(output.Path), output.Rows, output.Report)
	}
	for _, table := range result.Tables {
		add("the table ", table.Name.String(), table.Rows, "")
	}
	for _, remote := range result.Remote {
		add("the database table ", remote.Name, remote.Rows, "")
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more\n", len(lines)-most))
	}
	return strings.Join(lines, "")
}

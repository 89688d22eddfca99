package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/usql/usql/cmd/internal/session"
	"github.com/usql/usql/cmd/internal/shell"
	"github.com/usql/usql/lang/diag"
)

// sessionFlags are the flags of a shell or a kernel.
type sessionFlags struct {
	*job
	codeBehind string
	rows       int
}

func newSessionFlags(command *cobra.Command) *sessionFlags {
	f := &sessionFlags{job: newJob(), rows: 20}
	f.projectFlags(command)
	f.paramFlag(command.Flags())
	f.runFlags(command.Flags())
	f.appendFlag(command.Flags())
	_ = command.Flags().MarkHidden("profile") // it exists
	command.Flags().StringVar(&f.codeBehind, "code-behind", "", "the C# `file` whose classes statements can use")
	command.Flags().Func("rows", "show the first `N` rows of a query (default: 20)", func(text string) (err error) {
		f.rows, err = parseCount(text)
		return err
	})
	return f
}

func (f *sessionFlags) newSession() *session.Session {
	f.fitMemory(f.options.MemoryLimit)
	config := session.Config{Open: f.openRoot, Options: f.options, CodeBehind: f.codeBehind, Rows: f.rows}
	if settings, err := f.settings(); err == nil { // or else Open says why
		config.Storage = settings.Storage()
	}
	return &session.Session{Config: config}
}

// surviveInterrupts makes Ctrl-C stop a session's cell. The context ends only on the other signals to stop.
func surviveInterrupts(ctx context.Context, s *session.Session) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for range interrupts {
			s.Interrupt()
		}
	}()
	return ctx, stop
}

func shellCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "shell",
		Short:   "Run statements one at a time, and look at rowsets",
		Long:    "Run statements one at a time. Rowsets and variables persist, and a query or a @rowset on its own is shown.\nFrom a pipe, the first failure ends the shell.",
		Example: "  usql shell --data-root lake\n  echo 'SELECT * FROM Sales;' | usql shell",
		Args:    cobra.NoArgs,
	}
	flags := newSessionFlags(command)
	command.RunE = action(func(command *cobra.Command, _ []string) error {
		if _, err := flags.settings(); err != nil {
			return err
		}
		if _, err := os.Stat(flags.codeBehind); flags.codeBehind != "" && err != nil {
			return usageError{err}
		}
		return runShell(command, flags.newSession())
	})
	return command
}

func runShell(command *cobra.Command, s *session.Session) error {
	running := make(chan struct{}, 1) // full while a cell runs
	sh := &shell.Shell{Session: s, Out: command.OutOrStdout(), Watch: func() func() {
		running <- struct{}{}
		console := newConsole(command.ErrOrStderr())
		if s.Options.Warn = console.warn; console.terminal {
			s.Options.Progress = console.progress
		}
		return func() {
			console.close()
			<-running
		}
	}}
	work := func() error { return sh.Pipe(command.Context(), command.InOrStdin()) }
	stdin := int(os.Stdin.Fd())
	if state, err := term.GetState(stdin); err == nil && newConsole(sh.Out).terminal {
		defer func() { _ = term.Restore(stdin, state) }() // a terminal that is gone needs none
		ctx, stop := surviveInterrupts(command.Context(), s)
		defer stop()
		command.SetContext(ctx)
		work = func() error { return sh.Interact(ctx, func(err error) { report(command, err) }) }
	}
	// Reading cannot be cancelled, so a signal waits only for the cell.
	done := make(chan error, 1)
	go func() { done <- diag.Recover(work) }()
	defer s.Close()
	select {
	case err := <-done:
		return err
	case <-command.Context().Done():
		running <- struct{}{}
		return command.Context().Err()
	}
}

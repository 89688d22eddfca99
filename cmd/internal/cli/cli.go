// Package cli is the usql command. It hands the built-in formats to the engine,
// and is the only code that changes settings of the whole process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/lang/diag"
)

// The exit codes.
const (
	exitSuccess     = 0
	exitScript      = 1 // the script or its data is at fault
	exitUsage       = 2
	exitEnvironment = 3 // or a bug
	exitInterrupted = 130
)

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	return execute(interruptible(), args, os.Stdout, os.Stderr)
}

// interruptible returns a context that ends when the process is asked to stop.
func interruptible() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, restore := signal.NotifyContext(context.Background(), signals...)
	// A repeated signal must not cut the cleaning up short, unless that is stuck.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, restore) })
	return ctx
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "usql",
		Short:         "Run U-SQL scripts on local files or cloud storage",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addVersionFlag(root)
	root.AddCommand(runCommand(), checkCommand(), explainCommand(), previewCommand(), catalogCommand(), testCommand(), versionCommand())
	root.AddCommand(serveCommand(), workerCommand(), submitCommand(), jobCommand(), scheduleCommand(), tokenCommand())
	root.AddCommand(streamCommand())
	root.AddCommand(initCommand(), buildCommand(), fmtCommand(), lspCommand(), shellCommand(), kernelCommand())
	root.AddCommand(lsCommand(), cpCommand(), waitCommand())
	root.AddCommand(sparkCommand())
	return root
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = showHelp // cobra checks no argument of a command that cannot run, so an unknown shell would succeed
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess
	}
	if code, reported := errors.AsType[exit](err); reported {
		return int(code)
	}
	return report(command, usageError{err}) // cobra refused the command line
}

// exit is the error of a command that has already said what went wrong.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// usageError blames the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action adapts a command's work to cobra, and reports its failure.
func action(work func(command *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := refuseBlanks(command, args)
		if err == nil {
			err = diag.Recover(func() error { return work(command, args) })
		}
		if err != nil {
			return exit(report(command, err))
		}
		return nil
	}
}

// refuseBlanks refuses an empty argument, and an empty value for a flag that says where things are or go.
// A shell makes one of a variable that is not set, and the default place would then be used in silence.
func refuseBlanks(command *cobra.Command, args []string) error {
	const likely = "is a shell variable not set?"
	if slices.Contains(args, "") {
		return usagef("an argument is empty; %s", likely)
	}
	for _, name := range strings.Fields("data-root config spark server database state-dir listen tls-cert tls-key cluster checkpoint late idempotency-key out output prefix") {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.Type() == "string" && flag.Value.String() == "" {
			return usagef("--%s is empty; %s Leave the flag out for its default", name, likely)
		}
	}
	return nil
}

// group makes a command that only has others under it.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: showHelp}
	command.AddCommand(commands...)
	return command
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

// report shows an error and returns its exit code.
func report(command *cobra.Command, err error) int {
	if code, reported := errors.AsType[exit](err); reported {
		return int(code)
	}
	if command.Context() != nil && command.Context().Err() != nil && errors.Is(err, command.Context().Err()) {
		command.PrintErrln("usql: interrupted")
		return exitInterrupted
	}
	if _, blamed := errors.AsType[*diag.Diagnostic](err); blamed {
		command.PrintErrln(err)
		return exitScript
	}
	command.PrintErrln("usql:", printable(err.Error()))
	if _, wrong := errors.AsType[usageError](err); wrong {
		command.PrintErrf("Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	return exitEnvironment
}

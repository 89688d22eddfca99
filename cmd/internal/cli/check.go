package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/survey"
	"github.com/usql/usql/runtime/engine"
)

func checkCommand() *cobra.Command {
	job, syntaxOnly := newJob(), false
	var format string
	check := func(ctx context.Context, path string) error {
		if !syntaxOnly {
			return job.compile(ctx, path, func(*engine.Job) error { return nil })
		}
		script, err := readScript(ctx, path)
		if err != nil {
			return err
		}
		return engine.CheckSyntax(ctx, script)
	}
	command := &cobra.Command{
		Use:   "check SCRIPT|FOLDER|PROJECT.usqlproj...",
		Short: "Compile scripts without running them",
		Long: "Compile scripts without running them. It prints nothing for a script that is right.\n" +
			"For a folder or a project, it reports what each script lacks, and sums that up by cause.",
		Args: scripts(0),
		RunE: action(func(command *cobra.Command, args []string) error {
			tuneCollector(0)
			if slices.ContainsFunc(args, survey.HoldsScripts) || format != "" {
				return job.survey(command, args, syntaxOnly, cmp.Or(format, "text"))
			}
			job.options.Warn, job.options.CheckOnly, job.everyMistake = newConsole(command.ErrOrStderr()).warn, true, true
			worst := exitSuccess
			for _, path := range args {
				if err := check(command.Context(), path); errors.Is(err, engine.ErrNeedsUserCode) {
					command.PrintErrf("%s: warning: what depends on a constant from its C# is not checked, since check runs no code\n", printable(path))
				} else if err != nil {
					if worst = max(worst, report(command, err)); worst == exitInterrupted {
						break
					}
				}
			}
			return exit(worst)
		}),
	}
	job.compileFlags(command)
	command.Flags().BoolVar(&syntaxOnly, "syntax-only", false, "check the grammar alone, with no need for inputs or assemblies")
	command.Flags().StringVar(&format, "format", "", "print a report, as text or json")
	return command
}

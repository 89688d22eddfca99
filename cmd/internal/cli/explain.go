package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/usql/usql/runtime/engine"
)

func explainCommand() *cobra.Command {
	job, format := newJob(), ""
	formats := []string{string(engine.Text), string(engine.Dot), string(engine.Mermaid), string(engine.JSON)}
	command := &cobra.Command{
		Use:     "explain SCRIPT",
		Short:   "Show how a script would run",
		Long:    "Show a script's optimized plan as a tree, or the graph of its stages in another format.",
		Example: "  usql explain report.usql --format dot | dot -Tsvg > report.svg",
		Args:    scripts(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			if !slices.Contains(formats, format) {
				return usagef("there is no format %q; choose from %s", format, strings.Join(formats, ", "))
			}
			tuneCollector(0)
			job.options.Warn = newConsole(command.ErrOrStderr()).warn
			return job.compile(command.Context(), args[0], func(compiled *engine.Job) error {
				text, err := compiled.Explain(engine.Notation(format))
				if err == nil {
					_, err = fmt.Fprintln(command.OutOrStdout(), strings.TrimRight(text, "\n"))
				}
				return err
			})
		}),
	}
	job.compileFlags(command)
	command.Flags().StringVar(&format, "format", formats[0], "one of "+strings.Join(formats, ", "))
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

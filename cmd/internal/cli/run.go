package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

func runCommand() *cobra.Command {
	job, cluster := newJob(), &sparkFlags{}
	command := &cobra.Command{
		Use:     "run SCRIPT",
		Short:   "Run a script",
		Long:    "Run a script. Its outputs appear together when it succeeds; if it fails, no file changes.",
		Example: "  usql run report.usql --data-root lake --param day=2024-01-20",
		Args:    scripts(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			start := time.Now()
			stop, err := cluster.use(job, args[0])
			if err != nil {
				return err
			}
			defer stop()
			console := newConsole(command.ErrOrStderr())
			job.options.Warn = console.warn
			if console.terminal {
				job.options.Progress = console.progress
			}
			result, err := job.run(command.Context(), args[0])
			console.close()
			if err != nil {
				return err
			}
			summarize(command.OutOrStdout(), result, time.Since(start))
			return nil
		}),
	}
	job.compileFlags(command)
	job.runFlags(command.Flags())
	job.appendFlag(command.Flags())
	cluster.add(command.Flags())
	return command
}

func (j *job) run(ctx context.Context, script string) (result *engine.Result, err error) {
	err = j.compile(ctx, script, func(compiled *engine.Job) error {
		result, err = compiled.Run(ctx)
		return err
	})
	return result, err
}

func summarize(to io.Writer, result *engine.Result, elapsed time.Duration) {
	const mostPaths = 10
	if result.Profile != nil {
		showProfile(to, result)
	}
	for _, output := range result.Outputs[:min(len(result.Outputs), mostPaths)] {
		if output.Report != "" {
			fmt.Fprintf(to, "/%s\n%s\n", printable(output.Path), output.Report)
		}
	}
	fmt.Fprintf(to, "Read %s\nWrote %s\n", amount(result.Read), amount(result.Written))
	for i, output := range result.Outputs {
		if i == mostPaths {
			fmt.Fprintf(to, "  and %s more\n", humanize.Comma(int64(len(result.Outputs)-i)))
			break
		}
		fmt.Fprintf(to, "  %s (%s)\n", printable(storage.Spell(output.Path)), diag.Count(output.Rows, "row"))
	}
	for _, table := range result.Tables {
		fmt.Fprintf(to, "  table %s (%s)\n", printable(table.Name.String()), diag.Count(table.Rows, "row"))
	}
	for _, remote := range result.Remote {
		fmt.Fprintf(to, "  database table %s (%s)\n", printable(remote.Name), diag.Count(remote.Rows, "row"))
	}
	if result.Spilled > 0 {
		fmt.Fprintf(to, "Spilled %s to disk\n", size(result.Spilled))
	}
	fmt.Fprintf(to, "Done in %s\n", duration(elapsed))
}

func amount(a engine.Amount) string {
	return fmt.Sprintf("%s, %s in %s", diag.Count(a.Rows, "row"), size(a.Bytes), diag.Count(a.Files, "file"))
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func duration(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

func showProfile(to io.Writer, result *engine.Result) {
	const row = "%5v %13s %10s %8s  %s\n"
	fmt.Fprintf(to, row, "stage", "rows", "time", "memory", "operator")
	for _, operator := range result.Profile {
		memory := ""
		if operator.PeakMemory > 0 {
			memory = size(operator.PeakMemory)
		}
		fmt.Fprintf(to, row, operator.Stage, humanize.Comma(operator.Rows), duration(operator.Time), memory, printable(operator.Description))
	}
	fmt.Fprintf(to, "Times are summed over threads. Operators held at most %s.\n\n", size(result.PeakMemory))
}

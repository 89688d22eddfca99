package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/stream"
)

func streamCommand() *cobra.Command {
	job, options := newJob(), stream.Options{}
	command := &cobra.Command{
		Use:   "stream SCRIPT --checkpoint NAME",
		Short: "Run a script over files as they arrive",
		Long: "Run a script in batches over the files that are new in its file sets. Each row counts exactly once,\n" +
			"however the stream is stopped: run the same command to go on.",
		Example: "  usql stream clicks.usql --checkpoint clicks --watermark time=10m",
		Args:    scripts(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			if options.Checkpoint == "" {
				return usagef("name the stream's checkpoint, as in: --checkpoint clicks")
			}
			if err := options.Validate(); err != nil {
				return usageError{err}
			}
			if options.Interval == 0 {
				return usagef("--interval must be more than zero")
			}
			return job.stream(command, args[0], options)
		}),
	}
	job.compileFlags(command)
	job.runFlags(command.Flags())
	_ = command.Flags().MarkHidden("profile") // fails only if there is no such flag
	streamFlags(command.Flags(), &options)
	command.Flags().BoolVar(&options.Once, "once", false, "handle the files that are there, and exit")
	return command
}

func streamFlags(flags *pflag.FlagSet, options *stream.Options) {
	flags.StringVar(&options.Checkpoint, "checkpoint", "", "the `name` under which the data root keeps the stream's progress")
	flags.Func("watermark", "close a window once `COLUMN=DELAY` has passed its end by that much, as in time=10m", func(text string) (err error) {
		options.Watermark, err = stream.ParseWatermark(text)
		return err
	})
	flags.DurationVar(&options.Interval, "interval", stream.DefaultInterval, "look for new files this often")
	flags.StringVar(&options.Late, "late", "", "keep late rows as CSV at this `path`, such as /late/{*}.csv, and not in the checkpoint's folder")
	flags.BoolVar(&options.StartOver, "start-over", false, "forget the checkpoint and read all files again; earlier outputs stay")
	flags.BoolVar(&options.Reread, "reread", false, "take a replaced file for a new one, in place of stopping")
	flags.DurationVar(&options.Settle, "settle", 0, "count a file as finished once it is unchanged this long (default: 5s for a last line with no end, 500ms for a file that is read whole)")
	flags.DurationVar(&options.MaxAhead, "max-ahead", stream.DefaultMaxAhead, "keep times further ahead of the clock from moving the watermark")
}

func (j *job) stream(command *cobra.Command, path string, options stream.Options) error {
	ctx, batches := command.Context(), 0
	err := j.open(ctx, path, func(root *storage.Root, script engine.Script) error {
		j.fitMemory(j.options.MemoryLimit)
		j.options.Warn = newConsole(command.ErrOrStderr()).warn
		return stream.Run(ctx, root, script, j.options, options, func(batch stream.Batch) {
			batches++
			fmt.Fprintln(command.OutOrStdout(), batch)
		})
	})
	if err == nil && batches == 0 {
		fmt.Fprintln(command.OutOrStdout(), "No new rows")
	}
	return err
}

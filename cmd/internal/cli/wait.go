package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/transfer"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// waiter is what the flags of usql wait say.
type waiter struct {
	project
	wanted  transfer.Wanted
	timeout time.Duration
}

func waitCommand() *cobra.Command {
	w := &waiter{wanted: transfer.Wanted{Interval: 2 * time.Second}}
	command := &cobra.Command{
		Use:     "wait PATH",
		Short:   "Wait for input to arrive",
		Long:    "Wait until a file exists, or a folder or a pattern has enough files. The exit code is 1 at the timeout.\n\n" + pathHelp,
		Example: "  usql wait /In/sales.csv --timeout 1h && usql run report.usql\n  usql wait 's3://lake/In/*.csv' --min-files 24 --min-size 1KiB",
		Args:    cobra.ExactArgs(1),
		RunE:    action(w.run),
	}
	w.projectFlags(command)
	flags := command.Flags()
	flags.Func("min-size", "count only files of at least this `size`, such as 10MB", func(text string) error {
		size, err := parseSize(text)
		if w.wanted.Size = int64(size); err != nil || size > math.MaxInt64 {
			return errors.New("give a size such as 1, 64KiB or 10MB")
		}
		return nil
	})
	flags.Var(decimalInt(&w.wanted.Files, 1), "min-files", "wait for `N` files")
	flags.Func("timeout", "give up after this `duration`, such as 90s or 2h (default: never)", setSeconds(&w.timeout))
	flags.Func("interval", "look again after this `duration` (default 2s)", setSeconds(&w.wanted.Interval))
	return command
}

// setSeconds reads a duration whose unit may be left out, as for sleep and timeout.
func setSeconds(to *time.Duration) func(string) error {
	return func(text string) (err error) {
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		if *to, err = time.ParseDuration(text); err != nil {
			return errors.New("give a duration such as 90, 500ms or 2h")
		}
		return nil
	}
}

func (w *waiter) run(command *cobra.Command, args []string) error {
	if w.wanted.Files < 1 || w.wanted.Interval <= 0 || w.timeout < 0 {
		return usagef("--min-files, --interval and --timeout must be above 0")
	}
	place, err := w.place(command.Context(), args[0])
	if err != nil {
		return err
	}
	defer place.Root.Close()
	ctx := command.Context()
	if w.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.timeout)
		defer cancel()
	}
	files, err := place.Wait(ctx, w.wanted)
	if shown := printable(storage.Redact(args[0])); err == nil {
		fmt.Fprintf(command.OutOrStdout(), "Found %s at %s\n", diag.Count(len(files), "file"), shown)
	} else if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		command.PrintErrf("usql: after %v, %s has %d of %s%s\n", w.timeout, shown, len(files), diag.Count(w.wanted.Files, "file"), w.sizeNote())
		return exit(exitScript)
	}
	return err
}

func (w *waiter) sizeNote() string {
	if w.wanted.Size == 0 {
		return ""
	}
	return " of at least " + size(w.wanted.Size)
}

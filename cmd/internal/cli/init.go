package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/scaffold"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Start a project, with a script, data, usql.toml and a test",
		Long:  "Start a project in a folder, by default the current one. If any of its files exists, nothing is written.",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			folder, out := append(args, ".")[0], command.OutOrStdout()
			paths, err := scaffold.Write(folder)
			if taken, ok := errors.AsType[*fs.PathError](err); ok && paths == nil && errors.Is(err, fs.ErrExist) {
				return usagef("%s already exists, so nothing was written; name a new folder, as in: usql init sales", taken.Path)
			}
			for _, path := range paths {
				fmt.Fprintln(out, "Created", filepath.Join(folder, path))
			}
			if err == nil {
				fmt.Fprint(out, "\nIn the project's folder, try:\n  usql run report.usql\n  usql test tests\n")
			}
			return err
		}),
	}
}

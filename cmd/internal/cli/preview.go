package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/runtime/storage"
)

func previewCommand() *cobra.Command {
	const mostRows = 1000
	job, statementOnly := newJob(), false
	options := preview.Options{Extractors: job.options.Extractors}
	command := &cobra.Command{
		Use:     "preview FILE",
		Short:   "Show a file's first rows, and the EXTRACT that reads it",
		Example: "  usql preview In/sales.csv\n  usql preview budget.xlsx --sheet Q1 --statement > budget.usql",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			if options.Rows < 0 || options.Rows > mostRows {
				return usagef("--rows takes a number from 0 to %d", mostRows)
			}
			settings, err := job.settings()
			if err != nil {
				return err
			}
			folder, path, err := locate(settings.DataRoot, args[0])
			if err != nil {
				return err
			}
			root, err := storage.Open(command.Context(), folder)
			if err != nil {
				return err
			}
			defer root.Close()
			found, err := preview.Look(command.Context(), root, path, options)
			if found == nil {
				return err
			}
			text := found.Statement()
			if !statementOnly {
				text = found.Table() + "\n" + text
			}
			if folder != settings.DataRoot {
				command.PrintErrf("usql: the file is outside the data root; run the statement with --data-root %q\n", folder)
			}
			_, writeErr := fmt.Fprint(command.OutOrStdout(), text)
			return errors.Join(err, writeErr)
		}),
	}
	flags := command.Flags()
	job.projectFlags(command)
	flags.IntVarP(&options.Rows, "rows", "n", 10, "show `N` rows")
	flags.StringVar(&options.Sheet, "sheet", "", "the `name` of a workbook's sheet (default: the first)")
	flags.BoolVar(&statementOnly, "statement", false, "print only the statement")
	return command
}

// locate finds a file that is named as a script or as a shell would name it. It
// returns the data root, or the file's own folder if it is elsewhere, and its path there.
func locate(dataRoot, file string) (folder, path string, err error) {
	if _, err := os.Stat(filepath.Join(dataRoot, file)); err == nil {
		file = filepath.Join(dataRoot, file)
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", usagef("the file %s does not exist", file)
	case err != nil:
		return "", "", err
	case !info.Mode().IsRegular():
		return "", "", usagef("%s is a folder or a device, not a file", file)
	}
	root, rootErr := filepath.Abs(dataRoot)
	if file, err = filepath.Abs(file); err != nil || rootErr != nil {
		return "", "", errors.Join(err, rootErr)
	}
	if path, err = filepath.Rel(root, file); err != nil || !filepath.IsLocal(path) {
		return filepath.Dir(file), filepath.Base(file), nil
	}
	return dataRoot, filepath.ToSlash(path), nil
}

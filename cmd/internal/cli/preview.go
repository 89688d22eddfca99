package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/cmd/internal/transfer"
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
			place, outside, err := job.previewed(command.Context(), args[0])
			if err != nil {
				return err
			}
			defer place.Root.Close()
			found, err := preview.Look(command.Context(), place.Root, place.Path, options)
			if found == nil {
				return err
			}
			text := found.Statement()
			if !statementOnly {
				text = found.Table() + "\n" + text
			}
			if outside {
				command.PrintErrf("usql: the file is outside the data root; run the statement with --data-root %q\n", storage.Redact(place.Root.Config().DataRoot))
			}
			_, writeErr := fmt.Fprint(command.OutOrStdout(), text)
			return errors.Join(err, writeErr)
		}),
	}
	flags := command.Flags()
	job.projectFlags(command)
	flags.VarP(decimalInt(&options.Rows, 10), "rows", "n", "show `N` rows")
	flags.StringVar(&options.Sheet, "sheet", "", "the `name` of a workbook's sheet (default: the first)")
	flags.BoolVar(&statementOnly, "statement", false, "print only the statement")
	return command
}

// previewed finds a file in any store, and tells whether it is outside the data root and its mounts.
func (p *project) previewed(ctx context.Context, file string) (place transfer.Place, outside bool, err error) {
	settings, err := p.settings()
	if err != nil {
		return place, false, err
	}
	mounted := storage.Mounted(settings.Mounts, file)
	if _, notLocal := os.Stat(file); mounted || storage.IsURL(file) || storage.IsURL(settings.DataRoot) && notLocal != nil {
		place, err = p.place(ctx, file)
		return place, storage.IsURL(file) && !mounted, err
	}
	folder, path, err := locate(settings.DataRoot, file)
	if place.Path = path; err == nil {
		place.Root, err = storage.Open(ctx, folder)
	}
	return place, folder != settings.DataRoot, err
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

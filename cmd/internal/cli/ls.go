package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/transfer"
)

func lsCommand() *cobra.Command {
	project, recursive, format, formats := &project{}, false, "", []string{"text", "json"}
	command := &cobra.Command{
		Use:     "ls [PATH]",
		Short:   "List files in any store",
		Long:    "List a folder, a file, or the files that match a pattern. With no path, list the data root.\n\n" + pathHelp,
		Example: "  usql ls /In\n  usql ls -r s3://lake/sales\n  usql ls '/In/2024-*.csv' --format json",
		Args:    cobra.MaximumNArgs(1),
		RunE: action(func(command *cobra.Command, args []string) error {
			if !slices.Contains(formats, format) {
				return usagef("there is no format %q; choose from %s", format, strings.Join(formats, ", "))
			}
			arg := cmp.Or(strings.Join(args, ""), "/")
			place, err := project.place(command.Context(), arg)
			if err != nil {
				return err
			}
			defer place.Root.Close()
			found, err := place.Find(command.Context(), recursive)
			if err != nil {
				return err
			}
			if found.Kind != transfer.Folder && len(found.Entries) == 0 {
				return project.notFound(arg)
			}
			files := make(fileList, len(found.Entries))
			for i, entry := range found.Entries {
				if files[i] = (listedFile{Name: entry.Name, Folder: entry.Folder}); !entry.Folder {
					files[i].Size, files[i].Modified = &entry.Size, entry.Modified
				}
			}
			return show(command.OutOrStdout(), files, format)
		}),
	}
	project.projectFlags(command)
	command.Flags().BoolVarP(&recursive, "recursive", "r", false, "list the files at any depth")
	command.Flags().StringVar(&format, "format", formats[0], "one of "+strings.Join(formats, ", "))
	return command
}

type listedFile struct {
	Name     string    `json:"name"`
	Folder   bool      `json:"folder"`
	Size     *int64    `json:"size,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

type fileList []listedFile

func (l fileList) text() string {
	var text strings.Builder
	for _, file := range l {
		name := strings.ReplaceAll(file.Name, "\n", "\uFFFD")
		if file.Folder {
			fmt.Fprintf(&text, "%31s  %s/\n", "", name)
		} else {
			fmt.Fprintf(&text, "%s %10s  %s\n", file.Modified.Format("2006-01-02 15:04:05Z"), size(*file.Size), name)
		}
	}
	return text.String()
}

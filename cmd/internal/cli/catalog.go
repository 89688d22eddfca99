package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/inventory"
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/engine"
)

func catalogCommand() *cobra.Command {
	project, format, formats := &project{}, "", []string{"text", "json"}
	command := &cobra.Command{
		Use:   "catalog [NAME]",
		Short: "List and describe databases, tables and other objects",
		Long: "List all that the catalog, a database or a schema holds, or describe one object.\n" +
			"A name is written as in a script, and is looked for in master and master.dbo too.",
		Example:           "  usql catalog --data-root lake\n  usql catalog Shop.dbo.Orders --format json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(command *cobra.Command, args []string) error {
			if !slices.Contains(formats, format) {
				return usagef("there is no format %q; choose from %s", format, strings.Join(formats, ", "))
			}
			root, err := project.openRoot(command.Context())
			if err != nil {
				return err
			}
			defer root.Close()
			var found shown
			if err := engine.ReadCatalog(command.Context(), root, func(c engine.Catalog) (err error) {
				found, err = lookUp(c, strings.Join(args, ""))
				return err
			}); err != nil {
				return err
			}
			return show(command.OutOrStdout(), found, format)
		}),
	}
	project.projectFlags(command)
	command.Flags().StringVar(&format, "format", formats[0], "one of "+strings.Join(formats, ", "))
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

// shown is a listing or a description.
type shown interface{ text() string }

func show(to io.Writer, found shown, format string) error {
	if format == "text" {
		_, err := fmt.Fprint(to, printable(strings.ReplaceAll(found.text(), "\r\n", "\n")))
		return err
	}
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found)
}

func lookUp(c engine.Catalog, text string) (shown, error) {
	var found listing
	var parent catalog.Name
	if text != "" {
		switch object, err := inventory.Find(c, text, ""); {
		case err != nil:
			return nil, err
		case object == nil:
			return nil, usagef("the catalog has no %s; `usql catalog` lists what it has", text)
		case object.Name.Object != "":
			described, err := inventory.Describe(c, object)
			return description{described}, err
		default:
			found, parent = listing{inventory.Summarize(object)}, object.Name
		}
	}
	found, err := inventory.Within(c, found, parent)
	return found, err
}

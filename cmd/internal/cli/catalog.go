package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
	if text == "" {
		return listWithin(c, nil, catalog.Name{})
	}
	for _, name := range meanings(text) {
		switch object, err := c.Get(name); {
		case err != nil:
			return nil, err
		case object != nil && name.Object != "":
			return describe(c, object)
		case object != nil:
			return listWithin(c, listing{summarizeObject(object)}, name)
		}
	}
	return nil, usagef("the catalog has no %s; `usql catalog` lists what it has", text)
}

// meanings returns the names that some text may stand for, the most likely first.
func meanings(text string) []catalog.Name {
	const part = `(\[(?:[^\]]|\]\])+\]|[^.\[\]]+)`
	parts := regexp.MustCompile(`^` + part + `(?:\.` + part + `?(?:\.` + part + `)?)?$`).FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	for i, each := range parts {
		if i > 0 && strings.HasPrefix(each, "[") {
			parts[i] = strings.ReplaceAll(each[1:len(each)-1], "]]", "]")
		}
	}
	const master, dbo = catalog.Master, catalog.DefaultSchema
	switch a, b, c := parts[1], parts[2], parts[3]; {
	case b == "" && c == "":
		return []catalog.Name{{Database: a}, {Database: master, Schema: dbo, Object: a}, {Database: master, Schema: a}, catalog.AssemblyName(master, a),
			catalog.NameOfKind(catalog.KindDataSource, master, a)}
	case b == "":
		return []catalog.Name{{Database: a, Schema: dbo, Object: c}}
	case c == "":
		return []catalog.Name{{Database: a, Schema: b}, {Database: master, Schema: a, Object: b}, catalog.AssemblyName(a, b), catalog.NameOfKind(catalog.KindDataSource, a, b)}
	default:
		return []catalog.Name{{Database: a, Schema: b, Object: c}}
	}
}

// listWithin appends all that a database, a schema or the catalog holds, at any depth.
func listWithin(c engine.Catalog, found listing, parent catalog.Name) (listing, error) {
	names, err := c.List(parent)
	for _, name := range names {
		object, err := c.Get(name)
		if err != nil {
			return nil, err
		}
		if found = append(found, summarizeObject(object)); name.Object == "" {
			if found, err = listWithin(c, found, name); err != nil {
				return nil, err
			}
		}
	}
	return found, err
}

package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/msbuild"
	"github.com/usql/usql/runtime/engine"
)

func buildCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "build INPUT...",
		Short: "Compile a C# library into a DLL for CREATE ASSEMBLY",
		Long: "Compile a C# library into a DLL for CREATE ASSEMBLY. An input is a .csproj, a .cs file, a folder of those\n" +
			"files, or a DLL that they use. Microsoft.Analytics.Interfaces and Newtonsoft.Json are always there.",
		Example: "  usql build Parsers/Parsers.csproj -o data/Assemblies/Parsers.dll",
		Args:    cobra.MinimumNArgs(1),
		RunE:    action(func(command *cobra.Command, args []string) error { return build(command, args, output) }),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the DLL's `file` (default: the assembly's name, in the current folder)")
	return command
}

func build(command *cobra.Command, inputs []string, output string) error {
	library, err := msbuild.Gather(inputs)
	if err != nil {
		return usageError{err}
	}
	switch output = cmp.Or(output, library.Name+".dll"); {
	case len(library.Sources) == 0:
		return usagef("there is no .cs file in %s", strings.Join(inputs, ", "))
	case !strings.EqualFold(filepath.Ext(output), ".dll"):
		return usagef("the output %s does not end in .dll", output)
	}
	for _, name := range library.Absent {
		fmt.Fprintf(command.ErrOrStderr(), "warning: the project refers to %s; if its code uses that, add the DLL to the inputs\n", name)
	}
	image, err := engine.BuildAssembly(command.Context(), library.Name, library.Sources, library.References)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(output), 0o777)
	}
	if err == nil {
		err = os.WriteFile(output, image, 0o666)
	}
	if err == nil {
		fmt.Fprintln(command.OutOrStdout(), "Built", output)
	}
	return err
}

package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { fmt.Fprint(command.OutOrStdout(), versionLine()) },
	}
}

// addVersionFlag stands in for cobra's, whose text is a template. With text/template
// linked in, the linker must keep every method of every library.
func addVersionFlag(root *cobra.Command) {
	asked := root.Flags().BoolP("version", "v", false, "show the version")
	root.RunE = func(command *cobra.Command, _ []string) error {
		if !*asked {
			return command.Help()
		}
		_, err := fmt.Fprint(command.OutOrStdout(), versionLine())
		return err
	}
}

// version is what Go stamped into the binary: a tag, or the commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func versionLine() string {
	return fmt.Sprintf("usql %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/kernel"
)

func kernelCommand() *cobra.Command {
	return group("kernel", "Use U-SQL in Jupyter notebooks", kernelInstallCommand(), kernelStartCommand())
}

func kernelInstallCommand() *cobra.Command {
	var prefix, name string
	command := &cobra.Command{
		Use:     "install [-- FLAGS]",
		Short:   "Add U-SQL to Jupyter's kernels",
		Long:    "Add U-SQL to Jupyter's kernels. The flags after -- are those of usql kernel start.",
		Example: "  usql kernel install\n  usql kernel install --name usql-large -- --memory-limit 32GiB",
		RunE: action(func(command *cobra.Command, args []string) error {
			if !regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`).MatchString(name) {
				return usagef("a kernel's name has only small letters, digits and . _ -")
			}
			start := kernelStartCommand()
			if err := start.ParseFlags(args); err != nil {
				return usageError{err}
			} else if start.Flags().NArg() > 0 {
				return usagef("%q is not a flag of usql kernel start", start.Flags().Arg(0))
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			title := "U-SQL"
			if name != "usql" {
				title += " (" + name + ")"
			}
			folder, err := kernel.Install(prefix, name, title, append([]string{program, "kernel", "start"}, args...))
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Installed the kernel %s in %s\n", title, folder)
			}
			return err
		}),
	}
	command.Flags().StringVar(&prefix, "prefix", "", "install in the Python environment in this `folder` (default: for this user)")
	command.Flags().StringVar(&name, "name", "usql", "the kernel's `name`")
	return command
}

func kernelStartCommand() *cobra.Command {
	command := &cobra.Command{Use: "start CONNECTION_FILE", Short: "Serve one notebook; Jupyter runs this", Args: cobra.ExactArgs(1)}
	flags := newSessionFlags(command)
	command.RunE = action(func(command *cobra.Command, args []string) error {
		if notebook := os.Getenv("JPY_SESSION_NAME"); flags.codeBehind == "" && notebook != "" {
			flags.codeBehind = filepath.Base(notebook) + ".cs" // a kernel starts in its notebook's folder
		}
		s := flags.newSession()
		defer s.Close()
		ctx, stop := surviveInterrupts(command.Context(), s)
		defer stop()
		return kernel.Serve(ctx, args[0], s, version(), command.ErrOrStderr())
	})
	return command
}

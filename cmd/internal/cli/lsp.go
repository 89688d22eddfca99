package cli

import (
	"errors"
	"log"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/lsp"
)

func lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, by the Language Server Protocol",
		Long:  "Serve an editor, by the Language Server Protocol on standard input and output. The editor starts it; see docs/editors.md.",
		Args:  cobra.NoArgs,
		RunE: action(func(command *cobra.Command, _ []string) error {
			tuneCollector(0)
			server := &lsp.Server{Version: version(), Options: newJob().options, Log: log.New(command.ErrOrStderr(), "usql: ", 0)}
			err := server.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout())
			if errors.Is(err, lsp.ErrAbandoned) {
				server.Log.Print(err)
				return exit(1) // as the protocol asks
			}
			return err
		}),
	}
	command.Flags().Bool("stdio", true, "has no effect; some editors add it")
	return command
}

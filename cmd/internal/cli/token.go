package cli

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
)

func tokenCommand() *cobra.Command {
	return group("token", "Make, list and revoke the tokens of a server", tokenCreateCommand(), tokenListCommand(), tokenRevokeCommand())
}

func tokenCreateCommand() *cobra.Command {
	var request api.TokenRequest
	var life time.Duration
	command := remoteCommand("create NAME", "Make a token, and print it this once", func(r *remote, args []string) error {
		if request.Name = args[0]; life != 0 {
			request.Expires = time.Now().Add(life)
		}
		token, err := client.Call[api.Token](r.Context(), r.client, http.MethodPost, client.Path("tokens"), request)
		if err != nil {
			return err
		}
		return r.show(token, func(to io.Writer) { fmt.Fprintln(to, token.Secret) })
	})
	command.Flags().StringVar((*string)(&request.Role), "role", string(api.Reader), "its `role`: reader, submitter or admin")
	command.Flags().DurationVar(&life, "expires-in", 0, "let it work only for this `duration`, such as 720h")
	return command
}

func tokenListCommand() *cobra.Command {
	return remoteCommand("list", "List the tokens", func(r *remote, _ []string) error {
		return showList(r, client.List[api.Token](r.Context(), r.client, client.Path("tokens"), nil), 0, "ID NAME ROLE CREATED EXPIRES REVOKED",
			func(t api.Token) []any {
				return []any{t.ID, t.Name, t.Role, moment(t.Created), moment(t.Expires), moment(t.Revoked)}
			})
	})
}

func tokenRevokeCommand() *cobra.Command {
	return remoteCommand("revoke ID", "Revoke a token for good", func(r *remote, args []string) error {
		_, err := client.Call[struct{}](r.Context(), r.client, http.MethodDelete, client.Path("tokens", args[0]), nil)
		return err
	})
}

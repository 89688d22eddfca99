package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
)

const serverVariable = "USQL_SERVER"

// remote is a command that calls a job server, while it runs.
type remote struct {
	*cobra.Command
	client *client.Client
	json   bool
}

// remoteCommand makes a command that takes as many arguments as its use line names.
func remoteCommand(use, short string, work func(r *remote, args []string) error) *cobra.Command {
	r, server, names := &remote{}, "", strings.Fields(use)[1:]
	r.Command = &cobra.Command{
		Use: use, Short: short,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != len(names) {
				return fmt.Errorf("write it as: %s", command.UseLine())
			}
			return nil
		},
		RunE: action(func(_ *cobra.Command, args []string) (err error) {
			token := strings.TrimSpace(os.Getenv(tokenVariable))
			if token == "" {
				return usagef("set %s to a token of the server", tokenVariable)
			}
			if r.client, err = client.New(cmp.Or(server, os.Getenv(serverVariable), defaultAddress), token); err != nil {
				return usageError{err}
			}
			return r.blame(work(r, args))
		}),
	}
	r.Flags().StringVar(&server, "server", "", "the server's `URL` (default: $"+serverVariable+", or http://"+defaultAddress+")")
	r.Flags().BoolVar(&r.json, "json", false, "print JSON")
	return r.Command
}

// blame gives a server's refusal the exit code of its cause.
func (r *remote) blame(err error) error {
	refusal, ok := errors.AsType[*api.Error](err)
	switch {
	case !ok:
		return err
	case refusal.Diagnostics != nil:
		for _, diagnostic := range refusal.Diagnostics {
			r.PrintErrln(printable(diagnostic.Text))
		}
		return cmp.Or(r.show(refusal, func(io.Writer) {}), error(exit(exitScript)))
	case refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w; check %s", err, tokenVariable)
	case refusal.Status == http.StatusForbidden || refusal.Status >= http.StatusTooManyRequests:
		return err
	}
	return usageError{err}
}

// show prints a value as JSON, or as text in which tabs part the columns.
func (r *remote) show(value any, text func(io.Writer)) error {
	if r.json {
		encoder := json.NewEncoder(r.OutOrStdout())
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	var raw strings.Builder
	text(&raw)
	table := tabwriter.NewWriter(r.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprint(table, printable(raw.String()))
	return table.Flush()
}

// showList prints up to most items as a table, or all of them with 0.
func showList[T any](r *remote, list iter.Seq2[T, error], most int, header string, row func(T) []any) error {
	items := []T{}
	for item, err := range list {
		if err != nil {
			return err
		}
		if items = append(items, item); len(items) == most {
			break
		}
	}
	return r.show(items, func(to io.Writer) {
		if header != "" {
			fmt.Fprintln(to, strings.ReplaceAll(header, " ", "\t"))
		}
		for _, item := range items {
			cells(to, row(item)...)
		}
	})
}

// cells prints a row of a table.
func cells(to io.Writer, values ...any) {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strings.NewReplacer("\t", " ", "\n", " ").Replace(fmt.Sprint(value))
	}
	fmt.Fprintln(to, strings.TrimRight(strings.Join(texts, "\t"), "\t"))
}

// field prints a named value, if there is one.
func field(to io.Writer, name string, value any) {
	if fmt.Sprint(value) != "" {
		cells(to, name+":", value)
	}
}

// moment shows a time by this machine's clock.
func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime + " MST")
}

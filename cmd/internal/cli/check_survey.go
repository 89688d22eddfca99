package cli

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/survey"
	"github.com/usql/usql/runtime/engine"
)

// shownReport is a report as show takes it.
type shownReport struct{ *survey.Report }

func (r shownReport) text() string { return r.Text() }

// survey checks the scripts of folders and projects together, and prints a report.
func (j *job) survey(command *cobra.Command, args []string, syntaxOnly bool, format string) error {
	if !slices.Contains([]string{"text", "json"}, format) {
		return usagef("there is no format %q; choose from text, json", format)
	}
	paths, err := survey.Scripts(args)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		return usagef("the project %s does not exist", missing.Path)
	} else if err != nil {
		return err
	} else if len(paths) == 0 {
		return usagef("there are no .usql scripts in %s", strings.Join(args, ", "))
	}
	findings, err := j.findings(command.Context(), paths, syntaxOnly)
	if err != nil {
		return err
	}
	report := survey.Summarize(findings)
	if err := show(command.OutOrStdout(), shownReport{report}, format); err != nil || report.Ready() {
		return err
	}
	return exit(exitScript)
}

// findings has one for each path, in order.
func (j *job) findings(ctx context.Context, paths []string, syntaxOnly bool) ([]engine.Finding, error) {
	findings := make([]engine.Finding, len(paths))
	var parsed []engine.Script
	for i, path := range paths {
		script, err := readScript(ctx, path)
		if err == nil {
			err = engine.CheckSyntax(ctx, script)
		}
		if findings[i] = (engine.Finding{Script: path, Err: err}); err == nil {
			parsed = append(parsed, script)
		}
	}
	if syntaxOnly || ctx.Err() != nil {
		return findings, ctx.Err()
	}
	root, err := j.openRoot(ctx)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	surveyed, err := engine.Survey(ctx, root, parsed, j.options)
	for i := 0; i < len(findings) && err == nil; i++ {
		if findings[i].Err == nil {
			findings[i], surveyed = surveyed[0], surveyed[1:]
		}
	}
	return findings, err
}
